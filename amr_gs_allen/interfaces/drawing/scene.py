"""What a picture shows: a parse, merged with a gold graph if there is one."""

from dataclasses import dataclass, replace
from typing import Literal

from amr_gs_allen.amr.corpus import parse_tree
from amr_gs_allen.amr.graph import Graph, Kind, Node
from amr_gs_allen.amr.notation import from_tree
from amr_gs_allen.errors import AmrError
from amr_gs_allen.predictors.result import Parse, Span

DOUBTFUL = 0.5  # A part with less confidence is more likely wrong than right.
MAX_NODES = 2000

Status = Literal["plain", "extra", "missing"]


@dataclass(frozen=True)
class Box:
    """A node. `gold` is the gold concept, where ours stands in its place but differs."""

    label: str
    is_concept: bool
    span: Span | None = None
    confidence: float | None = None
    status: Status = "plain"
    gold: str | None = None


@dataclass(frozen=True)
class Arrow:
    source: int
    label: str
    target: int
    confidence: float | None = None
    status: Status = "plain"


@dataclass(frozen=True)
class Scene:
    """Box 0 is the root. `note` is a line for the caption, such as the score or an error."""

    parse: Parse
    boxes: tuple[Box, ...] = ()
    arrows: tuple[Arrow, ...] = ()
    title: str = ""
    note: str = ""
    compared: bool = False

    @property
    def parts(self) -> tuple[Box | Arrow, ...]:
        return (*self.boxes, *self.arrows)


def build(
    parse: Parse, gold: str | None = None, title: str = "", ignore_wiki: bool = False
) -> Scene:
    """`gold` is in PENMAN notation."""
    if parse.error:
        return Scene(parse, title=title, note=f"No graph: {parse.error}")
    graph = _shown(parse.numbered(), ignore_wiki)
    scene = Scene(
        parse,
        tuple(Box(_label(n), n.is_concept, n.span, n.confidence) for n in graph.nodes),
        tuple(Arrow(e.source, f":{e.role}", e.target, e.confidence) for e in graph.edges),
        title,
    )
    if gold is None:
        return scene
    return _compared(scene, graph, _shown(from_tree(parse_tree(gold)), ignore_wiki))


def is_doubtful(part: Box | Arrow) -> bool:
    return part.confidence is not None and part.confidence < DOUBTFUL


def _compared(scene: Scene, graph: Graph, gold: Graph) -> Scene:
    from amr_gs_allen.scoring.parts import compare_parts

    parts = compare_parts(graph, gold)
    # The mapping may pair leftovers that have nothing in common. Those are drawn apart.
    agreeing = {index for index, right in enumerate(parts.right_nodes) if right}
    for edge, right in zip(graph.edges, parts.right_edges, strict=True):
        agreeing |= {edge.source, edge.target} if right else set()
    mapping = {
        ours: theirs
        for ours, theirs in parts.mapping.items()
        if ours in agreeing or ours == theirs == 0
    }
    boxes = []
    for index, (box, right) in enumerate(zip(scene.boxes, parts.right_nodes, strict=True)):
        instead = _label(gold.nodes[mapping[index]]) if index in mapping else None
        boxes.append(box if right else replace(box, status="extra", gold=instead))
    arrows = [
        arrow if right else replace(arrow, status="extra")
        for arrow, right in zip(scene.arrows, parts.right_edges, strict=True)
    ]
    place = {theirs: ours for ours, theirs in mapping.items()}
    for index, (node, found) in enumerate(zip(gold.nodes, parts.found_nodes, strict=True)):
        if index not in place and not found:
            place[index] = len(boxes)
            boxes.append(Box(_label(node), node.is_concept, status="missing"))
    for edge, found in zip(gold.edges, parts.found_edges, strict=True):
        if not found:
            ends = place[edge.source], place[edge.target]
            arrows.append(Arrow(ends[0], f":{edge.role}", ends[1], status="missing"))
    note = f"Smatch {100 * parts.f1:.1f}"
    if place[0] != 0:
        note += f"; the gold root is {_label(gold.nodes[0])}"
    return replace(scene, boxes=tuple(boxes), arrows=tuple(arrows), note=note, compared=True)


def _shown(graph: Graph, ignore_wiki: bool) -> Graph:
    if len(graph.nodes) > MAX_NODES:
        raise AmrError(f"a graph of {len(graph.nodes):,} nodes is past the limit of {MAX_NODES:,}")
    links = {edge.target for edge in graph.edges if ignore_wiki and edge.role == "wiki"}
    return graph.without({index for index in links if not graph.nodes[index].is_concept})


def _label(node: Node) -> str:
    return f'"{node.label}"' if node.kind is Kind.STRING else node.label
