"""The modules that grow a graph, and their loss on gold steps."""

from dataclasses import dataclass

import torch
from allennlp.common import FromParams
from allennlp.common.checks import check_dimensions_match
from torch import Tensor, nn

from amr_gs_allen.data.batch import Targets
from amr_gs_allen.modules.classifiers import LabelClassifier, SenseClassifier
from amr_gs_allen.modules.edge_scorers import AttentionEdgeScorer, EdgeScorer, real_nodes
from amr_gs_allen.modules.graph_encoder import GraphEncoder, LastNodes
from amr_gs_allen.modules.grid import Grid
from amr_gs_allen.modules.inference import Inference
from amr_gs_allen.modules.memory import IMPOSSIBLE, GraphMemory, Scene, TextMemory

SMALLEST_PROBABILITY = 1e-20


@dataclass(frozen=True)
class Likelihoods:
    """The log-probabilities (B, T) of each gold step's parts.

    `attention` is that of the edges under the relation solver, whichever scorer chooses them.
    """

    concepts: Tensor
    senses: Tensor
    edges: Tensor
    labels: Tensor
    attention: Tensor


class Decoder(nn.Module, FromParams):
    def __init__(
        self,
        graph_encoder: GraphEncoder,
        inference: Inference,
        label_classifier: LabelClassifier,
        edge_scorer: EdgeScorer | None = None,
        sense_classifier: SenseClassifier | None = None,
    ) -> None:
        super().__init__()
        check_dimensions_match(graph_encoder.dim, inference.dim, "graph encoder", "solvers")
        self.dim = graph_encoder.dim
        self.graph_encoder = graph_encoder
        self.inference = inference
        self.edge_scorer = edge_scorer or AttentionEdgeScorer()
        self.label_classifier = label_classifier
        self.sense_classifier = sense_classifier
        self._attention = AttentionEdgeScorer()

    def remember(self, nodes: Tensor, described: Tensor, scene: Scene) -> None:
        """Make the newest nodes available as the far ends of edges."""
        self.label_classifier.remember(self.edge_scorer.remember(nodes, described, scene), scene)

    def senses(
        self, state: Tensor, symbols: Tensor, scene: Scene, gold: Tensor | None = None
    ) -> Tensor:
        """Log-probabilities (R, senses). Without a classifier, the only sense is "none"."""
        if self.sense_classifier is None:
            return torch.zeros(len(state), 1, device=state.device)
        rows = scene.text.symbols.sense_row[scene.table_rows(symbols)]
        return self.sense_classifier(state, rows, gold)

    def encode_gold(
        self, text: TextMemory, targets: Targets
    ) -> tuple[Scene, Tensor, Tensor, Tensor]:
        """Every gold step as a row: the scene, the states of the nodes so far, and each step's
        own node as `embed` and `Scene.sources` give it."""
        grid = Grid.of(targets.mask)
        visible = torch.arange(grid.width, device=grid.device) <= grid.column[:, None]
        symbols, ancestry = grid.pack(targets.symbols), grid.pack(targets.ancestry)
        graph = GraphMemory()
        sources = Scene(grid, text, graph, visible, ancestry, visible).sources(symbols)
        coverage = grid.pack(grid.pad(_previous(sources, grid)).cumsum(dim=1))
        scene = Scene(grid, text, graph, visible, ancestry, coverage)
        embedded = self.graph_encoder.embed(symbols, sources, scene)
        slots, labels = (_previous(grid.pack(t), grid) for t in (targets.slots, targets.labels))
        last = LastNodes(_previous(embedded, grid), slots, labels, grid.column, grid.width)
        return scene, self.graph_encoder(last, scene), embedded, sources

    def forward(self, text: TextMemory, targets: Targets) -> Likelihoods:
        """Teacher forcing: all steps at once."""
        scene, nodes, embedded, sources = self.encode_gold(text, targets)
        grid = scene.grid
        symbols, senses, slots, labels = map(
            grid.pack, (targets.symbols, targets.senses, targets.slots, targets.labels)
        )
        decision = self.inference(nodes, scene)
        concepts = self.inference.concept_solver.predict(decision.state, decision.alignment, scene)

        described = self.edge_scorer.describe(decision, embedded, sources, scene)
        self.remember(nodes, _previous(described, grid), scene)
        edges = self.edge_scorer(described, decision, scene)
        real = real_nodes(scene) & (slots[:, :1] > 0)  # the root and the end have no edges
        links = Grid.of(labels >= 0)
        gold = links.pack(labels)
        by_link = _of(self.label_classifier(edges.state, slots, links, scene), gold.clamp_min(0))
        by_sense = _of(self.senses(edges.state, symbols, scene, senses), senses)

        parts = (
            (_of(concepts, symbols) + SMALLEST_PROBABILITY).log(),
            by_sense * (by_sense > IMPOSSIBLE / 2),
            edges.log_likelihood(slots, real),
            links.pad(by_link * (gold >= 0)).sum(dim=1),
            self._attention(described, decision, scene).log_likelihood(slots, real),
        )
        return Likelihoods(*(grid.pad(part) * targets.mask for part in parts))


def _of(scores: Tensor, choice: Tensor) -> Tensor:
    return scores.gather(1, choice[:, None]).squeeze(1)


def _previous(rows: Tensor, grid: Grid) -> Tensor:
    """Each step's row of the step before it, and zeros for a first step."""
    return rows.roll(1, dims=0) * (grid.column > 0)[:, None]
