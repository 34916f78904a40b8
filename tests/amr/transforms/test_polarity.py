import pytest

from amr_gs_allen.amr.transforms.polarity import Polarity

PATTERNS = [
    ("boy does not {0}", "(v / {0}-01 :polarity - :ARG0 (b / boy))"),
    ("boy can not {0}", "(p / possible-01 :polarity - :ARG1 (v / {0}-01 :ARG0 (b / boy)))"),
    ("boy is un{0}ed", "(v / {0}-01 :polarity - :ARG1 (b / boy))"),
    ("boy not only {0}", "(v / {0}-01 :ARG0 (b / boy))"),
    ("please {0}", "(v / {0}-01 :polite + :ARG0 (y / you))"),
    ("boy will {0}", "(v / {0}-01 :ARG0 (b / boy))"),
]


@pytest.mark.parametrize("text, graph", PATTERNS)
def test_rules_carry_over_to_a_new_verb(example, differences, text, graph):
    polarity = Polarity()
    verbs = ["wash", "help", "paint", "call", "watch", "train"]
    polarity.fit([example(t.format(v), g.format(v)) for v in verbs for t, g in PATTERNS])
    gold = example(text.format("harm"), graph.format("harm"))
    bare = polarity.apply(gold.graph, gold.sentence)
    assert all(node.is_concept for node in bare.nodes)
    assert not differences(polarity.restore(bare, gold.sentence), gold.graph)


def test_a_question_keeps_its_polarity(example):
    gold = example("go ?", "(g / go-02 :polarity (a / amr-unknown))")
    assert Polarity().apply(gold.graph, gold.sentence) == gold.graph
