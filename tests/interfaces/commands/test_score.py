import json

import pytest

from amr_gs_allen.amr.corpus import format_entry
from amr_gs_allen.interfaces.cli import main
from amr_gs_allen.scoring.files import score_files

ONE = ("Chapter 1.", "(c / chapter :mod 1)")
TWO = ("Chapter 2.", "(c / chapter :mod 2)")
CAT = ("The <i>cat</i> (Rex) won't run.", "(r / run-02 :polarity - :ARG0 (c / cat :wiki -))")
DOG = ("the cat -LRB- Rex -RRB- wo n't run .", "(r / run-02 :polarity - :ARG0 (d / dog))")


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(pred, gold, *options):
        for name, entries in [("pred", pred), ("gold", gold)]:
            texts = (
                format_entry({"id": f"{name}{i}", "snt": sentence}, graph)
                for i, (sentence, graph) in enumerate(entries, 1)
            )
            (tmp_path / name).write_text("\n\n".join(texts))
        return main(["score", "pred", "gold", *options]), *capsys.readouterr()

    return run


def test_json_and_python_agree_despite_other_ids_and_tokens(run):
    status, out, err = run([ONE, DOG], [ONE, CAT], "--json")
    expected = {"matched": 7, "pred_triples": 8, "gold_triples": 9}
    expected |= {"f1": 14 / 17, "precision": 7 / 8, "recall": 7 / 9}
    assert (status, json.loads(out), err) == (0, {"smatch": expected}, "")
    assert score_files("pred", "gold").as_dict() == json.loads(out)


def test_every_option_in_a_table_and_in_json(run):
    options = ["--fine-grained", "--ignore-wiki", "--per-sentence", "--compare", "gold"]
    lines = [
        " ".join(line.split()) for line in run([ONE, DOG], [ONE, CAT], *options)[1].split("\n")
    ]
    assert {
        "2 (gold2): F1 80.00, matched 4, predicted 5, gold 5",
        "missing instance(c, cat)",
        "extra instance(d, dog)",
        "Smatch 87.50 87.50 87.50 7 8 8",
        "NER - - - 0 0 0",
    } <= set(lines)
    assert any(line.startswith("Smatch 87.50 100.00 -12.50 -20.00 to +0.00") for line in lines)
    result = json.loads(run([ONE, DOG], [ONE, CAT], *options, "--json")[1])
    assert result["comparison"]["smatch"]["difference"] == -0.125
    assert result["sentences"][1]["missing"] == [["c", ":instance", "cat"]]
    assert result["negations"]["f1"] == 1 and "wiki" not in result


@pytest.mark.parametrize(
    ("pred", "gold", "message"),
    [
        ([ONE, CAT], [ONE, TWO, CAT], "pred:7: entry 2 is out of step"),
        ([CAT, TWO, ONE], [CAT, ONE, TWO], "pred:7: entry 2 is out of step"),
        ([TWO], [ONE], "pred:3: entry 1 is out of step"),
        ([CAT], [ONE], "pred:3: entry 1 is out of step"),
        ([ONE], [ONE, TWO], "gold:7: entry 2 has no partner"),
        ([ONE, TWO], [ONE], "pred:7: entry 2 has no partner"),
        ([ONE], [("Chapter 1.", "(c / chapter\n :mod (c / one))")], "gold:4: variable 'c'"),
        ([], [ONE], "pred: holds no graphs"),
    ],
)
def test_errors(run, pred, gold, message):
    status, out, err = run(pred, gold)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_the_sentence_check_can_be_turned_off(run):
    assert run([CAT], [ONE], "--no-sentence-check")[0] == 0


@pytest.mark.parametrize("solver", ["exact", "smatch-package"])
@pytest.mark.parametrize("graph", ["(c / chapter", ""])
def test_an_unreadable_prediction_counts_as_empty(run, graph, solver):
    status, out, err = run([(ONE[0], graph), TWO], [ONE, TWO], "--json", "--solver", solver)
    result = json.loads(out)["smatch"]
    assert (status, result["precision"], result["recall"], result["unreadable"]) == (0, 1, 0.5, 1)
    assert "warning: pred:" in err and "counts as empty" in err


def test_a_pair_past_the_work_limit_is_shown_with_its_bounds(run):
    pair = [("s", "(a / x :op1 (b / y))")], [("s", "(a / y :op1 (b / x))")]
    _, out, err = run(*pair, "--work-limit", "0")
    assert "50.00 to 100.00" in out and "not exact: 2 to 4" in err
    assert json.loads(run(*pair, "--work-limit", "0", "--json")[1])["smatch"]["f1_upper_bound"] == 1
    assert "upper_bound" not in run(*pair, "--json")[1]
