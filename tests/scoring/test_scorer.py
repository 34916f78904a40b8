import json
import random
from dataclasses import astuple
from pathlib import Path

import penman
import pytest
from penman.models import amr

from amr_gs_allen.amr.corpus import read_entries
from amr_gs_allen.errors import AmrError, InputError
from amr_gs_allen.scoring.scorer import Scorer, align, score

CASES = Path(__file__).parents[2] / "fixtures" / "scoring" / "smatch.jsonl"


def counts(pred, gold, name="smatch", **options):
    return astuple(score(pred, gold, fine_grained=True, **options)[name])[:3]


def rewritten(text, rng):
    """The same graph with new variable names, and its edges in other places and directions."""
    graph = penman.decode(text, model=amr.model)
    names = {old: f"x{i}" for i, old in enumerate(sorted(graph.variables(), reverse=True))}
    triples = [
        (names[s], r, t if r == ":instance" else names.get(t, t)) for s, r, t in graph.triples
    ]
    rng.shuffle(triples)
    return penman.encode(penman.Graph(triples, top=names[graph.top]), model=amr.model)


@pytest.mark.parametrize("case", [json.loads(line) for line in CASES.read_text().splitlines()])
@pytest.mark.parametrize("form", [str, penman.parse, penman.decode])
def test_conventions(case, form):
    expected = (case["matched"], case["pred_triples"], case["gold_triples"])
    assert counts(form(case["pred"]), case["gold"]) == expected, case["rule"]
    assert counts(case["pred"], form(case["gold"])) == expected, case["rule"]


@pytest.mark.parametrize(
    ("pred", "gold", "expected"),
    [
        ('(a / x :op1 "a")', "(a / x :op1 a)", (2, 3, 3)),
        ('(a / x :op1 "b~1")', '(a / x :op1 "b~2"~e.1)', (2, 3, 3)),
        ("(a / x :op1 a)", "(a / x :op1 (b / y))", (2, 3, 4)),
        ("(a / x :ARG0-of 4)", "(a / x :ARG0 4)", (2, 3, 3)),
    ],
)
def test_constants_and_variables_are_kept_apart(pred, gold, expected):
    assert counts(pred, gold) == expected


PRED = """(w / want-02 :polarity -
    :ARG0 (p / person :wiki "Rex" :name (n / name :op1 "Rex"))
    :ARG1 (g / go-02 :ARG1 p :mod (f / fast) :mod (a / again)))"""
GOLD = """(w / want-01
    :ARG0 (p / person :wiki - :name (n / name :op1 "Rex"))
    :ARG1 (g / go-02 :polarity - :ARG0 p :manner (f / fast)))"""


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("smatch", (9, 16, 14)),
        ("unlabeled", (11, 16, 14)),
        ("no_wsd", (10, 16, 14)),
        ("concepts", (4, 6, 5)),
        ("ner", (1, 1, 1)),
        ("negations", (0, 1, 1)),
        ("wiki", (0, 1, 1)),
        ("reentrancies", (3, 5, 5)),
        ("srl", (4, 6, 6)),
    ],
)
def test_fine_grained_counts(name, expected):
    assert counts(PRED, GOLD, name) == expected


def test_unlabeled_keeps_direction_and_bags_keep_repeats():
    assert counts("(a / x :ARG0 (b / y))", "(a / x :ARG1-of (b / y))", "unlabeled") == (3, 4, 4)
    assert counts("(a / x :op1 (b / x))", "(a / x)", "concepts") == (1, 2, 1)


@pytest.mark.parametrize("solver", ["exact", "smatch-package"])
def test_wiki_and_unreadable_graphs(solver, caplog):
    assert counts(GOLD, GOLD.replace("wiki -", 'wiki "X"'), ignore_wiki=True, solver=solver) == (
        (13, 13, 13)
    )
    report = score(
        ["(a / cat", None, penman.Graph(), "(a / cat)"], ["(a / cat)"] * 4, solver=solver
    )
    assert astuple(report["smatch"]) == (2, 2, 8, 0)
    assert "predicted graph 1 counts as empty: unbalanced bracket" in caplog.text
    with pytest.raises(AmrError, match="gold graph 2: missing concept"):
        score([GOLD, GOLD], [GOLD, "(a)"], solver=solver)
    with pytest.raises(AmrError, match="2 predicted graphs, but 1"):
        score([GOLD, GOLD], [GOLD], solver=solver)


def test_the_package_keeps_its_own_faults():
    pred, gold = '(n / name :op1 "New York")', '(n / name :op1 "New Delhi")'
    assert counts(pred, gold, solver="smatch-package") == (3, 3, 3)


def test_align_lists_the_differences_in_each_graphs_own_variables():
    result = align("(c / cat :ARG0-of (r / run-02))", "(x / cat :ARG0-of (y / run-01) :quant 2)")
    assert result.mapping == {"c": "x", "r": "y"}
    assert list(map(str, result.matched)) == ["top(c, top)", "instance(c, cat)", "arg0(r, c)"]
    assert list(map(str, result.missing)) == ["instance(y, run-01)", "quant(x, 2)"]
    assert list(map(str, result.extra)) == ["instance(r, run-02)"]


def test_no_score_depends_on_names_or_order(corpora):
    rng, scorer = random.Random(0), Scorer(fine_grained=True)
    texts = [e.text for e in read_entries(corpora / "amr" / "little-prince" / "dev.txt")]
    texts += [e.text for e in read_entries(corpora / "amr" / "bio" / "dev.txt")][:25]
    for pred, gold in [(PRED, GOLD), *zip(texts, texts[1:], strict=False)]:
        other = rewritten(gold, rng)
        assert scorer.pair(rewritten(pred, rng), other).counts == scorer.pair(pred, gold).counts
        assert {c.f1 for c in scorer.pair(other, gold).counts.values()} == {1.0}


def test_never_below_hill_climbing():
    rng = random.Random(0)

    def tree(size):
        triples = [(f"v{i}", ":instance", rng.choice("xyz")) for i in range(size)]
        triples += [
            (f"v{rng.randrange(i)}", f":op{rng.randrange(2)}", f"v{i}") for i in range(1, size)
        ]
        return penman.Graph(triples)

    gains = []
    for _ in range(40):
        pred, gold = tree(rng.randint(5, 20)), tree(rng.randint(5, 20))
        ours, theirs = (score(pred, gold, solver=s)["smatch"] for s in ("exact", "smatch-package"))
        assert (ours.pred_triples, ours.gold_triples) == (theirs.pred_triples, theirs.gold_triples)
        gains.append(ours.matched - theirs.matched)
    assert min(gains) >= 0 and max(gains) > 0


def test_every_well_formed_public_graph_scores_one_against_itself(corpora):
    scorer, scored = Scorer(), 0
    for entry in read_entries(corpora / "amr"):
        try:
            tree = entry.tree()
        except InputError as error:
            assert "defined twice" in str(error)
            continue
        assert scorer.pair(tree, tree).counts["smatch"].f1 == 1
        scored += 1
    assert scored > 40_000
