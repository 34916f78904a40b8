"""What search chose at each step, and the finished graphs that it can be traced back from."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from amr_gs_allen.data.features import GraphFeatures
from amr_gs_allen.data.inventory import END
from amr_gs_allen.modules.grid import Grid


class Expansion(NamedTuple):
    """One step of R hypotheses. Links are (R, E), and `earlier` is -1 where there is none.

    `previous` is the column of the hypothesis that grew, and `word` counts from 0.
    """

    previous: Tensor
    symbol: Tensor
    sense: Tensor
    word: Tensor
    probability: Tensor
    earlier: Tensor
    label: Tensor
    link_probability: Tensor


class FoundStep(NamedTuple):
    symbol: int
    sense: int
    word: int
    probability: float
    links: list[tuple[int, int, float]]  # earlier step, label, probability


@dataclass(frozen=True)
class Found:
    """A finished hypothesis. `score` is its log-probability after the length penalty."""

    steps: list[FoundStep]
    score: float

    def as_gold(self) -> GraphFeatures:
        """The same steps, for teacher forcing."""
        return GraphFeatures(
            [step.symbol for step in self.steps] + [END],
            [step.sense for step in self.steps] + [0],
            [[link[:2] for link in step.links] for step in self.steps] + [[]],
        )


class Trail:
    """Keeps the `n_best` endings of each sentence of a batch."""

    def __init__(self, sentences: int, n_best: int, device: torch.device) -> None:
        self.scores = torch.full((sentences, n_best), -torch.inf, device=device)
        self._lengths = torch.zeros(sentences, n_best, dtype=torch.long, device=device)
        self._columns = torch.zeros_like(self._lengths)
        self._steps: list[tuple[Tensor, Tensor]] = []

    def record(self, sentences: Tensor, grid: Grid, expansion: Expansion) -> None:
        columns = [part.float() if part.dim() == 2 else part.float()[:, None] for part in expansion]
        self._steps.append((sentences, grid.pad(torch.cat(columns, dim=1))))

    def finish(self, sentences: Tensor, scores: Tensor) -> None:
        """Offer the last recorded step's hypotheses, (sentences, width), as endings."""
        n_best = self.scores.size(1)
        best, chosen = torch.cat([self.scores[sentences], scores], dim=1).topk(n_best, dim=1)
        is_new, old = chosen >= n_best, chosen.clamp_max(n_best - 1)
        lengths, columns = self._lengths[sentences], self._columns[sentences]
        self.scores[sentences] = best
        self._lengths[sentences] = torch.where(is_new, len(self._steps), lengths.gather(1, old))
        self._columns[sentences] = torch.where(is_new, chosen - n_best, columns.gather(1, old))

    def found(self) -> list[list[Found]]:
        """For each sentence, best first."""
        lengths = self._lengths * (self.scores > -torch.inf)
        columns = self._columns.clone()
        paths = torch.zeros(*lengths.shape, len(self._steps), self._steps[0][1].size(2))
        paths = paths.to(lengths.device)
        for step, (sentences, table) in reversed(list(enumerate(self._steps))):
            on_path, here = lengths[sentences] > step, columns[sentences]
            taken = table.gather(1, (here * on_path)[..., None].expand(-1, -1, table.size(2)))
            paths[sentences, :, step] = taken
            columns[sentences] = torch.where(on_path, taken[..., 0].long(), here)

        steps = iter(_steps(paths[torch.arange(paths.size(2)).to(lengths) < lengths[..., None]]))
        return [
            [
                Found([next(steps) for _ in range(length)], score)
                for length, score in zip(*ends, strict=True)
                if length
            ]
            for ends in zip(lengths.tolist(), self.scores.tolist(), strict=True)
        ]


def _steps(rows: Tensor) -> list[FoundStep]:
    rows = rows.cpu()
    earlier, label, probability = rows[:, 5:].chunk(3, dim=1)
    columns = (*rows[:, 1:4].long().T.tolist(), rows[:, 4].tolist())
    steps = [FoundStep(*values, []) for values in zip(*columns, strict=True)]  # type: ignore[call-arg]
    linked = earlier >= 0
    owners = linked.nonzero()[:, 0].tolist()
    parts = (earlier[linked].long(), label[linked].long(), probability[linked])
    for owner, link in zip(owners, zip(*map(Tensor.tolist, parts), strict=True), strict=True):
        steps[owner].links.append(link)
    return steps
