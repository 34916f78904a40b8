"""Tagged sentences as flat arrays, with one row per token."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

LABELS = ("B-NP", "I-NP", "O")
BEGIN, INSIDE, OUTSIDE = range(3)
EDGE = 3
"""The label beyond a sentence: START before it, STOP after it."""

BOUNDARY, UNKNOWN = 0, 1
"""The word or tag beyond a sentence, and a rare one. They are AllenNLP's padding and OOV ids."""


def _is_legal(first: int, second: int, third: int) -> bool:
    if second == EDGE:
        return first == EDGE and third in (BEGIN, OUTSIDE)
    return all(b != INSIDE or a in (BEGIN, INSIDE) for a, b in [(first, second), (second, third)])


LEGAL = np.array([_is_legal(*labels) for labels in product(range(4), repeat=3)]).reshape(4, 4, 4)
"""The label trigrams that a well-formed, non-empty sentence can have."""


@dataclass(frozen=True)
class Sentences:
    """`symbols` is (tokens, 2): word and tag ids. `labels` is (tokens,), or empty if unknown."""

    symbols: np.ndarray
    labels: np.ndarray
    lengths: np.ndarray

    @cached_property
    def owners(self) -> np.ndarray:
        """For each token, the number of its sentence."""
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    def shift(self, values: np.ndarray, offset: int, fill: int) -> np.ndarray:
        """For each token, the value `offset` tokens on, or `fill` if that leaves its sentence."""
        there = np.arange(len(values)) + offset
        clipped = there.clip(0, len(values) - 1)
        inside = (there == clipped) & (self.owners[clipped] == self.owners)
        return np.where(inside, values[clipped], fill)

    def labels_at(self, offset: int) -> np.ndarray:
        return self.shift(self.labels, offset, EDGE)
