"""CoNLL-2000 files, for NP chunking."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from allennlp.data import DatasetReader, Instance, Token
from allennlp_models.tagging.dataset_readers.conll2000 import Conll2000DatasetReader

from amr_gs_allen.errors import InputError
from amr_gs_allen.textio import read_lines

_CHUNK_TAG = re.compile(r"O|[BI]-[A-Z]+")


@DatasetReader.register("conll2000_np")
class NounPhraseReader(Conll2000DatasetReader):
    """Makes the instances of allennlp-models' reader, with every chunk but an NP turned into O.

    Unlike that reader, it takes gzipped files and names the line of a mistake. An NP that opens
    with I-NP, as in IOB1 files, gets a B-NP.
    """

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(tag_label="chunk", feature_labels=["pos"], **kwargs)

    def _read(self, file_path: str) -> Iterator[Instance]:
        empty = True
        for blank, lines in groupby(read_lines(file_path), lambda line: not line[1].strip()):
            if blank:
                continue
            rows = [_columns(text, file_path, number) for number, text in lines]
            words, pos_tags, chunk_tags = zip(*rows, strict=True)
            empty = False
            yield self.text_to_instance(
                [Token(word) for word in words], list(pos_tags), _noun_phrases(chunk_tags)
            )
        if empty:
            raise InputError("the file has no sentences", file_path)


def _columns(text: str, path: str, number: int) -> list[str]:
    columns = text.split()
    if len(columns) != 3:
        message = f"expected 3 columns (word, POS tag, chunk tag), found {len(columns)}"
        raise InputError(message, path, number)
    if not _CHUNK_TAG.fullmatch(columns[2]):
        raise InputError(f"expected O, B-TYPE or I-TYPE, found {columns[2]!r}", path, number)
    return columns


def _noun_phrases(chunk_tags: tuple[str, ...]) -> list[str]:
    labels = ["O"]
    for tag in chunk_tags:
        if tag[2:] != "NP":
            labels.append("O")
        else:
            labels.append("B-NP" if labels[-1] == "O" else tag)
    return labels[1:]
