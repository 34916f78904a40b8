"""Reads AMR corpus files as AllenNLP instances."""

import logging
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from allennlp.data import DatasetReader, Instance

from amr_gs_allen.amr.corpus import Entry, read_entries
from amr_gs_allen.amr.graph import Graph
from amr_gs_allen.amr.notation import from_tree
from amr_gs_allen.amr.sentence import MAX_WORDS
from amr_gs_allen.data.annotators import Annotator, LookupAnnotator
from amr_gs_allen.data.fields import ExampleField
from amr_gs_allen.errors import AmrError, InputError

logger = logging.getLogger(__name__)
_ANNOTATED_TOGETHER = 256


@DatasetReader.register("amr")
class AmrReader(DatasetReader):
    """Takes a file, a folder or a glob.

    A malformed entry is an error. With `skip_malformed`, which is for training data, it is
    reported and left out. `weights` says how many times an epoch each file, by name, is seen.
    """

    def __init__(
        self,
        annotator: Annotator | None = None,
        skip_malformed: bool = False,
        weights: dict[str, int] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(
            manual_distributed_sharding=True, manual_multiprocess_sharding=True, **kwargs
        )
        self.annotator = annotator or LookupAnnotator()
        self._skip_malformed = skip_malformed
        self._weights = weights or {}

    def _read(self, file_path: str) -> Iterator[Instance]:
        usable = self._usable(file_path)
        while chunk := list(islice(usable, _ANNOTATED_TOGETHER)):
            sentences = self.annotator.annotate(
                [text for _, text, _ in chunk], [entry.metadata for entry, _, _ in chunk]
            )
            for (entry, _, graph), sentence in zip(chunk, sentences, strict=True):
                weight = self._weights.get(Path(entry.path).name, 1)
                yield Instance({"example": ExampleField(sentence, graph, entry.text, weight)})

    def _usable(self, path: str) -> Iterator[tuple[Entry, str, Graph]]:
        skipped = 0
        for entry in self.shard_iterable(read_entries(path)):
            try:
                yield entry, _sentence(entry), from_tree(entry.tree())
            except InputError as error:
                if not self._skip_malformed:
                    raise
                logger.warning("%s (skipped)", error)
                skipped += 1
        if skipped:
            logger.warning("%s: skipped %d malformed entries", path, skipped)

    def text_to_instance(self, sentence: str, fields: Mapping[str, Any] | None = None) -> Instance:
        if too_long := _too_long(sentence):
            raise AmrError(too_long)
        (annotated,) = self.annotator.annotate([sentence], [fields or {}])
        return Instance({"example": ExampleField(annotated)})


def _sentence(entry: Entry) -> str:
    if entry.sentence is None:
        raise InputError("the graph has no `# ::snt` line", entry.path, entry.line)
    if too_long := _too_long(entry.sentence):
        raise InputError(too_long, entry.path, entry.line)
    return entry.sentence


def _too_long(sentence: str) -> str | None:
    words = len(sentence.split())
    return (
        f"the sentence has {words} words; the limit is {MAX_WORDS}" if words > MAX_WORDS else None
    )
