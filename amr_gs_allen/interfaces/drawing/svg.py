"""A scene as an SVG element. Labels are in a monospaced font, so their widths are known."""

import math
import re
import unicodedata
from dataclasses import dataclass
from html import escape

from amr_gs_allen.interfaces.drawing.layout import Point, Route, lay_out
from amr_gs_allen.interfaces.drawing.scene import Arrow, Box, Scene, is_doubtful

NODE_FONT, EDGE_FONT, LINE_HEIGHT = 13, 11, 17

_ADVANCE = 0.61  # a character's width, as a share of the font size
_LONGEST_LABEL = 40
_ARROWHEAD = 7
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SIGNS = {"plain": "", "extra": "✗ ", "missing": "+ "}
_MEANINGS = {"plain": "", "extra": "not in the gold graph", "missing": "only in the gold graph"}


@dataclass(frozen=True)
class Picture:
    width: float
    height: float
    content: str


def draw(scene: Scene) -> Picture:
    """Node `i` has the class `n{i}`, which is how a page ties it to its words."""
    if not scene.boxes:
        return Picture(0, 0, "")
    lines = [_lines(box) for box in scene.boxes]
    sizes = [
        (max(text_width(line, NODE_FONT) for line in each) + 18, LINE_HEIGHT * len(each) + 9.0)
        for each in lines
    ]
    layout = lay_out(
        sizes,
        [(arrow.source, arrow.target) for arrow in scene.arrows],
        [(text_width(_label(arrow), EDGE_FONT) + 4, 14) for arrow in scene.arrows],
    )
    parts = [_edge(*each) for each in zip(scene.arrows, layout.routes, strict=True)]
    for index, box in enumerate(scene.boxes):
        parts.append(_node(index, box, lines[index], layout.centres[index], sizes[index]))
    return Picture(math.ceil(layout.width), math.ceil(layout.height), "\n".join(parts))


def safe(text: str) -> str:
    """Text as text, in XML or HTML. Characters that XML cannot hold become U+FFFD."""
    return escape(_NOT_XML.sub("\ufffd", text))


def text_width(text: str, font_size: int) -> float:
    columns = sum(
        2 if unicodedata.east_asian_width(c) in "WF" else not unicodedata.combining(c) for c in text
    )
    return columns * font_size * _ADVANCE


def _label(part: Box | Arrow) -> str:
    doubt = f" {part.confidence:.0%}" if is_doubtful(part) else ""
    return _SIGNS[part.status] + _shortened(part.label) + doubt


def _lines(box: Box) -> list[str]:
    return [_label(box), *([_SIGNS["missing"] + _shortened(box.gold)] if box.gold else [])]


def _shortened(label: str) -> str:
    return label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 1] + "…"


def _opening(part: Box | Arrow, classes: str, attributes: str = "") -> str:
    sure = "" if part.confidence is None else f"confidence {part.confidence:.0%}"
    tip = safe(", ".join(filter(None, [part.label, sure, _MEANINGS[part.status]])))
    doubt = " doubtful" if is_doubtful(part) else ""
    return f'<g class="{classes} {part.status}{doubt}"{attributes}><title>{tip}</title>'


def _node(index: int, box: Box, lines: list[str], centre: Point, size: Point) -> str:
    (x, y), (width, height) = centre, size
    kind = "root" if index == 0 else "concept" if box.is_concept else "constant"
    top = y - height / 2
    parts = [
        _opening(box, f"node n{index} {kind}", ' tabindex="0"'),
        f'<rect x="{x - width / 2:.1f}" y="{top:.1f}" width="{width:.1f}" height="{height:.1f}" '
        f'rx="{9 if box.is_concept else 0}"/>',
    ]
    for row, line in enumerate(lines):
        gold = ' class="gold"' if row else ""
        baseline = top + LINE_HEIGHT * (row + 1)
        parts.append(f'<text{gold} x="{x:.1f}" y="{baseline:.1f}">{safe(line)}</text>')
    return "".join([*parts, "</g>"])


def _edge(arrow: Arrow, route: Route) -> str:
    path = " ".join(
        f"M{_pairs(half[:1])}C{_pairs(half[1:])}" for half in (route.before, route.after)
    )
    x, y = route.label
    return (
        f'{_opening(arrow, "edge")}<path d="{path}"/>'
        f'<polygon points="{_pairs(_arrowhead(route.after))}"/>'
        f'<text x="{x:.1f}" y="{y + 3.5:.1f}">{safe(_label(arrow))}</text></g>'
    )


def _arrowhead(spline: list[Point]) -> list[Point]:
    x, y = tip = spline[-1]
    behind = next((point for point in spline[::-1] if math.dist(point, tip) > 3), spline[0])
    angle = math.atan2(behind[1] - y, behind[0] - x)
    wings = (angle - 0.42, angle + 0.42)
    return [tip, *((x + _ARROWHEAD * math.cos(a), y + _ARROWHEAD * math.sin(a)) for a in wings)]


def _pairs(points: list[Point]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
