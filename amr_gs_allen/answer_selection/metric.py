"""Mean average precision and mean reciprocal rank."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from allennlp.training.metrics import Metric


@dataclass(frozen=True)
class _Result:
    average_precision: float
    reciprocal_rank: float
    clean: bool


@Metric.register("ranking")
class RankingMetric(Metric):
    """`map` and `mrr` are over the questions with both a correct and a wrong candidate ("clean").

    `raw_map` and `raw_mrr` are over all the questions. Among equal scores the wrong candidates
    rank first, so the order of the candidates cannot matter.
    """

    def __init__(self) -> None:
        self._results: list[_Result] = []

    def __call__(  # type: ignore[override]
        self, scores: Sequence[float], correct: Sequence[bool]
    ) -> None:
        """Add one question."""
        ranking = sorted(zip((-score for score in scores), correct, strict=True))
        ranks = [rank for rank, (_, is_correct) in enumerate(ranking, 1) if is_correct]
        precisions = [found / rank for found, rank in enumerate(ranks, 1)] or [0.0]
        self._results.append(
            _Result(fmean(precisions), precisions[0], 0 < len(ranks) < len(ranking))
        )

    def get_metric(self, reset: bool = False) -> dict[str, float]:
        metrics = {}
        for prefix, results in (
            ("", [r for r in self._results if r.clean]),
            ("raw_", self._results),
        ):
            metrics[f"{prefix}map"] = fmean([r.average_precision for r in results] or [0.0])
            metrics[f"{prefix}mrr"] = fmean([r.reciprocal_rank for r in results] or [0.0])
            metrics[f"{prefix}questions"] = len(results)
        if reset:
            self.reset()
        return metrics

    def reset(self) -> None:
        self._results = []
