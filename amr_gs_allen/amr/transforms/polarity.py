"""Polarity and politeness: removed from graphs, and put back from the sentence's cue words."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from amr_gs_allen.amr.graph import Edge, Graph, Kind, Node, split_sense
from amr_gs_allen.amr.sentence import Example, Sentence, Token
from amr_gs_allen.amr.transforms.base import Transform

_VALUES = {"polarity": Node("-", Kind.SYMBOL), "polite": Node("+", Kind.SYMBOL)}
_NEGATORS = """not n't nt no never without neither nor none nothing nobody nowhere cannot
    non un""".split()
_ROLES = dict.fromkeys(_NEGATORS, "polarity") | {"please": "polite"}
_AFFIXED = re.compile(r"(un|non|in|im|ir|il|dis)(\w{4,})|(\w{3,})(less)(?:ly|ness)?")
_STEM = 4  # letters that a word and a concept must share
_FURTHEST = 4  # aligned words; a concept further from the cue is just "far"
_EPOCHS = 4


class _Cue(NamedTuple):
    """A word that may mark a concept, and the rules that speak for each choice. None is "none"."""

    role: str
    token: Token
    choices: list[tuple[int | None, list[str]]]


class Polarity(Transform):
    """Removes `:polarity -` and `:polite +`.

    Each negator, negative affix or "please" then marks one concept, or none. Rules such as "the
    next aligned word after `not`" or "`possible` after `can not`" vote, with weights that an
    averaged perceptron learns from the training graphs.
    """

    def __init__(self) -> None:
        self._weights: dict[str, float] = {}
        self._precision = 1.0  # in the last pass over the training data

    def state(self) -> Any:
        return {"weights": self._weights, "precision": self._precision}

    def load_state(self, state: Any) -> None:
        self._weights, self._precision = dict(state["weights"]), state["precision"]

    def fit(self, examples: Sequence[Example]) -> None:
        cases = [
            (cues, {(edge.role, edge.source) for edge in _marks(example.graph)})
            for example in examples
            if (cues := list(_cues(example.graph, example.sentence.tokens)))
        ]
        weights = self._weights
        delayed: Counter[str] = Counter()  # each update times its step, for the average
        shuffler, step = random.Random(0), 1
        for _ in range(_EPOCHS if cases else 0):
            shuffler.shuffle(cases)
            right = marked = 0
            for cues, gold in cases:
                taken: set[tuple[str, int | None]] = set()
                for role, _, choices in cues:
                    free = [choice for choice in choices if (role, choice[0]) not in taken]
                    node, rules = self._best(free)
                    wanted, its_rules = self._best(
                        [c for c in free if (role, c[0]) in gold] or free[:1]
                    )
                    if node != wanted:
                        for changed, change in ((its_rules, 1), (rules, -1)):
                            for rule in changed:
                                weights[rule] = weights.get(rule, 0) + change
                                delayed[rule] += change * step
                    if wanted is not None:
                        taken.add((role, wanted))
                    marked += node is not None
                    right += node is not None and node == wanted
                    step += 1
            self._precision = (right + 1) / (marked + 2)
        averaged = ((rule, round(w - delayed[rule] / step, 2)) for rule, w in weights.items())
        self._weights = {rule: weight for rule, weight in averaged if weight}

    def apply(self, graph: Graph, sentence: Sentence) -> Graph:
        return graph.without({edge.target for edge in _marks(graph)})

    def restore(self, graph: Graph, sentence: Sentence) -> Graph:
        taken: set[tuple[str, int | None]] = {(edge.role, edge.source) for edge in _marks(graph)}
        for role, token, choices in list(_cues(graph, sentence.tokens)):
            index, _ = self._best([choice for choice in choices if (role, choice[0]) not in taken])
            if index is not None:
                taken.add((role, index))
                sure = graph.nodes[index].confidence
                sure = None if sure is None else sure * self._precision
                aligned = any(node.span for node in graph.nodes)
                span = (token.start, token.end) if aligned else None
                mark = Node(_VALUES[role].label, Kind.SYMBOL, span, sure)
                graph = graph.extended([mark], [Edge(index, role, len(graph.nodes), sure)])
        return graph

    def _best(self, choices: list[tuple[int | None, list[str]]]) -> tuple[int | None, list[str]]:
        weight = self._weights.get
        return max(choices, key=lambda choice: sum(filter(None, map(weight, choice[1]))))


def _marks(graph: Graph) -> list[Edge]:
    return [
        e for e in graph.edges if e.role in _VALUES and graph.nodes[e.target] == _VALUES[e.role]
    ]


def _cues(graph: Graph, tokens: Sequence[Token]) -> Iterator[_Cue]:
    """Affixes come first, as they leave less doubt. The graph's own marks are never looked at."""
    words = [token.text.lower() for token in tokens]
    affixed = [(at, m) for at, word in enumerate(words) if (m := _AFFIXED.fullmatch(word))]
    negators = [at for at, word in enumerate(words) if word in _ROLES]
    if not affixed and not negators:
        return
    lemmas = {
        i: split_sense(node.label)[0] for i, node in enumerate(graph.nodes) if node.is_concept
    }
    for at, match in affixed:
        word, affix, stem = words[at], match[1] or match[4], (match[2] or match[3])[:_STEM]
        choices: list[tuple[int | None, list[str]]] = [
            (index, ["stem", f"stem {affix}", f"stem {word}", f"{word} {lemma}"])
            for index, lemma in lemmas.items()
            if stem[:-1] == lemma[: len(stem) - 1]
        ]
        if not choices and affix in ("un", "less", "non"):
            choices = [(index, ["other", f"{word} {lemma}"]) for index, lemma in lemmas.items()]
        if choices:
            yield _Cue("polarity", tokens[at], [(None, ["none affix"]), *choices])
    if negators:
        places = _places(lemmas, tokens)
        for at in negators:
            yield _Cue(_ROLES[words[at]], tokens[at], _scopes(at, words, graph, lemmas, places))


def _places(lemmas: dict[int, str], tokens: Sequence[Token]) -> dict[int, list[int]]:
    """The tokens that each concept may come from: those with its lemma, or else with its stem."""
    exact: dict[str, list[int]] = {}
    stems: dict[str, list[int]] = {}
    for at, token in enumerate(tokens):
        exact.setdefault(token.lemma, []).append(at)
        stems.setdefault(token.text[:_STEM].lower(), []).append(at)
    return {
        index: exact.get(lemma.partition("-")[0]) or stems.get(lemma[:_STEM], [])
        for index, lemma in lemmas.items()
    }


def _scopes(
    at: int, words: list[str], graph: Graph, lemmas: dict[int, str], places: dict[int, list[int]]
) -> list[tuple[int | None, list[str]]]:
    cue = words[at]
    before, after = words[at - 1] if at else "", " ".join(words[at + 1 : at + 2])
    aligned = sorted({place for found in places.values() for place in found} - {at})
    ranks = {p: str(n) for n, p in enumerate([p for p in aligned if p > at][:_FURTHEST])}
    ranks |= {p: str(-n) for n, p in enumerate([p for p in aligned if p < at][:-3:-1], 1)}
    position = {
        index: min(
            (ranks[place] for place in found if place in ranks),
            key=lambda rank: (rank[0] == "-", rank),
            default="far" if found else "nowhere",
        )
        for index, found in places.items()
    }
    links: dict[int, list[str]] = {index: [] for index in lemmas}
    for edge in graph.edges:
        if edge.source in lemmas and edge.target in lemmas:
            source, target = position[edge.source], position[edge.target]
            links[edge.source].append(f"{source} has {edge.role} {target}")
            links[edge.target].append(f"{target} is {edge.role}")
            if source == "nowhere":
                links[edge.source].append(f"{lemmas[edge.source]} over {target}")
            if target in ("0", "1") and lemmas[edge.source] in ("possible", "have-degree"):
                links[edge.target].append(f"under {lemmas[edge.source]} {before}")
    choices: list[tuple[int | None, list[str]]] = [
        (None, [f"none {cue}", f"none {cue} {after}", f"none {before} {cue}"])
    ]
    for index, lemma in lemmas.items():
        where, frame = position[index], lemma != graph.nodes[index].label
        rules = [
            f"at {where}",
            f"at {where} frame {frame}",
            f"{cue} at {where} frame {frame}",
            f"{cue} root {index == 0}",
            f"concept {lemma}",
            f"{before} {cue} concept {lemma}",
            f"{before} {cue} at {where}",
        ]
        choices.append((index, rules + links[index]))
    return choices
