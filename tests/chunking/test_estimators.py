"""Each dynamic program, loss and expectation against a slow version that lists everything."""

import math
from collections import Counter
from itertools import product

import numpy as np
import pytest
import torch
from allennlp.data import Vocabulary
from scipy.sparse import csr_array

from amr_gs_allen.chunking.base_models import BaseModel, TrigramHmm
from amr_gs_allen.chunking.estimators import Crf, Memm, MEstimator, Pseudolikelihood
from amr_gs_allen.chunking.features import TEMPLATES, Features
from amr_gs_allen.chunking.lattice import Lattice
from amr_gs_allen.chunking.m_estimation import m_estimation_loss
from amr_gs_allen.chunking.sentences import EDGE, Sentences
from amr_gs_allen.training.lbfgs import Objective, minimize

LENGTHS = [3, 1, 5, 2, 4, 5]


def well_formed(labels):
    return all(b != 1 or a in (0, 1) for a, b in zip([EDGE, *labels], labels, strict=False))


def labellings(length):
    return [labels for labels in product(range(3), repeat=length) if well_formed(labels)]


def corpus(seed, lengths=LENGTHS):
    rng = np.random.default_rng(seed)
    labels = np.concatenate([rng.choice(labellings(length)) for length in lengths])
    return Sentences(rng.integers(1, 4, (len(labels), 2)), labels, np.array(lengths))


def spans(lengths):
    return [slice(end - n, end) for n, end in zip(lengths, np.cumsum(lengths), strict=True)]


def path_score(lattice, span, labels, stop=True):
    padded = [EDGE, EDGE, *labels]
    score = lattice.trigrams[padded[-2], padded[-1], EDGE].item() if stop else 0.0
    for t in range(len(labels)):
        a, b, c = padded[t : t + 3]
        score += lattice.pairs[span.start + t, b, c].item() + lattice.trigrams[a, b, c].item()
    return score


def log_sum(scores):
    return math.log(sum(map(math.exp, scores)))


def hmm():
    vocab = Vocabulary(non_padded_namespaces=["labels"])
    for namespace in ("tokens", "pos_tags"):
        vocab.add_tokens_to_namespace(["x", "y"], namespace)
    return TrigramHmm(vocab)


def with_random_weights(estimator, sentences):
    objective = estimator.objective(sentences)
    torch.manual_seed(0)
    estimator.features.weights.data.normal_(std=0.3)
    return objective, estimator.features.scorer(sentences)()


@pytest.mark.parametrize("seed", range(5))
def test_viterbi_and_forward_equal_brute_force(seed):
    torch.manual_seed(seed)
    pairs = 3 * torch.randn(sum(LENGTHS), 4, 3).double()
    lattice = Lattice(pairs, torch.randn(4, 4, 4).double(), np.array(LENGTHS))
    best, total = [], 0.0
    for span, length in zip(spans(LENGTHS), LENGTHS, strict=True):
        scores = {y: path_score(lattice, span, y) for y in labellings(length)}
        best += max(scores, key=scores.get)
        total += log_sum(scores.values())
    assert lattice.viterbi().tolist() == best
    assert lattice.log_partition().item() == pytest.approx(total)


def memm_log_probability(lattice, span, labels):
    total = 0.0
    for t in range(len(labels)):
        rivals = [y for c in range(3) if well_formed(y := (*labels[:t], c))]
        total += path_score(lattice, span, labels[: t + 1], stop=False)
        total -= log_sum(path_score(lattice, span, y, stop=False) for y in rivals)
    return total


def crf_log_probability(lattice, span, labels):
    rivals = (path_score(lattice, span, y) for y in labellings(len(labels)))
    return path_score(lattice, span, labels) - log_sum(rivals)


def log_pseudolikelihood(lattice, span, labels):
    total = 0.0
    for t in range(len(labels)):
        rivals = [y for c in range(3) if well_formed(y := (*labels[:t], c, *labels[t + 1 :]))]
        total += path_score(lattice, span, labels)
        total -= log_sum(path_score(lattice, span, y) for y in rivals)
    return total


@pytest.mark.parametrize(
    ("kind", "slow"),
    [
        (Crf, crf_log_probability),
        (Memm, memm_log_probability),
        (Pseudolikelihood, log_pseudolikelihood),
    ],
)
def test_losses_and_gradients_equal_brute_force(kind, slow):
    sentences, estimator = corpus(0), kind()
    objective, _ = with_random_weights(estimator, sentences)

    def slow_loss():
        lattice = estimator.features.scorer(sentences)()
        return -sum(slow(lattice, span, sentences.labels[span]) for span in spans(LENGTHS))

    loss, weights = objective.loss(), estimator.features.weights
    loss.backward()
    assert loss.item() == pytest.approx(slow_loss())
    direction = torch.randn_like(weights)
    weights.data += 1e-8 * direction
    slope = (slow_loss() - loss.item()) / 1e-8
    assert (weights.grad @ direction).item() == pytest.approx(slope, rel=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_the_memm_decodes_its_most_probable_labelling(seed):
    sentences, memm = corpus(seed), Memm()
    _, raw = with_random_weights(memm, sentences)
    best = []
    for span, length in zip(spans(LENGTHS), LENGTHS, strict=True):
        scores = {y: memm_log_probability(raw, span, y) for y in labellings(length)}
        best += max(scores, key=scores.get)
    assert memm.lattice(sentences).viterbi().tolist() == best


def spelled_out_features(sentences, span):
    labels = [EDGE, EDGE, *sentences.labels[span]]
    symbols = np.pad(sentences.symbols[span], [(2, 2), (0, 0)])
    for t in range(2, len(labels)):
        yield tuple(labels[t - 2 : t + 1])
        for template in TEMPLATES:
            attribute = template, *(symbols[t + o, template.column] for o in template.offsets)
            yield attribute, labels[t]
            yield attribute, labels[t - 1], labels[t]


def test_features_are_those_of_sha_and_pereira():
    sentences, features = corpus(1), Features()
    counts = features.fit(sentences).toarray()
    slow = [Counter(spelled_out_features(sentences, span)) for span in spans(LENGTHS)]
    columns = [[count[feature] for count in slow] for feature in set().union(*slow)]
    assert len(TEMPLATES) == 19 + 1
    assert sorted(counts.T.tolist()) == sorted(columns)

    features.weights.data.normal_()
    lattice = features.scorer(sentences)()
    scores = [path_score(lattice, span, sentences.labels[span]) for span in spans(LENGTHS)]
    assert scores == pytest.approx(counts @ features.weights.detach().numpy())


def sample(model, size, rng):
    def draw(probabilities):
        return (rng.random((len(probabilities), 1)) > probabilities.cumsum(1)).sum(1)

    columns, alive = [np.full(size, EDGE)] * 2, np.ones(size, dtype=bool)
    while alive.any():
        label = np.where(alive, draw(model.transitions.numpy()[columns[-2], columns[-1]]), EDGE)
        columns.append(label)
        alive = label != EDGE
    table = np.stack(columns, 1)
    labels = table[table != EDGE]
    symbols = np.stack([draw(model.emissions(column)[labels]) for column in (0, 1)], 1)
    return Sentences(symbols, labels, (table != EDGE).sum(1))


def test_exact_expectations_agree_with_sampling():
    train, model, features = corpus(2, LENGTHS * 5), hmm(), Features()
    model.fit(train)
    features.fit(train)
    size = 40_000
    drawn = sample(model, size, np.random.default_rng(0))
    # The gradient of the sample's own score is its total count of each feature.
    lattice = features.scorer(drawn)()
    a, b, c = (drawn.labels_at(offset) for offset in (-2, -1, 0))
    (lattice.pairs[np.arange(len(c)), b, c] + lattice.trigrams[a, b, c]).sum().backward()
    exact = model.expectations(features)
    errors = (features.weights.grad.numpy() / size - exact) / np.sqrt(exact / size)
    assert len(errors) > 1000
    assert abs(errors).max() < 6
    assert errors.std() < 1.2
    assert model.windows().sum() == pytest.approx(np.mean(LENGTHS), rel=1e-4)


def test_the_hmm_lattice_is_its_joint_probability():
    model = hmm()
    model.fit(corpus(3))
    # Every sentence of two tokens, by the lattice and by the transitions alone.
    symbols = np.array(list(product(range(1, 4), repeat=4))).reshape(-1, 2, 2)
    lattices = [model.lattice(Sentences(s, np.zeros(0), np.array([2]))) for s in symbols]
    step = model.transitions.numpy()
    expected = sum(step[3, 3, a] * step[3, a, b] * step[a, b, 3] for a, b in labellings(2))
    assert sum(lattice.log_partition().exp().item() for lattice in lattices) == pytest.approx(
        expected
    )


def test_m_estimation_recovers_any_distribution_from_any_base():
    truth, base = np.array([0.1, 0.6, 0.3]), torch.tensor([0.5, 0.2, 0.3]).double()
    counts = csr_array(np.eye(3).repeat([1, 6, 3], axis=0))
    weights = torch.nn.Parameter(torch.zeros(3).double())
    minimize(Objective([weights], lambda: m_estimation_loss(weights, counts, base)), None, 100)
    assert (base * weights.exp()).tolist() == pytest.approx(truth, abs=1e-4)
    assert m_estimation_loss(torch.full((3,), -1e4).double(), counts, base).isfinite()


def test_the_m_estimator_takes_another_base_model():
    class Resampler(BaseModel):
        """Draws from the training sentences, which leaves nothing to correct."""

        def fit(self, sentences):
            self.sentences = sentences

        def expectations(self, features):
            return Features().fit(self.sentences).mean(0)

    estimator = MEstimator(Resampler())
    minimize(estimator.objective(corpus(4)), 1.0, 20)
    assert estimator.features.weights.abs().max() < 1e-9
    estimator = MEstimator(hmm())
    minimize(estimator.objective(corpus(4)), 1.0, 20)
    assert estimator.features.weights.abs().max() > 0.01
