"""Sha and Pereira's (2003) chunking features, with their weights.

An *attribute* is a template filled in with symbols, such as "the next two tags are DT NN". A
*cell* is an attribute with one of the 12 label pairs, or else one of the 48 label trigrams. A
*feature* is a set of cells that share a weight: one cell, or an attribute's four cells with the
same current label. Only features that the training data has are kept.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import torch

from amr_gs_allen.chunking.lattice import STATES, Lattice
from amr_gs_allen.chunking.sentences import BOUNDARY, Sentences
from amr_gs_allen.chunking.sparse import count_matrix, multiply

if TYPE_CHECKING:
    from scipy.sparse import csr_array

WORD, TAG = 0, 1
TRIGRAMS = 4 * 4 * 3


@dataclass(frozen=True)
class Template:
    """Reads the words or the tags (`column`) at `offsets` from a token."""

    column: int
    offsets: tuple[int, ...]


def _ngrams(column: int, size: int, starts: range) -> list[Template]:
    return [Template(column, tuple(range(start, start + size))) for start in starts]


TEMPLATES = (
    Template(WORD, ()),  # Always true: it gives the bare label unigrams and bigrams.
    *_ngrams(WORD, 1, range(-2, 3)),
    *_ngrams(WORD, 2, range(-1, 1)),
    *_ngrams(TAG, 1, range(-2, 3)),
    *_ngrams(TAG, 2, range(-2, 2)),
    *_ngrams(TAG, 3, range(-2, 1)),
)

# An attribute's key is its template's number, then its symbols in equal shares of these bits.
_SYMBOL_BITS = 54


class Features(torch.nn.Module):
    """Empty until `fit` is called or a state is loaded."""

    keys: torch.Tensor
    seen: torch.Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("keys", torch.zeros(0, dtype=torch.int64))
        self.register_buffer("seen", torch.zeros(TRIGRAMS, dtype=torch.bool))
        self.weights = torch.nn.Parameter(torch.zeros(0, dtype=torch.float64))

    def fit(self, sentences: Sentences) -> "csr_array":
        """Choose the features, at weight zero. Returns their (sentences, features) counts."""
        keys, attributes = np.unique(_keys(sentences), return_inverse=True)
        pairs = sentences.labels_at(-1) * 3 + sentences.labels
        trigrams = len(keys) * STATES + sentences.labels_at(-2) * STATES + pairs
        cells = np.vstack([attributes.reshape(len(TEMPLATES), -1) * STATES + pairs, trigrams])
        seen = np.zeros(len(keys) * STATES + TRIGRAMS, dtype=bool)
        seen[cells] = True
        self._choose(torch.from_numpy(keys), torch.from_numpy(seen))
        owners = np.tile(sentences.owners, len(cells))
        shape = (len(sentences.lengths), len(seen))
        return count_matrix(owners, cells.ravel(), shape) @ self._cells

    def attributes(self) -> Iterator[tuple[Template, list[np.ndarray]]]:
        """Each template, with the symbols that its attributes have at each of its offsets."""
        keys = self.keys.numpy()
        for number, template in enumerate(TEMPLATES):
            own = keys[keys >> _SYMBOL_BITS == number]
            bits = _bits(template)
            yield (
                template,
                [own >> bits * i & (1 << bits) - 1 for i in range(len(template.offsets))],
            )

    def collect(self, pairs: np.ndarray, trigrams: np.ndarray) -> np.ndarray:
        """Feature totals from cell totals: (attributes, 4, 3) and (4, 4, 3)."""
        return self._cells.T @ np.concatenate([pairs.ravel(), trigrams.ravel()])

    def scorer(self, sentences: Sentences) -> Callable[[], Lattice]:
        """Look the sentences' attributes up once. Each call then scores them by w·f."""
        known, keys = self.keys.numpy(), _keys(sentences)
        attributes = np.searchsorted(known, keys).clip(max=len(known) - 1)
        found = known[attributes] == keys
        used, columns = np.unique(attributes[found], return_inverse=True)
        tokens = count_matrix(found.nonzero()[1], columns, (keys.shape[1], len(used)))
        rows = (used[:, None] * STATES + np.arange(STATES)).ravel()
        pair_cells, trigram_cells = self._cells[rows], self._cells[-TRIGRAMS:]

        def score() -> Lattice:
            pairs = multiply(tokens, multiply(pair_cells, self.weights).view(-1, STATES))
            trigrams = multiply(trigram_cells, self.weights).view(4, 4, 3)
            trigrams = torch.nn.functional.pad(trigrams, (0, 1))
            return Lattice(pairs.view(-1, 4, 3), trigrams, sentences.lengths)

        return score

    def _choose(self, keys: torch.Tensor, seen: torch.Tensor) -> None:
        """Set the features, and the (cells, features) matrix of which cells make up each."""
        self.keys, self.seen = keys, seen
        single = np.flatnonzero(seen.numpy())
        attribute, label = np.nonzero(seen.numpy()[:-TRIGRAMS].reshape(-1, 4, 3).any(1))
        shared = (attribute * STATES + label)[:, None] + 3 * np.arange(4)
        size = len(single) + len(shared)
        features = np.concatenate([np.arange(len(single)), np.arange(len(single), size).repeat(4)])
        cells = np.concatenate([single, shared.ravel()])
        self._cells = count_matrix(cells, features, (len(seen), size))
        self.weights = torch.nn.Parameter(torch.zeros(size, dtype=torch.float64))

    def _load_from_state_dict(
        self, state_dict: Any, prefix: str, *args: Any, **kwargs: Any
    ) -> None:
        self._choose(state_dict[prefix + "keys"], state_dict[prefix + "seen"])
        super()._load_from_state_dict(state_dict, prefix, *args, **kwargs)


def _bits(template: Template) -> int:
    return _SYMBOL_BITS // max(1, len(template.offsets))


def _keys(sentences: Sentences) -> np.ndarray:
    """The (templates, tokens) keys of the attributes that hold at each token."""
    window = {
        (column, offset): sentences.shift(sentences.symbols[:, column], offset, BOUNDARY)
        for column in (WORD, TAG)
        for offset in range(-2, 3)
    }
    keys = np.empty((len(TEMPLATES), len(sentences.symbols)), dtype=np.int64)
    for number, template in enumerate(TEMPLATES):
        keys[number] = number << _SYMBOL_BITS
        for i, offset in enumerate(template.offsets):
            keys[number] |= window[template.column, offset] << _bits(template) * i
    return keys
