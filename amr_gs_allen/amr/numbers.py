"""Numbers, ordinals, months and clock times, read from words as AMR writes them.

Each `read_*` function takes a sentence's lower-case words and a position, and gives the longest
reading that starts there. Hyphens are words of their own.
"""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_SHORT_SCALES = {"k": 10**3, "m": 10**6, "mn": 10**6, "mln": 10**6, "bn": 10**9, "bln": 10**9}
_VALUES = {word: value for value, word in enumerate(_SMALL)}
_VALUES |= {word: 20 + 10 * index for index, word in enumerate(_TENS)}
_MULTIPLIERS = {"dozen": 12, "hundred": 100}
_IRREGULAR_ORDINALS = {
    "one": "first",
    "two": "second",
    "three": "third",
    "five": "fifth",
    "eight": "eighth",
    "nine": "ninth",
    "twelve": "twelfth",
}
MONTHS = tuple(
    """January February March April May June July August September October November
    December""".split()
)
_MONTHS = {
    spelling: number
    for number, name in enumerate(MONTHS, 1)
    for spelling in (name.lower(), name[:3].lower())
} | {"sept": 9}
_DIGITS = re.compile(r"-?(?:[0-9]{1,3}(?:,[0-9]{3}){1,7}|[0-9]{1,24}|(?=\.))(?:\.[0-9]{1,24})?")
_ORDINAL_DIGITS = re.compile(r"([0-9][0-9,]{0,12})(?:st|nd|rd|th)")
_SHORT_SCALED = re.compile(r"([0-9][0-9.,]{0,12})([a-z]{1,3})")
_CLOCK = re.compile(r"([0-9]{1,2})(?:[:.]([0-5][0-9]))?(:[0-5][0-9])?")
_HALF_DAYS = {"am": 0, "a.m": 0, "pm": 12, "p.m": 12}
_DAY_PARTS = {"morning": 0, "afternoon": 12, "evening": 12, "night": 12, "tonight": 12}
_NAMED_TIMES = {"noon": "12:00", "midday": "12:00", "midnight": "0:00"}
_LONGEST_NUMBER = 32  # words


def _ordinal_word(cardinal: str) -> str:
    return _IRREGULAR_ORDINALS.get(cardinal) or re.sub("y$", "ie", cardinal) + "th"


_CARDINALS = {_ordinal_word(word): word for word in (*_VALUES, *SCALES, "hundred")}
_OPENERS = frozenset(
    {*_VALUES, *SCALES, *_MULTIPLIERS, *_CARDINALS, *_NAMED_TIMES, "half", "quarter"}
)


class Reading(NamedTuple):
    """A value as a graph spells it, and the position after its last word."""

    value: str
    end: int


def may_open_number(word: str) -> bool:
    """False where no `read_*` function can succeed: a quick test for callers' loops."""
    return word in _OPENERS or word.lstrip("-.")[:1].isdigit()


def numeral(word: str) -> str | None:
    """The value of one word in digits: "1,200.50" is "1200.50", and "007" is "7"."""
    if not _DIGITS.fullmatch(word):
        return None
    return f"{Decimal(word.replace(',', '')):f}"


def month(word: str) -> int | None:
    return _MONTHS.get(word.removesuffix("."))


def read_number(words: Sequence[str], start: int) -> Reading | None:
    """A cardinal: "1,200", "2.5 million", "thirty - one", "two hundred and five", "3bn"."""
    word = words[start]
    if (digits := numeral(word)) is not None:
        value, end = Decimal(digits), start + 1
        in_money = start > 0 and words[start - 1] in ("$", "£", "€", "¥")
        scales = SCALES | _MULTIPLIERS | (_SHORT_SCALES if in_money else {"bn": 10**9})
        while (scale := _at(words, _past_hyphen(words, end))) in scales and end < start + 4:
            value, end = value * scales[scale], _past_hyphen(words, end) + 1
        return Reading(digits if end == start + 1 else _plain(value), end)
    short = _SHORT_SCALED.fullmatch(word)
    if short and short[2] in _SHORT_SCALES and (digits := numeral(short[1])) is not None:
        return Reading(_plain(Decimal(digits) * _SHORT_SCALES[short[2]]), start + 1)
    if word == "half" and _at(words, start + 1) == "a":
        scale = _at(words, start + 2)
        if size := SCALES.get(scale) or _MULTIPLIERS.get(scale):
            return Reading(str(size // 2), start + 3)
    whole = _read_words(words, start)
    return whole and _with_fraction(words, whole)


def read_ordinal(words: Sequence[str], start: int) -> Reading | None:
    """An ordinal's rank: "21st", "third", "twenty - first"."""
    if digits := _ORDINAL_DIGITS.fullmatch(words[start]):
        return Reading(str(int(digits[1].replace(",", ""))), start + 1)
    window = words[start : start + _LONGEST_NUMBER]
    last = next((index for index, word in enumerate(window) if word in _CARDINALS), None)
    if last is None:
        return None
    reading = _read_words([*window[:last], _CARDINALS[window[last]]], 0)
    if reading is None or reading.end <= last:
        return None
    return Reading(reading.value, start + reading.end)


def read_year(words: Sequence[str], start: int) -> Reading | None:
    """A year as it is said: "nineteen eighty - four", "twenty twenty"."""
    century = _VALUES.get(words[start], 0)
    rest = _read_minutes(words, start + 1) if 15 <= century <= 20 else None
    return rest and Reading(str(100 * century + rest[0]), rest[1])


def read_time(words: Sequence[str], start: int, *, bare: bool = False) -> Reading | None:
    """A time on the 24-hour clock: "10:30", "five thirty pm", "half past six", "noon".

    "five" and "five thirty" are times only if `bare`, since nothing in them says so.
    """
    if words[start] in _NAMED_TIMES:
        return Reading(_NAMED_TIMES[words[start]], start + 1)
    offset, at = _read_offset(words, start)
    word = _at(words, at)
    clock = _CLOCK.fullmatch(word)
    hour = int(clock[1]) if clock else _VALUES.get(word, 99)
    if hour > 24:
        return None
    minutes, end = int(clock[2] or 0) if clock else 0, at + 1
    if not (clock and clock[2]) and not offset:
        minutes, end = _read_minutes(words, _past_hyphen(words, end)) or (0, end)
    certain = ":" in word or words[start] in ("half", "quarter") or "past" in words[start:at]
    if _at(words, end) in ("o'clock", "oclock"):
        certain, end = True, end + 1
    half_day, end = _read_half_day(words, end)
    if minutes > 59 or not (certain or bare or half_day is not None):
        return None
    if half_day is not None and hour <= 12:
        hour = hour % 12 + half_day
    elif words[end - 1].removesuffix(".") not in _HALF_DAYS and hour <= 12:
        hour = _in_day_part(words, end, hour)
    hour, minutes = divmod((60 * hour + minutes + offset) % (24 * 60), 60)
    return Reading(f"{hour}:{minutes:02}{clock[3] or '' if clock else ''}", end)


def spell_number(value: int, *, conjunction: bool = True) -> str:
    """A natural number in words: 205 is "two hundred and five", or lacks the "and"."""
    if value < 20:
        return _SMALL[value]
    if value < 100:
        return _TENS[value // 10 - 2] + (f"-{_SMALL[value % 10]}" if value % 10 else "")
    name, size = max(
        (scale for scale in (("hundred", 100), *SCALES.items()) if scale[1] <= value),
        key=lambda scale: scale[1],
    )
    count, rest = divmod(value, size)
    words = f"{spell_number(count, conjunction=conjunction)} {name}"
    joint = " and " if conjunction and rest < 100 else " "
    return words + joint + spell_number(rest, conjunction=conjunction) if rest else words


def spell_ordinal(value: int, *, digits: bool = False) -> str:
    """21 is "twenty-first", or "21st"."""
    words = re.sub(r"[a-z]+$", lambda last: _ordinal_word(last[0]), spell_number(value))
    return f"{value}{words[-2:]}" if digits else words


def _read_words(words: Sequence[str], start: int) -> Reading | None:
    total = group = 0
    room = largest = 10**15  # the next small word must be below `room`, a scale below `largest`
    at = end = start
    while at < start + _LONGEST_NUMBER:
        word = _at(words, at)
        if _VALUES.get(word, room) < room and (word != "zero" or at == start):
            group += _VALUES[word]
            room = 10 if _VALUES[word] >= 20 else 0
        elif word in _MULTIPLIERS and (0 < group < 100 or at == start):
            group, room = (group or 1) * _MULTIPLIERS[word], 100 if word == "hundred" else 0
        elif SCALES.get(word, largest) < largest and (group or at == start):
            largest = SCALES[word]
            total, group, room = total + (group or 1) * largest, 0, 100
        else:
            break
        end = at + 1
        at = end + 1 if room == 100 and _at(words, end) == "and" else _past_hyphen(words, end)
    return Reading(str(total + group), end) if end > start else None


def _with_fraction(words: Sequence[str], whole: Reading) -> Reading:
    """Carry on through "point five" or "and a half", and a scale after them."""
    end, digits = whole.end, ""
    if list(words[end : end + 3]) == ["and", "a", "half"] and int(whole.value) < 100:
        end, digits = end + 3, "5"
    elif _at(words, end) == "point":
        while _VALUES.get(_at(words, end + 1), 10) < 10 and len(digits) < 8:
            end, digits = end + 1, digits + str(_VALUES[words[end + 1]])
        end += 1
    if not digits:
        return whole
    scale = SCALES.get(_at(words, end))
    return Reading(_plain(Decimal(f"{whole.value}.{digits}") * (scale or 1)), end + bool(scale))


def _read_minutes(words: Sequence[str], start: int) -> tuple[int, int] | None:
    """Two spoken digits: "oh five", "fifteen", "forty - five"."""
    word = _at(words, start)
    if word in ("oh", "o", "zero") and _VALUES.get(_at(words, start + 1), 10) < 10:
        return _VALUES[words[start + 1]], start + 2
    if _VALUES.get(word, 0) < 10:
        return None
    after = _past_hyphen(words, start + 1)
    unit = _VALUES.get(_at(words, after), 0)
    if _VALUES[word] >= 20 and 0 < unit < 10:
        return _VALUES[word] + unit, after + 1
    return _VALUES[word], start + 1


def _read_offset(words: Sequence[str], start: int) -> tuple[int, int]:
    """The minutes of "quarter to" or "ten past", and where the hour stands."""
    word = words[start]
    if word in ("half", "quarter"):
        minutes, end = 30 if word == "half" else 15, start + 1
    else:
        minutes, end = _read_minutes(words, start) or (5 if word == "five" else 0, start + 1)
    end = _past_hyphen(words, end)
    if minutes and _at(words, end) == "past":
        return minutes, _past_hyphen(words, end + 1)
    if word == "quarter" and _at(words, end) in ("to", "after"):
        return 15 if words[end] == "after" else -15, end + 1
    return 0, start


def _read_half_day(words: Sequence[str], start: int) -> tuple[int | None, int]:
    """0 for "am" and 12 for "pm", also when spelled "p. m." or "p m"."""
    for end in (start + 1, start + 2, start + 3):
        spelling = "".join(words[start:end]).removesuffix(".")
        if spelling in _HALF_DAYS and end <= len(words):
            return _HALF_DAYS[spelling], end
    return None, start


def _in_day_part(words: Sequence[str], start: int, hour: int) -> int:
    """The hour that a following "in the evening" or "tonight" makes of it."""
    for word in words[start : start + 3]:
        if word in _DAY_PARTS:
            small_hours = word.endswith("night") and hour % 12 < 5
            return hour % 12 + (0 if small_hours else _DAY_PARTS[word])
    return hour


def _at(words: Sequence[str], index: int) -> str:
    return words[index] if index < len(words) else ""


def _past_hyphen(words: Sequence[str], index: int) -> int:
    return index + (_at(words, index) == "-")


def _plain(value: Decimal) -> str:
    return f"{value.normalize():f}"
