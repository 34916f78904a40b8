"""Wiki links: removed for the model, and looked up afterwards."""

from collections.abc import Sequence
from typing import Any

from amr_gs_allen.amr.graph import Edge, Graph, Kind, Node, is_writable
from amr_gs_allen.amr.sentence import Example, Sentence
from amr_gs_allen.amr.transforms.base import Transform
from amr_gs_allen.amr.transforms.name_spans import squeeze
from amr_gs_allen.amr.transforms.names import Name, find_names
from amr_gs_allen.amr.transforms.spotlight import Link, Spotlight
from amr_gs_allen.amr.transforms.tally import Tally

NO_PAGE = "-"


class Wiki(Transform):
    """Gives each named entity the commonest title that its name has in training, or else `-`.

    Names, and types of entity, that training mostly leaves with no `:wiki` at all get none: the
    Bio corpus links few of its proteins. With `restore` off, links are only removed.

    If the user has set AMR_GS_SPOTLIGHT_URL, sentences with unknown names are sent there.
    """

    def __init__(self, restore: bool = True) -> None:
        self._restores = restore
        self._titles = Tally()  # by name; "" counts the times that it had no link
        self._defaults = Tally()  # by type of entity, and under "" for all: NO_PAGE or ""

    def fit(self, examples: Sequence[Example]) -> None:
        if not self._restores:
            return
        for example in examples:
            graph = example.graph
            titles = {edge.source: graph.nodes[edge.target].label for edge in _links(graph)}
            for name in find_names(graph):
                title = titles.get(name.edge.source, "")
                self._titles.add(_key(name, graph), title)
                for entity in (graph.nodes[name.edge.source].label, ""):
                    self._defaults.add(entity, NO_PAGE if title else "")

    def state(self) -> Any:
        return {"titles": self._titles, "defaults": self._defaults}

    def load_state(self, state: Any) -> None:
        self._titles, self._defaults = Tally(state["titles"]), Tally(state["defaults"])

    def apply(self, graph: Graph, sentence: Sentence) -> Graph:
        return graph.without({edge.target for edge in _links(graph)})

    def restore(self, graph: Graph, sentence: Sentence) -> Graph:
        return self.restore_all([graph], [sentence])[0]

    def restore_all(self, graphs: Sequence[Graph], sentences: Sequence[Sentence]) -> list[Graph]:
        if not self._restores:
            return list(graphs)
        answers: dict[str, list[Link]] = {}
        if spotlight := Spotlight.from_environment():
            texts = [
                sentence.text
                for graph, sentence in zip(graphs, sentences, strict=True)
                if any(_key(name, graph) not in self._titles for name in find_names(graph))
            ]
            answers = dict(zip(texts, spotlight.links(texts), strict=True))
        return [
            self._link(graph, answers.get(sentence.text, []))
            for graph, sentence in zip(graphs, sentences, strict=True)
        ]

    def _link(self, graph: Graph, answers: list[Link]) -> Graph:
        linked = {edge.source for edge in _links(graph)}
        for name in list(find_names(graph)):
            title = self._title(name, graph, answers)
            if title and name.edge.source not in linked:
                linked.add(name.edge.source)
                kind = Kind.SYMBOL if title == NO_PAGE else Kind.STRING
                named = graph.nodes[name.edge.target]
                edge = Edge(name.edge.source, "wiki", len(graph.nodes), name.edge.confidence)
                graph = graph.extended([Node(title, kind, named.span, named.confidence)], [edge])
        return graph

    def _title(self, name: Name, graph: Graph, answers: list[Link]) -> str | None:
        key = _key(name, graph)
        if key in self._titles:
            return self._titles.commonest(key)
        for words, title in answers:
            spellings = squeeze(words), squeeze(title)
            if squeeze(key) in spellings and is_writable(Node(title, Kind.STRING)):
                return title
        return self._defaults.commonest(graph.nodes[name.edge.source].label, "")


def _links(graph: Graph) -> list[Edge]:
    return [e for e in graph.edges if e.role == "wiki" and not graph.nodes[e.target].is_concept]


def _key(name: Name, graph: Graph) -> str:
    return " ".join(name.words(graph)).casefold()
