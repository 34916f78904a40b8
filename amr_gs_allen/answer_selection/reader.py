"""TrecQA's pseudo-XML, and annotation by spaCy."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from allennlp.data import DatasetReader, Instance
from allennlp.data.fields import MetadataField

from amr_gs_allen.answer_selection.sentence import MAX_TOKENS, Query, QueryField, Sentence
from amr_gs_allen.errors import AmrError, InputError
from amr_gs_allen.spacy_models import load_pipeline
from amr_gs_allen.textio import read_lines

_GROUP = re.compile(r"<QApairs\b[^>]*>")
_BLOCK = re.compile(r"<(question|positive|negative)>")
_MAX_CHARACTERS = 50 * MAX_TOKENS

_load_once = cache(load_pipeline)

Lines = Iterator[tuple[int, str]]


@DatasetReader.register("trecqa")
class TrecQaReader(DatasetReader):
    """One instance for each question that has candidates. The answer spans are dropped.

    With `spacy_model`, the file's tokens are joined into text and annotated anew, so that the
    model is trained on what it will get from raw text.
    """

    def __init__(self, spacy_model: str | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._spacy_model = spacy_model

    def _read(self, file_path: str) -> Iterator[Instance]:
        lines = ((number, text.strip()) for number, text in read_lines(file_path) if text.strip())
        empty = True
        for number, text in lines:
            if not _GROUP.fullmatch(text):
                raise InputError(f"expected <QApairs ...>, found {text[:40]!r}", file_path, number)
            blocks = list(_blocks(lines, file_path, number))
            names = [name for name, _ in blocks]
            if names[:1] != ["question"] or "question" in names[1:]:
                raise InputError("expected one <question>, then candidates", file_path, number)
            if len(blocks) > 1:
                empty = False
                question, *candidates = (sentence for _, sentence in blocks)
                yield self.text_to_instance(
                    question, candidates, [n == "positive" for n in names[1:]]
                )
        if empty:
            raise InputError("the file has no question with candidates", file_path)

    def text_to_instance(  # type: ignore[override]
        self,
        question: str | Sentence,
        candidates: Sequence[str | Sentence],
        correct: Sequence[bool] | None = None,
    ) -> Instance:
        first, *rest = self._annotate([question, *candidates])
        instance = Instance({"queries": QueryField(Query(first, tuple(rest)))})
        if correct is not None:
            instance.add_field("correct", MetadataField(list(correct)))
        return instance

    def _annotate(self, inputs: Sequence[str | Sentence]) -> list[Sentence]:
        if self._spacy_model is not None:
            return _parse([i if isinstance(i, str) else i.text for i in inputs], self._spacy_model)
        sentences = [item for item in inputs if isinstance(item, Sentence)]
        if len(sentences) < len(inputs):
            raise AmrError(
                "this model learned from the corpus's own tags and parses, so it needs them too: "
                "for raw text, train with jeopardy_spacy.jsonnet or answer_ensemble.jsonnet"
            )
        return sentences


def _blocks(lines: Lines, path: str, start: int) -> Iterator[tuple[str, Sentence]]:
    for number, text in lines:
        if text == "</QApairs>":
            return
        if not (opening := _BLOCK.fullmatch(text)):
            message = f"expected <question>, <positive>, <negative> or </QApairs>: {text[:40]!r}"
            raise InputError(message, path, number)
        try:
            sentence = _sentence(_rows(lines, opening[1]))
        except InputError:
            raise
        except AmrError as error:
            raise InputError(f"in this {text}, {error}", path, number) from None
        yield opening[1], sentence
    raise InputError("this <QApairs> is never closed", path, start)


def _rows(lines: Lines, name: str) -> list[tuple[str, ...]]:
    """The five rows of a block. A positive one may have two more, which give the answer away."""
    rows: list[tuple[str, ...]] = []
    for _, text in lines:
        if text == f"</{name}>":
            if len(rows) < 5:
                raise AmrError(
                    f"expected 5 rows (tokens, POS, labels, heads, entities): {len(rows)}"
                )
            return rows[:5]
        rows.append(tuple(text.split("\t")))
        if len(rows) > 7 or _BLOCK.fullmatch(text):
            break
    raise AmrError(f"</{name}> is missing")


def _sentence(rows: list[tuple[str, ...]]) -> Sentence:
    tokens, pos_tags, dependencies, heads, entities = rows
    if not all(head.isdecimal() for head in heads):
        raise AmrError("the fourth row must have head positions, separated by tabs")
    return Sentence.from_rows(tokens, pos_tags, dependencies, list(map(int, heads)), entities)


def _parse(texts: Sequence[str], pipeline: str) -> list[Sentence]:
    nlp = _load_once(pipeline, ("lemmatizer",))
    if (longest := max(map(len, texts))) > _MAX_CHARACTERS:
        raise AmrError(f"a sentence has {longest} characters; the limit is {_MAX_CHARACTERS}")
    # Each text once and in a fixed order: a batch's make-up can change the last bits of a score.
    distinct = sorted(set(texts))
    docs = [nlp.make_doc(" ".join(text.split())) for text in distinct]
    for text, doc in zip(distinct, docs, strict=True):
        if not 0 < len(doc) <= MAX_TOKENS:
            raise AmrError(f"{text[:40]!r} has {len(doc)} tokens; expected 1 to {MAX_TOKENS}")
    parsed = {
        text: Sentence(
            tokens=tuple(token.text for token in doc),
            pos_tags=tuple(token.tag_ for token in doc),
            dependencies=tuple(token.dep_ for token in doc),
            heads=tuple(0 if token.head.i == token.i else token.head.i + 1 for token in doc),
            entities=tuple(token.ent_type_ or "-" for token in doc),
            text=text,
        )
        for text, doc in zip(distinct, nlp.pipe(docs), strict=True)
    }
    return [parsed[text] for text in texts]
