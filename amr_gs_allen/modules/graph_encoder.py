"""From nodes to the graph memories s0 ... sm, one node at a time (section 4.3)."""

from dataclasses import dataclass

import torch
from allennlp.common import Registrable
from torch import Tensor, nn

from amr_gs_allen.data.features import KINDS
from amr_gs_allen.data.inventory import UNKNOWN
from amr_gs_allen.data.vocabulary import AmrVocabulary
from amr_gs_allen.modules.layers import (
    CrossAttention,
    Dropout,
    FeedForward,
    SelfAttention,
    embedding,
    masked,
    sinusoids,
)
from amr_gs_allen.modules.memory import Scene
from amr_gs_allen.modules.precision import Linear
from amr_gs_allen.modules.word_embedders import CharacterCnn


@dataclass(frozen=True)
class LastNodes:
    """The newest node of each of R partial graphs. At position 0 it is the dummy: all zeros.

    `embedded` is from `GraphEncoder.embed`. `slots` and `labels` (R, E) are its links. No
    position reaches `limit`.
    """

    embedded: Tensor
    slots: Tensor
    labels: Tensor
    position: Tensor
    limit: int


class GraphEncoder(nn.Module, Registrable):
    default_implementation = "transformer"
    dim: int

    def embed(self, symbols: Tensor, sources: Tensor, scene: Scene) -> Tensor:
        """(R, dim) for a symbol in each row, out of context. `sources` is `Scene.sources`."""
        raise NotImplementedError

    def forward(self, nodes: LastNodes, scene: Scene) -> Tensor:
        """The newest nodes' states (R, dim). What later nodes need goes into `scene.graph`."""
        raise NotImplementedError


class _Layer(nn.Module):
    def __init__(self, dim: int, heads: int, feed_forward: int, dropout: float) -> None:
        super().__init__()
        self.nodes = SelfAttention(dim, heads, dropout)
        self.words = CrossAttention(dim, heads, dropout)
        self.feed_forward = FeedForward(dim, feed_forward, dropout)

    def forward(self, rows: Tensor, scene: Scene) -> Tensor:
        rows = self.nodes(rows, scene.grid, scene.graph_bias, scene.graph)
        words = scene.text.projected(self.words.project, 2 * self.words.heads)
        return self.feed_forward(self.words(rows, scene.grid, words, scene.text.bias))


@GraphEncoder.register("transformer")
class TransformerGraphEncoder(GraphEncoder):
    """The paper's encoder reads concepts in the order of their generation, and nothing else.

    With `words`, a node also reads the words that it could be copied from. With `edges`, it
    reads each of its links: the label, and the node at the other end.
    """

    def __init__(
        self,
        vocab: AmrVocabulary,
        dim: int,
        layers: int,
        heads: int,
        feed_forward: int,
        concept_dim: int,
        characters: CharacterCnn | None = None,
        words: bool = False,
        edges: bool = False,
        masking: float = 0.0,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self.dim = dim
        self.concepts = embedding(len(vocab.inventory.inputs), concept_dim)
        self.kinds = embedding(len(KINDS), concept_dim)
        self.characters = characters
        self.project = Linear(concept_dim + (characters.dim if characters else 0), dim)
        self.words = Linear(dim, dim) if words else None
        self.labels = embedding(len(vocab.inventory.labels) + 1, dim) if edges else None
        self.other_end = Linear(dim, dim) if edges else None
        self.links = Linear(dim, dim) if edges else None
        self.norm = nn.LayerNorm(dim)
        self.dropout = Dropout(dropout)
        self.layers = nn.ModuleList(
            _Layer(dim, heads, feed_forward, dropout) for _ in range(layers)
        )
        self._masking = masking

    def embed(self, symbols: Tensor, sources: Tensor, scene: Scene) -> Tensor:
        table, rows = scene.text.symbols, scene.table_rows(symbols)
        ids = masked(table.input_id[rows], self._masking * self.training, UNKNOWN)
        features = self.concepts(ids) + self.kinds(table.kind[rows])
        if self.characters:
            if scene.grid.counts_cells(rows.device):
                distinct, where = rows.unique(return_inverse=True)
                spelled = self.characters(table.spellings[distinct]).index_select(0, where)
            else:
                spelled = self.characters(table.spellings[rows])
            features = torch.cat([features, spelled], dim=1)
        embedded = self.project(self.dropout(features)) * self.dim**0.5
        return embedded + self.words(scene.read_words(sources)) if self.words else embedded

    def forward(self, nodes: LastNodes, scene: Scene) -> Tensor:
        rows = nodes.embedded + sinusoids(nodes.position, nodes.limit, self.dim)
        if self.labels and self.other_end and self.links:
            scene.graph.append(self, self.other_end(rows), scene.grid)
            ends = scene.graph.lookup(self, scene.grid.sentence[:, None], nodes.slots)
            links = torch.relu(ends + self.labels(nodes.labels + 1) * self.dim**0.5)
            rows = rows + self.links((links * (nodes.slots > 0)[..., None]).sum(dim=1))
        rows = self.dropout(self.norm(rows))
        for layer in self.layers:
            rows = layer(rows, scene)
        return rows
