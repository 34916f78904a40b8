"""Swaps names, so that the model copies them and does not memorise them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random

from amr_gs_allen.amr.graph import Edge, Graph, Kind, Node
from amr_gs_allen.amr.sentence import Example
from amr_gs_allen.amr.transforms.names import Name, find_names
from amr_gs_allen.amr.transforms.tally import Tally
from amr_gs_allen.data.augmentation.base import Augmenter, Edit, Variant, edited

_ACCENTS = {
    "a": "áäãå", "c": "çč", "e": "éèë", "i": "íï", "l": "ł", "n": "ñń", "o": "óöøô", "s": "šş",
    "u": "úü", "z": "žż", "A": "ÁÅ", "E": "É", "L": "Ł", "O": "ÖØ", "S": "Š", "Z": "Ž",
}  # fmt: skip
_ACCENTED_TYPES = frozenset({"person", "city", "company", "river", "province", "team"})
_FEWEST_NAMES = 8


@Augmenter.register("names")
class SwapNames(Augmenter):
    """Gives each entity another name that the training data has for its type.

    A share of the names, `invented`, is spliced from two real ones, and some get accents.
    """

    def __init__(self, probability: float = 0.3, invented: float = 0.25) -> None:
        super().__init__(probability)
        self._invented = invented
        self._names: dict[tuple[str, bool], list[str]] = {}

    def fit(self, examples: Sequence[Example]) -> None:
        types = Tally()
        articles: dict[str, set[bool]] = defaultdict(set)
        for example in examples:
            for name, spelling, starts in _spelled_out(example):
                if not spelling.islower():
                    types.add(spelling, example.graph.nodes[name.edge.source].label)
                    articles[spelling].add(_after_article(example.sentence.text, starts[0]))
        names = defaultdict(list)
        for spelling in sorted(types):
            for article in articles[spelling]:
                names[types.commonest(spelling) or "", article].append(spelling)
        self._names = {key: pool for key, pool in names.items() if len(pool) >= _FEWEST_NAMES}

    def vary(self, example: Example, rng: Random) -> Variant | None:
        text, graph = example.sentence.text, example.graph
        chosen: dict[str, str] = {}
        edits: list[Edit] = []
        renamed: list[tuple[Name, str]] = []
        for name, spelling, starts in _spelled_out(example):
            if spelling not in chosen:
                kind = graph.nodes[name.edge.source].label
                pool = self._names.get((kind, _after_article(text, starts[0])))
                spans = [(start, start + len(spelling)) for start in starts]
                if not pool or any(a < d and c < b for a, b in spans for c, d, _ in edits):
                    continue
                new = self._draw(kind, pool, rng)
                if new in chosen.values() or new in text:
                    continue
                chosen[spelling] = new.lower() if spelling.islower() else new
                edits += [(*span, chosen[spelling]) for span in spans]
            renamed.append((name, chosen[spelling]))
        return (edited(text, edits), _renamed(graph, renamed)) if edits else None

    def _draw(self, kind: str, pool: Sequence[str], rng: Random) -> str:
        words = rng.choice(pool).split()
        if rng.random() < self._invented:
            at = rng.randrange(len(words))
            head, tail = words[at], rng.choice(rng.choice(pool).split())
            if head.isalnum() and tail.isalnum() and not head.islower():
                word = head[: len(head) // 2 + 1] + tail[len(tail) // 2 :]
                letters = [index for index, letter in enumerate(word) if letter in _ACCENTS]
                if letters and kind in _ACCENTED_TYPES and rng.random() < 0.4:
                    index = rng.choice(letters)
                    word = word[:index] + rng.choice(_ACCENTS[word[index]]) + word[index + 1 :]
                words[at] = word
        return " ".join(words)


def _spelled_out(example: Example) -> Iterator[tuple[Name, str, list[int]]]:
    """Names that stand in the text as the graph spells them, and are part of no other name."""
    names = list(find_names(example.graph))
    if not names:
        return
    text = example.sentence.text
    spellings = [" ".join(name.words(example.graph)) for name in names]
    ends = {token.end for token in example.sentence.tokens}
    starts = [token.start for token in example.sentence.tokens]
    for name, spelling in zip(names, spellings, strict=True):
        if not name.plain or any(spelling in other for other in spellings if other != spelling):
            continue
        found = [
            at for at in starts if text.startswith(spelling, at) and at + len(spelling) in ends
        ]
        if found and len(spelling) > 1 and spelling[0].isalnum():
            yield name, spelling, found


def _after_article(text: str, start: int) -> bool:
    return text.endswith(("the ", "The "), 0, start)


def _renamed(graph: Graph, names: Sequence[tuple[Name, str]]) -> Graph:
    """The graph with new words for some names, whose wiki links no longer hold."""
    nodes, edges = list(graph.nodes), list(graph.edges)
    entities = {name.edge.source for name, _ in names}
    for edge in graph.edges:
        if edge.role == "wiki" and edge.source in entities and not nodes[edge.target].is_concept:
            nodes[edge.target] = Node("-", Kind.SYMBOL)
    spare: set[int] = set()
    for name, spelling in names:
        words = [Node(word, Kind.STRING) for word in spelling.split()]
        for op, word in zip(name.ops, words, strict=False):
            nodes[op.target] = word
        for index in range(len(name.ops), len(words)):
            edges.append(Edge(name.edge.target, f"op{index + 1}", len(nodes)))
            nodes.append(words[index])
        spare.update(op.target for op in name.ops[len(words) :])
    return Graph(tuple(nodes), tuple(edges)).without(spare)
