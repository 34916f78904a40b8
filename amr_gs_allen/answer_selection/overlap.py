"""Word overlap between a question and a candidate, weighted by inverse document frequency."""

import math
import zlib
from collections.abc import Sequence

import torch

from amr_gs_allen.answer_selection.sentence import Pair, Sentence

_BUCKETS = 2**20


class WordOverlap(torch.nn.Module):
    """Frequencies are kept by the hash of a word, so the archive needs no list of words."""

    frequencies: torch.Tensor
    documents: torch.Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("frequencies", torch.zeros(_BUCKETS, dtype=torch.int32))
        self.register_buffer("documents", torch.tensor(0))

    def fit(self, documents: Sequence[Sentence]) -> None:
        buckets = [_bucket(word) for document in documents for word in _words(document)]
        self.frequencies.copy_(
            torch.tensor(buckets, dtype=torch.int64).bincount(minlength=_BUCKETS)
        )
        self.documents.fill_(len(documents))

    def score(self, pairs: Sequence[Pair]) -> list[float]:
        """Σ log((N + 1) / (df + 1)) over the words that both sentences have."""
        frequencies, total = self.frequencies.numpy(), int(self.documents)
        return [
            math.fsum(
                math.log((total + 1) / (frequencies[_bucket(word)] + 1))
                for word in _words(question) & _words(answer)
            )
            for question, answer in pairs
        ]


def _words(sentence: Sentence) -> set[str]:
    return {token.lower() for token in sentence.tokens if any(map(str.isalnum, token))}


def _bucket(word: str) -> int:
    return zlib.crc32(word.encode(errors="replace")) % _BUCKETS
