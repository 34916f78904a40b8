"""What a caller may ask of the parser, and what comes back."""

from dataclasses import dataclass

from amr_gs_allen.amr.graph import Graph


@dataclass(frozen=True)
class ParseOptions:
    """`None` leaves a setting as the model's config has it."""

    beam_size: int | None = None
    rounds: int | None = None
    batch_size: int | None = None  # at most this many sentences are searched together
    n_best: int = 1
    alignments: bool = False  # fill each node's `span`
    confidence: bool = False  # fill each node's and edge's `confidence`


@dataclass(frozen=True)
class ScoredGraph:
    """A restored graph, and the length-normalised log-probability that ranked it."""

    graph: Graph
    score: float
