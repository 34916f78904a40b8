import random
from dataclasses import replace

import pytest
from allennlp.models.archival import load_archive

from amr_gs_allen.amr.corpus import parse_tree
from amr_gs_allen.amr.graph import Edge, Graph, Kind, Node
from amr_gs_allen.amr.notation import from_tree, to_text
from amr_gs_allen.training.calibration import Calibration, expected_calibration_error, fit, outcomes


def overconfident(count, seed):
    """Stars whose leaves are right with a chance of p, and claim p ** (1 / 4)."""
    rng = random.Random(seed)
    graphs, golds = [], []
    for _ in range(count):
        chances = [rng.uniform(0.05, 0.95) for _ in range(6)]
        leaves = [Node(f"leaf{i}", confidence=p**0.25) for i, p in enumerate(chances)]
        edges = tuple(Edge(0, f"op{i}", i, confidence=0.6) for i in range(1, 7))
        graphs.append(Graph((Node("and", confidence=0.999), *leaves), edges))
        truth = [n if rng.random() < p else Node("x") for n, p in zip(leaves, chances, strict=True)]
        golds.append(to_text(Graph((Node("and"), *truth), edges)))
    return graphs, golds


def test_it_is_the_identity_until_fitted_and_fills_what_transforms_added():
    nodes = (Node("city", confidence=0.8), Node("name"), Node("Oslo", Kind.STRING))
    graph = Calibration()(Graph(nodes, (Edge(0, "name", 1, 0.3), Edge(1, "op1", 2))))
    assert [node.confidence for node in graph.nodes] == pytest.approx([0.8, 0.8, 0.8])
    assert [edge.confidence for edge in graph.edges] == pytest.approx([0.3, 0.8])


def test_fitting_corrects_overconfidence_on_new_data_and_is_saved():
    fitted, loaded = Calibration(), Calibration()
    fitted.fit(*overconfident(150, seed=0))
    loaded.load_state_dict(fitted.state_dict())
    graphs, golds = overconfident(300, seed=1)
    before, after = outcomes(graphs, golds), outcomes([loaded(g) for g in graphs], golds)
    for raw, calibrated in zip(before, after, strict=True):
        assert expected_calibration_error(raw.confidence, raw.right) > 0.2
        assert expected_calibration_error(calibrated.confidence, calibrated.right) < 0.05


@pytest.mark.parametrize("confidence", [0.0, 1.0, None])
def test_one_lone_node_is_enough_to_fit(confidence):
    calibration = Calibration()
    graph = Graph((Node("a", confidence=confidence),))
    calibration.fit([graph], ["(b / b1)"])
    assert 0 <= calibration(graph).nodes[0].confidence <= 1


def test_a_part_is_right_when_smatch_matches_it():
    graph = from_tree(
        parse_tree("(s / see-01 :polarity - :ARG0 (c / cat :quant 2) :mod (b / big))")
    )
    graph = replace(graph, nodes=tuple(replace(node, confidence=0.5) for node in graph.nodes))
    gold = "(x / see-01 :polarity - :ARG0 (y / dog :quant 3) :domain-of (z / big))"
    nodes, edges = outcomes([graph], [gold])
    wrong = {node.label for node, ok in zip(graph.nodes, nodes.right, strict=True) if not ok}
    assert wrong == {"cat", "2"}
    assert [e.role for e, ok in zip(graph.edges, edges.right, strict=True) if not ok] == ["quant"]


def test_expected_calibration_error_by_hand():
    stated, right = [1.0, 0.9, 0.25, 0.25], [1, 0, 0, 1]
    assert expected_calibration_error(stated, right) == pytest.approx((0.45 + 0.25) / 2)


def test_training_archives_a_calibration_of_the_best_weights(tiny_archive):
    archive = load_archive(tiny_archive)
    model, reader = archive.model, archive.validation_dataset_reader
    stored = model.calibration.node_weights.tolist()
    assert stored != Calibration().node_weights.tolist()
    examples = [each["example"] for each in reader.read(archive.config["validation_data_path"])]
    fit(model, [each.sentence for each in examples], [each.gold for each in examples])
    assert model.calibration.node_weights.tolist() == pytest.approx(stored, abs=0.02)
