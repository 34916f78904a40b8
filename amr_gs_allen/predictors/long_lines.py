"""A line far longer than a sentence is parsed in parts, whose graphs are joined.

A model that has learned from single sentences ends its graph at the size of one, and leaves the
rest of such a line out.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from heapq import nlargest
from itertools import pairwise, product
from statistics import fmean

from amr_gs_allen.amr.boundaries import sentence_starts
from amr_gs_allen.amr.graph import Edge, Graph, Node
from amr_gs_allen.amr.normalize import normalize
from amr_gs_allen.amr.parse_options import ScoredGraph
from amr_gs_allen.amr.sentence import Sentence, Token

LONGEST_WHOLE = 100  # tokens

_JOINT = "multi-sentence"
_NUMBERED = re.compile(r"snt(\d+)")
_PAUSES = {".": 3, "!": 3, "?": 3, ";": 3, ":": 2, "--": 2, ",": 1}


def parts_of(sentence: Sentence) -> list[Sentence]:
    """Every token once, in order. A part keeps the whole text, which its offsets index."""
    if len(sentence.tokens) <= LONGEST_WHOLE:
        return [sentence]
    return [
        replace(sentence, tokens=part)
        for tokens in _sentences(sentence)
        for part in _clauses(tokens)
    ]


def joined(
    parts: Sequence[Sentence], found: Sequence[Sequence[ScoredGraph]], n_best: int
) -> Sequence[ScoredGraph]:
    """The best ways to take one graph for each part, by their mean score over the tokens."""
    if len(parts) == 1:
        return found[0]
    size = sum(len(part.tokens) for part in parts)
    best: list[tuple[float, tuple[Graph, ...]]] = [(0.0, ())]
    for part, choices in zip(parts, found, strict=True):
        share = len(part.tokens) / size
        longer = (
            (score + share * choice.score, graphs, choice.graph)
            for (score, graphs), choice in product(best, choices)
        )
        kept = nlargest(n_best, longer, key=lambda each: each[0])
        best = [(score, (*graphs, last)) for score, graphs, last in kept]
    return [ScoredGraph(_under_one_root(graphs), score) for score, graphs in best]


def _sentences(sentence: Sentence) -> Iterator[tuple[Token, ...]]:
    tokens, plain = sentence.tokens, normalize(sentence.text)
    offsets = [token.start for token in tokens]
    cuts = {bisect_left(offsets, plain.starts[start]) for start in sentence_starts(plain.text)[1:]}
    for first, end in pairwise(sorted({0, *cuts, len(tokens)})):
        yield tokens[first:end]


def _clauses(tokens: tuple[Token, ...]) -> list[tuple[Token, ...]]:
    """Halve, at the strongest pause in the middle half, until every part is short enough."""
    size = len(tokens)
    if size <= LONGEST_WHOLE:
        return [tokens]

    def merit(cut: int) -> tuple[int, int]:
        return _PAUSES.get(tokens[cut - 1].text, 0), -abs(2 * cut - size)

    cut = max(range(size // 4, size - size // 4), key=merit)
    return _clauses(tokens[:cut]) + _clauses(tokens[cut:])


def _under_one_root(graphs: Sequence[Graph]) -> Graph:
    """A `:sntN` edge is as sure as the node that it leads to, and the root is their mean."""
    nodes = [Node(_JOINT)]
    edges: list[Edge] = []
    heads: list[int] = []
    for whole in graphs:
        graph, own = _opened(whole)
        shift = len(nodes)
        nodes += graph.nodes
        edges += [replace(e, source=e.source + shift, target=e.target + shift) for e in graph.edges]
        heads += [head + shift for head in own]
    links = [Edge(0, f"snt{n}", head, nodes[head].confidence) for n, head in enumerate(heads, 1)]
    if sure := [link.confidence for link in links if link.confidence is not None]:
        nodes[0] = Node(_JOINT, confidence=fmean(sure))
    return Graph(tuple(nodes), (*links, *edges))


def _opened(graph: Graph) -> tuple[Graph, list[int]]:
    """A part and its heads: its root, or the sentences under a root that only lists them."""
    around = [edge for edge in graph.edges if 0 in (edge.source, edge.target)]
    listed = [
        (int(number[1]), edge.target - 1)
        for edge in around
        if edge.target != 0 and (number := _NUMBERED.fullmatch(edge.role))
    ]
    if graph.nodes[0].label != _JOINT or not around or len(listed) < len(around):
        return graph, [0]
    return graph.without({0}), [head for _, head in sorted(listed)]
