import pytest

from amr_gs_allen.amr.graph import Edge, Graph, Kind, Node
from amr_gs_allen.amr.transforms.names import FoldNames


def test_a_plain_name_folds_and_unfolds(example, differences):
    gold = example("x", '(p / person :name (n / name :op2 "B" :op1 "A"))')
    folded = FoldNames().apply(gold.graph, gold.sentence)
    assert not differences(folded, '(p / person :name-op1 "A" :name-op2 "B")')
    assert not differences(FoldNames().restore(folded, gold.sentence), gold.graph)


@pytest.mark.parametrize(
    "graph",
    [
        '(p / person :name (n / name :op1 "A" :mod (f / false)))',
        '(p / person :name (n / name :op1 "A") :poss n)',
        '(p / person :name (n / name :op1 "A") :name (m / name :op1 "B"))',
        '(p / person :name (n / name :op2 "A"))',
        '(n / name :op1 "A" :name-of (p / person))',
        "(p / person :name (n / name))",
    ],
)
def test_other_names_stay(example, graph):
    gold = example("x", graph)
    assert FoldNames().apply(gold.graph, gold.sentence) == gold.graph


def test_restoring_renumbers_and_keeps_spans_and_confidence(example, differences):
    words = Node("B", Kind.STRING, (2, 3), 0.4), Node("A", Kind.STRING, (0, 1), 0.7)
    edges = Edge(0, "name-op10", 1, 0.3), Edge(0, "name-op2", 2, 0.6)
    graph = FoldNames().restore(Graph((Node("city"), *words), edges), example("A B").sentence)
    assert not differences(graph, '(c / city :name (n / name :op1 "A" :op2 "B"))')
    assert (graph.nodes[-1].span, graph.nodes[-1].confidence) == ((0, 3), 0.7)
    assert {e.role: e.confidence for e in graph.edges} == {"name": 0.6, "op1": 0.6, "op2": 0.3}
