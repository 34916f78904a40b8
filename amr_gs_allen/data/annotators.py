"""Annotators turn text into tokens with lemmas and, where they can, tags."""

import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from allennlp.common import Registrable

from amr_gs_allen.amr.normalize import normalize
from amr_gs_allen.amr.sentence import Sentence, Token
from amr_gs_allen.data.lemmas import AMR_LEMMAS, lemma_of
from amr_gs_allen.data.words import EMPTY_WORD, split_words
from amr_gs_allen.errors import AmrError

Fields = Mapping[str, Any]

_FURTHEST_TOKEN = 40  # how many characters may lie between two given tokens


class Annotator(Registrable):
    default_implementation = "lookup"

    def annotate(
        self, texts: Sequence[str], fields: Sequence[Fields] | None = None
    ) -> list[Sentence]:
        """One sentence for each text. `fields` has each one's corpus metadata or JSON input."""
        raise NotImplementedError


@Annotator.register("lookup")
class LookupAnnotator(Annotator):
    """spaCy's English tokenizer and lemma tables. It needs no download, and gives no tags."""

    def annotate(
        self, texts: Sequence[str], fields: Sequence[Fields] | None = None
    ) -> list[Sentence]:
        return [
            Sentence(text, tuple([Token(*word, lemma_of(word[0])) for word in split_words(text)]))
            for text in texts
        ]


@Annotator.register("spacy")
class SpacyAnnotator(Annotator):
    """The same words as `lookup`, with a spaCy pipeline's lemmas, POS tags and entity types."""

    def __init__(self, model: str = "en_core_web_sm") -> None:
        self.model = model

    def __getstate__(self) -> dict[str, Any]:
        return {"model": self.model}

    @cached_property
    def _pipeline(self) -> Any:
        from amr_gs_allen.spacy_models import load_pipeline

        return load_pipeline(self.model)

    def annotate(
        self, texts: Sequence[str], fields: Sequence[Fields] | None = None
    ) -> list[Sentence]:
        from spacy.tokens import Doc

        pipeline = self._pipeline
        splits = [split_words(text) for text in texts]
        sentences = []
        with pipeline.memory_zone():
            docs = (Doc(pipeline.vocab, [word[0] for word in words]) for words in splits)
            tagged = pipeline.pipe(docs, disable=["parser"])
            for text, words, doc in zip(texts, splits, tagged, strict=True):
                tokens = (
                    Token(*word, _tagged_lemma(token), token.tag_, token.ent_type_)
                    for word, token in zip(words, doc, strict=True)
                )
                sentences.append(Sentence(text, tuple(tokens)))
        return sentences


def _tagged_lemma(token: Any) -> str:
    if token.lower_ in AMR_LEMMAS or not token.lemma_:
        return lemma_of(token.text)
    return token.lemma_.lower()


@Annotator.register("given")
class GivenAnnotator(Annotator):
    """The lists `tokens`, `lemmas`, `pos_tags` and `ner_tags` that come with each sentence.

    That is how the paper's authors store CoreNLP's output. In a corpus file each is a JSON list.
    """

    def annotate(
        self, texts: Sequence[str], fields: Sequence[Fields] | None = None
    ) -> list[Sentence]:
        given = [{}] * len(texts) if fields is None else fields
        return [_given_sentence(*pair) for pair in zip(texts, given, strict=True)]


def _given_sentence(text: str, fields: Fields) -> Sentence:
    columns = [_column(text, fields, key) for key in ("tokens", "lemmas", "pos_tags", "ner_tags")]
    if len({len(column) for column in columns}) > 1:
        lengths = ", ".join(str(len(column)) for column in columns)
        raise AmrError(
            f"tokens, lemmas, pos_tags and ner_tags differ in length ({lengths}) for {text[:60]!r}"
        )
    clean = normalize(text)
    tokens = []
    at = end = 0
    for raw, lemma, pos, entity in zip(*columns, strict=True):
        word = normalize(raw).text.strip() or EMPTY_WORD
        start = end  # a token that the tagger respelled, such as -LRB-, gets an empty span
        found = clean.text.find(word, at, at + len(word) + _FURTHEST_TOKEN)
        if found >= 0:
            at = found + len(word)
            start, end = clean.starts[found], clean.ends[at - 1]
        entity = "" if entity == "O" else entity.removeprefix("B-").removeprefix("I-")
        lemma = normalize(lemma).text.strip() or word
        tokens.append(Token(word, start, end, lemma.lower(), pos, entity))
    return Sentence(text, tuple(tokens) or (Token(EMPTY_WORD, 0, 0, EMPTY_WORD),))


def _column(text: str, fields: Fields, key: str) -> Sequence[str]:
    if key not in fields:
        raise AmrError(f"the 'given' annotator needs the field {key!r}, which {text[:60]!r} lacks")
    column = fields[key]
    if isinstance(column, str):
        try:
            column = json.loads(column)
        except (ValueError, RecursionError):
            column = None
    if not isinstance(column, list | tuple) or not all(isinstance(item, str) for item in column):
        raise AmrError(f"the field {key!r} of {text[:60]!r} is not a JSON list of strings")
    return column
