"""Scoring the JSON lines that the parser writes."""

import json

import pytest

from amr_gs_allen.errors import InputError
from amr_gs_allen.scoring.files import score_files

GOLD = "# ::snt It rains.\n(r / rain-01)\n\n# ::snt Cats run.\n(r / run-02 :ARG0 (c / cat))\n"
RAIN = {"id": 1, "sentence": "It rains.", "penman": "(r / rain-01)"}
CATS = {"sentence": "Cats run.", "penman": "(r / run-01\n    :ARG0 (c / cat))"}


@pytest.fixture
def scored(tmp_path):
    def run(*records, name="pred.jsonl"):
        (tmp_path / "gold.txt").write_text(GOLD)
        (tmp_path / name).write_text("".join(json.dumps(each) + "\n" for each in records))
        return score_files(tmp_path / name, tmp_path / "gold.txt")

    return run


def test_graphs_are_scored(scored):
    assert scored(RAIN, CATS)["smatch"].f1 == pytest.approx(5 / 6)


@pytest.mark.parametrize(
    "record", [{"error": "too long", "penman": None}, {"error": "x"}, {"penman": "(a / b\n:c)"}]
)
def test_a_missing_or_malformed_graph_counts_as_empty(scored, record):
    report = scored(RAIN, record)
    assert report["smatch"].recall == pytest.approx(2 / 6)
    assert "pred.jsonl:2:" in report.pairs[1].unreadable


@pytest.mark.parametrize("record", [[], "text", 3, {"sentence": "Cats run."}, {"penman": 3}])
def test_another_kind_of_record_is_an_error(scored, record):
    with pytest.raises(InputError, match="pred.jsonl:2: not a JSON object with a graph"):
        scored(RAIN, record)


def test_sentences_are_checked(scored):
    with pytest.raises(InputError, match="entry 1 is out of step"):
        scored(CATS, RAIN)


def test_json_under_another_name_is_not_scored_as_zero(scored):
    with pytest.raises(InputError, match="looks like JSON lines"):
        scored(RAIN, CATS, name="pred.txt")
