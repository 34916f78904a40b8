"""Channels that make one node of several words."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from amr_gs_allen.amr import numbers
from amr_gs_allen.amr.frames import read_frames
from amr_gs_allen.amr.graph import Kind, Node, split_sense
from amr_gs_allen.amr.numbers import Reading
from amr_gs_allen.amr.sentence import Example, Sentence, Token
from amr_gs_allen.data.copying.base import CopyChannel, candidate

_LONGEST_RUN = 9  # tokens of a hyphenated word
_LONGEST_PHRASE = 4
_PARTICLES = frozenset("up down out off on in over away back around through along apart".split())
_FURTHEST_PARTICLE = 4
_NUMBERED = re.compile(r"(.*[^\W\d])(?:\d+|(?<=[a-z])[A-Z])")
_POSITION = re.compile(r"[a-z]{1,4}([0-9]{1,5})[a-z]?")
_DECADE = re.compile(r"(\d{3}0)s")
_IMPLIED = {"once": 1, "twice": 2, "thrice": 3, "single": 1, "a": 1, "an": 1, "half": 0.5}
_IMPLIED |= {"tens": 10, "dozens": 12, "hundreds": 100, "thousands": 1000}
_IMPLIED |= {"millions": 10**6, "billions": 10**9}
_BEFORE_TIME = frozenset(
    "at by until till before after around from to for since about almost".split()
)
_IN_RANGE = frozenset({"to", "-", "and", "or"})


def _runs(tokens: Sequence[Token], joint: str) -> Iterator[tuple[int, int]]:
    """The start and end of each run such as "anti - Raf - 1"."""
    end = 0
    for at in range(1, len(tokens) - 1):
        if at >= end and tokens[at].text == joint and tokens[at - 1].text[-1].isalnum():
            start, end = at - 1, at
            while (
                end < min(len(tokens) - 1, start + _LONGEST_RUN)
                and tokens[end].text == joint
                and tokens[end + 1].text[0].isalnum()
            ):
                end += 2
            if end > at:
                yield start, end


@CopyChannel.register("compound")
class CompoundChannel(CopyChannel):
    """Strings that the tokenizer cut up: "Raf-1", "ERK1/2" and its "ERK2", "Ohm's", "Corp."."""

    def candidates(self, sentence: Sentence) -> list[Node | None]:
        tokens = sentence.tokens
        texts = [token.text for token in tokens]
        labels = [""] * len(texts)
        for at in range(1, len(texts)):
            before, text = texts[at - 1], texts[at]
            if text in ("'s", "'S", ".", "+", "'", "!"):
                labels[at] = before + text
            elif text in ("/", ":") and at + 1 < len(texts):
                labels[at] = before + text + texts[at + 1]
            elif before == "/" and at > 1 and len(text) <= 2:
                stem = _NUMBERED.fullmatch(texts[at - 2][-20:])
                labels[at] = stem[1] + text if stem else ""
            elif not sentence.text[tokens[at - 1].end : tokens[at].start].isspace():
                labels[at] = before + text if before[-1].isalnum() and text[0].isalnum() else ""
        for start, end in _runs(tokens, "/"):
            labels[start] = "".join(texts[start:end])
        for start, end in _runs(tokens, "-"):
            # Each token of the run offers another part of it, and the first all of it.
            labels[start] = "".join(texts[start:end])
            labels[start + 1] = "".join(
                texts[start + 2 : end] if end > start + 3 else texts[start:end:2]
            )
            for at in range(start + 2, end):
                part = texts[at - 1 : at + 2] if texts[at] == "-" else texts[start : at + 1]
                labels[at] = "".join(part)
        return [candidate(label, Kind.STRING) if label else None for label in labels]


@CopyChannel.register("phrase")
class PhraseChannel(CopyChannel):
    """Concepts of several words: "gave it up" -> give-up, "down-regulated" -> downregulate.

    They are those of the training data and of `frames`, the path of a PropBank frame list.
    """

    def __init__(self, frames: str | None = None) -> None:
        self._frames = frames
        self._known: set[str] = set()
        self._openings: set[str] = set()

    def fit(self, examples: Sequence[Example]) -> None:
        counts = Counter(n.label for e in examples for n in e.graph.nodes if n.is_concept)
        known = {label for label, count in counts.items() if count > 1}
        if self._frames is not None:
            known.update(split_sense(frame)[0] for frame in read_frames(self._frames))
        self.load_state(known | self._known)

    def state(self) -> Any:
        return sorted(self._known)

    def load_state(self, state: Any) -> None:
        self._known, self._frames = set(state), None
        self._openings = {label.partition("-")[0] for label in self._known if "-" in label}

    def candidates(self, sentence: Sentence) -> list[Node | None]:
        tokens = sentence.tokens
        nodes: list[Node | None] = [None] * len(tokens)
        for start, end in _runs(tokens, "-"):
            words = [token.text.lower() for token in tokens[start:end:2]]
            lemma = tokens[end - 1].lemma
            spellings = [
                joint.join([*words[:-1], last])
                for last in (lemma, lemma.replace("ation", "ate"), words[-1])
                for joint in ("", "-")
            ]
            label = next((s for s in spellings if s in self._known), spellings[-1])
            nodes[start:end] = [candidate(label)] * (end - start)
        for at, token in enumerate(tokens):
            for first in dict.fromkeys((token.lemma, token.text.lower())):
                if first in self._openings and (label := self._phrase(first, tokens, at + 1)):
                    nodes[at] = candidate(label)
                    break
        return nodes

    def _phrase(self, first: str, tokens: Sequence[Token], start: int) -> str:
        following = [t for t in tokens[start : start + _FURTHEST_PARTICLE] if t.text != "-"]
        longest, label = "", first
        for token in following[: _LONGEST_PHRASE - 1]:
            if f"{label}-{token.lemma}" in self._known:
                longest = f"{label}-{token.lemma}"
            label = f"{label}-{token.text.lower()}"
            if label in self._known:
                longest = label
        parted = (f"{first}-{token.lemma}" for token in following if token.lemma in _PARTICLES)
        return longest or next((label for label in parted if label in self._known), "")


@CopyChannel.register("number")
class NumberChannel(CopyChannel):
    """Values as AMR writes them: of numbers, ordinals, months, decades and clock times.

    Each word of an expression offers the value of the whole.
    """

    def candidates(self, sentence: Sentence) -> list[Node | None]:
        words = [token.text.lower() for token in sentence.tokens]
        nodes: list[Node | None] = []
        while len(nodes) < len(words):
            at = len(nodes)
            word = words[at]
            if numbers.may_open_number(word) and (reading := _longest_reading(words, at)):
                kind = Kind.STRING if ":" in reading.value else Kind.SYMBOL
                nodes += [candidate(reading.value, kind)] * (reading.end - at)
            else:
                value = _IMPLIED.get(word) or numbers.month(word) or _position(word)
                nodes.append(candidate(str(value), Kind.SYMBOL) if value else None)
        return nodes


def _position(word: str) -> int | None:
    """The number in a word such as "Ser729"."""
    match = None if word.isalpha() else _POSITION.fullmatch(word)
    return int(match[1]) if match else None


def _longest_reading(words: Sequence[str], at: int) -> Reading | None:
    """Of readings that are equally long, the one that the `lemma` channel does not have."""
    if decade := _DECADE.fullmatch(words[at]):
        return Reading(decade[1], at + 1)
    number = numbers.read_number(words, at)
    if number and (scaled := _scaled_like_next(words, number)):
        return scaled
    bare = at > 0 and words[at - 1] in _BEFORE_TIME
    time = numbers.read_time(words, at, bare=bare)
    if words[at] == "one" and time and time.end == at + 1 and words[at - 1] != "at":
        time = None
    year = numbers.read_year(words, at)
    readings = (year, time, number, numbers.read_ordinal(words, at))
    return max(filter(None, readings), key=lambda reading: reading.end, default=None)


def _scaled_like_next(words: Sequence[str], number: Reading) -> Reading | None:
    """In "5 to 6 million", 5 is 5000000."""
    end = number.end
    if end + 2 < len(words) and words[end] in _IN_RANGE and words[end + 2].endswith("illion"):
        if numbers.read_number(words, end + 1) and float(number.value) < 1000:
            scaled = numbers.read_number([number.value, words[end + 2]], 0)
            return scaled and Reading(scaled.value, end)
    return None
