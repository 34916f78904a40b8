"""Annotated sentences, and training examples."""

from dataclasses import dataclass

from amr_gs_allen.amr.graph import Graph

MAX_WORDS = 1000  # between white space; a longer sentence is refused


@dataclass(frozen=True, slots=True)
class Token:
    """A word. `text` is normalised; `start` and `end` index the sentence as the user wrote it.

    `pos` and `entity` (a type such as PERSON, with no B- or I-) are empty where there is none.
    A `placeholder` stands for a span that a transform collapsed, and is copied as it is.
    """

    text: str
    start: int
    end: int
    lemma: str
    pos: str = ""
    entity: str = ""
    placeholder: bool = False


@dataclass(frozen=True, slots=True)
class Sentence:
    """The user's text, untouched, and its tokens: always at least one."""

    text: str
    tokens: tuple[Token, ...]


@dataclass(frozen=True, slots=True)
class Example:
    sentence: Sentence
    graph: Graph
