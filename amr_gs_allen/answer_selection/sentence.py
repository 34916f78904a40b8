"""Parsed sentences, and the field that carries a question and its candidates to a model."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from allennlp.data.fields import MetadataField

from amr_gs_allen.errors import AmrError

MAX_TOKENS = 200
"""Scoring a pair takes memory in proportion to n·m²."""

NAMESPACES = {"pos_tags": "pos", "entities": "entity", "dependencies": "dependency"}
"""The vocabulary namespace of each annotation."""

_TREEBANK_SPELLINGS = {
    **{"-LRB-": "(", "-RRB-": ")", "-LCB-": "{", "-RCB-": "}", "-LSB-": "[", "-RSB-": "]"},
    **{"``": "“", "''": "”"},
}
_SPARE_SPACE = re.compile(r" (?=(?:[,.;:?!%)\]}”]|n't|'(?:s|re|ve|ll|d|m)?)(?: |$))|(?<=[(\[{“$]) ")


@dataclass(frozen=True, order=True)
class Sentence:
    """`heads` count from 1, and 0 is the wall above the root. An entity is a type, or "-"."""

    tokens: tuple[str, ...]
    pos_tags: tuple[str, ...]
    dependencies: tuple[str, ...]
    heads: tuple[int, ...]
    entities: tuple[str, ...]
    text: str

    def __post_init__(self) -> None:
        size = len(self.tokens)
        if not 0 < size <= MAX_TOKENS:
            raise AmrError(f"a sentence must have 1 to {MAX_TOKENS} tokens, not {size}")
        for name in (*NAMESPACES, "heads"):
            if len(getattr(self, name)) != size:
                raise AmrError(f"{size} tokens have {len(getattr(self, name))} {name}")
        if not all(0 <= head <= size for head in self.heads):
            raise AmrError(f"heads must be from 0 (the root) to {size}")
        self.depths()

    @classmethod
    def from_rows(
        cls,
        tokens: Sequence[str],
        pos_tags: Sequence[str],
        dependencies: Sequence[str],
        heads: Sequence[int],
        entities: Sequence[str],
    ) -> "Sentence":
        """From the five rows of TrecQA, whose entities may end in -B or -I."""
        types = tuple(re.sub(r"-[BI]$", "", entity) for entity in entities)
        return cls(
            tuple(tokens),
            tuple(pos_tags),
            tuple(dependencies),
            tuple(heads),
            types,
            detokenize(tokens),
        )

    def depths(self) -> list[int]:
        """How many tokens are above each token."""
        depths = []
        for head in self.heads:
            depth = 0
            while head:
                head, depth = self.heads[head - 1], depth + 1
                if depth > len(self.heads):
                    raise AmrError("the heads form a cycle")
            depths.append(depth)
        return depths


def detokenize(tokens: Sequence[str]) -> str:
    """Penn Treebank tokens as running text."""
    text = " ".join(_TREEBANK_SPELLINGS.get(token, token) for token in tokens)
    return _SPARE_SPACE.sub("", text).replace("“", '"').replace("”", '"')


Pair = tuple[Sentence, Sentence]
"""A question and one candidate."""


@dataclass(frozen=True)
class Query:
    """All that a ranker may see. Which candidates are correct travels in another field."""

    question: Sentence
    candidates: tuple[Sentence, ...]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


class QueryField(MetadataField):
    __slots__: list[str] = []

    def count_vocab_items(self, counter: dict[str, dict[str, int]]) -> None:
        # Sorted, so that the vocabulary does not depend on the order of the candidates.
        for sentence in (self.metadata.question, *sorted(self.metadata.candidates)):
            for name, namespace in NAMESPACES.items():
                for symbol in getattr(sentence, name):
                    counter[namespace][symbol] += 1

    def __len__(self) -> int:
        return len(self.metadata.candidates)

    def human_readable_repr(self) -> dict[str, Any]:
        return self.metadata.to_json()
