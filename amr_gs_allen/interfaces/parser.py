"""The Python interface."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, overload

from more_itertools import chunked

from amr_gs_allen.amr.parse_options import ParseOptions, check_precision, with_options
from amr_gs_allen.errors import AmrError
from amr_gs_allen.interfaces.loading import Device, load_predictor
from amr_gs_allen.predictors.result import Parse
from amr_gs_allen.textio import StrPath

if TYPE_CHECKING:
    from amr_gs_allen.predictors.amr import AmrPredictor


class Parser:
    """English sentences in, AMR graphs out. Start with `Parser.load()`.

    Wherever a method takes `options`, they are `beam_size`, `rounds`, `batch_size`, `n_best`,
    `alignments` and `confidence`. Those given to `load` are the defaults for later calls.
    """

    def __init__(self, predictor: "AmrPredictor") -> None:
        self.predictor = predictor

    @classmethod
    def load(
        cls,
        archive: StrPath | None = None,
        device: Device = None,
        beam_size: int | None = None,
        precision: str | None = None,
        **options: Any,
    ) -> "Parser":
        """Load a `model.tar.gz`, by default the bundled one, on a GPU if there is one."""
        options["beam_size"] = beam_size
        with_options(ParseOptions(), options)
        check_precision(precision)
        return cls(load_predictor(archive, device, precision=precision, **options))

    @overload
    def parse(self, sentences: str, **options: Any) -> Parse: ...  # type: ignore[overload-overlap]

    @overload
    def parse(self, sentences: Iterable[str], **options: Any) -> list[Parse]: ...

    def parse(self, sentences: str | Iterable[str], **options: Any) -> Parse | list[Parse]:
        """One result for a string, or a list in the order given. A list is much the faster.

        A sentence past the length limit raises `AmrError` when it is alone. In a list, its result
        has an `error`, and the others are parsed.
        """
        if not isinstance(sentences, str):
            return list(self.stream(sentences, **options))
        (parse,) = self.stream([sentences], **options)
        if parse.error:
            raise AmrError(parse.error)
        return parse

    def parse_text(self, text: str, **options: Any) -> list[Parse]:
        """Split running text into sentences, and parse each."""
        from amr_gs_allen.interfaces.splitting import split_lines

        sentences = split_lines(enumerate(text.split("\n"), 1))
        return self.parse([sentence for _, sentence in sentences], **options)

    def stream(self, sentences: Iterable[str], **options: Any) -> Iterator[Parse]:
        """As `parse`, holding only a window of the sentences in memory."""
        chosen = with_options(self.predictor.options, options)
        if isinstance(sentences, str):
            sentences = [sentences]
        for window in chunked(sentences, self.window):
            for sentence in window:
                if not isinstance(sentence, str):
                    raise TypeError(f"a sentence must be a str, not {type(sentence).__name__}")
            yield from self.predictor.parse(window, options=chosen)

    @property
    def window(self) -> int:
        """How many sentences the model is given at once, to sort into batches by length."""
        return max(self.predictor.default_batch_size, self.predictor.options.batch_size or 0)
