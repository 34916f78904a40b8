"""Where to construct: attention over the nodes (section 4.5)."""

from allennlp.common import Registrable
from torch import Tensor, nn

from amr_gs_allen.modules.layers import CrossAttention, FeedForward
from amr_gs_allen.modules.memory import Scene

_PARTS = ("keys", "values")


class RelationSolver(nn.Module, Registrable):
    default_implementation = "multi_head"
    dim: int

    def remember(self, nodes: Tensor, scene: Scene) -> None:
        """Called once a step, before the rounds, with the newest nodes' states."""
        raise NotImplementedError

    def forward(self, state: Tensor, scene: Scene) -> tuple[Tensor, Tensor]:
        """The paper's f(G, x): the next state (R, dim), and log P(edge) for each slot (R, S)."""
        raise NotImplementedError


@RelationSolver.register("multi_head")
class MultiHeadRelationSolver(RelationSolver):
    """Each head points at one node or at the dummy. An edge is as likely as its keenest head."""

    def __init__(self, dim: int, heads: int, feed_forward: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.dim = dim
        self.attention = CrossAttention(dim, heads, dropout)
        self.feed_forward = FeedForward(dim, feed_forward, dropout)

    def remember(self, nodes: Tensor, scene: Scene) -> None:
        # In tables of their own, which a batched product can read without copying them.
        for name, rows in zip(_PARTS, self.attention.project(nodes).chunk(2, dim=1), strict=True):
            scene.graph.append((self, name), rows, scene.grid, self.attention.heads)

    def forward(self, state: Tensor, scene: Scene) -> tuple[Tensor, Tensor]:
        keys, values = (scene.graph[self, name] for name in _PARTS)
        state, heads = self.attention.openly(state, scene.grid, keys, values, scene.graph_bias)
        return self.feed_forward(state), heads.amax(dim=1)
