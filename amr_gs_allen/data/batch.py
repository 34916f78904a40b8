"""The arrays that a model reads. They are NumPy's until `to` makes them a device's tensors.

Shapes: B sentences, N words counting the start symbol at 0, C copy channels, T steps, E links.
A *slot* is a place in a graph's memory: 0 holds the dummy node, and t + 1 the node of step t.
"""

from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from amr_gs_allen.amr.sentence import Sentence

SPELLING_BYTES = 24
LETTER_CASES = 5


class _Arrays:
    def to(self, device: torch.device) -> Self:
        def moved(value: Any) -> Any:
            if isinstance(value, np.ndarray):
                value = torch.from_numpy(value)
            return value.to(device) if isinstance(value, Tensor | _Arrays) else value

        this: Any = self
        return replace(this, **{f.name: moved(getattr(self, f.name)) for f in fields(this)})


@dataclass(frozen=True)
class Pieces(_Arrays):
    """Word pieces, in windows that fit the pretrained encoder: (windows, pieces).

    `word` is each piece's place among the B * N words, or B * N where it belongs to none.
    """

    ids: Tensor
    mask: Tensor
    word: Tensor
    letter_case: Tensor


@dataclass(frozen=True)
class Words(_Arrays):
    """All are (B, N), but `spellings`: the bytes of each distinct word, indexed by `spelling`."""

    mask: Tensor
    lemma: Tensor
    pos: Tensor
    entity: Tensor
    spelling: Tensor
    spellings: Tensor
    pieces: Pieces | None


@dataclass(frozen=True)
class Symbols(_Arrays):
    """The nodes that the batch could produce.

    `candidates` (B, N, C) holds each sentence's own symbol numbers, of which the first
    `generated` are shared, and there are `count` at most. The rest is one table for the batch,
    in which a sentence's copies lie `offset` (B) rows further on than their numbers.
    """

    candidates: Tensor
    generated: int
    count: int
    offset: Tensor
    input_id: Tensor
    kind: Tensor
    sense_row: Tensor
    spellings: Tensor


@dataclass(frozen=True)
class Targets(_Arrays):
    """The gold steps, (B, T); `slots` and `labels` are (B, T, E), with the parent first.

    A slot of 0 is no link. `ancestry` (B, T, T) is the state of `climb` before each step.
    """

    mask: Tensor
    symbols: Tensor
    senses: Tensor
    slots: Tensor
    labels: Tensor
    ancestry: Tensor


@dataclass(frozen=True, repr=False)
class Batch(_Arrays):
    """`sentences` and `gold`, the untouched PENMAN text, are there to be parsed and scored."""

    words: Words
    symbols: Symbols
    targets: Targets | None
    sentences: list[Sentence]
    gold: list[str | None]

    def __repr__(self) -> str:
        return f"Batch of {len(self.words.mask)} sentences"


def climb(ancestry: Any, rows: Any, parent: Any) -> Any:
    """Follow a graph's growth, in arrays or tensors: a new node hangs on the slot `parent`.

    `ancestry` (rows, slots) is 1 at the newest node, 2 at its parent and so on up, and 0
    elsewhere. The result lacks the 1, since the new node has no slot yet.
    """
    level = ancestry[rows, parent][:, None]
    ancestry = ((ancestry >= level) & (level > 0)) * (ancestry - level + 2)
    ancestry[rows, parent] = 2 * (parent > 0)
    return ancestry
