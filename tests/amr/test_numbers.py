import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from amr_gs_allen.amr import numbers

quick = settings(max_examples=200, deadline=None, derandomize=True, database=None)


def words(text):
    return re.findall(r"-|[^ -]+", text)


@pytest.mark.parametrize(
    ("read", "text", "value", "length"),
    [
        (numbers.read_number, "1,200.50 dollars", "1200.50", 1),
        (numbers.read_number, "2.5 million people", "2500000", 2),
        (numbers.read_number, "3bn", "3000000000", 1),
        (numbers.read_number, "thirty-one days", "31", 3),
        (numbers.read_number, "two hundred and five", "205", 4),
        (numbers.read_number, "two hundred and counting", "200", 2),
        (numbers.read_number, "five thirty", "5", 1),
        (numbers.read_number, "two and a half million", "2500000", 5),
        (numbers.read_number, "three point one four", "3.14", 4),
        (numbers.read_number, "half a dozen", "6", 3),
        (numbers.read_ordinal, "21st", "21", 1),
        (numbers.read_ordinal, "twenty-first century", "21", 3),
        (numbers.read_year, "nineteen eighty-four", "1984", 4),
        (numbers.read_time, "five thirty pm", "17:30", 3),
        (numbers.read_time, "12:05 a.m.", "0:05", 2),
        (numbers.read_time, "seven fifty p. m.", "19:50", 4),
        (numbers.read_time, "09:15 sharp", "9:15", 1),
        (numbers.read_time, "quarter to six", "5:45", 3),
        (numbers.read_time, "four o'clock in the afternoon", "16:00", 2),
        (numbers.read_time, "noon", "12:00", 1),
    ],
)
def test_readings(read, text, value, length):
    assert read(words(text), 0) == (value, length)


@pytest.mark.parametrize("text", ["five thirty", "25:00", "half a cake", "ten"])
def test_not_certainly_times(text):
    assert numbers.read_time(words(text), 0) is None


@pytest.mark.parametrize("word", ["", "-", ".", "1,2", "1.2.3", "nan", "1e5", "²", "9" * 5000])
def test_not_numerals(word):
    assert numbers.numeral(word) is None


@quick
@given(st.integers(1, 10**13))
def test_spelled_numbers_are_read_back(value):
    for read, text in [
        (numbers.read_number, numbers.spell_number(value)),
        (numbers.read_number, f"{value:,}"),
        (numbers.read_ordinal, numbers.spell_ordinal(value)),
        (numbers.read_ordinal, numbers.spell_ordinal(value % 10**6, digits=True)),
    ]:
        expected = value % 10**6 if text[0].isdigit() and read is numbers.read_ordinal else value
        assert read(words(text), 0) == (str(expected), len(words(text)))


PIECES = "zero one five twenty hundred million and a half point - past to quarter pm p. m. oh first"


@quick
@given(st.lists(st.sampled_from(PIECES.split()) | st.text("0123456789.,:-²km", min_size=1)))
def test_readings_stay_inside_the_sentence(sentence):
    for start, word in enumerate(sentence):
        for read in numbers.read_number, numbers.read_ordinal, numbers.read_year, numbers.read_time:
            if reading := read(sentence, start):
                assert start < reading.end <= len(sentence)
                assert re.fullmatch(r"-?[0-9][0-9.:]*", reading.value)
                assert numbers.may_open_number(word)
