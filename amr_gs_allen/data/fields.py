"""The one field of a parser's instance."""

from typing import Any

from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.data.fields import Field

from amr_gs_allen.amr.graph import Graph
from amr_gs_allen.amr.sentence import Sentence
from amr_gs_allen.amr.steps import Shuffling
from amr_gs_allen.data.collate import collate
from amr_gs_allen.data.features import Featurizer, GraphFeatures, SentenceFeatures


class ExampleField(Field):
    """A sentence and, from a corpus, its graph, its untouched PENMAN text and its weight.

    Sentence and graph share a field because a node is numbered by the words it can be copied
    from. A batch of these fields is a `Batch`.
    """

    def __init__(
        self,
        sentence: Sentence,
        graph: Graph | None = None,
        gold: str | None = None,
        weight: int = 1,
    ) -> None:
        self.sentence = sentence
        self.graph = graph
        self.gold = gold
        self.weight = weight
        self._prepared: tuple[SentenceFeatures, Graph | None] | None = None

    def index(self, vocab: Vocabulary) -> None:
        if not hasattr(vocab, "featurizer"):
            raise ConfigurationError("the AMR reader needs vocabulary: {type: 'amr'}")
        self._featurizer: Featurizer = vocab.featurizer
        self._prepared = None

    def features(
        self, shuffling: Shuffling | None
    ) -> tuple[SentenceFeatures, GraphFeatures | None]:
        featurizer = self._featurizer
        if self._prepared is None:
            graph = self.graph and featurizer.transformed(self.sentence, self.graph)
            self._prepared = featurizer.sentence(self.sentence), graph
        sentence, graph = self._prepared
        return sentence, featurizer.graph(graph, sentence, shuffling) if graph else None

    def as_tensor(self, padding_lengths: dict[str, int]) -> "ExampleField":
        return self

    def batch_tensors(
        self, fields: list["ExampleField"], shuffling: Shuffling | None = None
    ) -> Any:
        sentences, graphs = zip(*(field.features(shuffling) for field in fields), strict=True)
        gold = [field.gold for field in fields]
        return collate(self._featurizer, sentences, graphs if all(graphs) else None, gold)

    def get_padding_lengths(self) -> dict[str, int]:
        return {"tokens_and_nodes": len(self)}

    def human_readable_repr(self) -> dict[str, Any]:
        return {"sentence": self.sentence.text, "penman": self.gold}

    def __len__(self) -> int:
        return len(self.sentence.tokens) + (len(self.graph.nodes) if self.graph else 0)

    def __str__(self) -> str:
        return f"ExampleField: {self.sentence.text}"
