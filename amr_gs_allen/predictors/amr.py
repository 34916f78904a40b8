"""The `amr` predictor."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from allennlp.common.util import JsonDict
from allennlp.data import DatasetReader, Instance
from allennlp.models import Model
from allennlp.predictors.predictor import Predictor

from amr_gs_allen.amr import limits
from amr_gs_allen.amr.graph import Graph, Node
from amr_gs_allen.amr.normalize import normalize
from amr_gs_allen.amr.parse_options import ParseOptions, check_precision, with_options
from amr_gs_allen.amr.sentence import Sentence
from amr_gs_allen.errors import AmrError
from amr_gs_allen.predictors import long_lines
from amr_gs_allen.predictors.result import Parse, Word, describe

logger = logging.getLogger(__name__)

T = TypeVar("T")

# The model sorts a window by length, so a larger window wastes less on padding.
_CPU_WINDOW = 512
_GPU_WINDOW = 4096
_EMPTY = Graph((Node("amr-empty"),))  # AMR's own graph for a sentence with nothing in it


@Predictor.register("amr")
class AmrPredictor(Predictor):
    """From `{"sentence": ...}` to `{"sentence": ..., "penman": ...}`, keeping any `id`.

    `options` are the fields of `ParseOptions`. A sentence that cannot be parsed gets an `error`
    in place of a graph, and costs the others in its batch nothing.
    """

    def __init__(
        self,
        model: Model,
        dataset_reader: DatasetReader,
        frozen: bool = True,
        precision: str | None = None,
        **options: Any,
    ) -> None:
        self.options = with_options(ParseOptions(), options)
        check_precision(precision)
        if not hasattr(model, "parse") or not hasattr(dataset_reader, "annotator"):
            raise AmrError(f"the model is a {type(model).__name__}, not an AMR parser")
        super().__init__(model, dataset_reader, frozen)
        if precision is not None:
            self._model.precision = precision
        self.default_batch_size = _GPU_WINDOW if self.cuda_device >= 0 else _CPU_WINDOW

    def parse(
        self,
        texts: Sequence[str],
        fields: Sequence[Mapping[str, Any]] | None = None,
        options: ParseOptions | None = None,
    ) -> list[Parse]:
        """One result for each text. `fields` are what the annotator may read beside each."""
        options = options or self.options
        given = [{}] * len(texts) if fields is None else fields
        parses = [_without_model(text) for text in texts]
        waiting = [index for index, parse in enumerate(parses) if parse is None]

        def run(indices: Sequence[int]) -> list[Parse]:
            annotate = self._dataset_reader.annotator.annotate
            sentences = annotate([texts[i] for i in indices], [given[i] for i in indices])
            return self._search(sentences, options)

        searched = iter(_isolating(run, waiting, texts.__getitem__))
        return [parse or next(searched) for parse in parses]

    def predict(self, sentence: str) -> JsonDict:
        return self.predict_json({"sentence": sentence})

    def predict_json(self, inputs: JsonDict) -> JsonDict:
        return self.predict_batch_json([inputs])[0]

    def predict_batch_json(self, inputs: list[JsonDict]) -> list[JsonDict]:
        usable = [each for each in inputs if _has_sentence(each)]
        parses = iter(self.parse([each["sentence"] for each in usable], usable))
        unusable = {
            "error": 'expected a JSON object with a string under "sentence"',
            "penman": None,
        }
        return [
            _id_of(each) | (next(parses).to_json() if _has_sentence(each) else unusable)
            for each in inputs
        ]

    def predict_instance(self, instance: Instance) -> JsonDict:
        return self.predict_batch_instance([instance])[0]

    def predict_batch_instance(self, instances: list[Instance]) -> list[JsonDict]:
        parses = _isolating(
            lambda sentences: self._search(sentences, self.options),
            [instance["example"].sentence for instance in instances],
            lambda sentence: sentence.text,
        )
        return [parse.to_json() for parse in parses]

    def _json_to_instance(self, json_dict: JsonDict) -> Instance:
        return self._dataset_reader.text_to_instance(json_dict["sentence"], json_dict)

    def _search(self, sentences: Sequence[Sentence], options: ParseOptions) -> list[Parse]:
        refusals = [limits.token_refusal(len(sentence.tokens)) for sentence in sentences]
        divided = [
            [] if refusal else long_lines.parts_of(sentence)
            for sentence, refusal in zip(sentences, refusals, strict=True)
        ]
        accepted = [part for parts in divided for part in parts]
        found = iter(self._model.parse(accepted, options) if accepted else ())
        parses = []
        for sentence, parts, refusal in zip(sentences, divided, refusals, strict=True):
            if refusal:
                parses.append(Parse(sentence.text, error=refusal))
                continue
            words = [Word(token.text, token.start, token.end) for token in sentence.tokens]
            graphs = long_lines.joined(parts, [next(found) for _ in parts], options.n_best)
            best, *rest = (describe(sentence.text, words, g.graph, g.score) for g in graphs)
            parses.append(replace(best, alternatives=tuple(rest)) if rest else best)
        return parses


def _without_model(text: str) -> Parse | None:
    if refusal := limits.text_refusal(text):
        return Parse(text, error=refusal)
    return None if normalize(text).text.strip() else describe(text, (), _EMPTY)


def _isolating(
    run: Callable[[Sequence[T]], list[Parse]], inputs: Sequence[T], text_of: Callable[[T], str]
) -> list[Parse]:
    """Halve a batch that fails, as for lack of GPU memory, until the cause is alone."""
    try:
        return run(inputs) if inputs else []
    except AmrError as error:
        cause = str(error)
    except (ArithmeticError, LookupError, MemoryError, RuntimeError, ValueError) as error:
        cause = f"the parser failed with {type(error).__name__}: {' '.join(str(error).split())}"
        logger.debug("A batch of %d failed.", len(inputs), exc_info=True)
        if len(inputs) > 1:
            logger.warning("Halving a batch of %d sentences: %s", len(inputs), cause)
    if len(inputs) == 1:
        return [Parse(text_of(inputs[0]), error=cause)]
    half = len(inputs) // 2
    return _isolating(run, inputs[:half], text_of) + _isolating(run, inputs[half:], text_of)


def _has_sentence(inputs: object) -> bool:
    return isinstance(inputs, dict) and isinstance(inputs.get("sentence"), str)


def _id_of(inputs: object) -> JsonDict:
    return {"id": inputs["id"]} if isinstance(inputs, dict) and "id" in inputs else {}
