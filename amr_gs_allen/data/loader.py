"""A data loader that draws each epoch's examples anew, ahead of the trainer if need be."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, cast

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.common.util import is_distributed, lazy_groups_of
from allennlp.data import DataLoader, DatasetReader, Instance, Vocabulary
from allennlp.data.samplers import MaxTokensBatchSampler
from allennlp.nn.util import dist_reduce

from amr_gs_allen.amr.sentence import Example
from amr_gs_allen.amr.steps import Shuffling
from amr_gs_allen.data.augmentation.base import Augmenter
from amr_gs_allen.data.bulk import collector_paused
from amr_gs_allen.data.fields import ExampleField
from amr_gs_allen.data.reader import AmrReader
from amr_gs_allen.data.vocabulary import AmrVocabulary
from amr_gs_allen.errors import InputError


@dataclass(frozen=True)
class _Task:
    """All that decides a batch, so that workers make the same one as the main process would."""

    indices: list[int]
    seed: int
    random_order: float


@dataclass(frozen=True)
class _EachEpoch:
    tasks: Callable[[], Iterator[_Task]]

    def __iter__(self) -> Iterator[_Task]:
        return self.tasks()


@DataLoader.register("amr")
class AmrLoader(DataLoader):
    """Batches sentences of like length, under `max_tokens` padded words plus nodes.

    `batch_size`, as from `allennlp evaluate --batch-size`, counts sentences instead. With
    `shuffle`, which is for training, a share `random_order` of the nodes have their children
    shuffled too. Each of the `augmenters` gets a chance at every example. `num_workers` processes
    prepare the batches.
    """

    def __init__(
        self,
        reader: DatasetReader,
        data_path: str,
        max_tokens: int = 4096,
        batch_size: int | None = None,
        shuffle: bool = False,
        random_order: float = 0.5,
        augmenters: list[Augmenter] | None = None,
        num_workers: int = 0,
    ) -> None:
        if not isinstance(reader, AmrReader):
            raise ConfigurationError("the data loader 'amr' needs the dataset reader 'amr'")
        with collector_paused():
            self._instances = list(reader.read(data_path))
        if not self._instances and not is_distributed():
            raise InputError("it holds no usable graph", data_path)
        self._fields = [cast(ExampleField, instance["example"]) for instance in self._instances]
        self._epoch = [i for i, field in enumerate(self._fields) for _ in range(field.weight)]
        self._annotator = reader.annotator
        self._max_tokens = max_tokens
        self._batch_size = batch_size
        self._shuffle = shuffle
        self.random_order = random_order
        self._augmenters = augmenters or []
        self._num_workers = num_workers
        self._workers: Any = None
        examples = [Example(field.sentence, field.graph) for field in self._fields if field.graph]
        for augmenter in self._augmenters:
            augmenter.fit(examples)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[dict[str, Any]]:
        if not self._num_workers:
            return map(self.__getitem__, self.tasks())
        if self._workers is None:
            self._workers = torch.utils.data.DataLoader(
                cast(Any, self),
                batch_size=None,
                sampler=_EachEpoch(self.tasks),
                num_workers=self._num_workers,
                collate_fn=dict,
                persistent_workers=True,
            )
        return iter(self._workers)

    def tasks(self) -> Iterator[_Task]:
        for group in self._groups():
            yield _Task(group, random.getrandbits(63), self.random_order * self._shuffle)

    def __getitem__(self, task: _Task) -> dict[str, Any]:
        draw = random.Random(task.seed)
        fields = [self._augmented(self._fields[index], draw) for index in task.indices]
        batch = fields[0].batch_tensors(fields, Shuffling(draw, task.random_order))
        if self._shuffle and self._num_workers:  # Training does not parse: spare the pipe.
            batch = replace(batch, sentences=[], gold=[])
        return {"example": batch}

    def iter_instances(self) -> Iterator[Instance]:
        return iter(self._instances)

    def index_with(self, vocab: Vocabulary) -> None:
        self._vocab = cast(AmrVocabulary, vocab)
        for field in self._fields:
            field.index(vocab)
        # Schedules count by this. Workers that disagreed on it would drift apart.
        self._length = int(dist_reduce(len(self._groups()), torch.distributed.ReduceOp.MIN))

    def set_target_device(self, device: torch.device) -> None:
        """The model moves each batch itself."""

    def _groups(self) -> list[list[int]]:
        if self._batch_size:
            order = random.sample(self._epoch, len(self._epoch)) if self._shuffle else self._epoch
            return list(lazy_groups_of(order, self._batch_size))
        if not self._epoch:
            return []
        sampler = MaxTokensBatchSampler(self._max_tokens, ["example"], 0.1 * self._shuffle)
        groups = sampler.get_batch_indices([self._instances[index] for index in self._epoch])
        return [[self._epoch[place] for place in group] for group in groups if group]

    def _augmented(self, field: ExampleField, draw: random.Random) -> ExampleField:
        if field.graph is None:
            return field
        example = original = Example(field.sentence, field.graph)
        for augmenter in self._augmenters:
            if changed := augmenter(example, draw):
                example = Example(self._annotator.annotate([changed[0]])[0], changed[1])
        if example is original:
            return field
        variant = ExampleField(example.sentence, example.graph)
        variant.index(self._vocab)
        return variant
