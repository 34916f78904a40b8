"""Base models q0 for M-estimation: the interface, and the trigram HMM."""

import numpy as np
import torch
from allennlp.common import Registrable
from allennlp.data import Vocabulary

from amr_gs_allen.chunking.features import TAG, WORD, Features
from amr_gs_allen.chunking.lattice import Lattice
from amr_gs_allen.chunking.sentences import BOUNDARY, EDGE, LEGAL, UNKNOWN, Sentences

NAMESPACES = {WORD: "tokens", TAG: "pos_tags"}

# Keeps every well-formed labelling possible, however small the training set.
_TRANSITION_PSEUDOCOUNT = 1e-6


class BaseModel(torch.nn.Module, Registrable):
    """A joint distribution q0 over sentences and their labels. Keep what it learns in buffers."""

    default_implementation = "trigram_hmm"

    def fit(self, sentences: Sentences) -> None:
        raise NotImplementedError

    def lattice(self, sentences: Sentences) -> Lattice:
        """log q0(x, y) for each labelling y."""
        raise NotImplementedError

    def expectations(self, features: Features) -> np.ndarray:
        """Each feature's mean count per sentence, over all the sentences that q0 can generate."""
        raise NotImplementedError


@BaseModel.register("trigram_hmm")
class TrigramHmm(BaseModel):
    """Each label depends on the two before it, and emits a word and a tag independently.

    Transitions are relative frequencies. Emissions are add-one smoothed.
    """

    transitions: torch.Tensor

    def __init__(self, vocab: Vocabulary) -> None:
        super().__init__()
        self.register_buffer("transitions", torch.zeros(4, 4, 4, dtype=torch.float64))
        for namespace in NAMESPACES.values():
            size = vocab.get_vocab_size(namespace)
            self.register_buffer(namespace, torch.zeros(4, size, dtype=torch.float64))

    def emissions(self, column: int) -> np.ndarray:
        """(4, symbols): p(word | label) or p(tag | label). EDGE emits only BOUNDARY."""
        return self.get_buffer(NAMESPACES[column]).numpy()

    def fit(self, sentences: Sentences) -> None:
        labels, previous = sentences.labels, sentences.labels_at(-1)
        last = sentences.lengths.cumsum() - 1
        counts = _TRANSITION_PSEUDOCOUNT * LEGAL
        np.add.at(counts, (sentences.labels_at(-2), previous, labels), 1)
        np.add.at(counts, (previous[last], labels[last], EDGE), 1)
        np.divide(counts, counts.sum(2, keepdims=True), out=self.transitions.numpy(), where=LEGAL)

        for column in NAMESPACES:
            emissions, symbols = self.emissions(column), sentences.symbols[:, column]
            emissions[:] = 0
            emissions[:EDGE, np.union1d(symbols, [UNKNOWN])] = 1
            emissions[EDGE, BOUNDARY] = 1
            np.add.at(emissions, (labels, symbols), 1)
            emissions /= emissions.sum(1, keepdims=True)

    def lattice(self, sentences: Sentences) -> Lattice:
        words, tags = (self.emissions(c)[:EDGE, sentences.symbols[:, c]] for c in (WORD, TAG))
        pairs = torch.from_numpy(words * tags).log().T[:, None].expand(-1, 4, -1)
        return Lattice(pairs, self.transitions.log(), sentences.lengths)

    def expectations(self, features: Features) -> np.ndarray:
        windows = self.windows()
        pairs = []
        for template, symbols in features.attributes():
            # The axes of `windows` are 0 to 4, for offsets -2 to 2; 5 runs over the attributes.
            axes = [offset + 2 for offset in template.offsets]
            kept = sorted({1, 2, *axes})
            operands = [np.einsum(windows, range(5), kept), kept]
            for axis, at_axis in zip(axes, symbols, strict=True):
                emissions = self.emissions(template.column)[: windows.shape[axis]]
                operands += [emissions[:, at_axis], [axis, 5]]
            output = [5, 1, 2] if axes else [1, 2]
            pairs.append(np.einsum(*operands, output, optimize=True).reshape(-1, 4, 3))
        return features.collect(np.concatenate(pairs), windows.sum((3, 4)))

    def windows(self) -> np.ndarray:
        """(4, 4, 3, 4, 4): how often a sentence is expected to have each run of five labels."""
        step = self.transitions.numpy()
        moves = np.einsum("abc,bd->abdc", step[:, :, :EDGE], np.eye(4))
        moves = np.pad(moves, [(0, 0)] * 3 + [(0, 1)]).reshape(16, 16)
        visits = np.linalg.solve(np.eye(16) - moves.T, np.eye(16)[EDGE * 4 + EDGE]).reshape(4, 4)
        onward = step[:EDGE].copy()
        onward[:, EDGE, EDGE] = 1  # After STOP comes STOP.
        return np.einsum("ab,abc,bcd,cdg->abcdg", visits, step[:, :, :EDGE], step[:, :EDGE], onward)
