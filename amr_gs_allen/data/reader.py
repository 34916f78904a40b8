"""Reads AMR corpus files as AllenNLP instances."""

import logging
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from allennlp.common.util import lazy_groups_of
from allennlp.data import DatasetReader, Instance

from amr_gs_allen.amr.corpus import Entry, corpus_files, read_entries
from amr_gs_allen.amr.limits import text_refusal
from amr_gs_allen.amr.notation import from_tree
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
        if absent := self._weights.keys() - {Path(p).name for p in corpus_files(file_path)}:
            logger.warning("%s has no file %s to weigh", file_path, ", ".join(sorted(absent)))
        skipped = 0
        entries = self.shard_iterable(read_entries(file_path))
        for chunk in lazy_groups_of(entries, _ANNOTATED_TOGETHER):
            for result in self._instances(chunk):
                if isinstance(result, Instance):
                    yield result
                elif self._skip_malformed:
                    logger.warning("%s (skipped)", result)
                    skipped += 1
                else:
                    raise result
        if skipped:
            logger.warning("%s: skipped %d malformed entries", file_path, skipped)

    def _instances(self, entries: list[Entry]) -> list[Instance | InputError]:
        """If some entry is malformed, halve the list until it stands alone."""
        try:
            graphs = [from_tree(entry.tree()) for entry in entries]
            sentences = self.annotator.annotate(
                [_checked(entry.sentence) for entry in entries], [e.metadata for e in entries]
            )
        except AmrError as error:
            if half := len(entries) // 2:
                return self._instances(entries[:half]) + self._instances(entries[half:])
            if isinstance(error, InputError):
                return [error]
            self.annotator.annotate([])  # This raises if the fault is the annotator's own.
            return [InputError(str(error), entries[0].path, entries[0].line)]
        weights = (self._weights.get(Path(entry.path).name, 1) for entry in entries)
        fields = map(ExampleField, sentences, graphs, (entry.text for entry in entries), weights)
        return [Instance({"example": field}) for field in fields]

    def text_to_instance(self, sentence: str, fields: Mapping[str, Any] | None = None) -> Instance:
        (annotated,) = self.annotator.annotate([_checked(sentence)], [fields or {}])
        return Instance({"example": ExampleField(annotated)})


def _checked(sentence: str | None) -> str:
    if sentence is None:
        raise AmrError("the graph has no `# ::snt` line")
    if refusal := text_refusal(sentence):
        raise AmrError(refusal)
    return sentence
