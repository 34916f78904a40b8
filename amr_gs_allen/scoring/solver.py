"""The best variable mapping between two sets of triples, by branch and bound."""

from dataclasses import dataclass

from amr_gs_allen.errors import AmrError
from amr_gs_allen.scoring.counts import Counts
from amr_gs_allen.scoring.problem import UNMAPPED, Candidate, Problem, Side
from amr_gs_allen.scoring.relaxation import Relaxation
from amr_gs_allen.scoring.triples import Triple, Triples

# Work is simplex iterations times the program's rows and columns, summed over a pair's solves.
# Unlike a time limit, it stops at the same point on every run.
WORK_LIMIT = 1_000_000_000
# Memory grows with the product of the two graphs' sizes, in triples.
MAX_SIZE_PRODUCT = 16_000_000

_SOLVE_OVERHEAD = 100  # The cost of starting a solve and rounding its result, in iterations.
_EPSILON = 1e-6


@dataclass(frozen=True)
class Alignment:
    """A mapping from predicted to gold variables, and what it matches.

    `matched` and `extra` use the predicted graph's variables, and `missing` the gold graph's. No
    mapping matches more than `upper_bound` triples.
    """

    mapping: dict[str, str]
    matched: Triples
    missing: Triples
    extra: Triples
    upper_bound: int

    @property
    def counts(self) -> Counts:
        matched = len(self.matched)
        slack = self.upper_bound - matched
        return Counts(matched, matched + len(self.extra), matched + len(self.missing), slack)


def align_triples(pred: Triples, gold: Triples, work_limit: int = WORK_LIMIT) -> Alignment:
    """The mapping that matches the most triples, or the best one found within the work limit."""
    wanted = set(gold)
    if wanted == set(pred):
        variables = Side(pred).variables
        return Alignment({name: name for name in variables}, pred, (), (), len(pred))
    if not pred or not gold:
        return Alignment({}, (), gold, pred, 0)
    if len(pred) * len(gold) > MAX_SIZE_PRODUCT:
        raise AmrError(
            f"graphs of {len(pred):,} and {len(gold):,} triples are too large to compare: "
            f"the product of the two may be at most {MAX_SIZE_PRODUCT:,}"
        )
    problem = Problem(Side(pred), Side(gold))
    best, upper_bound = _search(problem, work_limit)
    mapping = {
        name: problem.gold.variables[j]
        for name, j in zip(problem.pred.variables, best.images, strict=True)
        if j != UNMAPPED
    }
    matched: list[Triple] = []
    extra: list[Triple] = []
    for triple in pred:
        source, role, target, is_edge = triple
        image = (mapping.get(source), role, mapping.get(target) if is_edge else target, is_edge)
        (matched if image in wanted else extra).append(triple)
        wanted -= {image}
    missing = tuple(triple for triple in gold if triple in wanted)
    return Alignment(mapping, tuple(matched), missing, tuple(extra), upper_bound)


def _search(problem: Problem, work_left: int) -> tuple[Candidate, int]:
    """The best mapping found, and a proven upper bound: they are equal unless work ran out."""
    best = problem.grow(problem.similarity(), pull=1.0)
    if best.matched == problem.bound or len(problem.cells) * _SOLVE_OVERHEAD > work_left:
        return best, problem.bound

    relaxation = Relaxation(problem)
    # Each open branch is a bound that it inherits, and the columns that it fixes.
    branches: list[tuple[int, dict[int, int]]] = [(problem.bound, {})]
    while branches:
        bound, fixed = branches[-1]
        if bound <= best.matched:
            branches.pop()
            continue
        iterations = work_left // relaxation.size - _SOLVE_OVERHEAD
        if iterations <= 0:
            break
        relaxed = relaxation.solve(fixed, iterations)
        work_left -= (relaxed.iterations + _SOLVE_OVERHEAD) * relaxation.size
        bound = min(bound, int(relaxed.bound + _EPSILON))
        branches[-1] = (bound, fixed)
        if bound <= best.matched:
            continue
        rounded = problem.grow(relaxation.cell_values(relaxed.columns), pull=_EPSILON)
        if rounded.matched > best.matched:
            best = rounded
        if bound <= best.matched:
            continue
        column = relaxation.branching_column(relaxed.columns) if relaxed.finished else None
        if column is None:
            break
        branches[-1:] = [(bound, {**fixed, column: value}) for value in (0, 1)]
    return best, max([best.matched, *(bound for bound, _ in branches)])
