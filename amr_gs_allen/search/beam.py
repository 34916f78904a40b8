"""The hypotheses of a batch of sentences, as rows of tensors."""

from dataclasses import dataclass, fields, replace
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from amr_gs_allen.modules.grid import Grid

_BY_SLOT = ("visible", "ancestry", "closed", "depth", "step")


@dataclass(frozen=True)
class Beam:
    """R partial graphs. On a GPU, rows with a score of minus infinity stand in for missing ones.

    By slot (R, S): `visible` and `ancestry` are as in `Scene`; `closed` holds the roles that the
    node may no longer take; `depth` is 1 at the root, and 0 where nothing may attach; `step` is
    the step that made the node.

    The rest describes each graph's newest node, which gets its slot in `with_newest_node`.
    """

    grid: Grid
    score: Tensor
    coverage: Tensor
    visible: Tensor
    ancestry: Tensor
    closed: Tensor
    depth: Tensor
    step: Tensor
    embedded: Tensor
    described: Tensor
    slots: Tensor
    labels: Tensor
    new_closed: Tensor
    new_depth: Tensor

    @classmethod
    def empty(cls, sentences: int, words: int, dim: int, device: torch.device) -> "Beam":
        def zeros(*shape: int, dtype: torch.dtype = torch.long) -> Tensor:
            return torch.zeros(sentences, *shape, dtype=dtype, device=device)

        return cls(
            Grid(sentences, 1, device),
            score=zeros(dtype=torch.float32),
            coverage=zeros(words, dtype=torch.float32),
            visible=zeros(0, dtype=torch.bool),
            ancestry=zeros(0),
            closed=zeros(0),
            depth=zeros(0),
            step=zeros(0),
            embedded=zeros(dim, dtype=torch.float32),
            described=zeros(dim, dtype=torch.float32),
            slots=zeros(1),
            labels=zeros(1),
            new_closed=zeros(),
            new_depth=zeros(),
        )

    def with_newest_node(self, step: int) -> "Beam":
        """Add a slot for each column of the grid. A row owns the one of its column."""
        own = self.grid.column[:, None] == torch.arange(self.grid.width, device=self.grid.device)
        added = {
            "visible": own,
            "ancestry": own * (step >= 0),
            "closed": own * self.new_closed[:, None],
            "depth": own * self.new_depth[:, None],
            "step": own * step,
        }
        grown: dict[str, Any] = {
            name: torch.cat([getattr(self, name), added[name]], dim=1) for name in _BY_SLOT
        }
        return replace(self, **grown)

    def select(self, rows: Tensor, grid: Grid) -> "Beam":
        names = (field.name for field in fields(self) if field.name != "grid")
        return Beam(grid, **{name: getattr(self, name).index_select(0, rows) for name in names})

    def compacted(self) -> tuple["Beam", Tensor, Tensor]:
        """Drop finished sentences, and slots that no hypothesis sees. It waits for the device.

        Returns the beam, the sentences that are kept, and the slots that each keeps.
        """
        grid = self.grid
        alive = grid.pad(self.score > -torch.inf)
        sentences = alive.any(dim=1).nonzero().squeeze(1)
        seen = (grid.pad(self.visible) & alive[..., None]).any(dim=1)[sentences]
        needed = int(functional.pad(seen.sum(dim=1), (0, 1), value=1).max())
        slots = seen.byte().argsort(dim=1, descending=True, stable=True)[:, :needed]

        new_grid = Grid.of(alive[sentences])
        rows = grid.pad(torch.arange(len(self.score), device=grid.device))[sentences]
        beam = self.select(new_grid.pack(rows), new_grid)
        kept = slots[new_grid.sentence]
        moved = {name: getattr(beam, name).gather(1, kept) for name in _BY_SLOT}
        links = (kept[:, None, :] == beam.slots[..., None]).byte()
        return replace(beam, slots=links.argmax(dim=2), **moved), sentences, slots
