"""What parsing a sentence gives, and its JSON form. Nothing here needs torch."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from penman import Graph as PenmanGraph
from penman import decode

from amr_gs_allen.amr import notation
from amr_gs_allen.amr.graph import Edge, Graph, Kind, Node
from amr_gs_allen.errors import AmrError

Span = tuple[int, int]

_SPACE = re.compile(r"\s")


class Word(NamedTuple):
    """A token as the model read it. `start` and `end` index the sentence as it was given."""

    text: str
    start: int
    end: int


class ParsedNode(NamedTuple):
    """A concept, whose `id` is its variable, or a constant, whose `id` is like `n.op1`."""

    id: str
    label: str
    kind: Kind
    span: Span | None = None
    confidence: float | None = None


class ParsedEdge(NamedTuple):
    """An edge between two node ids, in its own direction: `role` is `:ARG0`, never `:ARG0-of`."""

    source: str
    role: str
    target: str
    confidence: float | None = None


@dataclass(frozen=True, repr=False)
class Parse:
    """A sentence and its graph, whose root is `nodes[0]`.

    `alternatives` are the next best graphs. A sentence that was refused has an `error`, and its
    `penman` is empty.
    """

    text: str
    tokens: tuple[Word, ...] = ()
    penman: str = ""
    nodes: tuple[ParsedNode, ...] = ()
    edges: tuple[ParsedEdge, ...] = ()
    score: float | None = None
    alternatives: tuple["Parse", ...] = ()
    error: str | None = None

    @cached_property
    def graph(self) -> PenmanGraph:
        """The graph as the `penman` library has it. Raises `AmrError` if there is none."""
        self._check()
        return decode(self.penman)

    @property
    def n_best(self) -> tuple["Parse", ...]:
        """This parse, then its alternatives."""
        return (self, *self.alternatives)

    def to_svg(self, gold: str | None = None) -> str:
        """A picture. With a gold graph in PENMAN notation, it shows what is missing and extra."""
        from amr_gs_allen.interfaces.drawing import page, scene

        self._check()
        return page.svg_document([scene.build(self, gold)])

    def to_html(self, gold: str | None = None) -> str:
        """A page with the picture, where pointing at a node lights up its words."""
        from amr_gs_allen.interfaces.drawing import page, scene

        return page.html_document([scene.build(self, gold)])

    def _repr_html_(self) -> str:
        from amr_gs_allen.interfaces.drawing import page, scene

        return page.html_fragment([scene.build(self)])

    def __str__(self) -> str:
        return self.penman or f"no graph: {self.error}"

    def __repr__(self) -> str:
        if self.error:
            return f"Parse(text={self.text[:60]!r}, error={self.error!r})"
        return f"Parse(text={self.text!r}, penman={self.one_line()!r})"

    def one_line(self) -> str:
        """`penman` without its line breaks."""
        return re.sub(r"\n *", " ", self.penman)

    def numbered(self) -> Graph:
        """The graph in the parser's own form."""
        number = {node.id: index for index, node in enumerate(self.nodes)}
        return Graph(
            tuple(Node(node.label, node.kind, node.span, node.confidence) for node in self.nodes),
            tuple(
                Edge(number[edge.source], edge.role[1:], number[edge.target], edge.confidence)
                for edge in self.edges
            ),
        )

    def to_json(self, complete: bool = False) -> dict[str, Any]:
        """Plain data. Unless `complete`, only what was asked of the parser is included."""
        record: dict[str, Any] = {"sentence": self.text}
        if self.error:
            return record | {"error": self.error, "penman": None}
        aligned = complete or any(node.span for node in self.nodes)
        record |= self._graph_json(complete, complete or bool(self.alternatives))
        if aligned:
            record["tokens"] = [token._asdict() for token in self.tokens]
        if self.alternatives:
            record["alternatives"] = [
                each._graph_json(complete, True) for each in self.alternatives
            ]
        return record

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> "Parse":
        """The inverse of `to_json(complete=True)`."""
        text, tokens = record["sentence"], record.get("tokens", ())
        shared = {"sentence": text, "tokens": tokens}
        nodes = (
            ParsedNode(
                node["id"],
                node["label"],
                Kind(node["kind"]),
                (node["span"][0], node["span"][1]) if node.get("span") else None,
                node.get("confidence"),
            )
            for node in record.get("nodes", ())
        )
        return cls(
            text,
            tuple(Word(**token) for token in tokens),
            record["penman"] or "",
            tuple(nodes),
            tuple(ParsedEdge(**edge) for edge in record.get("edges", ())),
            record.get("score"),
            tuple(cls.from_json(shared | other) for other in record.get("alternatives", ())),
            record.get("error"),
        )

    def _graph_json(self, complete: bool, scored: bool) -> dict[str, Any]:
        record: dict[str, Any] = {"penman": self.penman}
        if scored:
            record["score"] = self.score
        if complete or any(node.span or node.confidence is not None for node in self.nodes):
            record["nodes"] = [_present(node) | {"kind": node.kind.value} for node in self.nodes]
            record["edges"] = [_present(edge) for edge in self.edges]
        return record

    def _check(self) -> None:
        if self.error:
            raise AmrError(f"there is no graph: {self.error}")


def describe(text: str, tokens: Sequence[Word], graph: Graph, score: float | None = None) -> Parse:
    """Write a graph out. A node that has a span is marked with its tokens' numbers, as `~e.2`."""
    marks = {}
    for index, node in enumerate(graph.nodes):
        if node.span and (covered := _covered(tokens, node.span)):
            marks[index] = "~e." + ",".join(map(str, covered))
    nodes, edges = named_parts(graph, notation.variable_names(graph))
    return Parse(text, tuple(tokens), notation.to_text(graph, marks), nodes, edges, _round(score))


def named_parts(
    graph: Graph, variables: Mapping[int, str]
) -> tuple[tuple[ParsedNode, ...], tuple[ParsedEdge, ...]]:
    """The nodes and edges under their ids. A second `:mod` constant of `x` is `x.mod.2`."""
    ids = dict(variables)
    uses = Counter(ids.values())
    for edge in graph.edges:
        if edge.target not in ids:
            name = f"{ids[edge.source]}.{edge.role}"
            uses[name] += 1
            ids[edge.target] = name if uses[name] == 1 else f"{name}.{uses[name]}"
    return (
        tuple(
            ParsedNode(ids[index], node.label, node.kind, node.span, _round(node.confidence))
            for index, node in enumerate(graph.nodes)
        ),
        tuple(
            ParsedEdge(ids[edge.source], f":{edge.role}", ids[edge.target], _round(edge.confidence))
            for edge in graph.edges
        ),
    )


def token_line(tokens: Sequence[Word]) -> str:
    """The `::tok` field, whose words the `~e.N` marks count."""
    return " ".join(_SPACE.sub("_", token.text) for token in tokens)


def _covered(tokens: Sequence[Word], span: Span) -> list[int]:
    start, end = span
    return [
        number
        for number, token in enumerate(tokens)
        if (token.start < end and start < token.end) or (token.start, token.end) == span
    ]


def _present(part: ParsedNode | ParsedEdge) -> dict[str, Any]:
    return {key: value for key, value in part._asdict().items() if value is not None}


def _round(value: float | None) -> float | None:
    return None if value is None else round(float(value), 4)
