"""Which nodes and edges of a graph are right, under its best Smatch mapping to a gold graph."""

from dataclasses import dataclass

from amr_gs_allen.amr.corpus import parse_tree
from amr_gs_allen.amr.graph import Graph
from amr_gs_allen.amr.notation import from_tree
from amr_gs_allen.scoring.solver import align_triples
from amr_gs_allen.scoring.triples import INSTANCE, TOP, Triple, Triples, distinct, normalize


@dataclass(frozen=True)
class Parts:
    """`right_*` follow the predicted graph's order, and `found_*` the gold graph's.

    A constant is right when its edge is. `mapping` takes predicted concepts to gold ones.
    """

    mapping: dict[int, int]
    right_nodes: list[bool]
    right_edges: list[bool]
    found_nodes: list[bool]
    found_edges: list[bool]
    f1: float


def compare_parts(graph: Graph, gold: Graph | str) -> Parts:
    """Compare a graph with a gold one, which may be given in PENMAN notation."""
    if isinstance(gold, str):
        gold = from_tree(parse_tree(gold))
    (nodes, edges), (gold_nodes, gold_edges) = _triples(graph), _triples(gold)
    alignment = align_triples(_with_top(nodes + edges), _with_top(gold_nodes + gold_edges))
    matched, missing = set(alignment.matched), set(alignment.missing)
    return Parts(
        {int(ours): int(theirs) for ours, theirs in alignment.mapping.items()},
        [triple in matched for triple in nodes],
        [triple in matched for triple in edges],
        [triple not in missing for triple in gold_nodes],
        [triple not in missing for triple in gold_edges],
        alignment.counts.f1,
    )


def _triples(graph: Graph) -> tuple[list[Triple], list[Triple]]:
    """The triple of each node and of each edge. A concept's variable is its number."""
    nodes = [
        normalize(str(index), INSTANCE, node.label, is_edge=False)
        for index, node in enumerate(graph.nodes)
    ]
    edges = []
    for edge in graph.edges:
        target = graph.nodes[edge.target]
        name = str(edge.target) if target.is_concept else target.label
        edges.append(normalize(str(edge.source), f":{edge.role}", name, is_edge=target.is_concept))
        if not target.is_concept:
            nodes[edge.target] = edges[-1]
    return nodes, edges


def _with_top(triples: list[Triple]) -> Triples:
    return distinct([Triple("0", TOP, "top"), *triples])
