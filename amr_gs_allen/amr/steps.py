"""A graph as the expansion steps that build it, one node at a time (the paper's section 5)."""

import re
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from random import Random
from typing import NamedTuple

from amr_gs_allen.amr.graph import Edge, Graph, Node

_ORDERED = re.compile(r"(.*op|snt)(\d+)")


class Relation(NamedTuple):
    """A role, read from an earlier node to the new one. If `inverted`, the edge runs back."""

    role: str
    inverted: bool


Label = tuple[Relation, ...]
"""All the relations between one pair of nodes: nearly always one."""


class Link(NamedTuple):
    """What joins a step's node to an earlier one or, in a loop, to itself."""

    earlier: int
    label: Label
    confidence: float | None = None


class Step(NamedTuple):
    """A new node. Its first link is to its parent, the node from which it was reached."""

    node: Node
    links: tuple[Link, ...]


class Shuffling(NamedTuple):
    """A source of chance, and the share of nodes whose children it shuffles."""

    random: Random
    share: float


@dataclass(frozen=True)
class Traversal:
    """An order for a graph's nodes: the paper's breadth-first one, or depth-first.

    Siblings come by descending `frequency` of their relation unless they are
    shuffled. Operands and sentences always keep their own order, and lead a shuffle.
    """

    depth_first: bool = False
    frequency: Mapping[Relation, int] = field(default_factory=dict)

    def steps(self, graph: Graph, shuffling: Shuffling | None = None) -> list[Step]:
        around: list[dict[int, list[Relation]]] = [{} for _ in graph.nodes]
        for edge in graph.edges:
            around[edge.source].setdefault(edge.target, []).append(Relation(edge.role, False))
            if edge.source != edge.target:
                around[edge.target].setdefault(edge.source, []).append(Relation(edge.role, True))
        if self.depth_first:
            # Along every edge, a re-entrancy would lead the walk into a sibling's subtree.
            children: list[list[int]] = [[] for _ in graph.nodes]
            for edge, child in graph.spanning_tree().items():
                children[edge.source + edge.target - child].append(child)
        else:
            children = [list(neighbours) for neighbours in around]

        position: dict[int, int] = {}
        steps: list[Step] = []
        waiting = deque([(0, 0)])
        while waiting:
            node, parent = waiting.popleft()
            if node in position:
                continue
            position[node] = len(steps)
            earlier = [other for other in around[node] if other in position]
            earlier.sort(key=lambda other: (other != parent, position[other]))
            links = (Link(position[other], tuple(sorted(around[other][node]))) for other in earlier)
            steps.append(Step(graph.nodes[node], tuple(links)))
            siblings = self._ordered(children[node], around[node], shuffling)
            if self.depth_first:
                waiting.extendleft((sibling, node) for sibling in reversed(siblings))
            else:
                waiting.extend((sibling, node) for sibling in siblings)
        return steps

    def _ordered(
        self, siblings: list[int], relations: dict[int, list[Relation]], shuffling: Shuffling | None
    ) -> list[int]:
        if len(siblings) < 2:
            return siblings
        shuffled = False
        if shuffling and shuffling.share:
            shuffling.random.shuffle(siblings)
            shuffled = shuffling.random.random() < shuffling.share

        def rank(sibling: int) -> tuple[int, str, int]:
            series, number = _series(min(relations[sibling]))
            if shuffled:
                return (-1, series.role, number) if number else (0, "", 0)
            return -self.frequency.get(series, 0), series.role, number

        return sorted(siblings, key=rank)


@lru_cache(maxsize=1024)
def _series(relation: Relation) -> tuple[Relation, int]:
    """`op3` is number 3 in the series that `op1` opens. Other relations have the number 0."""
    ordered = None if relation.inverted else _ORDERED.fullmatch(relation.role)
    return (Relation(f"{ordered[1]}1", False), int(ordered[2])) if ordered else (relation, 0)


def from_steps(steps: Sequence[Step]) -> Graph:
    edges = [
        Edge(new, role, earlier, confidence) if inverted else Edge(earlier, role, new, confidence)
        for new, step in enumerate(steps)
        for earlier, label, confidence in step.links
        for role, inverted in label
    ]
    return Graph(tuple(step.node for step in steps), tuple(edges))
