import random
from dataclasses import replace

import pytest

from amr_gs_allen.amr.corpus import parse_tree
from amr_gs_allen.amr.graph import Edge, Graph, Kind, Node, is_writable
from amr_gs_allen.amr.notation import from_tree, to_text
from amr_gs_allen.amr.sentence import Example
from amr_gs_allen.amr.transforms.base import Pipeline
from amr_gs_allen.amr.transforms.names import FoldNames
from amr_gs_allen.amr.transforms.polarity import Polarity
from amr_gs_allen.amr.transforms.recategorize import Recategorize
from amr_gs_allen.amr.transforms.senses import Senses
from amr_gs_allen.amr.transforms.wiki import Wiki

ADA = '(p / person :name (n / name :op1 "Ada" :op2 "King"))'


def words(sentence):
    return " ".join(token.text for token in sentence.tokens)


def labels(graph):
    return " ".join(node.label for node in graph.nodes)


def with_placeholders(text):
    graph = from_tree(parse_tree(text))
    nodes = [replace(n, kind=Kind.PLACEHOLDER) if "_" in n.label else n for n in graph.nodes]
    return Graph(tuple(nodes), graph.edges)


@pytest.mark.parametrize(
    "text, graph, collapsed_text, collapsed_graph",
    [
        ("Ada|PERSON King|PERSON 's|PERSON", ADA, "PERSON_1 's", "person PERSON_1"),
        ("Ada King|PERSON", ADA, "Ada PERSON_1", "person name Ada PERSON_1"),
        (
            "Ada|PERSON King|PERSON",
            '(n / name :op1 "Ada" :op2 "King")',
            "PERSON_1",
            "name PERSON_1",
        ),
        (
            "go on June 5th , 2009",
            "(g / go-02 :time (d / date-entity :month 6 :day 5 :year 2009))",
            "go on DATE_1",
            "go-02 DATE_1",
        ),
        (
            "2008 - 05 - 12",
            "(d / date-entity :year 2008 :month 5 :day 12)",
            "DATE_1",
            "date-entity DATE_1",
        ),
        (
            "go monday 3 of may",
            "(g / go-02 :time (d / date-entity :weekday (m / monday) :day 3 :month 5))",
            "go monday DATE_1",
            "go-02 date-entity monday DATE_1",
        ),
        (
            "go at 5:30 pm",
            '(g / go :time (d / date-entity :time "17:30"))',
            "go at DATE_1",
            "go DATE_1",
        ),
        ("the 1990s", "(d / date-entity :decade 1990)", "the DATE_1", "date-entity DATE_1"),
        (
            "two million or 7 or 7",
            "(o / or :op1 2000000 :op2 7 :op3 7)",
            "QUANTITY_1 or QUANTITY_2 or QUANTITY_2",
            "or QUANTITY_1 QUANTITY_2 QUANTITY_2",
        ),
        (
            "twenty - first day",
            "(d / day :ord (o / ordinal-entity :value 21))",
            "ORDINAL_1 day",
            "day ORDINAL_1",
        ),
        (
            "win 3 - 1",
            "(w / win-01 :quant (s / score-entity :op1 3 :op2 1))",
            "win SCORE_1",
            "win-01 SCORE_1",
        ),
        (
            "http://example.org/A",
            '(u / url-entity :value "http://example.org/A")',
            "URL_1",
            "url-entity URL_1",
        ),
        ("she sang", ADA, "she sang", "person name Ada King"),
    ],
)
def test_collapses_and_restores(example, differences, text, graph, collapsed_text, collapsed_graph):
    gold, transform = example(text, graph), Recategorize()
    collapsed = transform.apply(gold.graph, gold.sentence)
    assert words(transform.prepare(gold.sentence)) == collapsed_text
    assert labels(collapsed) == collapsed_graph
    assert not differences(transform.restore(collapsed, gold.sentence), graph)


def test_learns_names_types_and_spellings(example, differences):
    graph = '(c / country :name (n / name :op1 "China"))'
    transform = Recategorize()
    transform.fit([example(text, graph) for text in ("a Chinese cup", "the Chinese tea")])
    sentence = example("some Chinese food").sentence
    assert words(transform.prepare(sentence)) == "some COUNTRY_1 food"
    restored = transform.restore(with_placeholders("(c / country :name COUNTRY_1)"), sentence)
    assert not differences(restored, graph)


def test_learns_patterns_for_new_names_and_phrases_to_leave(example):
    transform = Recategorize()
    graph = '(p / protein :name (n / name :op1 "{}"))'
    names = [example(f"one binds AB{n}", graph.format(f"AB{n}")) for n in range(5)]
    transform.fit(names)
    assert words(transform.prepare(example("one or two XY9").sentence)) == (
        "one or QUANTITY_1 NAME_1"
    )


@pytest.mark.parametrize(
    "predicted, expected",
    [
        ("(g / go :ARG0 PERSON_1)", '(g / go :ARG0 (t / thing :name (n / name :op1 "Ada")))'),
        ("(g / go :time DATE_7)", "(g / go)"),
        ("(q / QUANTITY_1 :mod (b / big))", "(t / thing :value 3 :mod (b / big))"),
        ('(n / name :op4 PERSON_1 :op1 URL_1 :op9 "B")', '(n / name :op1 "Ada" :op2 "B")'),
    ],
)
def test_repairs_misplaced_placeholders(example, differences, predicted, expected):
    sentence = example("Ada|PERSON has 3").sentence
    assert not differences(Recategorize().restore(with_placeholders(predicted), sentence), expected)


def test_spans_and_confidence_pass_to_what_is_restored(example):
    sentence, transform = example("see Ada|PERSON King|PERSON").sentence, Recategorize()
    token = transform.prepare(sentence).tokens[1]
    assert token.placeholder and sentence.text[token.start : token.end] == "Ada King"
    nodes = (
        Node("person", span=(4, 12), confidence=0.9),
        Node(token.text, Kind.PLACEHOLDER, (4, 12), 0.5),
    )
    graph = transform.restore(Graph(nodes, (Edge(0, "name", 1, 0.8),)), sentence)
    assert [(node.span, node.confidence) for node in graph.nodes[1:]] == [((4, 12), 0.5)] * 3
    assert [edge.confidence for edge in graph.edges] == [0.8, 0.5, 0.5]


def test_any_predicted_graph_is_restored_to_a_valid_one(example):
    text = 'Ada|PERSON King|PERSON did not win 3 - 1 a"b|ORG on 5 June first with 7 at www.a.org/b'
    gold = example(text, f'(w / win-01 :polarity - :ARG0 {ADA[:-1]} :wiki "Ada"))')
    pipeline = Pipeline([Wiki(), Recategorize(), FoldNames(), Polarity(), Senses()])
    pipeline.fit([Example(example("did not win").sentence, gold.graph)])
    stages = pipeline.prepare(gold.sentence)
    marks = [token.text for token in stages[-1].tokens if token.placeholder]
    assert len(marks) == 6
    pool = [Node(label, Kind.PLACEHOLDER) for label in [*marks, "DATE_9"]]
    pool += map(Node, ["name", "name", "date-entity", "ordinal-entity", "score-entity", "win"])
    roles = "name op1 op3 value mod ARG0 wiki polarity name-op2 month".split()
    rng = random.Random(0)
    for _ in range(2000):
        nodes = rng.choices(pool, k=rng.randint(1, 7))
        pairs = [(rng.randrange(new), new) for new in range(1, len(nodes))]
        pairs += [rng.sample(range(len(nodes)), 2) for _ in range(len(nodes) // 5)]
        edges = [
            Edge(a, rng.choice(roles), b)
            for a, b in (p[:: rng.choice([1, 1, 1, -1])] for p in pairs)
        ]
        (graph,) = pipeline.restore([Graph(tuple(nodes), tuple(dict.fromkeys(edges)))], [stages])
        assert all(node.kind is not Kind.PLACEHOLDER and is_writable(node) for node in graph.nodes)
        again = from_tree(parse_tree(to_text(graph)))
        assert {*again.nodes} == {*graph.nodes}
        ends = [end for edge in graph.edges for end in (edge.source, edge.target)]
        assert all(node.is_concept or ends.count(i) == 1 for i, node in enumerate(graph.nodes))
