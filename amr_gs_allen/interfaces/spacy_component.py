"""The spaCy component `amr_gs`, which sets `Span._.amr` on sentences and `Doc._.amr`.

spaCy imports this module whenever it builds a pipeline, so the parser is imported only on use.
"""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokens import Doc, Span

if TYPE_CHECKING:
    from amr_gs_allen.interfaces.parser import Parser
    from amr_gs_allen.predictors.result import Parse

# Plain data in `Doc.user_data` survives `Doc.to_bytes`, `DocBin` and `nlp.pipe(n_process=...)`.
_KEY = "amr_gs"


def add_extensions() -> None:
    """Define `._.amr`. The component does this; call it to read saved documents without one."""
    Span.set_extension("amr", getter=_of_span, force=True)
    Doc.set_extension("amr", getter=_of_doc, force=True)


class AmrComponent:
    """Parses each sentence of a document. Where none are marked, it finds them by rule."""

    def __init__(self, parser: "Parser") -> None:
        self.parser = parser
        add_extensions()

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 1000) -> Iterator[Doc]:
        """The sentences of up to `batch_size` documents are parsed together."""
        held: list[tuple[Doc, list[Span]]] = []
        count = 0
        for doc in docs:
            held.append((doc, _sentences(doc)))
            count += len(held[-1][1])
            if count >= self.parser.window or len(held) >= batch_size:
                yield from self._parse(held)
                held, count = [], 0
        yield from self._parse(held)

    def _parse(self, held: list[tuple[Doc, list[Span]]]) -> Iterator[Doc]:
        parses = iter(self.parser.parse([span.text for _, spans in held for span in spans]))
        for doc, spans in held:
            doc.user_data[_KEY] = {
                _key(span): next(parses).to_json(complete=True) for span in spans
            }
            yield doc


@Language.factory(
    "amr_gs",
    assigns=["doc._.amr", "span._.amr"],
    default_config={
        "archive": None,
        "device": None,
        "precision": None,
        "beam_size": None,
        "batch_size": None,
        "rounds": None,
        "n_best": 1,
        "alignments": False,
        "confidence": False,
    },
)
def make_component(
    nlp: Language,
    name: str,
    archive: str | None,
    device: str | int | None,
    precision: str | None,
    beam_size: int | None,
    batch_size: int | None,
    rounds: int | None,
    n_best: int,
    alignments: bool,
    confidence: bool,
) -> AmrComponent:
    from amr_gs_allen.interfaces.parser import Parser

    parser = Parser.load(
        archive,
        device,
        beam_size,
        precision,
        batch_size=batch_size,
        rounds=rounds,
        n_best=n_best,
        alignments=alignments,
        confidence=confidence,
    )
    return AmrComponent(parser)


def _sentences(doc: Doc) -> list[Span]:
    if len(doc) and not doc.has_annotation("SENT_START"):
        from amr_gs_allen.amr.boundaries import sentence_starts

        starts = set(sentence_starts(doc.text))
        for token in doc:
            token.is_sent_start = token.idx in starts
    return list(doc.sents) if len(doc) else []


def _key(span: Span) -> str:
    return f"{span.start_char}:{span.end_char}"


def _restore(record: dict[str, Any]) -> "Parse":
    from amr_gs_allen.predictors.result import Parse

    return Parse.from_json(record)


def _of_span(span: Span) -> "Parse | None":
    record = span.doc.user_data.get(_KEY, {}).get(_key(span)) if len(span) else None
    return record and _restore(record)


def _of_doc(doc: Doc) -> "list[Parse] | None":
    records = doc.user_data.get(_KEY)
    return None if records is None else [_restore(record) for record in records.values()]
