"""Which earlier nodes a new node is joined to."""

from dataclasses import dataclass

import torch
from allennlp.common import Registrable
from torch import Tensor, nn
from torch.nn import functional

from amr_gs_allen.modules.inference import Decision
from amr_gs_allen.modules.layers import CrossAttention, FeedForward, Residual
from amr_gs_allen.modules.memory import IMPOSSIBLE, Scene, split_heads
from amr_gs_allen.modules.precision import Linear, narrowed, widened

_ANCESTRY_LEVELS = 8


@dataclass(frozen=True)
class EdgeScores:
    """Log-probabilities (R, S) that a slot is the parent, is linked besides, or is not linked.

    `state` (R, dim) is the new node as the label classifier should see it.
    """

    parent: Tensor
    linked: Tensor
    unlinked: Tensor
    state: Tensor

    def log_likelihood(self, slots: Tensor, real: Tensor) -> Tensor:
        """(R,), for links in `slots` (R, E) among the `real` nodes (R, S)."""
        linked = torch.zeros_like(real).scatter_(1, slots, True)
        terms = torch.where(linked, self.linked, self.unlinked)
        terms = terms.scatter(1, slots[:, :1], self.parent.gather(1, slots[:, :1]))
        return terms.masked_fill(~real, 0).sum(dim=1)


def real_nodes(scene: Scene) -> Tensor:
    """(R, S): the slots of each partial graph's nodes, without the dummy."""
    return functional.pad(scene.visible[:, 1:], (1, 0))


class EdgeScorer(nn.Module, Registrable):
    """It is called once the concept is chosen, and may or may not look at it."""

    default_implementation = "attention"

    def describe(
        self, decision: Decision, embedded: Tensor, sources: Tensor, scene: Scene
    ) -> Tensor:
        """The new nodes (R, dim), from the decision that made them and their concepts."""
        return decision.state

    def remember(self, nodes: Tensor, described: Tensor, scene: Scene) -> Tensor:
        """Keep the newest nodes, and return them as the label classifier should see them."""
        return nodes

    def forward(self, described: Tensor, decision: Decision, scene: Scene) -> EdgeScores:
        raise NotImplementedError


@EdgeScorer.register("attention")
class AttentionEdgeScorer(EdgeScorer):
    """The paper's: the relation solver's last attention is the probability of each edge."""

    def forward(self, described: Tensor, decision: Decision, scene: Scene) -> EdgeScores:
        linked = decision.relation.float()
        unlinked = torch.log(-torch.expm1(linked.clamp_max(-1e-6)))
        return EdgeScores(linked, linked, unlinked, described)


@EdgeScorer.register("after_concept")
class AfterConceptEdgeScorer(EdgeScorer):
    """Sees the chosen concept and its words. Nodes compete to be the parent, not to be linked."""

    def __init__(
        self, dim: int, heads: int, feed_forward: int, key_dim: int = 128, dropout: float = 0.0
    ) -> None:
        super().__init__()
        self.concept = Linear(2 * dim, dim)
        self.with_concept = Residual(dim, dropout)
        self.history = Linear(dim, dim)
        self.with_history = Residual(dim, dropout)
        self.attention = CrossAttention(dim, heads, dropout)
        self.feed_forward = FeedForward(dim, feed_forward, dropout)
        self.query = Linear(dim, 2 * key_dim)
        self.key = Linear(dim, 2 * key_dim)
        self.ancestry = Linear(dim, 2 * _ANCESTRY_LEVELS)

    def describe(
        self, decision: Decision, embedded: Tensor, sources: Tensor, scene: Scene
    ) -> Tensor:
        words = scene.read_words(focus(decision.alignment, sources))
        return self.with_concept(decision.state, self.concept(torch.cat([embedded, words], dim=1)))

    def remember(self, nodes: Tensor, described: Tensor, scene: Scene) -> Tensor:
        nodes = self.with_history(nodes + described, self.history(described))
        attention = self.attention
        scene.graph.append(attention, attention.project(nodes), scene.grid, 2 * attention.heads)
        scene.graph.append(self, self.key(nodes), scene.grid, heads=2)
        return nodes

    def forward(self, described: Tensor, decision: Decision, scene: Scene) -> EdgeScores:
        grid = scene.grid
        state = self.attention(described, grid, scene.graph[self.attention], scene.graph_bias)
        state = self.feed_forward(state)
        keys = scene.graph[self]
        scores = split_heads(self.query(state), grid, 2) @ keys.transpose(2, 3)
        scores = narrowed(grid.pack(scores.transpose(1, 2))).float() * keys.size(3) ** -0.5
        levels = scene.ancestry.long().clamp_max(_ANCESTRY_LEVELS - 1)[:, None].expand(-1, 2, -1)
        scores = scores + self.ancestry(state).unflatten(1, (2, -1)).gather(2, levels)
        parent = scores[:, 0].masked_fill(~real_nodes(scene), IMPOSSIBLE).log_softmax(dim=1)
        extra = scores[:, 1] - 3  # few pairs are linked
        return EdgeScores(
            parent, functional.logsigmoid(extra), functional.logsigmoid(-extra), state
        )


def focus(alignment: Tensor, sources: Tensor) -> Tensor:
    """Attention (R, N) once the symbol is known: on the words that offer it, if there are any."""
    return widened(alignment + (sources > 0) * 20.0).softmax(dim=1)
