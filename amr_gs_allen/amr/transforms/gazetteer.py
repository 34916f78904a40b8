"""Which spans of a sentence to collapse, learned from how often collapsing them was right."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from amr_gs_allen.amr.graph import Graph, Kind, Node, is_writable
from amr_gs_allen.amr.sentence import Example, Token
from amr_gs_allen.amr.transforms.mentions import HEADS, Category, Fields, Mention, value_mentions
from amr_gs_allen.amr.transforms.name_spans import (
    Span,
    align_names,
    entity_type,
    is_fragment,
    name_mentions,
    written_words,
)
from amr_gs_allen.amr.transforms.names import find_names
from amr_gs_allen.amr.transforms.tally import Tally

# A phrase seen once is not looked up. The model then meets, in training too, names that only a
# pattern finds and names that nothing finds, as it will in new text.
_FEWEST_SIGHTINGS = 2
_RARE = 3  # patterns are judged on phrases seen this often at most, which are most like new ones
_PRIOR_WEIGHT = 2


class Entity(NamedTuple):
    """A span to collapse. `type` starts its placeholder's label."""

    start: int
    end: int
    category: Category
    type: str
    fields: Fields


class Gazetteer:
    """Keeps a mention if its phrase, or failing that its pattern, was more often right than not."""

    def __init__(self, state: Any = None) -> None:
        state = state or {}
        # Both hold [times right, times seen], under a key that starts with the category.
        self._phrases: dict[str, list[int]] = dict(state.get("phrases", {}))
        self._patterns: dict[str, list[int]] = dict(state.get("patterns", {}))
        self._spellings = Tally(state.get("spellings"))
        self._types = Tally(state.get("types"))
        self._index()

    def state(self) -> Any:
        names = ("phrases", "patterns", "spellings", "types")
        return {name: getattr(self, f"_{name}") for name in names}

    def fit(self, examples: Sequence[Example]) -> None:
        examples = list({example.sentence.text: example for example in examples}.values())
        aligned = [self._learn_names(example) for example in examples]
        self._index()
        seen: Counter[tuple[str, str, bool]] = Counter()
        for example, name_spans in zip(examples, aligned, strict=True):
            seen.update(self._judge(example, name_spans))
        phrases = self._phrases
        for (phrase, _, right), count in seen.items():
            _count(phrases, phrase, right, count)
        for (phrase, pattern, right), count in seen.items():
            if pattern and phrases[phrase][1] <= _RARE:
                _count(self._patterns, pattern, right, count)
        self._phrases = {key: n for key, n in phrases.items() if n[1] >= _FEWEST_SIGHTINGS}

    def find(self, tokens: Sequence[Token]) -> list[Entity]:
        """Entities that do not overlap, left to right. Longer ones win, then surer ones."""
        words = [token.text for token in tokens]
        ranked: list[tuple[int, float, int, Mention]] = []
        for mention in self._mentions(tokens, words):
            precision = self._precision(mention, words)
            if precision > 0.5:
                ranked.append((mention.start - mention.end, -precision, len(ranked), mention))
        taken = {at for at, token in enumerate(tokens) if token.placeholder}
        entities = []
        for *_, (start, end, category, _, _, fields) in sorted(ranked):
            if taken.isdisjoint(range(start, end)):
                entity = Entity(start, end, category, category.value, fields)
                if category is Category.NAME:
                    entity = self._named(entity, tokens[start:end], " ".join(words[start:end]))
                if all(is_writable(value) for _, value in entity.fields):
                    taken.update(range(start, end))
                    entities.append(entity)
        return sorted(entities)

    def concept(self, tokens: Sequence[Token]) -> str:
        """What a name most often names."""
        return self._types.commonest(" ".join([token.text for token in tokens])) or "thing"

    def _named(self, entity: Entity, tokens: Sequence[Token], phrase: str) -> Entity:
        spelling = self._spellings.commonest(phrase)
        words = spelling.split(" ") if spelling else written_words(tokens)
        fields = tuple(
            (f"op{number}", Node(word, Kind.SYMBOL if word.isdecimal() else Kind.STRING))
            for number, word in enumerate(words, 1)
        )
        known = self._types.commonest(phrase) if f"NAME {phrase}" in self._phrases else None
        kind = re.sub(r"\W", "_", (known or entity_type(tokens[0]) or entity.type).upper())
        return entity._replace(type=kind, fields=fields)

    def _index(self) -> None:
        """For each first word of a known name, the lengths of the names that it starts."""
        self._lengths: dict[str, set[int]] = {}
        for phrase in self._spellings:
            words = phrase.split(" ")
            self._lengths.setdefault(words[0], set()).add(len(words))

    def _mentions(self, tokens: Sequence[Token], words: list[str]) -> list[Mention]:
        mentions = name_mentions(tokens)
        proposed = {mention[:2] for mention in mentions}
        for start, word in enumerate(words):
            for length in self._lengths.get(word, ()):
                end = start + length
                if end <= len(words) and (start, end) not in proposed:
                    if " ".join(words[start:end]) in self._spellings:
                        mentions.append(Mention(start, end, Category.NAME, "", 0.0))
        mentions += value_mentions(tokens)
        return [m for m in mentions if not is_fragment(m, words)] if "-" in words else mentions

    def _precision(self, mention: Mention, words: list[str]) -> float:
        phrase, pattern = _keys(mention, words)
        right, seen = self._patterns.get(pattern, (0, 0))
        estimate = (right + _PRIOR_WEIGHT * mention.prior) / (seen + _PRIOR_WEIGHT)
        right, seen = self._phrases.get(phrase, (0, 0))
        return (right + estimate) / (seen + 1)

    def _learn_names(self, example: Example) -> set[Span]:
        graph, tokens = example.graph, example.sentence.tokens
        names = list(find_names(graph))
        spelled = [name.words(graph) for name in names]
        aligned = set()
        for name, words, spans in zip(names, spelled, align_names(spelled, tokens), strict=True):
            for start, end in spans:
                phrase = " ".join([token.text for token in tokens[start:end]])
                self._spellings.add(phrase, " ".join(words))
                self._types.add(phrase, graph.nodes[name.edge.source].label)
                aligned.add((start, end))
        return aligned

    def _judge(self, example: Example, name_spans: set[Span]) -> Iterator[tuple[str, str, bool]]:
        """Whether the graph has each mention. Those inside a longer, right one are not counted."""
        tokens = example.sentence.tokens
        words = [token.text for token in tokens]
        mentions = self._mentions(tokens, words)
        verdicts = [
            mention[:2] in name_spans
            if mention.category is Category.NAME
            else _holds(example.graph, mention)
            for mention in mentions
        ]
        long = [
            mention[:2]
            for mention, right in zip(mentions, verdicts, strict=True)
            if right and mention.end > mention.start + 1
        ]
        for mention, right in zip(mentions, verdicts, strict=True):
            start, end = span = mention[:2]
            if not any(a <= start and end <= b and (a, b) != span for a, b in long):
                yield *_keys(mention, words), right


def same_value(one: Node, other: Node) -> bool:
    """Whether two constants differ in no more than quotes and padding zeros."""
    return not one.is_concept and _unpadded(one.label) == _unpadded(other.label)


def holders(graph: Graph, head: Node, fields: Fields) -> Iterator[tuple[int, list[int]]]:
    """Each `head` node that has all of `fields`, and the constants that are their values."""
    for index, node in enumerate(graph.nodes):
        if node.label == head.label and node.is_concept:
            targets = {edge.role: edge.target for edge in graph.edges if edge.source == index}
            if all(r in targets and same_value(graph.nodes[targets[r]], v) for r, v in fields):
                yield index, [targets[role] for role, _ in fields]


def _holds(graph: Graph, mention: Mention) -> bool:
    if mention.category in HEADS:
        return any(holders(graph, HEADS[mention.category], mention.fields))
    dated = {i for i, node in enumerate(graph.nodes) if node.label == "date-entity"}
    value = mention.fields[0][1]
    return any(
        same_value(graph.nodes[e.target], value) for e in graph.edges if e.source not in dated
    )


def _unpadded(label: str) -> str:
    if not label[:1].isdigit():
        return label
    return (label.rstrip("0").rstrip(".") if "." in label else label).lstrip("0")


def _keys(mention: Mention, words: list[str]) -> tuple[str, str]:
    category = mention.category.value
    phrase = " ".join(words[mention.start : mention.end])
    return f"{category} {phrase}", mention.pattern and f"{category} {mention.pattern}"


def _count(table: dict[str, list[int]], key: str, right: bool, count: int) -> None:
    were_right, seen = table.get(key, (0, 0))
    table[key] = [were_right + right * count, seen + count]
