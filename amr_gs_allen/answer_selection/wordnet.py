"""Lexical relations, from an installed WordNet's own files (see `man 5 wndb`).

NLTK's reader is not used because it cannot open Debian's copy, which lacks two files it wants.
"""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from amr_gs_allen.errors import AmrError

RELATIONS = (
    *("identical", "synonym", "antonym", "hypernym", "hyponym", "derived form"),
    *("morphological variant", "verb group", "entailment", "entailed by", "see also", "cause"),
    "question word",
)
"""Each says what the question's word is to the answer's: "leader" is a hypernym of "head"."""

_QUESTION_WORDS = frozenset("who whom whose what which when where why how".split())
_FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_ENDINGS = {
    "n": "s: ses:s xes:x zes:z ches:ch shes:sh men:man ies:y",
    "v": "s: ies:y es:e es: ed:e ed: ing:e ing:",
    "a": "er: est: er:e est:e",
    "r": "",
}
_POINTERS = {
    **{"!": "antonym", "@": "hypernym", "@i": "hypernym", "~": "hyponym", "~i": "hyponym"},
    **{"+": "derived form", "\\": "derived form", "$": "verb group", "*": "entailment"},
    **{"^": "see also", ">": "cause"},
}
# WordNet stores these links in one direction only.
_CONVERSES = {"entailment": "entailed by", "derived form": "derived form"}

SynsetId = tuple[str, int]


@dataclass(frozen=True)
class _Pointer:
    """Word numbers count from 1. They are 0 in a link between whole synsets."""

    symbol: str
    synset: SynsetId
    source_word: int
    target_word: int


@dataclass(frozen=True)
class _Entry:
    """A word with all its senses. A link's target is a synset, or one word's lemma."""

    lemmas: frozenset[str]
    synsets: frozenset[SynsetId]
    links: dict[str, set[SynsetId | str]]

    def points_to(self, other: "_Entry") -> Iterator[str]:
        for relation, targets in self.links.items():
            if not (targets.isdisjoint(other.synsets) and targets.isdisjoint(other.lemmas)):
                yield relation


class WordNet:
    def __init__(self, folder: Path) -> None:
        self._data = {pos: (folder / f"data.{name}").read_bytes() for pos, name in _FILES.items()}
        self._index = {pos: _table(folder / f"index.{name}") for pos, name in _FILES.items()}
        self._irregular = {pos: _table(folder / f"{name}.exc") for pos, name in _FILES.items()}
        self._entry = lru_cache(maxsize=50_000)(self._look_up)
        self._flags = lru_cache(maxsize=200_000)(self._relation_flags)

    def relations(self, question_word: str, answer_word: str) -> set[str]:
        """Over all senses and single links. Case is ignored.

        Two forms of one word have no further relation. Some sense of "be" is a hypernym of another,
        and each relation that fires makes a pair less probable: "is" would not align to "is".
        """
        question_word, answer_word = question_word.lower(), answer_word.lower()
        found = {"question word"} if question_word in _QUESTION_WORDS else set()
        if question_word == answer_word:
            return found | {"identical"}
        question, answer = self._entry(question_word), self._entry(answer_word)
        if question.lemmas & answer.lemmas:
            return found | {"morphological variant"}
        if question.synsets & answer.synsets:
            found.add("synonym")
        found.update(answer.points_to(question))
        return found | {_CONVERSES[r] for r in question.points_to(answer) if r in _CONVERSES}

    def relation_flags(self, question: Iterable[str], answer: Iterable[str]) -> np.ndarray:
        """(question words, answer words), with bit r set where `RELATIONS[r]` holds."""
        answer = list(answer)
        return np.array([[self._flags(q, a) for a in answer] for q in question])

    def _relation_flags(self, question_word: str, answer_word: str) -> int:
        return sum(1 << RELATIONS.index(r) for r in self.relations(question_word, answer_word))

    def _look_up(self, word: str) -> _Entry:
        senses = [sense for pos in _FILES for sense in self._senses(word, pos)]
        links: dict[str, set[SynsetId | str]] = {}
        for lemma, synset in senses:
            words, pointers = self._synset(synset)
            for pointer in pointers:
                own = not pointer.source_word or words[pointer.source_word - 1] == lemma
                if own and pointer.symbol in _POINTERS:
                    links.setdefault(_POINTERS[pointer.symbol], set()).add(self._target(pointer))
            if synset[0] == "a":
                links.setdefault("antonym", set()).update(self._indirect_antonyms(synset))
        return _Entry(frozenset(s[0] for s in senses), frozenset(s[1] for s in senses), links)

    def _senses(self, word: str, pos: str) -> Iterator[tuple[str, SynsetId]]:
        forms = {word, *self._irregular[pos].get(word, "").split()}
        for ending, replacement in (rule.split(":") for rule in _ENDINGS[pos].split()):
            # A stem of one letter makes "is" the plural of "i".
            if word.endswith(ending) and len(stem := word.removesuffix(ending) + replacement) > 1:
                forms.add(stem)
        for lemma in forms & self._index[pos].keys():
            fields = self._index[pos][lemma].split()
            yield from ((lemma, (pos, int(offset))) for offset in fields[-int(fields[1]) :])

    def _indirect_antonyms(self, adjective: SynsetId) -> list[SynsetId]:
        """Opposites through "similar to", on either side: damp is like wet, and arid like dry."""
        similar = self._follow([adjective], "&")
        opposite = self._follow(similar, "!")
        return opposite + self._follow(self._follow([adjective], "!"), "&")

    def _follow(self, synsets: list[SynsetId], symbol: str) -> list[SynsetId]:
        return [p.synset for s in synsets for p in self._synset(s)[1] if p.symbol == symbol]

    def _target(self, pointer: _Pointer) -> SynsetId | str:
        if pointer.target_word:
            return self._synset(pointer.synset)[0][pointer.target_word - 1]
        return pointer.synset

    def _synset(self, synset: SynsetId) -> tuple[list[str], list[_Pointer]]:
        data, offset = self._data[synset[0]], synset[1]
        fields = data[offset : data.index(b"|", offset)].decode().split()
        end = 4 + 2 * int(fields[3], 16)
        words = [re.sub(r"\(\w+\)$", "", word).lower() for word in fields[4:end:2]]
        pointers = []
        for at in range(end + 1, end + 1 + 4 * int(fields[end]), 4):
            symbol, target, pos, numbers = fields[at : at + 4]
            linked = (pos.replace("s", "a"), int(target))
            pointers.append(_Pointer(symbol, linked, *divmod(int(numbers, 16), 256)))
        return words, pointers


def load_wordnet() -> WordNet:
    """The copy in $WNSEARCHDIR if that is set, else the first one found in a usual place."""
    if chosen := os.environ.get("WNSEARCHDIR"):
        folders = [Path(chosen)]
    else:
        usual = ["/usr/share/wordnet", "/usr/local/WordNet-3.0/dict", "~/nltk_data/corpora/wordnet"]
        folders = [Path(folder).expanduser() for folder in usual]
    needed = [
        f for name in _FILES.values() for f in (f"data.{name}", f"index.{name}", f"{name}.exc")
    ]
    for folder in folders:
        if all((folder / name).is_file() for name in needed):
            return _open(folder)
    raise AmrError(
        f"WordNet is not in {', '.join(map(str, folders))}: run `apt install wordnet-base`, or "
        "download WordNet 3.0 from wordnet.princeton.edu and set WNSEARCHDIR to its dict folder"
    )


_open = cache(WordNet)


def _table(path: Path) -> dict[str, str]:
    """The rest of each line by its first word. The licence, which is indented, goes under ""."""
    lines = path.read_text(encoding="utf-8").splitlines()
    return {word: rest for word, _, rest in (line.partition(" ") for line in lines)}
