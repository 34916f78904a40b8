"""Name nodes: finding them, and folding them into the entity that they name."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from amr_gs_allen.amr.graph import Edge, Graph, Node
from amr_gs_allen.amr.sentence import Sentence
from amr_gs_allen.amr.transforms.base import Transform

NAME = Node("name")
_OP = re.compile(r"op(\d+)")
_FOLDED_OP = re.compile(r"name-op(\d+)")


@dataclass(frozen=True, slots=True)
class Name:
    """The `:name` edge from an entity, and the name node's edges to its words, in order.

    A `plain` name node has no other edge, and its words are numbered from 1 without a gap.
    """

    edge: Edge
    ops: tuple[Edge, ...]
    plain: bool

    def words(self, graph: Graph) -> list[str]:
        return [graph.nodes[op.target].label for op in self.ops]


def find_names(graph: Graph) -> Iterator[Name]:
    edges = [e for e in graph.edges if e.role == "name" and graph.nodes[e.target] == NAME]
    if not edges:
        return
    outgoing = graph.outgoing()
    parents = Counter(edge.target for edge in graph.edges)
    for edge in edges:
        children = outgoing[edge.target]
        ops = op_edges(edge for edge in children if not graph.nodes[edge.target].is_concept)
        regular = [op.role for op in ops] == [f"op{n + 1}" for n in range(len(children))]
        plain = bool(ops) and regular and edge.target != 0 and parents[edge.target] == 1
        yield Name(edge, tuple(ops), plain)


def op_edges(edges: Iterable[Edge]) -> list[Edge]:
    return _numbered(edges, _OP)


class FoldNames(Transform):
    """`:name (n / name :op1 "A" :op2 "B")` becomes `:name-op1 "A" :name-op2 "B"`."""

    def apply(self, graph: Graph, sentence: Sentence) -> Graph:
        names = list(find_names(graph))
        per_entity = Counter(name.edge.source for name in names)
        names = [name for name in names if name.plain and per_entity[name.edge.source] == 1]
        folded = [
            replace(op, source=name.edge.source, role=f"name-{op.role}")
            for name in names
            for op in name.ops
        ]
        return graph.extended((), folded).without({name.edge.target for name in names})

    def restore(self, graph: Graph, sentence: Sentence) -> Graph:
        parts: dict[int, list[Edge]] = {}
        for edge in _numbered(graph.edges, _FOLDED_OP):
            parts.setdefault(edge.source, []).append(edge)
        if not parts:
            return graph
        nodes = list(graph.nodes)
        edges = [edge for edge in graph.edges if not _FOLDED_OP.fullmatch(edge.role)]
        for entity, ops in parts.items():
            words = [nodes[op.target] for op in ops]
            name = len(nodes)
            nodes.append(replace(NAME, span=_cover(words), confidence=_surest(words)))
            edges.append(Edge(entity, "name", name, _surest(ops)))
            edges += [replace(op, source=name, role=f"op{n}") for n, op in enumerate(ops, 1)]
        return Graph(tuple(nodes), tuple(edges))


def _numbered(edges: Iterable[Edge], role: re.Pattern[str]) -> list[Edge]:
    """The edges whose role matches, by its number and then by their target's."""
    found = [(int(match[1]), edge) for edge in edges if (match := role.fullmatch(edge.role))]
    return [edge for _, edge in sorted(found, key=lambda pair: (pair[0], pair[1].target))]


def _cover(nodes: Sequence[Node]) -> tuple[int, int] | None:
    spans = [node.span for node in nodes if node.span is not None]
    return (min(start for start, _ in spans), max(end for _, end in spans)) if spans else None


def _surest(parts: Sequence[Node] | Sequence[Edge]) -> float | None:
    """A name is there if any of its words is, so it is as sure as the surest of them."""
    return max((part.confidence for part in parts if part.confidence is not None), default=None)
