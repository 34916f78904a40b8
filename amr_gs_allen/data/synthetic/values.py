"""Slot fillers that are computed: numbers, dates, clock times and addresses.

Each maker takes the random source and whether the text is speech, which has no digits, and returns
the words and their graph in shorthand.
"""

from collections.abc import Callable
from decimal import Decimal
from random import Random

from amr_gs_allen.amr.numbers import MONTHS, SCALES, spell_number, spell_ordinal

Maker = Callable[[Random, bool], tuple[str, str]]

_ADDRESS_WORDS = (
    "harbor maple travel books city news help shop docs blue north garden studio market tickets "
    "library photo recipes data alpine river jobs clinic school forum sales info orders team"
).split()
_ENDINGS = "com com org net edu gov io co.uk de info".split()


def _cardinal(value: int, random: Random, spoken: bool) -> str:
    if spoken or random.random() < (0.65 if value <= 12 else 0.4 if value < 1000 else 0.15):
        words = spell_number(value, conjunction=random.random() < 0.7)
        return words.replace("-", " ") if spoken else words
    return f"{value:,}" if random.random() < 0.75 else str(value)


def _nth(value: int, random: Random, spoken: bool) -> str:
    words = spell_ordinal(value)
    if spoken:
        return words.replace("-", " ")
    return words if random.random() < 0.55 else f"{value}{words[-2:]}"


def _between(low: int, high: int, write: Callable[[int, Random, bool], str] = _cardinal) -> Maker:
    def make(random: Random, spoken: bool) -> tuple[str, str]:
        value = random.randint(low, high)
        return write(value, random, spoken), str(value)

    return make


def _digits(value: int, random: Random, spoken: bool) -> str:
    return _cardinal(value, random, spoken) if spoken else str(value)


def _year(value: int, random: Random, spoken: bool) -> str:
    century, rest = divmod(value, 100)
    if spoken and rest >= 10 and (century < 20 or random.random() < 0.5):
        return f"{spell_number(century)} {spell_number(rest)}".replace("-", " ")
    return _digits(value, random, spoken)


def _hundreds(random: Random, spoken: bool) -> tuple[str, str]:
    value = random.choice(
        [random.randint(100, 999), random.randint(1, 9) * 100, random.randint(10, 99) * 100]
        + [random.randint(1, 90) * 1000, random.randint(1000, 99999)]
    )
    return _cardinal(value, random, spoken), str(value)


def _decimal(random: Random, spoken: bool) -> tuple[str, str]:
    whole, tenths = random.randint(0, random.choice([9, 9, 60])), random.randint(1, 9)
    said = f"{_cardinal(whole, random, True)} point {spell_number(tenths)}"
    return said if spoken else f"{whole}.{tenths}", f"{whole}.{tenths}"


def _millions(random: Random, spoken: bool) -> tuple[str, str]:
    words, value = random.choice([_decimal, _between(1, 12), _between(13, 400)])(random, spoken)
    scale = random.choice(["million", "million", "billion"])
    return f"{words} {scale}", str(int(Decimal(value) * SCALES[scale]))


def _price(random: Random, spoken: bool) -> tuple[str, str]:
    if spoken or random.random() < 0.7:
        return _between(2, random.choice([50, 900]), _digits)(random, spoken)
    price = f"{random.randint(1, 120)}.{random.choice([25, 49, 75, 95, 99])}"
    return price, price


def _month(random: Random, spoken: bool) -> tuple[str, str]:
    month = random.randint(1, 12)
    return MONTHS[month - 1], f"date-entity :month {month}"


def _date(random: Random, spoken: bool) -> tuple[str, str]:
    name, graph = _month(random, spoken)
    day = random.randint(1, {"Fe": 28, "Ap": 30, "Ju": 30, "Se": 30, "No": 30}.get(name[:2], 31))
    nth = _nth(day, random, spoken)
    wordings = [f"{name} {nth}", f"the {nth} of {name}"]
    if not spoken:
        short = name if len(name) < 6 else f"{name[:3]}."
        wordings += [f"{name} {day}", f"{day} {name}", f"{short} {day}"]
    return random.choice(wordings), f"{graph} :day {day}"


def _full_date(random: Random, spoken: bool) -> tuple[str, str]:
    words, graph = _date(random, spoken)
    year = random.randint(1890, 2035)
    comma = "" if words[0].isdigit() else ","
    return f"{words}{comma} {_year(year, random, spoken)}", f"{graph} :year {year}"


def _clock(random: Random, spoken: bool) -> tuple[str, str]:
    """A time that says "pm" is put on the 24-hour clock; any other keeps its hour."""
    hour = random.randint(1, 11)
    minute = random.choice([0, 0, 0, 0, 30, 30, 15, 45, 10, 20, 25, 40, 50, 55])
    said = spell_number(hour) + (f" {_cardinal(minute, random, True)}" if minute else "")
    written = f"{hour}:{minute:02}"
    style = random.random()
    if style < 0.45:
        late = random.random() < 0.55
        marks = ["{}m", "{}. m."] if spoken else ["{}.m.", "{}m", "{}M"]
        mark = random.choice(marks).format("p" if late else "a")
        start = said if spoken else written if minute else random.choice([written, hour, said])
        words = f"{start} {mark.upper() if 'M' in mark else mark}"
        hour += 12 * late
    elif style < 0.6 and not spoken:
        hour, minute = random.randint(0, 23), random.randint(0, 59)
        words = f"{hour}:{minute:02}"
    elif not minute:
        words = f"{_cardinal(hour, random, spoken)} o'clock"
    else:
        idioms = {
            15: f"a quarter past {spell_number(hour)}",
            30: f"half past {spell_number(hour)}",
            45: f"a quarter to {spell_number(hour + 1)}",
        }
        words = random.choice([said if spoken else written, said, idioms.get(minute, said)])
    return words, f'date-entity :time "{hour}:{minute:02}"'


def _host(random: Random) -> str:
    words = random.sample(_ADDRESS_WORDS, random.randint(1, 2))
    return f"{random.choice(['', '-']).join(words)}.{random.choice(_ENDINGS)}"


def _url(random: Random, spoken: bool) -> tuple[str, str]:
    url = random.choice(["www.", "http://", "https://", "https://www."]) + _host(random)
    if path := random.sample(_ADDRESS_WORDS, random.randint(0, 2)):
        url += (
            "/" + "/".join(path) + random.choice(["", "", ".html", f"?id={random.randint(1, 99)}"])
        )
    return url, f'url-entity :value "{url}"'


def _email(random: Random, spoken: bool) -> tuple[str, str]:
    user = random.choice("._").join(random.sample(_ADDRESS_WORDS, random.randint(1, 2)))
    address = f"{user}{random.choice(['', '', random.randint(1, 99)])}@{_host(random)}"
    return address, f'email-address-entity :value "{address}"'


def _phone(random: Random, spoken: bool) -> tuple[str, str]:
    area = random.randint(201, 989)
    number = random.choice(["", f"{area}-", f"1-{area}-"]) + f"555-{random.randint(0, 9999):04}"
    return number, f'phone-number-entity :value "{number}"'


MAKERS: dict[str, Maker] = {
    "few": _between(2, 9),
    "num": _between(2, 99),
    "tens": _between(10, 60),
    "per-hundred": _between(1, 100, _digits),
    "digits": _between(101, 999, _digits),
    "hundreds": _hundreds,
    "decimal": _decimal,
    "millions": _millions,
    "price": _price,
    "nth": _between(1, 6, _nth),
    "high-nth": _between(1, 31, _nth),
    "year-number": _between(1900, 2030, _year),
    "month": _month,
    "date": _date,
    "full-date": _full_date,
    "clock": _clock,
    "url": _url,
    "email": _email,
    "phone": _phone,
}
