"""Sense tags: removed where the most frequent sense brings them back."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from amr_gs_allen.amr.frames import read_frames
from amr_gs_allen.amr.graph import Graph, join_sense, split_sense
from amr_gs_allen.amr.sentence import Example, Sentence
from amr_gs_allen.amr.transforms.base import Transform
from amr_gs_allen.amr.transforms.tally import Tally

_CORE_ROLE = re.compile(r"ARG\d+")


class Senses(Transform):
    """Lets the model copy the lemma `want` where the graph has `want-01`.

    A lemma gets its commonest sense in training, unless training also has it without one. Other
    senses stay on their concepts, for the model to predict. A lemma that training lacks is taken
    for a frame if it has a core role. It gets its lowest sense in `frames`, the path of a
    PropBank frame list, or else `-01`.
    """

    def __init__(self, frames: str | None = None) -> None:
        self._frames_path = frames
        self._counts = Tally()
        self._listed: dict[str, str] = {}
        self._usual: dict[str, str] = {}

    def fit(self, examples: Sequence[Example]) -> None:
        if self._frames_path is not None:
            frames = sorted(map(split_sense, read_frames(self._frames_path)), reverse=True)
            self._listed.update((lemma, sense) for lemma, sense in frames if sense)
        for example in examples:
            for node in example.graph.nodes:
                if node.is_concept:
                    self._counts.add(*split_sense(node.label))
        self._choose()

    def state(self) -> Any:
        return {"counts": self._counts, "listed": self._listed}

    def load_state(self, state: Any) -> None:
        self._counts, self._listed = Tally(state["counts"]), dict(state["listed"])
        self._frames_path = None
        self._choose()

    def apply(self, graph: Graph, sentence: Sentence) -> Graph:
        predicates = _predicates(graph)
        nodes = list(graph.nodes)
        for index, node in enumerate(nodes):
            lemma, sense = split_sense(node.label)
            if sense and node.is_concept and self._sense(lemma, index in predicates) == sense:
                nodes[index] = replace(node, label=lemma)
        return Graph(tuple(nodes), graph.edges)

    def restore(self, graph: Graph, sentence: Sentence) -> Graph:
        predicates = _predicates(graph)
        nodes = list(graph.nodes)
        for index, node in enumerate(nodes):
            if node.is_concept and (sense := self._sense(node.label, index in predicates)):
                nodes[index] = replace(node, label=join_sense(node.label, sense))
        return Graph(tuple(nodes), graph.edges)

    def _choose(self) -> None:
        self._usual = {
            lemma: "" if "" in senses else self._counts.commonest(lemma) or ""
            for lemma, senses in self._counts.items()
        }

    def _sense(self, lemma: str, has_core_role: bool) -> str:
        if lemma in self._usual:
            return self._usual[lemma]
        if has_core_role and lemma[-1:].isalpha():
            return self._listed.get(lemma, "01")
        return ""


def _predicates(graph: Graph) -> set[int]:
    return {edge.source for edge in graph.edges if _CORE_ROLE.fullmatch(edge.role)}
