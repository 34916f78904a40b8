"""Ragged data as plain rows, so that no product is spent on padding."""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor


@dataclass(frozen=True)
class Grid:
    """Where R rows sit in a (sentences, width) table: of words, steps or hypotheses.

    Modules work on rows, and pad them only to attend. A GPU would rather compute the empty cells
    than wait to count them, so there every cell is a row and `cells` is None.
    """

    sentences: int
    width: int
    device: torch.device
    cells: Tensor | None = None

    @staticmethod
    def counts_cells(device: torch.device) -> bool:
        """Whether shapes may follow the data on this device, at the price of waiting for it."""
        return device.type == "cpu"

    @classmethod
    def of(cls, mask: Tensor) -> "Grid":
        cells = None
        if cls.counts_cells(mask.device) and not mask.all():
            cells = mask.flatten().nonzero().squeeze(1)
        return cls(mask.size(0), mask.size(1), mask.device, cells)

    @cached_property
    def places(self) -> Tensor:
        if self.cells is not None:
            return self.cells
        return torch.arange(self.sentences * self.width, device=self.device)

    @cached_property
    def sentence(self) -> Tensor:
        """(R,): each row's sentence."""
        return self.places // self.width

    @cached_property
    def column(self) -> Tensor:
        return self.places % self.width

    @cached_property
    def runs(self) -> list[tuple[int, int]]:
        """Consecutive sentences with equally many rows: how many they are, and that number."""
        lengths = self.sentence.unique_consecutive(return_counts=True)[1]
        lengths, counts = lengths.unique_consecutive(return_counts=True)
        return list(zip(counts.tolist(), lengths.tolist(), strict=True))

    def pack(self, table: Tensor) -> Tensor:
        """(sentences, width, ...) to (R, ...)."""
        rows = table.flatten(0, 1)
        return rows if self.cells is None else rows.index_select(0, self.cells)

    def pad(self, rows: Tensor, value: float = 0) -> Tensor:
        """(R, ...) to (sentences, width, ...)."""
        if self.cells is not None:
            table = rows.new_full((self.sentences * self.width, *rows.shape[1:]), value)
            rows = table.index_copy_(0, self.cells, rows)
        return rows.unflatten(0, (self.sentences, self.width))

    def select(self, rows: Tensor) -> "Grid":
        return Grid(self.sentences, self.width, self.device, self.places[rows])
