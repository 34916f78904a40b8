"""Text as it is typed in a hurry or transcribed from speech: no capitals, no punctuation."""

from collections.abc import Callable
from random import Random

from amr_gs_allen.amr.graph import Graph, Kind
from amr_gs_allen.amr.sentence import Example
from amr_gs_allen.data.augmentation.base import Augmenter, Variant, edited, relabelled

_STOPS = frozenset({".", "?", "!", "..."})
_MARKS = _STOPS | {",", ";", '"', "--"}
_REQUESTS = frozenset({"amr-unknown", "imperative"})


def _recased(text: str, graph: Graph, recase: Callable[[str], str]) -> Variant:
    """Strings that were copied from the text follow it. "France" for "French" stays as it is."""
    labels = {}
    for edge in graph.edges:
        node = graph.nodes[edge.target]
        if node.kind is Kind.STRING and edge.role != "wiki" and _has_word(text, node.label):
            labels[edge.target] = recase(node.label)
    return recase(text), relabelled(graph, labels)


def _has_word(text: str, word: str) -> bool:
    return any(not rest[:1].islower() for rest in text.split(word)[1:]) if word else False


def _unpunctuated(example: Example, everywhere: bool) -> str:
    """Marks that are part of a name, or that separate the graph's sentences, stay."""
    text, tokens, nodes = example.sentence.text, example.sentence.tokens, example.graph.nodes
    everywhere = everywhere and nodes[0].label != "multi-sentence"
    strings = [node.label for node in nodes if node.kind is Kind.STRING]
    edits = []
    for at in range(len(tokens) - 1, 0, -1):
        token = tokens[at]
        if token.text in _MARKS and not any(tokens[at - 1].text + token.text in s for s in strings):
            if everywhere or token.text in _STOPS:
                edits.append((token.start, token.end, " "))
        elif not everywhere:
            break
    if everywhere and tokens[0].text == '"' and len(tokens) > 1:
        edits.append((tokens[0].start, tokens[0].end, " "))
    return " ".join(edited(text, edits).split()) if edits else text


@Augmenter.register("lowercase")
class Lowercase(Augmenter):
    def vary(self, example: Example, rng: Random) -> Variant | None:
        return _recased(example.sentence.text, example.graph, str.lower)


@Augmenter.register("uppercase")
class Uppercase(Augmenter):
    def vary(self, example: Example, rng: Random) -> Variant | None:
        return _recased(example.sentence.text, example.graph, str.upper)


@Augmenter.register("punctuation")
class DropPunctuation(Augmenter):
    """Drops the final stop and, one time in three, commas, quotes and dashes too."""

    def vary(self, example: Example, rng: Random) -> Variant | None:
        text = _unpunctuated(example, everywhere=rng.random() < 1 / 3)
        return None if text == example.sentence.text else (text, example.graph)


@Augmenter.register("bare_text")
class BareText(Augmenter):
    """Drops capitals and punctuation together, in sentences of up to `max_words` tokens.

    Questions and commands lose the most that way, so they have `request_probability`.
    """

    def __init__(
        self, probability: float = 0.1, request_probability: float = 0.35, max_words: int = 25
    ) -> None:
        super().__init__(probability)
        self._request_probability = request_probability
        self._max_words = max_words

    def __call__(self, example: Example, rng: Random) -> Variant | None:
        is_request = any(node.label in _REQUESTS for node in example.graph.nodes)
        chance = self._request_probability if is_request else self.probability
        return self.vary(example, rng) if rng.random() < chance else None

    def vary(self, example: Example, rng: Random) -> Variant | None:
        if len(example.sentence.tokens) > self._max_words:
            return None
        return _recased(_unpunctuated(example, everywhere=True), example.graph, str.lower)
