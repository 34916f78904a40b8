"""Wiki links: removed for the model, and looked up afterwards."""

from collections.abc import Sequence
from typing import Any

from amr_gs_allen.amr.graph import Edge, Graph, Kind, Node
from amr_gs_allen.amr.sentence import Example, Sentence
from amr_gs_allen.amr.transforms.base import Transform
from amr_gs_allen.amr.transforms.names import Name, find_names
from amr_gs_allen.amr.transforms.tally import Tally

NO_PAGE = "-"


class Wiki(Transform):
    """Gives each named entity the commonest title that its name has in training, or else `-`.

    Names, and types of entity, that training mostly leaves with no `:wiki` at all get none: the
    Bio corpus links few of its proteins. With `restore` off, links are only removed.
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
        if not (self._restores and self._titles):
            return graph
        linked = {edge.source for edge in _links(graph)}
        for name in list(find_names(graph)):
            title = self._titles.commonest(_key(name, graph))
            if title is None:
                title = self._defaults.commonest(graph.nodes[name.edge.source].label, "")
            if title and name.edge.source not in linked:
                linked.add(name.edge.source)
                kind = Kind.SYMBOL if title == NO_PAGE else Kind.STRING
                named = graph.nodes[name.edge.target]
                edge = Edge(name.edge.source, "wiki", len(graph.nodes), name.edge.confidence)
                graph = graph.extended([Node(title, kind, named.span, named.confidence)], [edge])
        return graph


def _links(graph: Graph) -> list[Edge]:
    return [e for e in graph.edges if e.role == "wiki" and not graph.nodes[e.target].is_concept]


def _key(name: Name, graph: Graph) -> str:
    return " ".join(name.words(graph)).casefold()
