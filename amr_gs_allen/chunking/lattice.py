"""Second-order dynamic programs over B/I/O labels. A state is a (previous, current) pair."""

from dataclasses import dataclass

import numpy as np
import torch

from amr_gs_allen.chunking.sentences import EDGE, LEGAL

STATES = 4 * 3


@dataclass(frozen=True)
class Lattice:
    """Log scores of all the labellings of some sentences. Ill-formed labellings are ruled out.

    `pairs` is (tokens, 4, 3), indexed by the previous and the current label. `trigrams` is
    (4, 4, 4) and the same at every token; its last column scores the end of the sentence.
    """

    pairs: torch.Tensor
    trigrams: torch.Tensor
    lengths: np.ndarray

    def __add__(self, other: "Lattice") -> "Lattice":
        return Lattice(self.pairs + other.pairs, self.trigrams + other.trigrams, self.lengths)

    @property
    def legal_trigrams(self) -> torch.Tensor:
        return self.trigrams.masked_fill(torch.from_numpy(~LEGAL), -torch.inf)

    def viterbi(self) -> np.ndarray:
        """The best label of each token."""
        start, step, stop = (scores.detach().numpy() for scores in self._chain())
        pairs = self.pairs.detach().numpy().reshape(-1, STATES)
        columns = self._columns()
        best = np.empty_like(pairs)
        best[columns[0]] = start + pairs[columns[0]]
        for rows in columns[1:]:
            best[rows] = (best[rows - 1, :, None] + step).max(1) + pairs[rows]

        states = np.empty(len(pairs), dtype=np.int64)
        last = self.lengths.cumsum() - 1
        states[last] = (best[last] + stop).argmax(1)
        for rows in reversed(columns[1:]):
            states[rows - 1] = (best[rows - 1] + step.T[states[rows]]).argmax(1)
        return states % 3

    def log_partition(self) -> torch.Tensor:
        """The sum of log Z over the sentences, by the rescaled forward algorithm."""
        start, step, stop = (scores.exp() for scores in self._chain())
        columns = self._columns()
        sizes = [len(rows) for rows in columns]
        pairs = self.pairs.reshape(-1, STATES)
        pairs = pairs.index_select(0, torch.from_numpy(np.concatenate(columns)))
        peaks = pairs.detach().amax(1, keepdim=True)
        total, incoming = peaks.sum(), start
        for scores, going_on in zip(
            (pairs - peaks).exp().split(sizes), [*sizes[1:], 0], strict=True
        ):
            forward = incoming * scores
            scale = forward.detach().sum(1, keepdim=True)
            forward = forward / scale
            total = total + scale.log().sum() + (forward[going_on:] @ stop).log().sum()
            incoming = forward[:going_on] @ step
        return total

    def _chain(self) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """The trigrams as a first-order chain over states: start, step and stop scores."""
        trigrams = self.legal_trigrams
        previous, current = torch.arange(STATES) // 3, torch.arange(STATES) % 3
        start = trigrams[EDGE, EDGE, current].masked_fill(previous != EDGE, -torch.inf)
        step = trigrams[previous[:, None], current[:, None], current]
        step = step.masked_fill(current[:, None] != previous, -torch.inf)
        return start, step, trigrams[previous, current, EDGE]

    def _columns(self) -> list[np.ndarray]:
        """For each position, the rows of the tokens that stand there, longest sentence first."""
        order = np.argsort(-self.lengths, kind="stable")
        lengths, starts = self.lengths[order], (self.lengths.cumsum() - self.lengths)[order]
        return [starts[lengths > position] + position for position in range(lengths[0])]
