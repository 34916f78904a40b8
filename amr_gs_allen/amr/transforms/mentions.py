"""Spans that may be dates, quantities, ordinals, URLs or scores, read from the words alone."""

import re
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from amr_gs_allen.amr import numbers
from amr_gs_allen.amr.graph import Kind, Node
from amr_gs_allen.amr.sentence import Token

Fields = tuple[tuple[str, Node], ...]


class Category(StrEnum):
    NAME = "NAME"
    DATE = "DATE"
    ORDINAL = "ORDINAL"
    SCORE = "SCORE"
    QUANTITY = "QUANTITY"
    URL = "URL"


# The concept that a category's fields hang on. Quantities and URLs are bare values.
HEADS = {
    Category.NAME: Node("name"),
    Category.DATE: Node("date-entity"),
    Category.ORDINAL: Node("ordinal-entity"),
    Category.SCORE: Node("score-entity"),
}

# How often a pattern is taken to be right before training says otherwise.
LIKELY, USUAL, DOUBTFUL = 0.9, 0.8, 0.2


class Mention(NamedTuple):
    """Tokens `start` to `end`, and the roles and constants that they would become.

    `pattern` names the rule that proposed it, whose precision is learned, starting from `prior`.
    """

    start: int
    end: int
    category: Category
    pattern: str
    prior: float
    fields: Fields = ()


_URL = re.compile(r"(?:(?:https?|ftp)://|www\.)[^\s\"]+")
_YEAR = re.compile(r"1[0-9]{3}|2[01][0-9]{2}")
_DAY = re.compile(r"(0?[1-9]|[12][0-9]|3[01])(?:st|nd|rd|th)?")
_Y, _M, _D = (
    f"(?P<year>{_YEAR.pattern})",
    "(?P<month>0?[1-9]|1[0-2])",
    "(?P<day>0?[1-9]|[12][0-9]|3[01])",
)
_DIGIT_DATES = [  # how many words, and their pattern
    (5, re.compile(f"{_Y} [-/] {_M} [-/] {_D}")),
    (5, re.compile(f"{_M} [-/] {_D} [-/] {_Y}")),
    (5, re.compile(f"{_D} [-/] {_M} [-/] {_Y}")),
    (1, re.compile(f"(?=.{{8}}){_Y}{_M}{_D}")),
    (1, re.compile("(?P<decade>(?:1[0-9]|20)[0-9]0)s")),
    (2, re.compile("(?P<decade>(?:1[0-9]|20)[0-9]0) '?s")),
    (1, re.compile(_Y)),
]
_CONTEST = frozenset("win beat defeat lose lead trail draw tie score victory loss".split())


def value_mentions(tokens: Sequence[Token]) -> Iterator[Mention]:
    """Every reading of every span. They may overlap."""
    words = [token.text.lower() for token in tokens]
    for start, word in enumerate(words):
        if numbers.may_open_number(word):
            yield from _numeric(tokens, words, start)
        elif numbers.month(word):
            yield from _from_month(tokens, words, start)
        elif len(word) > 6 and _URL.fullmatch(word) and word.isprintable():
            value = (("value", Node(tokens[start].text, Kind.STRING)),)
            yield Mention(start, start + 1, Category.URL, "url", LIKELY, value)


def _numeric(tokens: Sequence[Token], words: list[str], start: int) -> Iterator[Mention]:
    word = words[start]
    form = "digits" if word[0].isdigit() else "words"
    if number := numbers.read_number(words, start):
        yield Mention(start, number.end, Category.QUANTITY, form, USUAL, _of(value=number.value))
    if word.isalpha() or word[-1].isalpha():
        if rank := numbers.read_ordinal(words, start):
            if words[rank.end : rank.end + 1] == ["century"]:
                yield _date(start, rank.end + 1, century=rank.value)
            yield Mention(start, rank.end, Category.ORDINAL, form, USUAL, _of(value=rank.value))
    if time := numbers.read_time(words, start):
        clock = (("time", Node(time.value, Kind.STRING)),)
        yield Mention(start, time.end, Category.DATE, "time", LIKELY, clock)
    if form == "digits":
        yield from _digit_date(words, start)
        yield from _from_day(words, start)
        yield from _score(tokens, words, start)


def _digit_date(words: list[str], start: int) -> Iterator[Mention]:
    if len(words[start]) < 4 and words[start + 1 : start + 2] not in (["-"], ["/"]):
        return
    for size, pattern in _DIGIT_DATES:
        if match := pattern.fullmatch(" ".join(words[start : start + size])):
            yield _date(start, min(start + size, len(words)), **match.groupdict())
            return


def _from_day(words: list[str], start: int) -> Iterator[Mention]:
    """The forms "5 June" and "5th of June , 2009"."""
    at = start + 1 + (words[start + 1 : start + 2] == ["of"])
    month = numbers.month(words[at]) if at < len(words) else None
    if month and (day := _DAY.fullmatch(words[start])):
        yield _with_year(words, start, at + 1, month=month, day=day[1])


def _from_month(tokens: Sequence[Token], words: list[str], start: int) -> Iterator[Mention]:
    """The forms "June", "June 2009" and "June 5 , 2009"."""
    fields: dict[str, str | int] = {"month": numbers.month(words[start]) or 0}
    end = start + 1
    if end < len(words) and (day := _DAY.fullmatch(words[end])):
        fields["day"], end = day[1], end + 1
    mention = _with_year(words, start, end, **fields)
    if len(mention.fields) > 1 or (start > 0 and tokens[start].text in numbers.MONTHS):
        yield mention


def _with_year(words: list[str], start: int, end: int, **fields: str | int) -> Mention:
    at = end + (words[end : end + 1] in ([","], ["of"]))
    if at < len(words) and _YEAR.fullmatch(words[at]):
        return _date(start, at + 1, year=words[at], **fields)
    return _date(start, end, **fields)


def _score(tokens: Sequence[Token], words: list[str], start: int) -> Iterator[Mention]:
    if match := re.fullmatch("([0-9]{1,3}) [-:] ([0-9]{1,3})", " ".join(words[start : start + 3])):
        if any(token.lemma in _CONTEST for token in tokens):
            points = _of(op1=match[1], op2=match[2])
            yield Mention(start, start + 3, Category.SCORE, "score", USUAL, points)


def _date(start: int, end: int, **fields: str | int) -> Mention:
    values = _of(**{role: str(int(value)) for role, value in fields.items()})
    return Mention(start, end, Category.DATE, " ".join(sorted(fields)), LIKELY, values)


def _of(**fields: str) -> Fields:
    return tuple([(role, Node(value, Kind.SYMBOL)) for role, value in fields.items()])
