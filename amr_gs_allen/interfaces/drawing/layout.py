"""Positions from Graphviz's `dot`, which is given sizes and numbers but never any text."""

import json
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

Point = tuple[float, float]

_POINTS_PER_INCH = 72
_MARGIN = 6


@dataclass(frozen=True)
class Route:
    """An edge from source to target: two Bézier splines, with its label's centre between them."""

    before: list[Point]
    label: Point
    after: list[Point]


@dataclass(frozen=True)
class Layout:
    """In pixels from the top left. `centres` are the nodes'."""

    width: float
    height: float
    centres: list[Point]
    routes: list[Route]


def lay_out(
    sizes: Sequence[Point], edges: Sequence[tuple[int, int]], label_sizes: Sequence[Point]
) -> Layout:
    """Node 0 goes on top. A label is a small node half-way along its edge."""
    import pygraphviz

    depths = _depths(len(sizes), edges)
    upward = [depths[source] > depths[target] for source, target in edges]
    lines = [
        "digraph { nodesep=0.16; ranksep=0.22; nslimit=20;",
        'node [shape=box, fixedsize=true, label=""]; edge [arrowhead=none];',
    ]
    for index, (width, height) in enumerate([*sizes, *label_sizes]):
        inches = f"width={width / _POINTS_PER_INCH:.3f}, height={height / _POINTS_PER_INCH:.3f}"
        lines.append(f"{index} [{inches}];")
    for number, (edge, up) in enumerate(zip(edges, upward, strict=True)):
        high, low = reversed(edge) if up else edge
        lines.append(f"{high} -> {len(sizes) + number} [id={2 * number}];")
        lines.append(f"{len(sizes) + number} -> {low} [id={2 * number + 1}];")
    graph = pygraphviz.AGraph(string="\n".join([*lines, "}"]))
    try:
        placed = json.loads(graph.draw(format="json0", prog="dot"))
    finally:
        graph.close()

    *_, width, height = map(float, placed["bb"].split(","))

    def points(text: str) -> list[Point]:
        pairs = (pair.split(",") for pair in text.split())
        return [(float(x) + _MARGIN, height - float(y) + _MARGIN) for x, y in pairs]

    centres = {int(node["name"]): points(node["pos"])[0] for node in placed["objects"]}
    splines = {int(edge["id"]): points(edge["pos"]) for edge in placed.get("edges", ())}
    routes = []
    for number, up in enumerate(upward):
        upper, lower = splines[2 * number], splines[2 * number + 1]
        before, after = (lower[::-1], upper[::-1]) if up else (upper, lower)
        routes.append(Route(before, centres[len(sizes) + number], after))
    nodes = [centres[index] for index in range(len(sizes))]
    return Layout(width + 2 * _MARGIN, height + 2 * _MARGIN, nodes, routes)


def _depths(count: int, edges: Sequence[tuple[int, int]]) -> dict[int, int]:
    """For each node, a number that rises each time that reaching it takes an inverted edge."""
    outgoing: list[list[int]] = [[] for _ in range(count)]
    incoming: list[list[int]] = [[] for _ in range(count)]
    for source, target in edges:
        outgoing[source].append(target)
        incoming[target].append(source)
    depths: dict[int, int] = {}
    starts = deque([0])
    while len(depths) < count:
        start = starts.popleft() if starts else min(set(range(count)) - set(depths))
        group, stack = len(depths), [start]
        while stack:
            if (node := stack.pop()) not in depths:
                depths[node] = group
                stack += outgoing[node]
                starts += incoming[node]
    return depths
