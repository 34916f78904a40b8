"""Parsing a gold corpus's sentences with an archive, and scoring the result."""

import time
from collections.abc import Sequence
from typing import Any

from amr_gs_allen.amr.corpus import Entry
from amr_gs_allen.amr.limits import text_refusal
from amr_gs_allen.amr.notation import to_tree
from amr_gs_allen.amr.parse_options import ParseOptions
from amr_gs_allen.amr.sentence import Sentence
from amr_gs_allen.errors import InputError
from amr_gs_allen.interfaces.loading import Device, load_predictor
from amr_gs_allen.scoring.scorer import Report, Scorer

_WARM_UP = 4  # sentences


def is_archive(path: str) -> bool:
    return path.endswith(".tar.gz")


def sentence_of(entry: Entry) -> str:
    if entry.sentence is None:
        raise InputError("the graph has no `# ::snt` line", entry.path, entry.line)
    if refusal := text_refusal(entry.sentence):
        raise InputError(refusal, entry.path, entry.line)
    return entry.sentence


def load(path: str, device: Device) -> tuple[Any, Any]:
    """An archive's model and its annotator."""
    predictor = load_predictor(path, device)
    return predictor._model, predictor._dataset_reader.annotator


class Trial:
    """One archive on one corpus, which is annotated once for all the options tried."""

    def __init__(self, path: str, gold: Sequence[Entry], scorer: Scorer, device: Device) -> None:
        texts = [sentence_of(entry) for entry in gold]
        self._model, annotator = load(path, device)
        self._sentences: list[Sentence] = annotator.annotate(texts, [e.metadata for e in gold])
        self._gold, self._scorer = [entry.tree() for entry in gold], scorer

    def run(self, options: ParseOptions) -> tuple[Report, float]:
        """The scores, and the seconds by the wall clock that parsing took once warm."""
        self._model.parse(self._sentences[:_WARM_UP], options)
        start = time.perf_counter()
        parses = self._model.parse(self._sentences, options)
        seconds = time.perf_counter() - start
        return self._scorer.corpus(
            [to_tree(best.graph) for best, *_ in parses], self._gold
        ), seconds
