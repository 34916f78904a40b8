"""The rounds in which the two solvers examine each other's answer (section 4.6, Algorithm 1)."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import torch
from allennlp.common import Registrable
from allennlp.common.checks import ConfigurationError, check_dimensions_match
from torch import Tensor, nn

from amr_gs_allen.modules.concept_solver import ConceptSolver
from amr_gs_allen.modules.memory import Scene
from amr_gs_allen.modules.precision import Linear
from amr_gs_allen.modules.relation_solver import RelationSolver


@dataclass(frozen=True)
class Decision:
    """A round's state (R, dim), log attention over words (R, N) and log P(edge) (R, S)."""

    state: Tensor
    alignment: Tensor
    relation: Tensor

    def select(self, rows: Tensor) -> "Decision":
        return Decision(self.state[rows], self.alignment[rows], self.relation[rows])


class Inference(nn.Module, Registrable):
    default_implementation = "iterative"
    dim: int
    rounds: int
    concept_solver: ConceptSolver

    def iterate(self, nodes: Tensor, scene: Scene) -> Iterator[Decision]:
        """Round after round, without end, given the newest nodes' states."""
        raise NotImplementedError

    def forward(self, nodes: Tensor, scene: Scene, rounds: int | None = None) -> Decision:
        """The last round's decision. `rounds` overrides the configured number."""
        return next(islice(self.iterate(nodes, scene), (rounds or self.rounds) - 1, None))


@Inference.register("iterative")
class IterativeInference(Inference):
    """All rounds share their weights.

    With `min_rounds`, each training batch draws its number of rounds from there up to `rounds`.
    With `from_last_node`, a step starts from the newest node's state as well as the sentence's.
    """

    def __init__(
        self,
        concept_solver: ConceptSolver,
        relation_solver: RelationSolver,
        rounds: int = 4,
        min_rounds: int | None = None,
        from_last_node: bool = False,
    ) -> None:
        super().__init__()
        check_dimensions_match(
            concept_solver.dim, relation_solver.dim, "concept solver", "relation solver"
        )
        self._min_rounds = rounds if min_rounds is None else min_rounds
        if not 1 <= self._min_rounds <= rounds:
            raise ConfigurationError("inference needs 1 <= min_rounds <= rounds")
        self.dim = concept_solver.dim
        self.rounds = rounds
        self.concept_solver = concept_solver
        self.relation_solver = relation_solver
        self.start = Linear(self.dim, self.dim)
        self._from_last_node = from_last_node

    def iterate(self, nodes: Tensor, scene: Scene) -> Iterator[Decision]:
        self.relation_solver.remember(nodes, scene)
        summary = scene.text.states[:, 0].index_select(0, scene.grid.sentence)
        state = torch.tanh(self.start(summary).float())
        if self._from_last_node:
            state = state + nodes
        while True:
            state, relation = self.relation_solver(state, scene)
            state, alignment = self.concept_solver(state, scene)
            yield Decision(state, alignment, relation)

    def forward(self, nodes: Tensor, scene: Scene, rounds: int | None = None) -> Decision:
        if self.training:
            rounds = int(torch.randint(self._min_rounds, self.rounds + 1, ()))
        return super().forward(nodes, scene, rounds)
