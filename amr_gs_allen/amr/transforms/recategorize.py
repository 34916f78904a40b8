"""Re-categorization after Zhang et al. (2019): entities become placeholders on both sides."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from amr_gs_allen.amr.graph import Edge, Graph, Kind, Node
from amr_gs_allen.amr.sentence import Example, Sentence, Token
from amr_gs_allen.amr.transforms.base import Transform
from amr_gs_allen.amr.transforms.gazetteer import Entity, Gazetteer, holders, same_value
from amr_gs_allen.amr.transforms.mentions import HEADS, Category
from amr_gs_allen.amr.transforms.name_spans import align_names
from amr_gs_allen.amr.transforms.names import NAME, find_names, op_edges

Labelled = Sequence[tuple[str, Entity]]

_REST = "value"  # the role of a placeholder whose head has other edges too, and so stays
_TAKE_STRINGS = frozenset({"value", "mod", "li"})  # as in (f / figure :mod "2B")


class Recategorize(Transform):
    """Collapses names, dates, quantities, ordinals, URLs and scores into placeholders.

    Spans come from the sentence alone, in training too. A subgraph that matches no span is left
    for the model to build. Placeholders are numbered left to right for each type, and spans with
    the same value share one.
    """

    def __init__(self) -> None:
        self._gazetteer = Gazetteer()
        self._last: tuple[Sentence, Labelled] | None = None

    def fit(self, examples: Sequence[Example]) -> None:
        self._gazetteer.fit(examples)
        self._last = None

    def state(self) -> Any:
        return self._gazetteer.state()

    def load_state(self, state: Any) -> None:
        self._gazetteer, self._last = Gazetteer(state), None

    def prepare(self, sentence: Sentence) -> Sentence:
        tokens = list(sentence.tokens)
        for label, entity in reversed(self._entities(sentence)):
            first, last = tokens[entity.start], tokens[entity.end - 1]
            token = Token(label, first.start, last.end, label, last.pos, entity.type, True)
            tokens[entity.start : entity.end] = [token]
        return Sentence(sentence.text, tuple(tokens))

    def apply(self, graph: Graph, sentence: Sentence) -> Graph:
        entities = self._entities(sentence)
        if not entities:
            return graph
        collapse = _Collapse(graph)
        collapse.names([pair for pair in entities if pair[1].category is Category.NAME], sentence)
        distinct = sorted(dict(entities).items(), key=lambda pair: -len(pair[1].fields))
        for label, entity in distinct:
            if entity.category in HEADS and entity.category is not Category.NAME:
                collapse.subgraphs(label, entity)
        for label, entity in distinct:
            if entity.category not in HEADS or entity.category is Category.NAME:
                collapse.values(label, entity)
        return collapse.result()

    def restore(self, graph: Graph, sentence: Sentence) -> Graph:
        places = [i for i, node in enumerate(graph.nodes) if node.kind is Kind.PLACEHOLDER]
        if not places:
            return graph
        entities = dict(reversed(self._entities(sentence)))
        expansion = _Expansion(graph)
        for index in places:
            if entity := entities.get(graph.nodes[index].label):
                concept = self._gazetteer.concept(sentence.tokens[entity.start : entity.end])
                expansion.expand(index, entity, concept)
            else:
                expansion.discard(index)
        return expansion.result()

    def _entities(self, sentence: Sentence) -> Labelled:
        last = self._last  # `prepare` and `apply` are called in turn on the same sentence
        if last is not None and last[0] is sentence:
            return last[1]
        counts: Counter[str] = Counter()
        labels: dict[object, str] = {}
        labelled = []
        for entity in self._gazetteer.find(sentence.tokens):
            key = entity.category, entity.type, entity.fields
            if key not in labels:
                counts[entity.type] += 1
                labels[key] = f"{entity.type}_{counts[entity.type]}"
            labelled.append((labels[key], entity))
        self._last = sentence, labelled
        return labelled


class _Edit:
    """A graph being changed. Node numbers hold until `result`."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.nodes = list(graph.nodes)
        self.edges = list(graph.edges)
        self.dropped: set[int] = set()
        self.renumbered: set[int] = set()  # name nodes that gained or lost words
        self.degree = Counter([end for edge in graph.edges for end in (edge.source, edge.target)])

    def result(self) -> Graph:
        edges = [edge for edge in self.edges if edge.target not in self.dropped]
        for name in sorted(self.renumbered):
            ops = op_edges(edge for edge in edges if edge.source == name)
            edges = [edge for edge in edges if edge not in ops]
            edges += [replace(op, role=f"op{number}") for number, op in enumerate(ops, 1)]
        return Graph(tuple(self.nodes), tuple(edges)).without(self.dropped)


class _Collapse(_Edit):
    def names(self, entities: Labelled, sentence: Sentence) -> None:
        if not entities:
            return
        names = list(find_names(self.graph))
        labels = {_words(entity): label for label, entity in reversed(entities)}
        spelled = [tuple(name.words(self.graph)) for name in names]
        exact = all(words in labels for words in spelled)
        aligned = [[] for _ in names] if exact else align_names(spelled, sentence.tokens)
        for name, words, spans in zip(names, spelled, aligned, strict=True):
            # A placeholder that hides a name's words stands for it, even with another spelling.
            hiding = (label for label, entity in entities if entity[:2] in spans)
            if name.plain and (label := labels.get(words) or next(hiding, None)):
                self._swap(name.edge.target, label, [op.target for op in name.ops])
        for index, node in enumerate(self.nodes):
            if node.label == NAME.label and node.is_concept:
                self._name_parts(index, labels)

    def subgraphs(self, label: str, entity: Entity) -> None:
        for head, values in holders(self.graph, HEADS[entity.category], entity.fields):
            if not self._untouched(values):
                continue
            is_child = any(edge.target == head for edge in self.edges)
            if head != 0 and is_child and self.degree[head] == len(values) + 1:
                self._swap(head, label, values)
            else:
                self._swap(values[0], label, values[1:])
                self.edges = [
                    replace(edge, role=_REST) if edge.target == values[0] else edge
                    for edge in self.edges
                ]

    def values(self, label: str, entity: Entity) -> None:
        (_, value), *more = entity.fields
        for edge in () if more else self.edges:
            if same_value(self.nodes[edge.target], value) and self._untouched([edge.target]):
                if entity.category is not Category.NAME or edge.role in _TAKE_STRINGS:
                    self._swap(edge.target, label, [])

    def _name_parts(self, name: int, labels: dict[tuple[str, ...], str]) -> None:
        """Swap the words that placeholders hide, in a name node that cannot collapse whole."""
        ops = [op.target for op in op_edges(edge for edge in self.edges if edge.source == name)]
        words = tuple(None if self.nodes[op].is_concept else self.nodes[op].label for op in ops)
        for part, label in labels.items():
            for start in range(len(words) - len(part) + 1):
                values = ops[start : start + len(part)]
                if words[start : start + len(part)] == part and self._untouched(values):
                    self._swap(values[0], label, values[1:])
                    self.renumbered.add(name)

    def _untouched(self, indices: Sequence[int]) -> bool:
        return all(self.nodes[i] is self.graph.nodes[i] and i not in self.dropped for i in indices)

    def _swap(self, index: int, label: str, dropped: Sequence[int]) -> None:
        self.nodes[index] = Node(label, Kind.PLACEHOLDER)
        self.dropped.update(dropped)


class _Expansion(_Edit):
    """What a placeholder becomes inherits its span and confidence."""

    def expand(self, index: int, entity: Entity, concept: str) -> None:
        head, edge = HEADS.get(entity.category), self._only_edge(index)
        if head is None:
            if edge is None:
                self._become(index, Node("thing"))
                self._attach(index, index, entity.fields)
            else:
                self._become(index, entity.fields[0][1])
        elif edge is not None and self._belongs_to_parent(edge, head):
            fields = entity.fields
            if head == NAME:
                fields = tuple((edge.role, word) for _, word in fields)
                self.renumbered.add(edge.source)
            present = {other.role for other in self.edges if other.source == edge.source}
            fresh = [field for field in fields if head == NAME or field[0] not in present - {_REST}]
            self._attach(edge.source, index, fresh)
            self.dropped.add(index)
        elif head != NAME or any(e.target == index and e.role == "name" for e in self.edges):
            self._become(index, head)
            self._attach(index, index, entity.fields)
        elif edge is not None and edge.role in _TAKE_STRINGS:
            self._become(index, Node(" ".join(_words(entity)), Kind.STRING))
        else:  # a name where the thing that it names should be
            self._become(index, Node(concept))
            self._attach(index, index, [("name", NAME)])
            self._attach(len(self.nodes) - 1, index, entity.fields)

    def discard(self, index: int) -> None:
        """Remove a placeholder that the sentence lacks, unless the graph hangs together by it."""
        if edge := self._only_edge(index):
            self.dropped.add(index)
            if self.nodes[edge.source] == NAME:
                self.renumbered.add(edge.source)
        else:
            self._become(index, Node("thing"))

    def _only_edge(self, index: int) -> Edge | None:
        """The edge to a placeholder that is a leaf, as it should be."""
        if index == 0 or self.degree[index] != 1:
            return None
        return next((edge for edge in self.graph.edges if edge.target == index), None)

    def _belongs_to_parent(self, edge: Edge, head: Node) -> bool:
        fitting = bool(op_edges([edge])) if head == NAME else edge.role == _REST
        return fitting and self.graph.nodes[edge.source] == head

    def _become(self, index: int, node: Node) -> None:
        self.nodes[index] = replace(self.nodes[index], label=node.label, kind=node.kind)

    def _attach(self, parent: int, origin: int, fields: Sequence[tuple[str, Node]]) -> None:
        placeholder = self.graph.nodes[origin]
        for role, node in fields:
            self.edges.append(Edge(parent, role, len(self.nodes), placeholder.confidence))
            self.nodes.append(replace(placeholder, label=node.label, kind=node.kind))


def _words(entity: Entity) -> tuple[str, ...]:
    return tuple([word.label for _, word in entity.fields])
