"""The interface of a copy channel, and the paper's two."""

from functools import lru_cache

from allennlp.common import Registrable

from amr_gs_allen.amr.graph import Kind, Node, is_writable, split_sense
from amr_gs_allen.amr.learned import Learned
from amr_gs_allen.amr.numbers import numeral, read_number
from amr_gs_allen.amr.sentence import Sentence

_LONGEST_CACHED = 64


class CopyChannel(Learned, Registrable):
    """One way to make a node of a word. Concepts have no sense, here and in `fit`'s examples."""

    def candidates(self, sentence: Sentence) -> list[Node | None]:
        """For each token, a node that `is_writable`, or None."""
        raise NotImplementedError


def candidate(label: str, kind: Kind = Kind.CONCEPT) -> Node | None:
    """The node, unless it could not be written or would be taken for a frame with its sense."""
    return (_cached if len(label) <= _LONGEST_CACHED else _candidate)(label, kind)


def _candidate(label: str, kind: Kind) -> Node | None:
    if kind is Kind.CONCEPT and (split_sense(label)[1] or not label[:1].isalpha()):
        return None
    node = Node(label, kind)
    return node if is_writable(node) else None


_cached = lru_cache(maxsize=1 << 16)(_candidate)


@CopyChannel.register("lemma")
class LemmaChannel(CopyChannel):
    """The lemma as a concept. A number gives its value, and a placeholder itself."""

    def candidates(self, sentence: Sentence) -> list[Node | None]:
        return [
            candidate(token.text, Kind.PLACEHOLDER)
            if token.placeholder
            else (_cached_lemma if len(token.lemma) <= _LONGEST_CACHED else candidate)(token.lemma)
            for token in sentence.tokens
        ]


@lru_cache(maxsize=1 << 16)
def _cached_lemma(lemma: str) -> Node | None:
    value = numeral(lemma)
    # "one" is as often a pronoun, which AMR keeps as a concept.
    if value is None and lemma.isalpha() and lemma != "one":
        reading = read_number([lemma], 0)
        value = reading.value if reading else None
    return candidate(lemma) if value is None else candidate(value, Kind.SYMBOL)


@CopyChannel.register("token")
class TokenChannel(CopyChannel):
    """The word as a string, spelled as in the text: a part of a name, or an address."""

    def candidates(self, sentence: Sentence) -> list[Node | None]:
        return [
            None if token.placeholder else candidate(token.text, Kind.STRING)
            for token in sentence.tokens
        ]


@CopyChannel.register("word")
class WordChannel(CopyChannel):
    """The word in lower case as a concept, for where AMR keeps the ending: building, glasses."""

    def candidates(self, sentence: Sentence) -> list[Node | None]:
        return [
            None if token.placeholder else candidate(token.text.lower())
            for token in sentence.tokens
        ]
