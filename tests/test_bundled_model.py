"""The model in the package, on sentences that are in none of its training files."""

import re
import tarfile

import pytest

from amr_gs_allen import Parser
from amr_gs_allen.amr.corpus import read_entries
from amr_gs_allen.pretrained import BUNDLED
from amr_gs_allen.scoring.scorer import score


@pytest.fixture(scope="module")
def parser():
    return Parser.load(BUNDLED, device="cpu")


def test_the_archive_is_small_and_names_no_machine():
    assert BUNDLED.stat().st_size <= 48_000_000
    with tarfile.open(BUNDLED) as tar:
        assert not re.search(rb'"/\w', tar.extractfile("config.json").read())


def test_the_papers_example(parser):
    gold = "(o / obligate-01 :ARG2 (g / go-02 :ARG0 (b / boy) :polarity -))"
    assert score([parser.parse("The boy must not go.").penman], [gold])["smatch"].f1 == 1


@pytest.mark.parametrize(
    ("sentence", "parts"),
    [
        ("Zoë met Łukasz Nowak in São Paulo.", [':op1 "Zoë"', ':op2 "Nowak"', ':op1 "São"']),
        ("The company sold 2.5 million phones.", [":quant 2500000"]),
        ("She has thirty-one cats.", [":quant 31"]),
        ("Prices rose by 12.5%.", ["percentage-entity", ":value 12.5"]),
        ("He won the twenty-third race.", ["ordinal-entity", ":value 23"]),
        ("We met on July 14, 1986.", [":year 1986", ":month 7", ":day 14"]),
        ("The ferry leaves at 10:35.", [':time "10:35"']),
        ("Call me at 5 pm.", [':time "17:00"']),
        ("See https://example.org/a?b=1 for details.", [':value "https://example.org/a?b=1"']),
        ("The owl cannot fly.", ["possible-01", ":polarity -"]),
        ("You should rest.", ["recommend-01"]),
    ],
)
def test_names_numbers_negation_and_modality(parser, sentence, parts):
    graph = parser.parse(sentence).penman
    assert [part for part in parts if part not in graph] == [], graph


def test_tokenised_text_and_markup_change_nothing(parser):
    texts = [
        "I don't like Ana's cat.",
        "I do n't like Ana 's cat .",
        "I don’t like <i>Ana</i>'s cat.",
    ]
    assert len({parse.penman for parse in parser.parse(texts)}) == 1


def test_the_little_prince_dev_score_holds(parser, corpora):
    entries = list(read_entries(corpora / "amr" / "little-prince" / "dev.txt"))
    graphs = [parse.penman for parse in parser.parse([entry.sentence for entry in entries])]
    assert score(graphs, [e.text for e in entries], ignore_wiki=True)["smatch"].f1 > 0.72
