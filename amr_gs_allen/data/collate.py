"""Pads the features of several sentences into one batch."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np

from amr_gs_allen.amr.graph import Node
from amr_gs_allen.amr.sentence import Token
from amr_gs_allen.data.batch import SPELLING_BYTES, Batch, Pieces, Symbols, Targets, Words, climb
from amr_gs_allen.data.features import (
    TAGS,
    UNKNOWN_TAG,
    Featurizer,
    GraphFeatures,
    SentenceFeatures,
)
from amr_gs_allen.data.word_pieces import WordPieces

Array = Any  # NumPy's, in fields that are declared as the tensors that they will become


def collate(
    featurizer: Featurizer,
    sentences: Sequence[SentenceFeatures],
    graphs: Sequence[GraphFeatures] | None = None,
    gold: Sequence[str | None] = (),
) -> Batch:
    words = _words(featurizer, [features.sentence.tokens for features in sentences])
    return Batch(
        words,
        _symbols(featurizer, sentences, words.mask),
        _targets(graphs) if graphs else None,
        [features.stages[0] for features in sentences],
        list(gold),
    )


def _words(featurizer: Featurizer, sentences: Sequence[Sequence[Token]]) -> Words:
    mask = _mask([len(tokens) + 1 for tokens in sentences])
    tokens = list(chain.from_iterable(sentences))
    lemma, pos, entity = (
        _after_start(mask, [ids.get(getattr(token, name), UNKNOWN_TAG) for token in tokens])
        for name in TAGS
        for ids in [featurizer.tags[name]]
    )
    distinct = {"": 0}
    spelling = _after_start(mask, [distinct.setdefault(t.text, len(distinct)) for t in tokens])
    splitter = featurizer.word_pieces
    pieces = _pieces(splitter, sentences, mask.shape[1]) if splitter else None
    return Words(mask, lemma, pos, entity, spelling, _spellings(distinct), pieces)


def _pieces(splitter: WordPieces, sentences: Sequence[Sequence[Token]], width: int) -> Pieces:
    nowhere = len(sentences) * width
    window, opening, closing = splitter.shape["window"], *map(splitter.special.get, ("cls", "sep"))
    ids: list[Any] = []
    words: list[int] = []
    starts = []
    for row, tokens in enumerate(sentences):
        starts.append(len(ids))
        ids.append(opening)
        words.append(row * width)
        for word, token in enumerate(tokens, start=row * width + 1):
            pieces = splitter.split(token.text)
            if len(ids) - starts[-1] + len(pieces) >= window:
                starts.append(len(ids) + 1)
                ids += (closing, opening)
                words += (nowhere, nowhere)
            ids += pieces
            words += [word] * len(pieces)
        ids.append(closing)
        words.append(nowhere)
    mask = _mask(np.diff([*starts, len(ids)]))
    word = _padded(mask, words, nowhere)
    cases = [_letter_case(token.text) for tokens in sentences for token in tokens]
    by_word = _after_start(_mask([len(tokens) + 1 for tokens in sentences]), cases)
    letter_case: Array = np.append(by_word, 0)[word]
    return Pieces(_padded(mask, ids), mask, word, letter_case)


def _letter_case(word: str) -> int:
    if word.islower():
        return 1
    return 2 if word.istitle() else 3 if word.isupper() else 4 if word != word.lower() else 0


def _symbols(featurizer: Featurizer, sentences: Sequence[SentenceFeatures], mask: Array) -> Symbols:
    candidates: Array = np.stack(
        [
            _after_start(mask, list(chain.from_iterable(channel)))
            for channel in zip(*(features.candidates for features in sentences), strict=True)
        ],
        axis=-1,
    )
    counts = [len(features.copies) for features in sentences]
    copies = [node for features in sentences for node in features.copies]
    # Search may point past a sentence's last copy in a hypothesis that is already lost.
    copies += featurizer.outputs[:1] * max(counts)
    both = zip(_generated(featurizer), _table(featurizer, copies), strict=True)
    joined: list[Array] = [np.concatenate(parts) for parts in both]
    table, spellings = joined
    generated = len(featurizer.outputs)
    offset: Array = np.cumsum([0, *counts[:-1]])
    input_id, kind, sense_row = np.ascontiguousarray(table.T)
    count = generated + max(counts)
    return Symbols(candidates, generated, count, offset, input_id, kind, sense_row, spellings)


@lru_cache(maxsize=4)
def _generated(featurizer: Featurizer) -> tuple[Array, Array]:
    return _table(featurizer, featurizer.outputs)


def _table(featurizer: Featurizer, nodes: Sequence[Node]) -> tuple[Array, Array]:
    table = np.fromiter(chain.from_iterable(map(featurizer.describe, nodes)), dtype=np.int64)
    return table.reshape(-1, 3), _spellings(node.label for node in nodes)


def _targets(graphs: Sequence[GraphFeatures]) -> Targets:
    mask = _mask([len(graph.symbols) for graph in graphs])
    steps = [links for graph in graphs for links in graph.links]
    linked = _mask([len(links) for links in steps], least=1)
    pairs = np.array(list(chain.from_iterable(steps)), dtype=np.int64).reshape(-1, 2)
    slots = _padded(mask, _padded(linked, pairs[:, 0] + 1))
    labels = _padded(mask, _padded(linked, pairs[:, 1], -1), -1)
    size, length = mask.shape
    ancestry: Array = np.zeros((size, length, length), dtype=np.int16)
    for step in range(1, length):
        ancestry[:, step] = climb(ancestry[:, step - 1], np.arange(size), slots[:, step - 1, 0])
        ancestry[:, step, step] = 1
    symbols = _padded(mask, [symbol for graph in graphs for symbol in graph.symbols])
    senses = _padded(mask, [sense for graph in graphs for sense in graph.senses])
    return Targets(mask, symbols, senses, slots, labels, ancestry)


def _mask(lengths: Any, least: int = 0) -> Array:
    return np.arange(max(least, *lengths)) < np.array(lengths)[:, None]


def _padded(mask: Array, values: Any, padding: int = 0) -> Array:
    values = np.asarray(values, dtype=np.int64)
    padded = np.full(mask.shape + values.shape[1:], padding, dtype=np.int64)
    padded[mask] = values
    return padded


def _after_start(mask: Array, values: Sequence[int]) -> Array:
    padded = np.zeros(mask.shape, dtype=np.int64)
    padded[:, 1:][mask[:, 1:]] = values
    return padded


def _spellings(words: Iterable[str]) -> Array:
    """Each word's first UTF-8 bytes, after a space that marks its start."""
    encoded = np.array([f" {word}".encode() for word in words], dtype=f"S{SPELLING_BYTES}")
    return encoded.view(np.uint8).reshape(-1, SPELLING_BYTES)
