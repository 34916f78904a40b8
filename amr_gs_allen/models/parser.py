"""Cai and Lam's parser as an AllenNLP model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import torch
from allennlp.common.checks import ConfigurationError, check_dimensions_match
from allennlp.models import Model
from allennlp.training.metrics import Metric
from torch import Tensor

from amr_gs_allen.amr.notation import to_text
from amr_gs_allen.amr.parse_options import ParseOptions, ScoredGraph, check_precision
from amr_gs_allen.amr.sentence import Sentence
from amr_gs_allen.data.batch import Batch
from amr_gs_allen.data.bulk import collector_paused
from amr_gs_allen.data.collate import collate
from amr_gs_allen.data.features import SentenceFeatures
from amr_gs_allen.data.vocabulary import AmrVocabulary
from amr_gs_allen.models.results import restored_graphs, searched_graph
from amr_gs_allen.models.weights import dequantize, take_weights
from amr_gs_allen.modules.decoder import Decoder
from amr_gs_allen.modules.edge_scorers import AttentionEdgeScorer
from amr_gs_allen.modules.memory import TextMemory
from amr_gs_allen.modules.precision import predicting_in
from amr_gs_allen.modules.sequence_encoder import SequenceEncoder
from amr_gs_allen.search.beam_search import BeamSearch, Search
from amr_gs_allen.training.calibration import Calibration
from amr_gs_allen.training.metrics import Smatch

# Padded words in one search. More would save few steps, and leave a CPU's cache far behind.
_WORDS_IN_A_CPU_BATCH = 2048
_WORDS_IN_A_GPU_BATCH = 32_768
_DEFAULTS = ParseOptions()


@dataclass(frozen=True)
class Explanation:
    """Both solvers' attention as the best graph is built. Step i makes `nodes[i]`; the last ends.

    `alignment` is (round, step, token). `relation` is (round, step, 1 + node), the dummy first.
    """

    tokens: list[str]
    nodes: list[str]
    alignment: np.ndarray
    relation: np.ndarray


@Model.register("graph_sequence")
class GraphSequenceParser(Model):
    """Wires an encoder, a decoder and a search.

    The loss is a mean for each "graph", as in the paper's code, or for each "node". `precision`
    is that of prediction. `pretrained_file` names an archive whose weights training starts from.
    """

    default_predictor = "amr"
    vocab: AmrVocabulary

    def __init__(
        self,
        vocab: AmrVocabulary,
        sequence_encoder: SequenceEncoder,
        decoder: Decoder,
        search: Search | None = None,
        metric: Metric | None = None,
        loss_per: str = "graph",
        precision: str = "auto",
        pretrained_file: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        check_dimensions_match(sequence_encoder.dim, decoder.dim, "sequence encoder", "decoder")
        if loss_per not in ("graph", "node"):
            raise ConfigurationError(f"loss_per must be 'graph' or 'node', not {loss_per!r}")
        if vocab.senses and decoder.sense_classifier is None:
            raise ConfigurationError(
                "a vocabulary with senses needs the decoder's sense_classifier"
            )
        self.sequence_encoder = sequence_encoder
        self.decoder = decoder
        self.search = search or BeamSearch(vocab)
        self.calibration = Calibration()
        check_precision(precision)
        self.precision = precision
        self._metric = metric or Smatch()
        self._loss_per = loss_per
        self.register_load_state_dict_pre_hook(dequantize)
        if pretrained_file:
            take_weights(self, vocab, pretrained_file)

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def forward(self, example: Batch) -> dict[str, Any]:  # type: ignore[override]
        """The loss if there are gold graphs and, outside training, each sentence's `penman`."""
        if self.training:
            return {"loss": self.loss(example)}
        graphs = [to_text(best.graph) for best, *_ in self.parse(example.sentences)]
        if example.targets is None:
            return {"penman": graphs}
        self._metric(graphs, example.gold)
        with predicting_in(self.precision, self.device):
            return {"penman": graphs, "loss": self.loss(example)}

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        return {} if self.training else self._metric.get_metric(reset)

    def encode(self, batch: Batch) -> TextMemory:
        return TextMemory(self.sequence_encoder(batch.words), batch.words.mask, batch.symbols)

    def loss(self, batch: Batch) -> Tensor:
        batch = batch.to(self.device)
        assert batch.targets is not None
        gold = self.decoder(self.encode(batch), batch.targets)
        steps = gold.concepts + gold.senses + gold.edges + gold.labels
        if not isinstance(self.decoder.edge_scorer, AttentionEdgeScorer):
            steps = steps + gold.attention  # The relation solver still learns where to look.
        if self._loss_per == "node":
            return -steps.sum() / batch.targets.mask.sum()
        return -(steps.sum(dim=1) / batch.targets.mask.sum(dim=1)).mean()

    @collector_paused()
    def parse(
        self, sentences: Sequence[Sentence], options: ParseOptions = _DEFAULTS
    ) -> list[list[ScoredGraph]]:
        """For each sentence, its best distinct graphs, restored. It batches by length itself."""
        featurizer = self.vocab.featurizer
        features = [featurizer.sentence(sentence) for sentence in sentences]
        found: list[Any] = [None] * len(features)
        with predicting_in(self.precision, self.device):
            for group in self._groups(features, options):
                batch = collate(featurizer, [features[index] for index in group]).to(self.device)
                results = self.search(self.decoder, self.encode(batch), options)
                for index, result in zip(group, results, strict=True):
                    found[index] = result
        return restored_graphs(featurizer, features, found, options, self.calibration)

    def explain(self, sentence: Sentence) -> Explanation:
        featurizer = self.vocab.featurizer
        features = featurizer.sentence(sentence)
        with predicting_in(self.precision, self.device):
            text = self.encode(collate(featurizer, [features]).to(self.device))
            best = self.search(self.decoder, text, _DEFAULTS)[0][0]
            batch = collate(featurizer, [features], [best.as_gold()]).to(self.device)
            assert batch.targets is not None
            scene, nodes, _, _ = self.decoder.encode_gold(self.encode(batch), batch.targets)
            inference = self.decoder.inference
            rounds = list(islice(inference.iterate(nodes, scene), inference.rounds))
        return Explanation(
            [token.text for token in features.sentence.tokens],
            [node.label for node in searched_graph(featurizer, features, best, _DEFAULTS).nodes],
            torch.stack([each.alignment[:, 1:] for each in rounds]).exp().cpu().numpy(),
            torch.stack([each.relation for each in rounds]).exp().cpu().numpy(),
        )

    def _groups(
        self, features: Sequence[SentenceFeatures], options: ParseOptions
    ) -> Iterator[list[int]]:
        budget = _WORDS_IN_A_CPU_BATCH if self.device.type == "cpu" else _WORDS_IN_A_GPU_BATCH
        # A wide beam takes the room of several sentences.
        budget = budget * 8 // max(8, options.beam_size or self.search.beam_size, options.n_best)
        lengths = [len(each.sentence.tokens) + 1 for each in features]
        order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
        start = 0
        while start < len(order):
            size = min(max(1, budget // lengths[order[start]]), options.batch_size or len(order))
            yield order[start : start + size]
            start += size
