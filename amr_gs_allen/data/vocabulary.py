"""Everything but weights that the parser learns from its training data."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, cast

from allennlp.common import Params
from allennlp.data import Instance, Vocabulary

from amr_gs_allen.amr.graph import Graph, Node, split_sense
from amr_gs_allen.amr.learned import Learned
from amr_gs_allen.amr.sentence import Example
from amr_gs_allen.amr.steps import Traversal
from amr_gs_allen.amr.transforms.base import Pipeline
from amr_gs_allen.data.archives import unpacked
from amr_gs_allen.data.bulk import collector_paused
from amr_gs_allen.data.copying.base import CopyChannel
from amr_gs_allen.data.features import TAGS, Featurizer
from amr_gs_allen.data.fields import ExampleField
from amr_gs_allen.data.inventory import Counts, Inventory
from amr_gs_allen.data.sense_table import SenseTable
from amr_gs_allen.data.transforms import GraphTransform
from amr_gs_allen.data.word_pieces import WordPieces
from amr_gs_allen.errors import AmrError

FORMAT_VERSION = 1
_TABLES = "amr.json"


@Vocabulary.register("amr", constructor="from_examples")
class AmrVocabulary(Vocabulary):
    """AllenNLP's namespaces for lemmas and tags, and the parser's own tables in `amr.json`."""

    _settings: dict[str, Any]
    pipeline: Pipeline
    channels: list[CopyChannel]
    senses: SenseTable | None
    word_pieces: WordPieces | None
    inventory: Inventory

    @classmethod
    def from_examples(
        cls,
        instances: Iterable[Instance],
        transforms: list[Any] | None = None,
        copy_channels: list[Any] | None = None,
        senses: dict[str, Any] | None = None,
        word_pieces: dict[str, Any] | None = None,
        depth_first: bool = False,
        min_input_count: int = 5,
        min_output_count: int = 5,
        min_label_count: int = 1,
        common_count: int | None = None,
        extend: str | None = None,
    ) -> "AmrVocabulary":
        """Learn from the training instances.

        `senses` configures a `SenseTable`, for a model that predicts them. A node can be
        generated if it was not copyable `min_output_count` times, or is a concept seen
        `common_count` times. `extend` names an archive whose vocabulary is added to; its
        transforms, channels, senses, word pieces and order are then the ones that count.
        """
        if extend:
            with unpacked(extend) as folder:
                vocab = cls.from_files(folder / "vocabulary")
        else:
            vocab = cls()
            vocab._assemble(
                {
                    "transforms": transforms or [],
                    "copy_channels": copy_channels or ["lemma", "token"],
                    "senses": senses,
                    "word_pieces": word_pieces,
                    "depth_first": depth_first,
                }
            )
        fields = (cast(ExampleField, instance["example"]) for instance in instances)
        examples = [Example(field.sentence, field.graph) for field in fields if field.graph]
        if not examples:
            raise AmrError("the training data holds no usable graph")
        least = Counts(min_input_count, min_output_count, common_count or math.inf)
        vocab._fit(examples, least, min_label_count)
        return vocab

    @cached_property
    def featurizer(self) -> Featurizer:
        traversal = Traversal(self._settings["depth_first"], self.inventory.frequency)
        tags = {name: self.get_token_to_index_vocabulary(name) for name in TAGS}
        parts = (self.pipeline, self.channels, self.inventory, self.senses, self.word_pieces)
        return Featurizer(*parts, traversal, tags)

    def save_to_files(self, directory: str) -> None:
        super().save_to_files(directory)
        tables = {
            "format_version": FORMAT_VERSION,
            "settings": self._settings,
            "inventory": self.inventory.state(),
            "parts": [part.state() for part in self._parts()],
        }
        Path(directory, _TABLES).write_text(json.dumps(tables), encoding="utf-8")

    @classmethod
    def from_files(
        cls,
        directory: str | PathLike[str],
        padding_token: str | None = None,
        oov_token: str | None = None,
    ) -> "AmrVocabulary":
        tables = json.loads(Path(directory, _TABLES).read_text(encoding="utf-8"))
        if tables["format_version"] != FORMAT_VERSION:
            raise AmrError(
                f"the model has format version {tables['format_version']} and this release "
                f"reads version {FORMAT_VERSION}: upgrade amr_gs_allen"
            )
        vocab = cls()
        for name in TAGS:
            vocab.set_from_file(str(Path(directory, f"{name}.txt")), namespace=name)
        vocab._assemble(tables["settings"])
        vocab.inventory.load_state(tables["inventory"])
        for part, state in zip(vocab._parts(), tables["parts"], strict=True):
            part.load_state(state)
        return vocab

    def _assemble(self, settings: dict[str, Any]) -> None:
        def build(base: Any, config: Any) -> Any:
            config = {"type": config} if isinstance(config, str) else config
            return None if config is None else base.from_params(Params(deepcopy(config)))

        self._settings = settings = json.loads(json.dumps(settings, default=dict))
        self.pipeline = Pipeline([build(GraphTransform, item) for item in settings["transforms"]])
        self.channels = [build(CopyChannel, item) for item in settings["copy_channels"]]
        self.senses = build(SenseTable, settings["senses"])
        self.word_pieces = build(WordPieces, settings["word_pieces"])
        self.inventory = Inventory()

    def _parts(self) -> list[Learned]:
        optional = [part for part in (self.senses, self.word_pieces) if part is not None]
        return [*self.pipeline.transforms, *self.channels, *optional]

    @collector_paused()
    def _fit(self, examples: Sequence[Example], least: Counts, min_label: int) -> None:
        if self.word_pieces:
            self.word_pieces.fit(examples)
        examples = self.pipeline.fit(examples)
        if self.senses:
            self.senses.fit(examples)
            examples = [replace(item, graph=_senseless(item.graph)) for item in examples]
        for channel in self.channels:
            channel.fit(examples)

        uncopyable: list[Node] = []
        for example in examples:
            copies = {node for ch in self.channels for node in ch.candidates(example.sentence)}
            uncopyable += (node for node in example.graph.nodes if node not in copies)
        graphs = [example.graph for example in examples]
        nodes = (node for graph in graphs for node in graph.nodes)
        self.inventory.add_nodes(nodes, uncopyable, least)
        self.inventory.add_edges(graphs, self._settings["depth_first"], min_label)
        if not self.inventory.labels:
            raise AmrError("the training graphs have no edges to learn from")

        tokens = [token for example in examples for token in example.sentence.tokens]
        for name in TAGS:
            counts = Counter(getattr(token, name) for token in tokens).most_common()
            enough = least.input if name == "lemma" else 1
            kept = [tag for tag, count in counts if count >= enough and tag and tag.isprintable()]
            self.add_tokens_to_namespace([self._oov_token, *kept], name)


def _senseless(graph: Graph) -> Graph:
    nodes = (Node(split_sense(node.label)[0]) if node.is_concept else node for node in graph.nodes)
    return Graph(tuple(nodes), graph.edges)
