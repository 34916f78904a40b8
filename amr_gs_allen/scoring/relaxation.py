"""The linear relaxation of the mapping problem, on HiGHS.

There is a column for each link and each cell, from 0 to 1. Each variable's cells sum to at most 1.
The links that share an edge and a cell exclude each other, so their *sum* is at most that cell;
this, rather than one row for each link, is what makes the optimum nearly always integral.
"""

import threading
from dataclasses import dataclass

import highspy
import numpy as np

from amr_gs_allen.scoring.problem import Floats, Ints, Problem

# Presolve and scaling cost more than they save on programs this small, with entries of 1 and -1.
_OPTIONS = {"output_flag": False, "parallel": "off", "presolve": "off", "simplex_scale_strategy": 0}
_local = threading.local()


@dataclass(frozen=True)
class Relaxed:
    """One solve. `bound` is valid even when the solver stopped early."""

    bound: float
    columns: Floats
    finished: bool
    iterations: int


class Relaxation:
    """Takes over this thread's HiGHS instance, since making one costs more than a small solve."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._links = links = len(problem.cells)
        link, group, group_cell = _groups(problem)

        # A worthless cell with one group always equals that group's sum, so it needs no column and
        # no row: the group's links stand in for it. Most cells are of this kind.
        uses = np.bincount(group_cell, minlength=len(problem.worth))
        has_column = (problem.worth > 0) | (uses > 1)
        own_cells = np.flatnonzero(has_column)
        cell_column = links + np.cumsum(has_column) - 1
        has_row = has_column[group_cell]
        variables = problem.height + problem.width
        group_row = variables + np.cumsum(has_row) - 1
        in_row = has_row[group]
        #: Which columns add up to which cell.
        self._part = np.concatenate([link[~in_row], cell_column[own_cells]])
        self._whole = np.concatenate([group_cell[group[~in_row]], own_cells])

        i, j = np.divmod(self._whole, problem.width)
        capped = group_row[has_row]
        rows = np.concatenate([i, problem.height + j, group_row[group[in_row]], capped])
        columns = np.concatenate(
            [self._part, self._part, link[in_row], cell_column[group_cell[has_row]]]
        )
        values = np.ones(len(rows))
        values[len(rows) - len(capped) :] = -1
        order = np.argsort(columns, kind="stable")
        self._rows, self._columns, self._values = rows[order], columns[order], values[order]
        self._gains: Floats = np.concatenate([np.ones(links), problem.worth[own_cells]])
        self._limits = np.concatenate([np.ones(variables), np.zeros(len(capped))])
        self.size = len(self._gains) + len(self._limits)
        self._highs = _highs()
        self._load()

    def solve(self, fixed: dict[int, int], max_iterations: int) -> Relaxed:
        """Maximise with some columns fixed to 0 or 1, starting from the last solve's basis."""
        highs, count = self._highs, len(self._gains)
        lower, upper = np.zeros(count), np.ones(count)
        if fixed:
            lower[list(fixed)] = upper[list(fixed)] = list(fixed.values())
            highs.changeColsBounds(count, np.arange(count, dtype=np.int32), lower, upper)
        highs.setOptionValue("simplex_iteration_limit", min(max_iterations, 2**31 - 1))
        highs.run()
        status, iterations = highs.getModelStatus(), highs.getInfo().simplex_iteration_count
        if status == highspy.HighsModelStatus.kInfeasible:
            return Relaxed(-1.0, lower, True, iterations)
        solution = highs.getSolution()
        # Weak duality: any prices that are not negative give a bound, whatever the tolerances.
        prices = np.maximum(-np.array(solution.row_dual), 0)
        paid = np.bincount(self._columns, self._values * prices[self._rows], count)
        profit = self._gains - paid
        bound = prices @ self._limits + np.maximum(profit * lower, profit * upper).sum()
        finished = status == highspy.HighsModelStatus.kOptimal
        return Relaxed(float(bound), np.array(solution.col_value), finished, iterations)

    def cell_values(self, columns: Floats) -> Floats:
        totals = np.bincount(self._whole, columns[self._part], len(self._problem.worth))
        return totals.astype(np.float64, copy=False)

    def branching_column(self, columns: Floats) -> int | None:
        """The most fractional cell or, failing that, link. Fixing a cell settles more."""
        doubt = np.minimum(columns, 1 - columns)
        doubt[self._links :] *= 10
        column = int(doubt.argmax())
        return column if doubt[column] > 1e-5 else None

    def _load(self) -> None:
        count, rows = len(self._gains), len(self._limits)
        self._highs.passModel(
            count,
            rows,
            len(self._values),
            int(highspy.MatrixFormat.kColwise),
            int(highspy.ObjSense.kMinimize),
            0.0,
            -self._gains,
            np.zeros(count),
            np.ones(count),
            np.full(rows, -highspy.kHighsInf),
            self._limits,
            np.searchsorted(self._columns, np.arange(count)).astype(np.int32),
            self._rows.astype(np.int32),
            self._values,
            np.zeros(count, dtype=np.int32),
        )


def _groups(problem: Problem) -> tuple[Ints, Ints, Ints]:
    """The links that share an edge and a cell: each member's link and group, each group's cell.

    A link is in four groups: by its predicted or its gold edge, at its source or its target. A
    group of one says less than the other group at that end, and is left out.
    """
    cells = problem.cells.ravel()
    link = np.arange(len(cells)) // 2
    edges = np.concatenate(
        [problem.pred_edge[link], len(problem.pred.edges) + problem.gold_edge[link]]
    )
    keys = edges * len(problem.worth) + np.tile(cells, 2)
    keys, group, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    shared = (sizes[group] > 1).reshape(2, -1)
    kept = np.concatenate([shared[0] | ~shared[1], shared[1]])
    used = np.zeros(len(keys), dtype=bool)
    used[group[kept]] = True
    return (
        np.tile(link, 2)[kept],
        (np.cumsum(used) - 1)[group[kept]],
        keys[used] % len(problem.worth),
    )


def _highs() -> highspy.Highs:
    if not hasattr(_local, "highs"):
        _local.highs = highspy.Highs()
        for name, value in _OPTIONS.items():
            _local.highs.setOptionValue(name, value)
    highs: highspy.Highs = _local.highs
    return highs
