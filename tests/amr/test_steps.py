from collections import Counter
from random import Random

import penman
import pytest
from penman.models.amr import model as amr_model

from amr_gs_allen.amr.corpus import read_entries
from amr_gs_allen.amr.graph import Edge, Graph, Kind, Node
from amr_gs_allen.amr.notation import from_tree, to_text, to_tree
from amr_gs_allen.amr.steps import Relation, Shuffling, Traversal, from_steps
from amr_gs_allen.errors import InputError
from amr_gs_allen.scoring.scorer import score


def round_trip(tree, depth_first=False, seed=0):
    steps = Traversal(depth_first).steps(from_tree(tree), Shuffling(Random(seed), 0.5))
    return to_tree(from_steps(steps))


@pytest.mark.parametrize("depth_first", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        "(w / want-01 :ARG0 (b / boy) :ARG1 (g / go-02 :ARG0 b))",
        "(a / a1 :ARG0 (b / b1 :ARG1 (c / c1 :ARG2 a)))",
        "(b / boy :ARG0-of (s / sing-01 :polarity -) :consist-of (g / gold))",
        "(w / wash-01 :ARG0 (c / cat) :ARG1 c)",
        "(a / see-01 :ARG0 (b / boy :ARG1-of (c / call-01) :mod a) :time a)",
        '(x / imperative :mode imperative :op1 "x" :op2 i :ARG0 (y / i))',
        r'(n / name :op1 "5\" pipe" :op2 "a~b" :mod 4)',
    ],
)
def test_a_graph_comes_back_whole(text, depth_first):
    tree = round_trip(penman.parse(text), depth_first)
    assert score([penman.format(tree)], [text])["smatch"].f1 == 1
    assert Counter(from_tree(tree).nodes) == Counter(from_tree(penman.parse(text)).nodes)


def test_orders():
    graph = from_tree(penman.parse("(r / r :mod (m / m :mod (k / k)) :op2 (b / b) :op1 (a / a))"))
    frequency = {Relation("mod", False): 9, Relation("op1", False): 5}

    def order(depth_first, shuffling=None):
        steps = Traversal(depth_first, frequency).steps(graph, shuffling)
        return "".join(step.node.label for step in steps)

    assert order(False) == "rmabk"
    assert order(True) == "rmkab"
    assert {order(False, Shuffling(Random(seed), 0.5)) for seed in range(20)} == {"rmabk", "rabmk"}


@pytest.mark.parametrize("seed", range(40))
def test_random_graphs_come_back(seed):
    random = Random(seed)
    size = random.randint(1, 9)
    pairs = [(random.randrange(node), node) for node in range(1, size)]
    pairs += [(random.randrange(size), random.randrange(size)) for _ in range(random.randint(0, 5))]
    edges = {Edge(a, random.choice("pq"), b) for a, b in (random.sample(p, 2) for p in pairs)}
    graph = Graph(tuple(Node(f"n{node}") for node in range(size)), tuple(sorted(edges, key=str)))
    back = from_tree(round_trip(to_tree(graph), seed % 2, seed))
    number = [int(node.label[1:]) for node in back.nodes]
    assert number[0] == 0
    assert {Edge(number[e.source], e.role, number[e.target]) for e in back.edges} == edges


def test_a_long_chain_is_not_written_too_deep_to_read():
    chain = [Edge(node, "next", node + 1) for node in range(1999)]
    spokes = [Edge(node, "part", 0) for node in range(1, 2000)]
    graph = Graph((Node("link"),) * 2000, (*chain, *spokes))
    assert len(penman.decode(to_text(graph)).edges()) == len(graph.edges)


def test_a_triple_is_kept_once():
    minus = Node("-", Kind.SYMBOL)
    graph = Graph((Node("go"), minus, minus), (Edge(0, "polarity", 1), Edge(0, "polarity", 2)))
    assert to_text(graph.deduplicated()).count("polarity") == 1


def described_triples(tree):
    """Triples by penman's reading, with each variable named by its concept and surroundings."""
    graph = penman.interpret(tree, model=amr_model)
    triples = set(graph.triples)
    names = {
        variable: hash((concept, variable == graph.top))
        for variable, _, concept in graph.instances()
    }
    for _ in range(2):
        around = {variable: [] for variable in names}
        for source, role, target in triples:
            is_edge = role != ":instance" and target in names
            around[source].append(hash((role, names[target] if is_edge else target)))
            if is_edge:
                around[target].append(hash((names[source], role)))
        names = {variable: hash((names[variable], *sorted(around[variable]))) for variable in names}
    return sorted(names.values())


def test_the_public_corpora_come_back(corpora):
    same = Counter()
    for path in sorted((corpora / "amr").glob("*/*")):
        for number, entry in enumerate(read_entries(path)):
            try:
                tree = entry.tree()
            except InputError:
                continue
            same[described_triples(round_trip(tree, seed=number)) == described_triples(tree)] += 1
    print(f"{same[True]} of {same.total()} graphs came back")
    assert same.total() > 49_000
    assert same[True] / same.total() >= 0.999
