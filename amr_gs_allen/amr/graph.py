"""The parser's own graph: numbered nodes, of which constants are some, and directed edges."""

import re
from collections import deque
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum

MAX_DEPTH = 100  # penman recurses over a tree, so none that we write is much deeper than this


class Kind(StrEnum):
    """What a node is. Spelling never decides it: `imperative` can be a concept or a symbol."""

    CONCEPT = "concept"
    STRING = "string"  # a quoted constant
    SYMBOL = "symbol"  # a bare constant: -, 42, imperative
    PLACEHOLDER = "placeholder"  # a leaf that stands for what a transform collapsed


@dataclass(frozen=True, slots=True)
class Node:
    """A concept or constant. Nodes are equal when label and kind are.

    A string's label has no quotes or escapes. A predicted node may also carry the characters of
    the sentence that it came from, and the probability that it is right.
    """

    label: str
    kind: Kind = Kind.CONCEPT
    span: tuple[int, int] | None = field(default=None, compare=False)
    confidence: float | None = field(default=None, compare=False)

    @property
    def is_concept(self) -> bool:
        return self.kind is Kind.CONCEPT


@dataclass(frozen=True, slots=True)
class Edge:
    """A relation in its own direction: `role` has no colon and no inverting `-of`."""

    source: int
    role: str
    target: int
    confidence: float | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class Graph:
    """A connected graph whose root is node 0. A constant is a leaf with exactly one edge."""

    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...] = ()

    def outgoing(self) -> list[list[Edge]]:
        """For each node, the edges that leave it."""
        edges: list[list[Edge]] = [[] for _ in self.nodes]
        for edge in self.edges:
            edges[edge.source].append(edge)
        return edges

    def without(self, dropped: Collection[int]) -> "Graph":
        """The graph less some nodes and their edges. The rest keep their order."""
        if not dropped:
            return self
        kept = [index for index in range(len(self.nodes)) if index not in dropped]
        number = {old: new for new, old in enumerate(kept)}
        return Graph(
            tuple(self.nodes[index] for index in kept),
            tuple(
                replace(edge, source=number[edge.source], target=number[edge.target])
                for edge in self.edges
                if edge.source in number and edge.target in number
            ),
        )

    def extended(self, nodes: Iterable[Node], edges: Iterable[Edge]) -> "Graph":
        """The graph with more nodes, numbered from `len(self.nodes)`, and more edges."""
        return Graph((*self.nodes, *nodes), (*self.edges, *edges))

    def deduplicated(self) -> "Graph":
        """The graph with no triple twice, as in `:polarity - :polarity -`."""
        triples: dict[tuple[int, str, int | str], Edge] = {}
        dropped = set()
        for edge in self.edges:
            target = self.nodes[edge.target]
            triple = (edge.source, edge.role, edge.target if target.is_concept else target.label)
            if triples.setdefault(triple, edge) is not edge and not target.is_concept:
                dropped.add(edge.target)
        if len(triples) == len(self.edges):
            return self
        return Graph(self.nodes, tuple(triples.values())).without(dropped)

    def spanning_tree(self, prefer_forward: bool = True) -> dict[Edge, int]:
        """The edges of a shallow tree from the root, each with the node that it introduces.

        With `prefer_forward`, an edge is followed backwards only where nothing else leads on.
        """
        around: list[list[tuple[Edge, int]]] = [[] for _ in self.nodes]
        for edge in self.edges:
            around[edge.source].append((edge, edge.target))
            around[edge.target].append((edge, edge.source))
        tree: dict[Edge, int] = {}
        depths = {0: 0}
        reached = deque([0])
        put_off: deque[tuple[Edge, int, int]] = deque()
        while reached or put_off:
            if reached:
                node = reached.popleft()
                moves: list[tuple[Edge, int, int]] = []
                for edge, other in around[node]:
                    waits = prefer_forward and edge.source != node
                    (put_off if waits else moves).append((edge, node, other))
            else:
                moves = [put_off.popleft()]
            for edge, node, other in moves:
                if other not in depths:
                    depths[other] = depths[node] + 1
                    tree[edge] = other
                    reached.append(other)
        if len(depths) != len(self.nodes):
            raise ValueError("the graph is not connected")
        if prefer_forward and max(depths.values()) > MAX_DEPTH:
            return self.spanning_tree(prefer_forward=False)
        return tree


_FRAME = re.compile(r"(.*[^\W\d_].*)-(\d\d)")
_SYMBOL = re.compile(r'[^\s"()/:~#,\\\x00-\x1f\x7f]+')


def split_sense(concept: str) -> tuple[str, str]:
    """`go-02` is `("go", "02")`, and `boy` is `("boy", "")`."""
    frame = _FRAME.fullmatch(concept)
    return (frame[1], frame[2]) if frame else (concept, "")


def join_sense(lemma: str, sense: str) -> str:
    return f"{lemma}-{sense}" if sense else lemma


def is_writable(node: Node) -> bool:
    """Whether every PENMAN reader, the `smatch` package's included, would read the node back."""
    if node.kind is Kind.STRING:
        return bool(node.label.strip()) and node.label.isprintable() and '"' not in node.label
    return _SYMBOL.fullmatch(node.label) is not None and node.label.isprintable()
