"""Which senses each lemma has, for a model that predicts them in context."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from allennlp.common import FromParams
from numpy.typing import NDArray

from amr_gs_allen.amr.frames import read_frames
from amr_gs_allen.amr.graph import split_sense
from amr_gs_allen.amr.learned import Learned
from amr_gs_allen.amr.sentence import Example

CORE_ROLES = tuple(f"ARG{number}" for number in range(10))


class SenseTable(Learned, FromParams):
    """Sense counts and core roles by lemma, from the training data and a PropBank `frames` list.

    Only lemmas with a frame have a row; row 0 stands for all others. Sense 0 is "no sense".
    """

    def __init__(self, frames: str | None = None) -> None:
        self._frames = frames
        self.senses = {"": 0}
        self.rows: dict[str, int] = {}
        self._counts: dict[str, dict[str, int]] = {}
        self._roles: dict[str, dict[str, list[str]]] = {}

    def fit(self, examples: Sequence[Example]) -> None:
        listed = read_frames(self._frames) if self._frames else {}
        seen: Counter[str] = Counter()
        used: Counter[tuple[str, str]] = Counter()
        for example in examples:
            nodes = example.graph.nodes
            seen.update(node.label for node in nodes if node.is_concept)
            used.update((nodes[edge.source].label, edge.role) for edge in example.graph.edges)
        # A frame or role that PropBank lacks is more often a parser's slip than a gap in the list.
        trusted = 3 if listed else 1
        for concept in sorted({*listed, *(c for c, count in seen.items() if count >= trusted)}):
            lemma, sense = split_sense(concept)
            if sense:
                roles = self._roles.setdefault(lemma, {}).setdefault(sense, [])
                roles[:] = [
                    role
                    for role in CORE_ROLES
                    if role in roles or role in listed.get(concept, ()) or used[concept, role] > 1
                ]
                counts = self._counts.setdefault(lemma, {})
                counts[sense] = counts.get(sense, 0) + seen[concept]
        for lemma, counts in self._counts.items():
            counts[""] = counts.get("", 0) + seen[lemma]
        self._number()

    def counts(self) -> NDArray[np.float32]:
        """(row, sense): how often it was seen, or -1 where the lemma lacks that sense."""
        table = np.full((len(self.rows) + 1, len(self.senses)), -1, dtype=np.float32)
        table[0, 0] = 0
        for lemma, counts in self._counts.items():
            for sense, count in counts.items():
                table[self.rows[lemma], self.senses[sense]] = count
        return table

    def lacking(self, bits: dict[str, int]) -> NDArray[np.int64]:
        """(row, sense): the sum of `bits` over the core roles that the frame does not have."""
        core = sum(bits.get(role, 0) for role in CORE_ROLES)
        table = np.zeros((len(self.rows) + 1, len(self.senses)), dtype=np.int64)
        for lemma, frames in self._roles.items():
            for sense, roles in frames.items():
                has = sum(bits.get(role, 0) for role in roles)
                table[self.rows[lemma], self.senses[sense]] = core - has
        return table

    def state(self) -> dict[str, Any]:
        return {"counts": self._counts, "roles": self._roles, "senses": list(self.senses)}

    def load_state(self, state: dict[str, Any]) -> None:
        self._counts, self._roles = state["counts"], state["roles"]
        self._frames = None
        self.senses = {sense: index for index, sense in enumerate(state["senses"])}
        self._number()

    def _number(self) -> None:
        self.rows = {lemma: row for row, lemma in enumerate(self._counts, start=1)}
        for counts in self._counts.values():
            for sense in counts:
                self.senses.setdefault(sense, len(self.senses))
