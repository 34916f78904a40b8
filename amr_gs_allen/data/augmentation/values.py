"""Swaps numbers, dates, clock times and addresses, in the text and the graph alike."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import partial
from random import Random
from string import ascii_lowercase, digits

from amr_gs_allen.amr import numbers
from amr_gs_allen.amr.graph import Kind
from amr_gs_allen.amr.numbers import Reading, spell_number, spell_ordinal
from amr_gs_allen.amr.sentence import Example
from amr_gs_allen.data.augmentation.base import Augmenter, Edit, Variant, edited, relabelled
from amr_gs_allen.data.words import ADDRESS

Reader = Callable[[Sequence[str], int], Reading | None]
Swap = tuple[str, str]  # new text, and its value

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DATE_ROLES = frozenset({"year", "month", "day", "weekday"})
_FIXED_ROLES = _DATE_ROLES | {"decade", "century", "quarter", "year2", "li", "time"}
_HALF_DAY = re.compile(r"[ap]\.? ?m\.?$")
_ENDINGS = ("com", "org", "net", "io", "edu", "gov", "co.uk", "de")


class SwapValues(Augmenter):
    """Swaps each value that the text states once, wherever the graph has it."""

    def readers(self, role: str, parent: str, label: str) -> Sequence[Reader]:
        """The ways in which the text may state a node; none if it is not this augmenter's kind."""
        raise NotImplementedError

    def draw(self, old: str, value: str, role: str, parent: str, rng: Random) -> Swap | None:
        """What replaces the lower-case text `old`. Next to a symbol, it has to stay in digits."""
        raise NotImplementedError

    def vary(self, example: Example, rng: Random) -> Variant | None:
        graph, tokens, text = example.graph, example.sentence.tokens, example.sentence.text
        uses = defaultdict(list)
        for edge in graph.edges:
            if edge.role == "weekday" or not graph.nodes[edge.target].is_concept:
                uses[graph.nodes[edge.target].label].append(edge)
        words = [token.text.lower() for token in tokens]
        edits: list[Edit] = []
        labels: dict[int, str] = {}
        for value, edges in uses.items():
            places = {(edge.role, graph.nodes[edge.source].label) for edge in edges}
            role, parent = min(places)
            readers = self.readers(role, parent, value) if len(places) == 1 else ()
            spans = [span for read in readers for span in _mentions(words, value.lower(), read)]
            if len(spans) != 1:
                continue
            first, last = spans[0]
            start, end = tokens[first].start, tokens[last - 1].end
            old = text[start:end]
            swap = self.draw(old.lower(), value, role, parent, rng)
            if not swap or swap[1] in uses or swap[1] in labels.values():
                continue
            around = text[max(0, start - 1) : start] + text[end : end + 1]
            glued = around.strip(" ,.?!") and swap[0][:1].isdigit() != old[:1].isdigit()
            in_strings = (
                n.kind is Kind.STRING and n.label != value and old in n.label for n in graph.nodes
            )
            if glued or any(in_strings) or any(start < b and a < end for a, b, _ in edits):
                continue
            new = (
                swap[0][0].upper() + swap[0][1:]
                if old[:1].isupper() and role != "value"
                else swap[0]
            )
            edits.append((start, end, new))
            labels.update((edge.target, swap[1]) for edge in edges)
        return (edited(text, edits), relabelled(graph, labels)) if edits else None


def _mentions(words: Sequence[str], value: str, read: Reader) -> Iterator[tuple[int, int]]:
    at = 0
    while at < len(words):
        reading = read(words, at)
        if reading and reading.value == value:
            yield at, reading.end
        at = reading.end if reading else at + 1


def _numeric(read: Reader) -> Reader:
    return lambda words, at: read(words, at) if numbers.may_open_number(words[at]) else None


def _read_month(words: Sequence[str], at: int) -> Reading | None:
    month = numbers.month(words[at])
    return Reading(str(month), at + 1) if month else None


def _read_word(words: Sequence[str], at: int) -> Reading:
    return Reading(words[at], at + 1)


_NUMBER, _ORDINAL = _numeric(numbers.read_number), _numeric(numbers.read_ordinal)
_TIME = _numeric(partial(numbers.read_time, bare=True))


@Augmenter.register("numbers")
class SwapNumbers(SwapValues):
    """Quantities, percentages and ordinals, in digits or in words, of about the same size."""

    def readers(self, role: str, parent: str, label: str) -> Sequence[Reader]:
        if role in _FIXED_ROLES or parent == "name" or not label[:1].isdigit():
            return ()
        if parent == "ordinal-entity":
            return (_ORDINAL,)
        return () if label in ("0", "1") else (_NUMBER,)  # "one" governs a singular

    def draw(self, old: str, value: str, role: str, parent: str, rng: Random) -> Swap | None:
        in_digits = old[:1].isdigit() != (rng.random() < 0.25)
        if parent == "ordinal-entity":
            rank = rng.randint(1, rng.choice((10, 30, 100)))
            return spell_ordinal(rank, digits=in_digits), str(rank)
        if old.startswith(("hundred", "thousand", "dozen", "half")) or old[1:].startswith("illion"):
            return None  # "a hundred", "several million"
        size = float(value)
        if size >= 10**6 and rng.random() < 0.8:
            scale, power = rng.choice((("million", 6), ("million", 6), ("billion", 9)))
            count = Decimal(rng.randint(2, rng.choice((20, 999)))).scaleb(
                -rng.randint(0, in_digits)
            )
            shown = f"{count.normalize():f}" if in_digits else spell_number(int(count))
            return f"{shown} {scale}", str(int(count.scaleb(power)))
        if "." in value:
            decimal = f"{rng.uniform(0, 2 * size + 1):.{len(value.partition('.')[2])}f}"
            return decimal, decimal
        most = 99 if parent == "percentage-entity" else max(rng.choice((12, 99)), int(3 * size))
        number = rng.randint(2, min(most, 10**12))
        if number > 999 and (not in_digits or rng.random() < 0.5):
            number = round(number, 2 - len(str(number)))
        if not in_digits:
            return spell_number(number), str(number)
        return f"{number:,}" if rng.random() < 0.7 else str(number), str(number)


@Augmenter.register("dates")
class SwapDates(SwapValues):
    """Years, months, days and weekdays, each in the form that it had."""

    def readers(self, role: str, parent: str, label: str) -> Sequence[Reader]:
        if parent != "date-entity":
            return ()
        by_role: dict[str, Sequence[Reader]] = {
            "year": (_read_word,) if len(label) == 4 else (),
            "month": (_read_month, _NUMBER),
            "day": (_NUMBER, _ORDINAL),
            "weekday": (_read_word,),
        }
        return by_role.get(role, ())

    def draw(self, old: str, value: str, role: str, parent: str, rng: Random) -> Swap | None:
        if role == "weekday":
            weekday = rng.choice(_WEEKDAYS)
            return weekday, weekday
        if role == "year":
            year = str(rng.randint(rng.choice((1500, 1900, 1980)), 2040))
            return year, year
        number = rng.randint(1, 12 if role == "month" else 28)
        if old.isdigit():
            return str(number).zfill(len(old) if old[0] == "0" else 1), str(number)
        if role == "day":
            return spell_ordinal(number, digits=old[:1].isdigit()), str(number)
        name = numbers.MONTHS[number - 1].lower()
        return (name[:3] + "." if old.endswith(".") else name), str(number)


@Augmenter.register("times")
class SwapTimes(SwapValues):
    """Clock times, with "am" or "pm" if they had it."""

    def readers(self, role: str, parent: str, label: str) -> Sequence[Reader]:
        return (_TIME,) if role == "time" and ":" in label else ()

    def draw(self, old: str, value: str, role: str, parent: str, rng: Random) -> Swap | None:
        half_day = _HALF_DAY.search(old)
        alone = numbers.read_time(re.findall(r"[\w:']+", old) or [""], 0, bare=True)
        if not half_day and (
            alone is None or alone.value != value or old.startswith(("noon", "mid"))
        ):
            return None  # other words, such as "in the evening", have a part in the value
        hour, minutes = rng.randint(1, 12), rng.choice((0, 0, 15, 30, 30, 45, rng.randint(10, 59)))
        if not old[:1].isdigit():
            shown = spell_number(hour) + (f" {spell_number(minutes)}" if minutes else "")
            shown += "" if minutes or half_day else " o'clock"
        else:
            shown = str(hour) if half_day and not minutes else f"{hour}:{minutes:02}"
        if half_day:
            letter = rng.choice("ap")
            shown, hour = f"{shown} {letter}{half_day[0][1:]}", hour % 12 + 12 * (letter == "p")
        return shown, f"{hour}:{minutes:02}"


@Augmenter.register("addresses")
class SwapAddresses(SwapValues):
    """URLs and e-mail addresses."""

    def readers(self, role: str, parent: str, label: str) -> Sequence[Reader]:
        return (_read_word,) if role == "value" and ADDRESS.fullmatch(label) else ()

    def draw(self, old: str, value: str, role: str, parent: str, rng: Random) -> Swap | None:
        def word(letters: str = ascii_lowercase) -> str:
            return "".join(rng.choices(letters, k=rng.randint(2, 9)))

        host = f"{word()}.{rng.choice(_ENDINGS)}"
        if "@" in old:
            address = f"{word()}@{host}"
        else:
            path = rng.choice(
                ("", f"/{word()}", f"/~{word()}.html", f"/{word()}?id={word(digits)}")
            )
            address = rng.choice(("http://", "https://", "https://www.", "www.")) + host + path
        return address, address
