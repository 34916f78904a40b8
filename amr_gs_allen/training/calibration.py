"""From the model's own probabilities to the chance that a node or an edge is right.

"Right" means that its triple is matched under the best Smatch mapping to the gold graph.
"""

import logging
import os
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.training.callbacks.callback import TrainerCallback
from numpy.typing import ArrayLike, NDArray

from amr_gs_allen.amr.graph import Graph
from amr_gs_allen.amr.parse_options import ParseOptions
from amr_gs_allen.amr.sentence import Sentence

logger = logging.getLogger(__name__)

Floats = NDArray[np.float64]

_FEATURES = 8
_IDENTITY = np.eye(_FEATURES)[0]
_EPSILON = 1e-6


class Calibration(torch.nn.Module):
    """Two logistic regressions, for nodes and for edges, which start as the identity.

    Each reads a part's own log-odds first, then what surrounds it. A part that a transform added
    has no probability, and borrows that of the nearest node which has.
    """

    node_weights: torch.Tensor
    edge_weights: torch.Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("node_weights", torch.tensor(_IDENTITY, dtype=torch.float32))
        self.register_buffer("edge_weights", torch.tensor(_IDENTITY, dtype=torch.float32))

    def forward(self, graph: Graph) -> Graph:
        """The graph with a confidence on every node and edge."""
        node_features, edge_features = _features(graph)
        nodes = _sigmoid(node_features @ self.node_weights.tolist()).tolist()
        edges = _sigmoid(edge_features @ self.edge_weights.tolist()).tolist()
        return Graph(
            tuple(replace(node, confidence=p) for node, p in zip(graph.nodes, nodes, strict=True)),
            tuple(replace(edge, confidence=p) for edge, p in zip(graph.edges, edges, strict=True)),
        )

    def fit(self, graphs: Sequence[Graph], golds: Sequence[str]) -> None:
        """Learn from graphs that carry the model's raw probabilities."""
        nodes, edges = zip(*map(_features, graphs), strict=True)
        node_truth, edge_truth = outcomes(graphs, golds)
        self.node_weights.copy_(torch.tensor(_regress(np.concatenate(nodes), node_truth.right)))
        self.edge_weights.copy_(torch.tensor(_regress(np.concatenate(edges), edge_truth.right)))


class _Raw(torch.nn.Module):
    def forward(self, graph: Graph) -> Graph:
        return graph


def fit(model: Any, sentences: Sequence[Sentence], golds: Sequence[str]) -> None:
    """Fit `model.calibration` in place, on sentences that the model was not trained on."""
    calibration, training = model.calibration, model.training
    model.calibration = _Raw()
    try:
        parses = model.eval().parse(list(sentences), ParseOptions(confidence=True))
    finally:
        model.calibration = calibration
        model.train(training)
    calibration.fit([best.graph for best, *_ in parses], golds)


@dataclass(frozen=True)
class Outcomes:
    """For many nodes, or many edges: the confidence in each, and whether it is right."""

    confidence: Floats
    right: Floats


def outcomes(graphs: Sequence[Graph], golds: Sequence[str]) -> tuple[Outcomes, Outcomes]:
    """Judge all the nodes, and all the edges, against gold graphs in PENMAN notation."""
    from amr_gs_allen.scoring.parts import compare_parts  # The solver is not needed to parse.

    compared = [compare_parts(graph, gold) for graph, gold in zip(graphs, golds, strict=True)]
    return (
        Outcomes(
            np.array([node.confidence for graph in graphs for node in graph.nodes], dtype=float),
            np.array([right for parts in compared for right in parts.right_nodes], dtype=float),
        ),
        Outcomes(
            np.array([edge.confidence for graph in graphs for edge in graph.edges], dtype=float),
            np.array([right for parts in compared for right in parts.right_edges], dtype=float),
        ),
    )


def expected_calibration_error(confidence: ArrayLike, right: ArrayLike, bins: int = 10) -> float:
    """The gap between confidence and accuracy in bins of equal width, weighted by their sizes."""
    stated = np.asarray(confidence, dtype=float)
    which = np.minimum((stated * bins).astype(int), bins - 1)
    gaps = np.bincount(which, stated - np.asarray(right, dtype=float), bins)
    return float(np.abs(gaps).sum() / max(len(stated), 1))


@TrainerCallback.register("calibrate")
class Calibrate(TrainerCallback):
    """When training ends, fit the calibration of the best weights on the validation data."""

    def __init__(self, serialization_dir: str, max_sentences: int = 500) -> None:
        super().__init__(serialization_dir)
        if max_sentences < 1:
            raise ConfigurationError("the calibrate callback needs max_sentences of at least 1")
        self._max_sentences = max_sentences

    def on_end(
        self,
        trainer: Any,
        metrics: dict[str, Any] | None = None,
        epoch: int | None = None,
        is_primary: bool = True,
        **kwargs: Any,
    ) -> None:
        if not is_primary or metrics is None:  # Without metrics, training failed.
            return
        loader = trainer._validation_data_loader
        examples = [] if loader is None else [item["example"] for item in loader.iter_instances()]
        examples = [example for example in examples if example.gold]
        if not examples:
            logger.warning("There is no validation data, so confidences stay uncalibrated.")
            return
        sample = random.Random(0).sample(examples, min(len(examples), self._max_sentences))
        model = trainer.model
        best = Path(self.serialization_dir, "best.th")
        if best.exists():
            model.load_state_dict(torch.load(best, map_location="cpu", weights_only=True))
        fit(model, [example.sentence for example in sample], [example.gold for example in sample])
        # `best.th` may be a hard link to a checkpoint, which must keep its bytes.
        unfinished = best.with_suffix(".tmp")
        torch.save(model.state_dict(), unfinished)
        os.replace(unfinished, best)
        logger.info("Calibrated confidences on %d validation sentences.", len(sample))


def _features(graph: Graph) -> tuple[Floats, Floats]:
    """Shapes: (nodes, features) and (edges, features)."""
    nodes = _log_odds(_borrowed(graph))
    ends = np.array([(edge.source, edge.target) for edge in graph.edges], dtype=int).reshape(-1, 2)
    own = np.array([edge.confidence for edge in graph.edges], dtype=float)
    edges = np.where(np.isnan(own), nodes[ends[:, 1]], _log_odds(own))
    constant = np.array([not node.is_concept for node in graph.nodes])
    added = np.array([node.confidence is None for node in graph.nodes])
    degree = np.maximum(np.bincount(ends.ravel(), minlength=len(nodes)), 1)
    around = np.bincount(ends.ravel(), np.repeat(edges, 2), len(nodes)) / degree
    seen: set[str] = set()
    repeated = np.zeros(len(nodes))
    for index, node in enumerate(graph.nodes):
        repeated[index] = node.label in seen
        seen.add(node.label)
    mean, size = nodes.mean(), np.log(len(nodes))
    source, target = nodes[ends].T
    return (
        _columns(nodes, 1.0, added, constant, around, repeated, mean, size),
        _columns(edges, 1.0, np.isnan(own), constant[ends[:, 1]], source, target, mean, size),
    )


def _columns(*columns: ArrayLike) -> Floats:
    return np.stack(np.broadcast_arrays(*columns), axis=1).astype(float)


def _borrowed(graph: Graph) -> Floats:
    values = [node.confidence for node in graph.nodes]
    pairs = [(edge.source, edge.target) for edge in graph.edges]
    pairs += [(target, source) for source, target in pairs]
    while lent := {b: values[a] for a, b in pairs if values[b] is None and values[a] is not None}:
        for index, value in lent.items():
            values[index] = value
    return np.array([0.5 if value is None else value for value in values])


def _log_odds(probabilities: Floats) -> Floats:
    clipped = np.clip(probabilities, _EPSILON, 1 - _EPSILON)
    return np.log(clipped) - np.log1p(-clipped)


def _sigmoid(values: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -values))


def _regress(features: Floats, right: Floats) -> Floats:
    """Newton's method, with a unit Gaussian prior at the identity for when data is scarce."""

    def loss(weights: Floats) -> float:
        scores = features @ weights
        prior = np.square(weights - _IDENTITY).sum() / 2
        return float((np.logaddexp(0, scores) - right * scores).sum() + prior)

    weights = np.zeros(_FEATURES)
    for _ in range(50):
        p = _sigmoid(features @ weights)
        gradient = features.T @ (p - right) + weights - _IDENTITY
        step = np.linalg.solve((features.T * p * (1 - p)) @ features + np.eye(_FEATURES), gradient)
        while loss(weights - step) > loss(weights):
            step /= 2
        weights = weights - step
        if np.abs(step).max() < 1e-8:
            break
    return weights
