"""Scores for graphs in memory: `score` for a corpus, `align` for the details of one pair."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from amr_gs_allen.amr.corpus import MalformedGraph
from amr_gs_allen.errors import AmrError
from amr_gs_allen.scoring.counts import Counts
from amr_gs_allen.scoring.fine_grained import FINE_GRAINED
from amr_gs_allen.scoring.solver import WORK_LIMIT, Alignment, align_triples
from amr_gs_allen.scoring.triples import GraphLike, Triples, graph_triples

logger = logging.getLogger(__name__)

SOLVERS = ("exact", "smatch-package")


@dataclass(frozen=True)
class PairScore:
    """`unreadable` says why the prediction counted as empty. The package gives no `alignment`."""

    counts: dict[str, Counts]
    alignment: Alignment | None
    unreadable: str | None

    @property
    def hit_limit(self) -> bool:
        return any(counts.slack for counts in self.counts.values())


@dataclass(frozen=True)
class Report:
    """Micro-averaged scores by name, as in `report["smatch"].f1`, and each pair's own."""

    totals: dict[str, Counts]
    pairs: tuple[PairScore, ...]

    def __getitem__(self, name: str) -> Counts:
        return self.totals[name]

    def as_dict(self) -> dict[str, Any]:
        result = {name: counts.as_dict() for name, counts in self.totals.items()}
        if unreadable := sum(pair.unreadable is not None for pair in self.pairs):
            result["smatch"]["unreadable"] = unreadable
        return result


@dataclass(frozen=True)
class Scorer:
    """`solver` chooses how Smatch itself is found; the fine-grained scores are always ours."""

    ignore_wiki: bool = False
    fine_grained: bool = False
    solver: str = "exact"
    work_limit: int = WORK_LIMIT

    def __post_init__(self) -> None:
        if self.solver not in SOLVERS:
            raise AmrError(f"unknown solver {self.solver!r}: choose {' or '.join(SOLVERS)}")
        if self.work_limit < 0:
            raise AmrError(f"the work limit cannot be negative, but it is {self.work_limit}")

    @property
    def names(self) -> list[str]:
        further = FINE_GRAINED if self.fine_grained else ()
        return ["smatch", *(name for name in further if name != "wiki" or not self.ignore_wiki)]

    def pair(self, pred: GraphLike | None, gold: GraphLike) -> PairScore:
        """A malformed prediction, or `None`, counts as empty. Malformed gold raises an error."""
        gold_triples, gold_line = self._read(gold)
        try:
            (pred_triples, pred_line), unreadable = self._read(pred), None
        except MalformedGraph as error:
            pred_triples, pred_line, unreadable = (), None, str(error)
        if gold_line is None:
            alignment = align_triples(pred_triples, gold_triples, self.work_limit)
            counts = {"smatch": alignment.counts}
        else:
            from amr_gs_allen.scoring.package import package_counts

            alignment, counts = None, {"smatch": package_counts(pred_line, gold_line)}
        for name in self.names[1:]:
            counts[name] = FINE_GRAINED[name].compare(pred_triples, gold_triples, self.work_limit)
        return PairScore(counts, alignment, unreadable)

    def corpus(self, predicted: Iterable[GraphLike | None], gold: Iterable[GraphLike]) -> Report:
        predicted, gold = list(predicted), list(gold)
        if len(predicted) != len(gold):
            raise AmrError(f"{len(predicted)} predicted graphs, but {len(gold)} gold graphs")
        pairs = []
        for number, pair in enumerate(zip(predicted, gold, strict=True), 1):
            try:
                pairs.append(self.pair(*pair))
            except MalformedGraph as error:
                raise MalformedGraph(f"gold graph {number}: {error}", error.offset) from None
        return self.report(pairs)

    def report(self, pairs: Iterable[PairScore]) -> Report:
        pairs = tuple(pairs)
        totals = {name: sum((pair.counts[name] for pair in pairs), Counts()) for name in self.names}
        return Report(totals, pairs)

    def _read(self, graph: GraphLike | None) -> tuple[Triples, str | None]:
        """The graph's triples and, if that is the solver, the line to give to the package."""
        if graph is None:
            raise MalformedGraph("there is no graph")
        triples = graph_triples(graph, ignore_wiki=self.ignore_wiki)
        if self.solver == "exact":
            return triples, None
        from amr_gs_allen.scoring.package import package_line

        return triples, package_line(graph, ignore_wiki=self.ignore_wiki)


def score(
    predicted: GraphLike | Iterable[GraphLike | None],
    gold: GraphLike | Iterable[GraphLike],
    *,
    ignore_wiki: bool = False,
    fine_grained: bool = False,
    solver: str = "exact",
    work_limit: int = WORK_LIMIT,
) -> Report:
    """Score one graph against another, or two sequences of graphs pair by pair.

    An unreadable prediction counts as empty, with a logged warning.
    """
    predicted = [predicted] if isinstance(predicted, GraphLike) else list(predicted)
    gold = [gold] if isinstance(gold, GraphLike) else list(gold)
    if not gold and not predicted:
        raise AmrError("there are no graphs to score")
    report = Scorer(ignore_wiki, fine_grained, solver, work_limit).corpus(predicted, gold)
    for number, pair in enumerate(report.pairs, 1):
        if pair.unreadable:
            logger.warning("predicted graph %d counts as empty: %s", number, pair.unreadable)
        if pair.hit_limit:
            logger.warning("pair %d reached the work limit: its scores are lower bounds", number)
    return report


def align(
    pred: GraphLike, gold: GraphLike, *, ignore_wiki: bool = False, work_limit: int = WORK_LIMIT
) -> Alignment:
    """The best variable mapping, with the matched, missing and extra triples.

    `triples.normalize` gives the form in which they list a written triple. Raises `MalformedGraph`
    if either graph is malformed.
    """
    ours, theirs = (graph_triples(graph, ignore_wiki=ignore_wiki) for graph in (pred, gold))
    return align_triples(ours, theirs, work_limit)
