"""The interface of an augmenter, and the edits that they share."""

from collections.abc import Iterable, Mapping
from random import Random

from allennlp.common import Registrable
from allennlp.common.checks import ConfigurationError

from amr_gs_allen.amr.graph import Graph, Node
from amr_gs_allen.amr.learned import Learned
from amr_gs_allen.amr.sentence import Example

Variant = tuple[str, Graph]
Edit = tuple[int, int, str]  # the characters to replace, and what replaces them


class Augmenter(Learned, Registrable):
    """Changes a sentence and its untransformed graph together. Subclasses write `vary`."""

    def __init__(self, probability: float = 0.3) -> None:
        if not 0 <= probability <= 1:
            raise ConfigurationError(f"probability must be from 0 to 1, not {probability}")
        self.probability = probability

    def __call__(self, example: Example, rng: Random) -> Variant | None:
        """A new text and its graph, or None to leave the example as it is."""
        return self.vary(example, rng) if rng.random() < self.probability else None

    def vary(self, example: Example, rng: Random) -> Variant | None:
        raise NotImplementedError


def edited(text: str, edits: Iterable[Edit]) -> str:
    """The text after edits that do not overlap."""
    for start, end, replacement in sorted(edits, reverse=True):
        text = text[:start] + replacement + text[end:]
    return text


def relabelled(graph: Graph, labels: Mapping[int, str]) -> Graph:
    nodes = list(graph.nodes)
    for index, label in labels.items():
        nodes[index] = Node(label, nodes[index].kind)
    return Graph(tuple(nodes), graph.edges)
