"""The NP chunker: an estimator, second-order Viterbi and span F1."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import Instance, TextFieldTensors, Vocabulary
from allennlp.data.fields import SequenceLabelField
from allennlp.models import Model
from allennlp.training.metrics import SpanBasedF1Measure

from amr_gs_allen.chunking.base_models import NAMESPACES
from amr_gs_allen.chunking.estimators import Estimator
from amr_gs_allen.chunking.sentences import LABELS, UNKNOWN, Sentences
from amr_gs_allen.training.lbfgs import FullBatchModel, Objective


@Model.register("np_chunker")
class Chunker(FullBatchModel):
    """Takes the instances of the `conll2000_np` reader.

    In training, the first occurrence of each word and of each tag counts as unknown, which is how
    the model learns what to do with new ones. A symbol is known only if it occurs again.
    """

    default_predictor = "np_chunker"

    def __init__(self, vocab: Vocabulary, estimator: Estimator, **kwargs: Any) -> None:
        super().__init__(vocab, **kwargs)
        self.estimator = estimator
        for namespace in NAMESPACES.values():
            if not vocab.is_padded(namespace):
                raise ConfigurationError('set vocabulary.non_padded_namespaces to ["labels"]')
            known = torch.zeros(vocab.get_vocab_size(namespace), dtype=torch.bool)
            self.register_buffer(f"known_{namespace}", known)
        self._label_ids = torch.tensor(vocab.add_tokens_to_namespace(list(LABELS), "labels"))
        self._f1 = SpanBasedF1Measure(vocab, "labels")

    def identity(self, instance: Instance) -> Hashable:
        return tuple(instance["metadata"]["words"])  # type: ignore[index]

    def objective(self, instances: Sequence[Instance]) -> Objective | None:
        sentences = self.encode(instances)
        symbols = sentences.symbols.copy()
        for column, namespace in NAMESPACES.items():
            _, first = np.unique(symbols[:, column], return_index=True)
            symbols[first, column] = UNKNOWN
            symbols[:, column] = symbols[:, column].clip(min=UNKNOWN)
            self.get_buffer(f"known_{namespace}").zero_().numpy()[symbols[:, column]] = True
        return self.estimator.objective(replace(sentences, symbols=symbols))

    def encode(self, instances: Sequence[Instance]) -> Sentences:
        """Labelled instances as arrays of vocabulary ids."""
        words = [instance["metadata"]["words"] for instance in instances]  # type: ignore[index]
        tags, labels = ([_strings(i, name) for i in instances] for name in ("pos_tags", "tags"))
        columns = [
            [self.vocab.get_token_index(symbol, namespace) for row in rows for symbol in row]
            for rows, namespace in zip((words, tags), NAMESPACES.values(), strict=True)
        ]
        return Sentences(
            symbols=np.array(columns).T,
            labels=np.array([LABELS.index(label) for row in labels for label in row]),
            lengths=np.array([len(row) for row in words]),
        )

    def forward(  # type: ignore[override]
        self,
        tokens: TextFieldTensors,
        pos_tags: torch.Tensor,
        metadata: list[dict[str, Any]],
        tags: torch.Tensor | None = None,
    ) -> dict[str, Any]:
        lengths = np.array([len(sentence["words"]) for sentence in metadata])
        mask = torch.arange(pos_tags.size(1)) < torch.from_numpy(lengths)[:, None]
        columns = [
            self._known(ids[mask], namespace)
            for ids, namespace in zip(
                (tokens["tokens"]["tokens"], pos_tags), NAMESPACES.values(), strict=True
            )
        ]
        sentences = Sentences(np.stack(columns, 1), np.zeros(0, dtype=np.int64), lengths)
        with torch.no_grad():
            best = self.estimator.lattice(sentences).viterbi()
        if tags is not None:
            predicted = torch.zeros_like(tags).masked_scatter(mask, self._label_ids[best])
            classes = self.vocab.get_vocab_size("labels")
            self._f1(torch.nn.functional.one_hot(predicted, classes), tags, mask)
        rows = np.split(best, lengths.cumsum()[:-1])
        return {"tags": [[LABELS[label] for label in row] for row in rows]}

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        scores = self._f1.get_metric(reset)
        names = {"precision": "precision", "recall": "recall", "f1": "f1-measure"}
        return {ours: scores[f"{theirs}-overall"] for ours, theirs in names.items()}

    def _known(self, ids: torch.Tensor, namespace: str) -> np.ndarray:
        known = self.get_buffer(f"known_{namespace}")
        ids = ids.where(ids < len(known), UNKNOWN)  # The vocabulary may have been extended.
        return ids.where(known[ids], UNKNOWN).numpy()


def _strings(instance: Instance, name: str) -> list[str]:
    field = instance[name]
    assert isinstance(field, SequenceLabelField)
    return [str(label) for label in field.labels]
