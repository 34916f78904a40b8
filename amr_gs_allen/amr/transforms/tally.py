"""Counts of what each key was seen with in training."""

from collections import Counter
from collections.abc import Mapping


class Tally(dict[str, Counter[str]]):
    """A table that is its own JSON state. Ties go to the value that sorts first."""

    def __init__(self, state: Mapping[str, Mapping[str, int]] | None = None) -> None:
        super().__init__((key, Counter(counts)) for key, counts in (state or {}).items())

    def add(self, key: str, value: str) -> None:
        if key not in self:
            self[key] = Counter()
        self[key][value] += 1

    def commonest(self, *keys: str) -> str | None:
        """The commonest value of the first of `keys` that was seen."""
        for key in keys:
            if counts := self.get(key):
                return min(counts, key=lambda value: (-counts[value], value))
        return None
