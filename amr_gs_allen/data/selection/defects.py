"""Why a sentence and its graph are not fit to learn from."""

import re
from collections.abc import Iterator

from amr_gs_allen.amr import numbers
from amr_gs_allen.amr.graph import Graph, Kind, is_writable
from amr_gs_allen.amr.normalize import fingerprint
from amr_gs_allen.amr.transforms.names import NAME
from amr_gs_allen.data.selection.conventions import Frames
from amr_gs_allen.data.words import split_words

_ROLE = re.compile(
    r"ARG\d|(?:op|snt)\d+|(?:prep|conj)-[a-z-]+|accompanier|age|beneficiary|calendar|century"
    r"|concession|condition|consist-of|day|dayperiod|decade|degree|destination|direction|domain"
    r"|duration|era|example|extent|frequency|instrument|li|location|manner|medium|mod|mode|month"
    r"|name|ord|part|path|polarity|polite|poss|purpose|quant|quarter|range|scale|season|source"
    r"|subevent|time|timezone|topic|unit|value|weekday|wiki|year|year2"
)
_SINGLE_ROLE = re.compile(r"(?:ARG|op|snt)\d+|name|unit|year|month|day")
_CONCEPT = re.compile(r"[^\W\d_][\w'.-]*")
_VARIABLE = re.compile(r"[a-z]\d*")
_TAG = re.compile(r"</?(?:li|ul|p|br|a|div|span)\b")
_CLOCK = re.compile(r"\d\d?:\d\d(?::\d\d)?")
_WORD_SYMBOLS = frozenset({"-", "+", "imperative", "expressive"})
# Names that an adjective or an abbreviation may stand for: Dutch, EU, Islamic.
_RESPELLED = frozenset(
    "country continent world-region state city religious-group political-party ethnic-group".split()
)
_FILLERS = frozenset({"emptyline", "sentence1", "sentence2"})
_MOST_WORDS = 80


def gold_defect(text: str, graph: Graph) -> str | None:
    """What rules out even a graph that people made."""
    if not fingerprint(text) or fingerprint(text) in _FILLERS:
        return "not a sentence"
    if not all(map(is_writable, graph.nodes)):
        return "a node that cannot be written"
    if any(node.kind is Kind.SYMBOL and _VARIABLE.fullmatch(node.label) for node in graph.nodes):
        return "an undefined variable"
    return None


def silver_defect(text: str, graph: Graph, frames: Frames) -> str | None:
    """The first sign that a parser went wrong."""
    return gold_defect(text, graph) or next(_signs(text, graph, frames), None)


def _signs(text: str, graph: Graph, frames: Frames) -> Iterator[str]:
    words = [word.lower() for word, _, _ in split_words(text)]
    length = sum(word[0].isalnum() for word in words)
    if _TAG.search(text):
        yield "markup"
    if length > _MOST_WORDS:
        yield f"over {_MOST_WORDS} words"
    if not length / 4 - 1 <= len(graph.nodes) <= 2 * length + 8:
        yield "a graph far too small or large"
    if not all(_ROLE.fullmatch(edge.role) for edge in graph.edges):
        yield "a role that AMR 3.0 lacks"
    singles = [(e.source, e.role) for e in graph.edges if _SINGLE_ROLE.fullmatch(e.role)]
    if len(set(singles)) < len(singles):
        yield "a repeated core role"
    if any(edge.source == edge.target for edge in graph.edges):
        yield "an edge from a node to itself"
    if any(node.is_concept and not _CONCEPT.fullmatch(node.label) for node in graph.nodes):
        yield "a concept that is not a word"
    if any(map(frames.is_invented, graph.nodes)):
        yield "a frame that PropBank lacks"
    yield from _name_signs(text, graph)
    yield from _constant_signs(words, graph)


def _name_signs(text: str, graph: Graph) -> Iterator[str]:
    letters = fingerprint(text)
    outgoing = graph.outgoing()
    for edge in graph.edges:
        if edge.role != "name" or graph.nodes[edge.target] != NAME:
            continue
        parts = [graph.nodes[op.target] for op in outgoing[edge.target] if op.role[:2] == "op"]
        if not parts or any(part.is_concept for part in parts):
            yield "a name without words"
        if graph.nodes[edge.source].label not in _RESPELLED:
            if any(fingerprint(part.label) not in letters for part in parts):
                yield "a name that the sentence lacks"


def _constant_signs(words: list[str], graph: Graph) -> Iterator[str]:
    for edge in graph.edges:
        node = graph.nodes[edge.target]
        if edge.role == "time" and not node.is_concept and not _CLOCK.fullmatch(node.label):
            yield "a constant out of place"
        if node.kind is not Kind.SYMBOL or node.label in _WORD_SYMBOLS:
            continue
        if numbers.numeral(node.label) is None:
            yield "a constant out of place"
        elif not _is_stated(node.label, words):
            yield "a number that the sentence lacks"


def _is_stated(label: str, words: list[str]) -> bool:
    """Small numbers and powers of ten are often implied, as by "May", "half" or "thousands"."""
    value = abs(float(label))
    if value in range(13) or value == 0.5 or label.rstrip("0") == "1":
        return True
    stated = {part for word in words for part in re.findall(r"[0-9]+(?:\.[0-9]+)?", word)}
    for start in range(len(words)):
        for read in (numbers.read_number, numbers.read_ordinal, numbers.read_year):
            if numbers.may_open_number(words[start]) and (reading := read(words, start)):
                stated.add(reading.value)
    values = {abs(float(number)) for number in stated}
    scaled = (value / scale for scale in (1, 10**3, 10**6, 10**9))  # "5 to 6 million"
    return not values.isdisjoint(scaled) or (1900 <= value <= 2099 and value % 100 in values)
