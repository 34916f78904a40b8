"""What the solvers attend to: the sentence, and the graph so far."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property

import torch
from torch import Tensor

from amr_gs_allen.data.batch import Symbols
from amr_gs_allen.modules.grid import Grid
from amr_gs_allen.modules.precision import narrowed, widened

IMPOSSIBLE = -1e9  # finite, so that a row with nothing to attend to gives no NaN


def as_bias(mask: Tensor) -> Tensor:
    return torch.where(mask, 0.0, IMPOSSIBLE)


def split_heads(rows: Tensor, grid: Grid, heads: int) -> Tensor:
    """(R, heads * D) to (sentences, heads, width, D)."""
    return grid.pad(widened(rows)).unflatten(-1, (heads, -1)).transpose(1, 2)


class TextMemory:
    """The encoded sentences: `states` (B, N, dim), whose column 0 is the paper's h0."""

    def __init__(self, states: Tensor, mask: Tensor, symbols: Symbols) -> None:
        self.states = states
        self.mask = mask.clone()
        self.mask[:, 0] = False
        self.bias = as_bias(self.mask)[:, None, None]
        self.symbols = symbols
        self._projections: dict[Hashable, Tensor] = {}

    def projected(self, layer: Callable[[Tensor], Tensor], heads: int) -> Tensor:
        """`layer` of every word, (B, heads, N, D). It is computed once for a whole search."""
        if layer not in self._projections:
            grid = Grid.of(self.mask)
            rows = layer(grid.pack(self.states))
            self._projections[layer] = split_heads(rows, grid, heads).contiguous()
        return self._projections[layer]

    def keep(self, sentences: Tensor) -> None:
        self.states, self.mask = self.states[sentences], self.mask[sentences]
        self.bias = self.bias[sentences]
        symbols = self.symbols
        self.symbols = replace(
            symbols, candidates=symbols.candidates[sentences], offset=symbols.offset[sentences]
        )
        self._projections = {
            layer: table.index_select(0, sentences) for layer, table in self._projections.items()
        }


class GraphMemory:
    """What modules keep about each node, in slots: a (B, heads, S, D) table for each owner.

    The hypotheses of a sentence share its slots, and a mask says which are whose. So a beam is
    reordered without copying any key or value.
    """

    def __init__(self) -> None:
        self._tables: dict[Hashable, tuple[Tensor, int]] = {}

    def append(self, owner: Hashable, rows: Tensor, grid: Grid, heads: int = 1) -> Tensor:
        """Add a slot for each column of the grid, and return all of the owner's."""
        new = split_heads(rows, grid, heads)
        if owner not in self._tables:
            self._tables[owner] = new, grid.width
            return new
        table, used = self._tables[owner]
        needed = used + grid.width
        if needed > table.size(2):
            grown = table.new_empty(*table.shape[:2], needed + 4 * grid.width, table.size(3))
            grown[:, :, :used] = table[:, :, :used]
            table = grown
        table[:, :, used:needed] = new
        self._tables[owner] = table, needed
        return table[:, :, :needed]

    def __getitem__(self, owner: Hashable) -> Tensor:
        table, used = self._tables[owner]
        return table[:, :, :used]

    def lookup(self, owner: Hashable, sentence: Tensor, slots: Tensor) -> Tensor:
        """What a one-headed owner keeps in the given slots of the given sentences."""
        return narrowed(self[owner][:, 0][sentence, slots])

    def keep(self, sentences: Tensor, slots: Tensor) -> None:
        """Keep some sentences and, of each, the slots in its row of `slots`."""
        for owner, (table, _) in self._tables.items():
            table = table.contiguous()
            _, heads, capacity, size = table.shape
            head = torch.arange(heads, device=table.device)[:, None]
            places = (sentences[:, None, None] * heads + head) * capacity + slots[:, None]
            kept = table.view(-1, size).index_select(0, places.flatten())
            self._tables[owner] = kept.view(*places.shape, size), slots.size(1)


@dataclass(frozen=True)
class Scene:
    """R partial graphs that are about to grow: every step of the gold graphs, or a beam.

    `visible` (R, S) marks the slots of each one's nodes, and `ancestry` (R, S) is explained at
    `climb`. `coverage` (R, N) is how much of each word its nodes have used.
    """

    grid: Grid
    text: TextMemory
    graph: GraphMemory
    visible: Tensor
    ancestry: Tensor
    coverage: Tensor

    @cached_property
    def graph_bias(self) -> Tensor:
        """(B, 1, width, S), to add to attention scores over slots."""
        return as_bias(self.grid.pad(self.visible))[:, None]

    @cached_property
    def candidates(self) -> Tensor:
        """(R, N, C): the symbols that each row can copy."""
        return self.text.symbols.candidates.index_select(0, self.grid.sentence)

    def table_rows(self, symbols: Tensor) -> Tensor:
        """Where each row's symbol is described in the batch's table."""
        table = self.text.symbols
        return symbols + (symbols >= table.generated) * table.offset[self.grid.sentence]

    def sources(self, symbols: Tensor) -> Tensor:
        """(R, N): even weights on the words that could be copied as each row's symbol, if any."""
        offers = (self.candidates == symbols[:, None, None]).any(dim=-1) & (symbols > 0)[:, None]
        return offers / offers.sum(dim=-1, keepdim=True).clamp_min(1)

    def read_words(self, weights: Tensor) -> Tensor:
        """Sum the words' states by `weights` (R, N)."""
        states = self.text.projected(_unchanged, heads=1)[:, 0]
        return narrowed(self.grid.pack(self.grid.pad(weights.to(states.dtype)) @ states))


def _unchanged(rows: Tensor) -> Tensor:
    return rows
