"""Question-answer pairs as the tensors that the grammar's dynamic program reads."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from allennlp.data import Vocabulary

from amr_gs_allen.answer_selection.configurations import configurations
from amr_gs_allen.answer_selection.sentence import NAMESPACES, Pair, Sentence
from amr_gs_allen.answer_selection.wordnet import WordNet

WALL = 0
"""The wall's tag and entity. It is the padding id, which no real symbol has."""

_MAX_CELLS = 2_000_000


@dataclass(frozen=True)
class Level:
    """The n question words at one depth, from all the pairs.

    m counts answer positions: the wall, the words and padding. `parents` are rows of the level
    above; at the top, they are the pairs.
    """

    pairs: torch.Tensor  # (n,)
    positions: torch.Tensor  # (n,)
    parents: torch.Tensor  # (n,)
    dependencies: torch.Tensor  # (n,)
    pos_tags: torch.Tensor  # (n, m), into a flat [answer tag, question tag] table
    entities: torch.Tensor  # (n, m), likewise
    relations: torch.Tensor  # (n, m), flags
    mask: torch.Tensor  # (n, m)
    configurations: torch.Tensor  # (n, m·m)


@dataclass(frozen=True)
class PairBatch:
    """`numbers` says which of the caller's pairs these are. `levels` run from the roots down."""

    numbers: list[int]
    levels: list[Level]


def batch_pairs(
    pairs: Sequence[Pair], vocab: Vocabulary, wordnet: WordNet | None
) -> Iterator[PairBatch]:
    """Batches of bounded size, with answers of similar length together."""
    numbers: list[int] = []
    words = 0
    for number in sorted(range(len(pairs)), key=lambda n: len(pairs[n][1].tokens)):
        question, answer = pairs[number]
        words += len(question.tokens)
        if numbers and words * (len(answer.tokens) + 1) ** 2 > _MAX_CELLS:
            yield PairBatch(numbers, _levels([pairs[n] for n in numbers], vocab, wordnet))
            numbers, words = [], len(question.tokens)
        numbers.append(number)
    if numbers:
        yield PairBatch(numbers, _levels([pairs[n] for n in numbers], vocab, wordnet))


def _levels(pairs: Sequence[Pair], vocab: Vocabulary, wordnet: WordNet | None) -> list[Level]:
    width = 1 + max(len(answer.tokens) for _, answer in pairs)
    trees = np.zeros((len(pairs), width, width), dtype=np.int64)
    columns, first = [], 0
    for number, (question, answer) in enumerate(pairs):
        size, end = len(question.tokens), 1 + len(answer.tokens)
        trees[number, :end, :end] = configurations(
            answer.heads, _ids(answer, "dependencies", vocab)
        )
        column = {name: np.zeros((size, width), dtype=np.int64) for name in ("relations", "mask")}
        column["mask"][:, :end] = 1
        if wordnet is not None:
            column["relations"][:, 1:end] = wordnet.relation_flags(question.tokens, answer.tokens)
        for name in ("pos_tags", "entities"):
            given = np.full(width, WALL)
            given[1:end] = _ids(answer, name, vocab)
            symbols = vocab.get_vocab_size(NAMESPACES[name])
            column[name] = given * symbols + np.array(_ids(question, name, vocab))[:, None]
        column |= {
            "pairs": np.full(size, number),
            "positions": np.arange(size),
            "dependencies": np.array(_ids(question, "dependencies", vocab)),
            "parents": first + np.array(question.heads) - 1,
            "depths": np.array(question.depths()),
        }
        columns.append(column)
        first += size

    words = {name: np.concatenate([column[name] for column in columns]) for name in columns[0]}
    depths, rows = words.pop("depths"), np.zeros(first, dtype=np.int64)
    levels = []
    for depth in range(depths.max() + 1):
        chosen = depths == depth
        rows[chosen] = np.arange(chosen.sum())
        level = {name: values[chosen] for name, values in words.items()}
        level["parents"] = rows[level["parents"]] if depth else level["pairs"]
        level["mask"] = level["mask"].astype(bool)
        level["configurations"] = trees[level["pairs"]].reshape(-1, width * width)
        levels.append(Level(**{name: torch.from_numpy(values) for name, values in level.items()}))
    return levels


def _ids(sentence: Sentence, name: str, vocab: Vocabulary) -> list[int]:
    return [vocab.get_token_index(symbol, NAMESPACES[name]) for symbol in getattr(sentence, name)]
