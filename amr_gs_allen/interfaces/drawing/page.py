"""Scenes as one SVG file, one HTML page or a notebook's output. None has a script or a link."""

import re
import textwrap
from collections.abc import Sequence
from importlib.resources import files
from itertools import pairwise

from amr_gs_allen.interfaces.drawing.scene import DOUBTFUL, Scene, is_doubtful
from amr_gs_allen.interfaces.drawing.svg import LINE_HEIGHT, NODE_FONT, draw, safe, text_width

_NAMESPACE = 'xmlns="http://www.w3.org/2000/svg"'
_PADDING = 12
_NARROWEST_CAPTION = 70  # characters
_LONGEST_SHOWN = 500  # characters of a sentence that was refused


def svg_document(scenes: Sequence[Scene]) -> str:
    """The pictures one below another, each under its sentence."""
    parts = []
    width, y = 0.0, float(_PADDING)
    for scene in scenes:
        picture = draw(scene)
        columns = max(_NARROWEST_CAPTION, int(picture.width / text_width("x", NODE_FONT)))
        caption = [("note", _heading(scene)), ("sentence", _sentence(scene))]
        for kind, text in [*caption, ("note", "; ".join(_legend([scene]).values()))]:
            for line in textwrap.wrap(text, columns):
                y += LINE_HEIGHT
                width = max(width, text_width(line, NODE_FONT))
                parts.append(f'<text class="{kind}" x="{_PADDING}" y="{y}">{safe(line)}</text>')
        parts.append(f'<g transform="translate({_PADDING} {y + _PADDING})">{picture.content}</g>')
        width, y = max(width, picture.width), y + picture.height + 2 * _PADDING
    return (
        f'<svg {_NAMESPACE} class="amr-picture" {_size(width + 2 * _PADDING, y)}>\n'
        f"<style>{_style('picture.css')}</style>\n"
        '<rect width="100%" height="100%" fill="#fff"/>\n' + "\n".join(parts) + "\n</svg>\n"
    )


def html_document(scenes: Sequence[Scene]) -> str:
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta http-equiv="Content-Security-Policy" '
        "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>AMR graphs</title>\n</head>\n<body>\n{html_fragment(scenes)}\n</body>\n</html>\n"
    )


def html_fragment(scenes: Sequence[Scene]) -> str:
    """Styles and figures, which leave the page around them alone."""
    aligned = {i for scene in scenes for i, box in enumerate(scene.boxes) if box.span}
    # Notebooks drop scripts, so the pointing is done in CSS: a pair of rules for each node number.
    pointing = "".join(
        f".amr-figure:has(.n{i}:is(:hover,:focus)) .w{i}{{background:var(--lit)}}\n"
        f".amr-figure:has(.w{i}:hover) .node.n{i} rect{{fill:var(--lit)!important}}\n"
        for i in sorted(aligned)
    )
    keys = [f'<span class="{kind}">{text}</span>' for kind, text in _legend(scenes).items()]
    if aligned:
        keys.append("<span>Point at a node to see its words, or at a word to see its nodes.</span>")
    legend = f'<p class="amr-legend">{" ".join(keys)}</p>\n' if keys else ""
    style = _style("picture.css") + _style("page.css") + pointing
    return f"<style>{style}</style>\n{legend}" + "\n".join(map(_figure, scenes))


def _figure(scene: Scene) -> str:
    picture = draw(scene)
    parts = [
        '<figure class="amr-figure tex2jax_ignore mathjax_ignore"><figcaption>',
        f'<div class="note">{safe(_heading(scene))}</div>' if _heading(scene) else "",
        f'<div class="sentence">{_marked_words(scene)}</div></figcaption>',
    ]
    if scene.boxes:
        size = _size(picture.width, picture.height)
        parts += [
            f'<div class="canvas"><svg {_NAMESPACE} class="amr-picture" {size} ',
            f'style="min-width:{picture.width * 0.7:.0f}px">{picture.content}</svg></div>',
            f"<details><summary>PENMAN</summary><pre>{safe(scene.parse.penman)}</pre></details>",
        ]
    return "".join([*parts, "</figure>"])


def _marked_words(scene: Scene) -> str:
    """The sentence, cut wherever a span starts or ends. A piece names the nodes that cover it."""
    text = _sentence(scene)
    spans = [(index, *box.span) for index, box in enumerate(scene.boxes) if box.span]
    cuts = {0, len(text), *(min(max(cut, 0), len(text)) for _, *ends in spans for cut in ends)}
    pieces = []
    for start, end in pairwise(sorted(cuts)):
        piece = safe(text[start:end])
        classes = " ".join(f"w{index}" for index, left, right in spans if left <= start < right)
        pieces.append(f'<span class="{classes}">{piece}</span>' if classes else piece)
    return "".join(pieces)


def _legend(scenes: Sequence[Scene]) -> dict[str, str]:
    keys = {}
    if any(is_doubtful(part) for each in scenes for part in each.parts):
        keys["doubtful"] = f"amber: confidence below {DOUBTFUL:.0%}"
    if any(scene.compared for scene in scenes):
        keys |= {"extra": "✗ extra: not in the gold graph", "missing": "+ missing: only in gold"}
    return keys


def _sentence(scene: Scene) -> str:
    text = scene.parse.text
    return text[:_LONGEST_SHOWN] + "…" if scene.parse.error and text[_LONGEST_SHOWN:] else text


def _heading(scene: Scene) -> str:
    return " · ".join(filter(None, [scene.title, scene.note]))


def _size(width: float, height: float) -> str:
    return f'width="{width:.0f}" height="{height:.0f}" viewBox="0 0 {width:.0f} {height:.0f}"'


def _style(name: str) -> str:
    return re.sub(r"\n+ *", "\n", files(__package__).joinpath(name).read_text(encoding="utf-8"))
