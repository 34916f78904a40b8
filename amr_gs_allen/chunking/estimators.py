"""The five ways to fit a chunker. Each ends in a lattice, so they share one decoder."""

from collections.abc import Callable

import numpy as np
import torch
from allennlp.common import Registrable

from amr_gs_allen.chunking.base_models import BaseModel
from amr_gs_allen.chunking.features import Features
from amr_gs_allen.chunking.lattice import Lattice
from amr_gs_allen.chunking.m_estimation import m_estimation_loss
from amr_gs_allen.chunking.sentences import EDGE, Sentences
from amr_gs_allen.training.lbfgs import Objective


class Estimator(torch.nn.Module, Registrable):
    def objective(self, sentences: Sentences) -> Objective | None:
        """Count what can be counted, and return what is left for L-BFGS."""
        raise NotImplementedError

    def lattice(self, sentences: Sentences) -> Lattice:
        raise NotImplementedError


@Estimator.register("generative")
class Generative(Estimator):
    """The base model alone."""

    def __init__(self, base_model: BaseModel) -> None:
        super().__init__()
        self.base_model = base_model
        # AllenNLP's predictors find a model's device from its first parameter.
        self.placeholder = torch.nn.Parameter(torch.zeros(0), requires_grad=False)

    def objective(self, sentences: Sentences) -> None:
        self.base_model.fit(sentences)

    def lattice(self, sentences: Sentences) -> Lattice:
        return self.base_model.lattice(sentences)


@Estimator.register("m_estimator")
class MEstimator(Estimator):
    """q0(x, y)·exp(w·f(x, y)), fitted without a partition function."""

    def __init__(self, base_model: BaseModel) -> None:
        super().__init__()
        self.base_model = base_model
        self.features = Features()

    def objective(self, sentences: Sentences) -> Objective:
        self.base_model.fit(sentences)
        counts = self.features.fit(sentences)
        expectations = torch.from_numpy(self.base_model.expectations(self.features))
        weights = self.features.weights
        return Objective([weights], lambda: m_estimation_loss(weights, counts, expectations))

    def lattice(self, sentences: Sentences) -> Lattice:
        return self.base_model.lattice(sentences) + self.features.scorer(sentences)()


class Conditional(Estimator):
    """Scores by w·f alone, and minimises a negative log-likelihood, summed over the sentences."""

    def __init__(self) -> None:
        super().__init__()
        self.features = Features()

    def objective(self, sentences: Sentences) -> Objective:
        self.features.fit(sentences)
        score, loss = self.features.scorer(sentences), self.loss(sentences)
        return Objective([self.features.weights], lambda: loss(score()))

    def lattice(self, sentences: Sentences) -> Lattice:
        return self.features.scorer(sentences)()

    def loss(self, sentences: Sentences) -> Callable[[Lattice], torch.Tensor]:
        raise NotImplementedError


@Estimator.register("crf")
class Crf(Conditional):
    """Normalises over all the labellings of a sentence."""

    def loss(self, sentences: Sentences) -> Callable[[Lattice], torch.Tensor]:
        gold = _Factors(sentences, [0], lambda offset: sentences.labels_at(offset)[:, None])
        return lambda lattice: lattice.log_partition() - gold.scores(lattice).sum()


@Estimator.register("memm")
class Memm(Conditional):
    """Normalises each label, given the two before it."""

    def loss(self, sentences: Sentences) -> Callable[[Lattice], torch.Tensor]:
        return _local_loss(sentences, [0])

    def lattice(self, sentences: Sentences) -> Lattice:
        raw = super().lattice(sentences)
        # A token's normaliser depends on the state before it, so it is charged to that state.
        normalizers = (raw.pairs[:, None, :EDGE] + raw.legal_trigrams[:, :EDGE, :EDGE]).logsumexp(3)
        normalizers = normalizers.nan_to_num(neginf=0.0).roll(-1, 0)
        normalizers[sentences.lengths.cumsum() - 1] = 0
        return Lattice(raw.pairs - normalizers, raw.trigrams, raw.lengths)


@Estimator.register("pseudolikelihood")
class Pseudolikelihood(Conditional):
    """Normalises each label, given all the others."""

    def loss(self, sentences: Sentences) -> Callable[[Lattice], torch.Tensor]:
        return _local_loss(sentences, [0, 1, 2])


def _local_loss(sentences: Sentences, reach: list[int]) -> Callable[[Lattice], torch.Tensor]:
    """Cross-entropy of each label among the three, with its neighbours at their gold labels."""

    def labels_at(offset: int) -> np.ndarray:
        return sentences.labels_at(offset)[:, None] if offset else np.arange(3)[None]

    factors, gold = _Factors(sentences, reach, labels_at), torch.from_numpy(sentences.labels)
    return lambda lattice: torch.nn.functional.cross_entropy(
        factors.scores(lattice), gold, reduction="sum"
    )


class _Factors:
    """For each token, the lattice's scores at the tokens `reach` away from it, added up.

    `labels_at(offset)` gives (tokens, alternatives) labels, or something that broadcasts to that.
    """

    def __init__(
        self, sentences: Sentences, reach: list[int], labels_at: Callable[[int], np.ndarray]
    ) -> None:
        self._terms: list[list[torch.Tensor]] = []
        tokens = np.arange(len(sentences.labels))[:, None]
        for offset in reach:
            first, second, third = (labels_at(offset - back) for back in (2, 1, 0))
            inside = sentences.labels_at(offset)[:, None] != EDGE
            pairs = np.where(inside, ((tokens + offset) * 4 + second) * 3 + third, 0)
            trigrams = np.where(inside, (first * 4 + second) * 4 + third, 0)
            self._terms.append([torch.from_numpy(a) for a in (pairs, trigrams, inside)])

    def scores(self, lattice: Lattice) -> torch.Tensor:
        scores = [
            (lattice.pairs.take(pairs) + lattice.legal_trigrams.take(trigrams)).where(inside, 0)
            for pairs, trigrams, inside in self._terms
        ]
        return sum(scores[1:], scores[0])
