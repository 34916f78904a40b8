"""A one-weight model, y = 3x, for testing the trainer and AllenNLP's commands."""

import json
from pathlib import Path

import torch
from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.data import DatasetReader, Instance, Vocabulary
from allennlp.data.fields import LabelField, TensorField
from allennlp.models import Model
from allennlp.modules import TokenEmbedder
from allennlp.nn.util import dist_reduce_sum
from allennlp.predictors import Predictor
from allennlp.training import TrainerCallback

import amr_gs_allen.training.optimizer  # noqa: F401
import amr_gs_allen.training.trainer  # noqa: F401
from amr_gs_allen.errors import AmrError


@DatasetReader.register("toy")
class ToyReader(DatasetReader):
    """The data path "range:N" stands for the numbers 1 to N."""

    def _read(self, file_path):
        return map(self.text_to_instance, range(1, int(file_path.split(":")[1]) + 1))

    def text_to_instance(self, x):
        parity = LabelField(str(x % 2))
        return Instance({"x": TensorField(torch.tensor([float(x)])), "parity": parity})


@Vocabulary.register("toy", constructor="from_instances")
class ToyVocabulary(Vocabulary):
    """Keeps a table beside its namespaces."""

    @classmethod
    def from_instances(cls, instances, note: str = "counted"):
        vocab = super().from_instances(instances)
        vocab.note = note
        return vocab

    def save_to_files(self, directory):
        super().save_to_files(directory)
        Path(directory, "note.json").write_text(json.dumps(self.note))

    @classmethod
    def from_files(cls, directory, padding_token=None, oov_token=None):
        vocab = super().from_files(directory, padding_token, oov_token)
        vocab.note = json.loads(Path(directory, "note.json").read_text())
        return vocab


@Model.register("toy")
class ToyModel(Model):
    """Its metrics say which numbers it saw, how many under autocast, and its weight."""

    default_predictor = "toy"

    def __init__(self, vocab: Vocabulary, extras: list[TokenEmbedder] | None = None):
        super().__init__(vocab)
        self.note = vocab.note
        self.extras = extras
        self.linear = torch.nn.Linear(1, 1, bias=False)
        torch.nn.init.zeros_(self.linear.weight)
        self.counts = torch.zeros(3)

    def forward(self, x, parity):
        y = self.linear(x)
        self.counts += torch.tensor([len(x), x.sum(), len(x) * (y.dtype == torch.bfloat16)])
        return {"y": y[:, 0], "loss": ((y.float() - 3 * x) ** 2).mean()}

    def get_metrics(self, reset=False):
        counts = dist_reduce_sum(self.counts) if reset else self.counts
        metrics = dict(zip(["seen", "sum", "in_bf16"], counts.tolist(), strict=True))
        if reset:
            self.counts.zero_()
        return {**metrics, "weight": self.linear.weight.item()}


@Predictor.register("toy")
class ToyPredictor(Predictor):
    default_batch_size = 4

    def _json_to_instance(self, json_dict):
        if json_dict["x"] < 0:
            raise AmrError("x is negative")
        return self._dataset_reader.text_to_instance(json_dict["x"])

    def predict_json(self, inputs):
        return self.predict_batch_json([inputs])[0]

    def predict_batch_json(self, inputs):
        outputs = super().predict_batch_json(inputs)
        pairs = zip(inputs, outputs, strict=True)
        return [{**given, "y": output["y"], "batch": len(inputs)} for given, output in pairs]


@TrainerCallback.register("crash")
class Crash(TrainerCallback):
    """Fails once, at the given batch of the whole run."""

    def __init__(self, serialization_dir: str, at: int):
        super().__init__(serialization_dir)
        self.at = at

    def on_batch(self, trainer, *args, is_training, **kwargs):
        marker = Path(self.serialization_dir, "crashed")
        if is_training and trainer._total_batches_completed == self.at and not marker.exists():
            marker.touch()
            raise RuntimeError("crash")


def config(**trainer):
    return {
        "dataset_reader": {"type": "toy"},
        "train_data_path": "range:8",
        "validation_data_path": "range:5",
        "vocabulary": {"type": "toy"},
        "model": {"type": "toy"},
        "data_loader": {"batch_size": 2},
        "trainer": {
            "type": "mixed_precision",
            "num_epochs": 3,
            "cuda_device": -1,
            "optimizer": {"type": "fused_adamw", "lr": 0.05},
            **trainer,
        },
    }


def train(settings, folder, **options):
    """Train, and return the final metrics."""
    params = Params(json.loads(json.dumps(settings)))
    train_model(params, folder, include_package=["toy"], **options)
    return json.loads(Path(folder, "metrics.json").read_text())
