"""One sentence and its graph as numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from amr_gs_allen.amr.graph import Graph, Kind, Node, split_sense
from amr_gs_allen.amr.sentence import Example, Sentence
from amr_gs_allen.amr.steps import Shuffling, Traversal
from amr_gs_allen.amr.transforms.base import Pipeline
from amr_gs_allen.data.copying.base import CopyChannel
from amr_gs_allen.data.inventory import END, UNKNOWN, Inventory
from amr_gs_allen.data.sense_table import SenseTable
from amr_gs_allen.data.word_pieces import WordPieces

TAGS = ("lemma", "pos", "entity")
UNKNOWN_TAG = 1  # where AllenNLP's namespaces have it; 0 is padding
KINDS = {kind: index for index, kind in enumerate(Kind)}


@dataclass(frozen=True)
class SentenceFeatures:
    """A sentence's *symbols* are the nodes that can be generated, followed by its own `copies`.

    `candidates` has, for each copy channel, the symbol that each word offers, or `UNKNOWN`.
    """

    stages: list[Sentence]
    candidates: list[list[int]]
    copies: dict[Node, int]

    @property
    def sentence(self) -> Sentence:
        """What the model reads: the sentence after every transform."""
        return self.stages[-1]


@dataclass(frozen=True)
class GraphFeatures:
    """For each step, the end included: a symbol, a sense, and (earlier step, label) pairs."""

    symbols: list[int]
    senses: list[int]
    links: list[list[tuple[int, int]]]


class Featurizer:
    """Looks sentences and graphs up in a vocabulary's tables."""

    def __init__(
        self,
        pipeline: Pipeline,
        channels: Sequence[CopyChannel],
        inventory: Inventory,
        senses: SenseTable | None,
        word_pieces: WordPieces | None,
        traversal: Traversal,
        tags: Mapping[str, Mapping[str, int]],
    ) -> None:
        self.pipeline = pipeline
        self.channels = channels
        self.inventory = inventory
        self.senses = senses
        self.word_pieces = word_pieces
        self.traversal = traversal
        self.tags = tags
        self.outputs = list(inventory.outputs)
        self.labels = list(inventory.labels)
        self.sense_names = list(senses.senses) if senses else [""]
        self._label_ids = {label: index for index, label in enumerate(self.labels)}

    def sentence(self, sentence: Sentence) -> SentenceFeatures:
        stages = self.pipeline.prepare(sentence)
        outputs = self.inventory.outputs
        copies: dict[Node, int] = {}
        candidates = [
            [
                UNKNOWN
                if node is None
                else outputs.get(node) or copies.setdefault(node, len(outputs) + len(copies))
                for node in channel.candidates(stages[-1])
            ]
            for channel in self.channels
        ]
        return SentenceFeatures(stages, candidates, copies)

    def transformed(self, sentence: Sentence, graph: Graph) -> Graph:
        return self.pipeline.apply(Example(sentence, graph)).graph

    def graph(
        self, transformed: Graph, sentence: SentenceFeatures, shuffling: Shuffling | None = None
    ) -> GraphFeatures:
        """A label that the vocabulary lacks is -1: its edge is learned, and its label is not."""
        features = GraphFeatures([], [], [])
        for index, (node, links) in enumerate(self.traversal.steps(transformed, shuffling)):
            sense = 0
            if self.senses and node.is_concept:
                lemma, name = split_sense(node.label)
                node, sense = Node(lemma), self.senses.senses.get(name, 0)
            symbol = self.inventory.outputs.get(node) or sentence.copies.get(node, UNKNOWN)
            features.symbols.append(symbol)
            features.senses.append(sense)
            features.links.append(
                [(to, self._label_ids.get(label, -1)) for to, label, _ in links if to != index]
            )
        features.symbols.append(END)
        features.senses.append(0)
        features.links.append([])
        return features

    def describe(self, node: Node) -> tuple[int, int, int]:
        """A symbol's row among the input embeddings, its kind, and its row in the sense table."""
        row = self.senses.rows.get(node.label, 0) if self.senses and node.is_concept else 0
        return self.inventory.inputs.get(node, UNKNOWN), KINDS[node.kind], row
