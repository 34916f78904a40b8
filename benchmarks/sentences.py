"""The sentences that the benchmarks parse. A word is what white space separates."""

from collections.abc import Sequence
from functools import cache

from amr_gs_allen.amr.corpus import Entry, read_entries
from benchmarks import places

NAMES = {"little-prince": "Little Prince", "bio": "Bio"}


@cache
def load(corpus: str, *splits: str) -> list[Entry]:
    return [entry for split in splits for entry in read_entries(places.corpus(corpus, split))]


def book() -> list[Entry]:
    """The three splits of The Little Prince: 1,544 sentences."""
    return load("little-prince", "train", "dev", "test")


def thousands(quick: bool) -> list[Entry]:
    """Short and long sentences together: 2,044, or 3,429."""
    return book() + (load("bio", "dev") if quick else load("bio", "dev", "test", "train-partial"))


def texts(entries: Sequence[Entry]) -> list[str]:
    return [str(entry.sentence) for entry in entries]


def words(entries: Sequence[Entry]) -> int:
    return sum(len(text.split()) for text in texts(entries))


def by_length(entries: Sequence[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: words([entry]))


def sample(entries: Sequence[Entry], size: int) -> list[Entry]:
    """Up to `size` entries at even steps through the lengths, so a few stand for them all."""
    if size >= len(entries):
        return list(entries)
    ordered = by_length(entries)
    chosen = {id(ordered[int((i + 0.5) * len(entries) / size)]) for i in range(size)}
    return [entry for entry in entries if id(entry) in chosen]


def typical(corpus: str, count: int) -> list[Entry]:
    """Dev sentences of the median length."""
    ordered = by_length(load(corpus, "dev"))
    start = (len(ordered) - count) // 2
    return ordered[start : start + count]
