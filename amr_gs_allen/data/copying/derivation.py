"""Channels that learn which node a word stands for, when it is not spelled like the word."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from os.path import commonprefix
from typing import Any

from amr_gs_allen.amr.graph import Kind, Node, split_sense
from amr_gs_allen.amr.sentence import Example, Sentence
from amr_gs_allen.data.copying.base import CopyChannel, candidate
from amr_gs_allen.errors import InputError
from amr_gs_allen.textio import read_lines

_NEGATIVE = re.compile(r"(?:un|in|im|ir|il|dis|non)(.{4,})")
_PREFIXED = re.compile(r"(?:un|in|im|ir|il|dis|non|re|mono|poly|hyper|auto|co|pre)(.{4,})")
_ENDINGS = {
    "ation": "ate e _", "ication": "y", "ition": "e _", "ion": "e _", "sion": "d de t",
    "ment": "_", "ance": "_ e ant", "ence": "_ e ent", "ency": "ent _", "ure": "_ e",
    "ness": "_", "iness": "y", "ity": "_ e", "ability": "_ e", "ility": "le",
    "er": "_ e", "or": "_ e", "ier": "y", "est": "_ e", "iest": "y", "ist": "y _ e",
    "ly": "_ le", "ily": "y", "ally": "_ e", "ically": "y", "al": "_ e", "ial": "y _ e",
    "ical": "y", "ic": "y _ e", "ive": "e _", "ative": "_ e", "ory": "e _", "ant": "_ e ate",
    "ent": "_ e", "able": "_ e ate", "ible": "_ e", "ous": "_ e y", "ful": "_", "less": "_",
    "ing": "_ e", "ed": "_ e", "y": "_ e", "ar": "_ e", "ary": "_",
}  # fmt: skip
_SUFFIX_RULES = [
    (old, new.strip("_"))
    for old in sorted(_ENDINGS, key=len, reverse=True)
    for new in _ENDINGS[old].split()
]
_SAFE_RULES = (("ization", "ize"), ("ation", "ate"), ("ically", "ic"), ("ly", ""), ("ness", ""))
_DEMONYM_RULES = (("ian", "ia"), ("an", "a"), ("ese", ""), ("i", ""), ("s", ""))
_VERBALIZE = re.compile(r"(?:MAYBE-)?VERBALIZE (\S+) TO .*?(\S+)-\d\d\b")
_QUOTED = re.compile(r'::DERIV-\S+ "([^"]+)"')
_NEGATION = Node("-", Kind.SYMBOL)
_LEAST_LIFT = 3  # how much likelier than usual a word must make a label
_DIGITS = re.compile(r"\d+")
_MOST_CACHED = 1 << 16
_LONGEST_WORD = 40


def _alike(word: str, label: str) -> bool:
    negative = _NEGATIVE.fullmatch(word)
    needed = max(3, min(5, len(word) - 2, len(label) - 1))
    stems = (word, negative[1]) if negative else (word,)
    return any(len(commonprefix((stem, label.lower()))) >= needed for stem in stems)


def _associations(
    pairs: Iterable[tuple[set[str], set[str]]],
) -> tuple[dict[str, str], dict[str, str]]:
    """Pair up the words and the labels that each sentence leaves unexplained.

    The first table has labels spelled somewhat like their word. The second has labels that only
    keep its company, such as `obligate` for "must"; each word's best is the one with most Dice.
    """
    word_counts: Counter[str] = Counter()
    label_counts: Counter[str] = Counter()
    together: dict[str, Counter[str]] = defaultdict(Counter)
    sentences = 0
    for words, labels in pairs:
        sentences += 1
        word_counts.update(words)
        label_counts.update(labels)
        for word in words:
            together[word].update(labels)
    alike, company = {}, {}
    for word, counts in sorted(together.items()):
        total = word_counts[word]
        similar = [(n, x) for x, n in counts.items() if 10 * n >= total and _alike(word, x)]
        usual = [
            (n / (total + label_counts[x]), x)
            for x, n in counts.items()
            if n >= max(4, total / 2, _LEAST_LIFT * total * label_counts[x] / sentences)
        ]
        if similar:
            alike[word] = max(similar)[1]
        elif usual:
            company[word] = max(usual)[1]
    return alike, company


@CopyChannel.register("derivation")
class DerivationChannel(CopyChannel):
    """The concept behind a word: destruction -> destroy, quickly -> quick, must -> obligate.

    The training data comes first, then `lexicons`, then suffix rules. A lexicon is one of the AMR
    project's two verbalization lists, or PropBank rolesets as JSON lines with `amr` and `aliases`.
    """

    def __init__(self, lexicons: list[str] | None = None) -> None:
        self._lexicons = lexicons or []
        self._table: dict[str, str] = {}
        self._concepts: set[str] = set()
        self._cache: dict[str, Node | None] = {}

    def fit(self, examples: Sequence[Example]) -> None:
        listed: dict[str, str] = {}
        for path in self._lexicons:
            for word, concept in read_derivations(path):
                self._concepts.add(concept)
                if word != concept and len(word) > 2:
                    listed.setdefault(word, concept)
        counts = Counter(n.label for e in examples for n in e.graph.nodes if n.is_concept)
        self._concepts.update(label for label, count in counts.items() if count > 1)
        alike, company = _associations(map(self._unexplained, examples))
        self._table = company | listed | alike | self._table
        self._cache.clear()

    @staticmethod
    def _unexplained(example: Example) -> tuple[set[str], set[str]]:
        labels = {n.label for n in example.graph.nodes if n.is_concept or n == _NEGATION}
        tokens = [token for token in example.sentence.tokens if not token.placeholder]
        spelled = {token.lemma for token in tokens if token.lemma.isalpha()}
        words = {t.lemma for t in tokens if t.lemma not in labels and t.text.lower() not in labels}
        return words, labels - spelled

    def state(self) -> Any:
        return {"table": self._table, "concepts": sorted(self._concepts)}

    def load_state(self, state: Any) -> None:
        self._table, self._concepts = dict(state["table"]), set(state["concepts"])
        self._lexicons = []
        self._cache.clear()

    def candidates(self, sentence: Sentence) -> list[Node | None]:
        cache = self._cache
        if len(cache) > _MOST_CACHED:
            cache.clear()
        nodes = []
        for token in sentence.tokens:
            lemma = "" if token.placeholder or len(token.lemma) > _LONGEST_WORD else token.lemma
            if lemma not in cache:
                label = self._table.get(lemma) or self._by_rule(lemma)
                cache[lemma] = _NEGATION if label == _NEGATION.label else candidate(label)
            nodes.append(cache[lemma])
        return nodes

    def _by_rule(self, word: str) -> str:
        prefixed = _PREFIXED.fullmatch(word)
        for form in (word, prefixed[1]) if prefixed else (word,):
            if form != word and form in self._concepts:
                return form
            for stem in _stems(form, _SUFFIX_RULES):
                undoubled = stem[:-1] if stem[-1] == stem[-2] else stem
                if known := next((s for s in (stem, undoubled) if s in self._concepts), None):
                    return self._table.get(known, known) if word.endswith("ly") else known
        return word if word in self._concepts else next(_stems(word, _SAFE_RULES), word)


def _stems(word: str, rules: Iterable[tuple[str, str]]) -> Iterator[str]:
    for old, new in rules:
        if word.endswith(old) and len(word) - len(old) >= 3:
            yield word[: -len(old)] + new


def read_derivations(path: str) -> Iterator[tuple[str, str]]:
    """A lexicon's (word, concept) pairs, without senses."""
    found = False
    for number, line in read_lines(path):
        pairs = []
        if line.startswith("{"):
            try:
                roleset = json.loads(line)
                concept, sense = split_sense(roleset["amr"])
                pairs = [(alias.lower(), concept) for alias, _ in roleset["aliases"] if sense]
            except (ValueError, KeyError, TypeError, AttributeError):
                message = 'expected {"amr": "go-02", "aliases": [["go", "v"]]}'
                raise InputError(message, path, number) from None
        elif verbalized := _VERBALIZE.match(line):
            pairs = [(verbalized[1], verbalized[2])]
        elif words := _QUOTED.findall(line):
            pairs = [(word, words[0]) for word in words]
        found = found or bool(pairs)
        yield from pairs
    if not found:
        raise InputError("neither a verbalization list nor PropBank rolesets", path)


def _shape(word: str) -> str:
    return word.lower() if word.isalpha() else _DIGITS.sub("0", word.lower())


@CopyChannel.register("name")
class NameChannel(CopyChannel):
    """The string behind a word: French -> "France", Kenyans -> "Kenya", S729 -> "serine"."""

    def __init__(self) -> None:
        self._table: dict[str, str] = {}

    def fit(self, examples: Sequence[Example]) -> None:
        alike, company = _associations(map(self._unexplained, examples))
        self._table = company | alike | self._table

    @staticmethod
    def _unexplained(example: Example) -> tuple[set[str], set[str]]:
        labels = {n.label for n in example.graph.nodes if n.kind is Kind.STRING}
        texts = {token.text for token in example.sentence.tokens}
        words = {_shape(text) for text in texts - labels if text[0].isupper()}
        return words, {label for label in labels - texts if label.isalpha() and len(label) > 2}

    def state(self) -> Any:
        return self._table

    def load_state(self, state: Any) -> None:
        self._table = dict(state)

    def candidates(self, sentence: Sentence) -> list[Node | None]:
        return [None if t.placeholder else self._name(t.text) for t in sentence.tokens]

    def _name(self, word: str) -> Node | None:
        name = self._table.get(_shape(word))
        if name is None and word[0].isupper():
            singular = word.removesuffix("s")
            name = self._table.get(singular.lower()) or next(
                _stems(singular if singular.endswith(("an", "i")) else word, _DEMONYM_RULES), word
            )
        return None if name is None else candidate(name, Kind.STRING)
