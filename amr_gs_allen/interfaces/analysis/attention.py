"""Figure 5: both solvers' attention, round by round."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from amr_gs_allen.errors import AmrError
from amr_gs_allen.interfaces.analysis.output import figure, markdown

_CELL = 0.22  # inches
_LARGEST = 40  # inches
_LONGEST_LABEL = 24


@dataclass(frozen=True)
class Solver:
    """`weights` is (round, step, column), and NaN for nodes that a step cannot yet see."""

    title: str
    columns: list[str]
    weights: NDArray[np.float64]


@dataclass(frozen=True)
class Attention:
    steps: list[str]
    solvers: tuple[Solver, Solver]


def analyze(explanation: Any, step: int | None = None) -> Attention:
    """Every step of a model's `explain`, or only `step`, counted from 1."""
    nodes = [f"{number} {node}" for number, node in enumerate(explanation.nodes, 1)]
    steps = [*nodes, f"{len(nodes) + 1} (end)"]
    if step is not None and step > len(steps):
        raise AmrError(f"there is no step {step}: this sentence takes {len(steps)}")
    alignment = np.array(explanation.alignment, dtype=np.float64)
    relation = np.array(explanation.relation, dtype=np.float64)
    relation[:, *np.triu_indices(relation.shape[1], 1, relation.shape[2])] = np.nan
    chosen = slice(None) if step is None else slice(step - 1, step)
    sources = ["(dummy)", *nodes][:step]
    return Attention(
        steps[chosen],
        (
            Solver("Concept solver", list(explanation.tokens), alignment[:, chosen]),
            Solver("Relation solver", sources, relation[:, chosen, :step]),
        ),
    )


def table(attention: Attention) -> str:
    """What each solver attends to most."""
    rounds = len(attention.solvers[0].weights)
    rows = [["Step", "Solver", *(f"Round {number + 1}" for number in range(rounds))]]
    for index, step in enumerate(attention.steps):
        for solver, title in zip(attention.solvers, (step, ""), strict=True):
            peaks = [
                f"{solver.columns[np.nanargmax(weights)]} ({np.nanmax(weights):.2f})"
                for weights in solver.weights[:, index]
            ]
            rows.append([title, solver.title.split()[0].lower(), *peaks])
    return markdown(rows)


def plot(attention: Attention, path: Path) -> None:
    """A pair of maps for each round or, for a single step, one pair whose rows are the rounds."""
    rounds = [f"Round {number + 1}" for number in range(len(attention.solvers[0].weights))]
    single = len(attention.steps) == 1
    panels, rows = (attention.steps, rounds) if single else (rounds, attention.steps)
    widths = [len(solver.columns) for solver in attention.solvers]
    width = min(_LARGEST, max(6, 2.5 + _CELL * sum(widths)))
    height = min(_LARGEST, 1.3 + len(panels) * (0.35 + _CELL * len(rows)))
    with figure(path, width, height) as drawing:
        grid = drawing.subplots(
            len(panels), 2, squeeze=False, sharex="col", sharey=True, width_ratios=widths
        )
        for column, solver in enumerate(attention.solvers):
            maps = solver.weights.swapaxes(0, 1) if single else solver.weights
            for axes, weights in zip(grid[:, column], maps, strict=True):
                axes.set_facecolor("0.88")
                image = axes.imshow(weights, cmap="Blues", vmin=0, vmax=1, aspect="auto")
                axes.set_xticks(range(widths[column]), _short(solver.columns), rotation=90)
                axes.set_yticks(range(len(rows)), _short(rows))
            grid[0, column].set_title(solver.title)
        for axes, panel in zip(grid[:, 0], _short(panels), strict=True):
            axes.set_ylabel(f"Step {panel}" if single else panel)
        drawing.colorbar(image, ax=grid, label="Attention", shrink=min(1, 3 / height))


def _short(labels: Sequence[str]) -> list[str]:
    return [s if len(s) <= _LONGEST_LABEL else s[: _LONGEST_LABEL - 3] + "..." for s in labels]
