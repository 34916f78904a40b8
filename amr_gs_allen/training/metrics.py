"""Smatch as an AllenNLP metric."""

import logging
from collections.abc import Sequence
from dataclasses import astuple

import torch
import torch.distributed as dist
from allennlp.common.checks import ConfigurationError
from allennlp.common.util import is_distributed
from allennlp.training.metrics import Metric

from amr_gs_allen.errors import AmrError
from amr_gs_allen.scoring.counts import Counts
from amr_gs_allen.scoring.scorer import Scorer
from amr_gs_allen.scoring.triples import GraphLike

logger = logging.getLogger(__name__)

# Lower than the command's, so that an untrained model's graphs cannot stall validation.
VALIDATION_WORK_LIMIT = 50_000_000


@Metric.register("smatch")
class Smatch(Metric):
    """Corpus-level Smatch, and optionally the fine-grained F1 scores, from 0 to 1.

    An unreadable prediction counts as empty. If a pair reaches `work_limit`, the score is a lower
    bound and `<score>_upper_bound` is reported beside it.
    """

    supports_distributed = True

    _totals: dict[str, Counts]
    _unreadable: list[str]

    def __init__(
        self,
        ignore_wiki: bool = False,
        fine_grained: bool = False,
        solver: str = "exact",
        work_limit: int = VALIDATION_WORK_LIMIT,
    ) -> None:
        try:
            self._scorer = Scorer(ignore_wiki, fine_grained, solver, work_limit)
        except AmrError as error:
            raise ConfigurationError(str(error)) from None
        self.reset()

    def __call__(  # type: ignore[override]
        self, predicted: Sequence[GraphLike | None], gold: Sequence[GraphLike]
    ) -> None:
        report = self._scorer.corpus(predicted, gold)
        self._totals = {name: counts + report[name] for name, counts in self._totals.items()}
        self._unreadable += [pair.unreadable for pair in report.pairs if pair.unreadable]

    def get_metric(self, reset: bool = False) -> dict[str, float]:
        """With `reset`, the counts of all workers are summed, so every worker must make the call.

        Without it the figures are this worker's own: workers may have unequal numbers of batches.
        """
        totals = _sum_over_workers(self._totals) if reset and is_distributed() else self._totals
        smatch = totals["smatch"]
        metrics = {
            "smatch": smatch.f1,
            "smatch_precision": smatch.precision,
            "smatch_recall": smatch.recall,
        }
        metrics |= {name: counts.f1 for name, counts in totals.items()}
        metrics |= {
            f"{name}_upper_bound": c.f1_upper_bound for name, c in totals.items() if c.slack
        }
        if reset:
            if self._unreadable:
                message = "%d unreadable predicted graphs counted as empty; the first: %s"
                logger.warning(message, len(self._unreadable), self._unreadable[0])
            self.reset()
        # Before any graph has been seen, 0 is the value that cannot pass for a best epoch.
        return dict.fromkeys(metrics, 0.0) if smatch.empty else metrics

    def reset(self) -> None:
        self._totals = dict.fromkeys(self._scorer.names, Counts())
        self._unreadable = []


def _sum_over_workers(totals: dict[str, Counts]) -> dict[str, Counts]:
    device = "cuda" if dist.get_backend() == "nccl" else "cpu"
    table = torch.tensor([astuple(counts) for counts in totals.values()], device=device)
    dist.all_reduce(table, op=dist.ReduceOp.SUM)
    return {name: Counts(*row) for name, row in zip(totals, table.tolist(), strict=True)}
