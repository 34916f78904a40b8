import itertools
import logging
from collections import Counter

import penman
import pytest
import torch

from amr_gs_allen.amr.notation import from_tree, to_text
from amr_gs_allen.amr.parse_options import ParseOptions
from amr_gs_allen.data.annotators import LookupAnnotator
from amr_gs_allen.data.collate import collate
from amr_gs_allen.data.features import GraphFeatures
from amr_gs_allen.data.inventory import END
from amr_gs_allen.modules.grid import Grid
from amr_gs_allen.modules.precision import has_int8, predicting_in

PAPER = "{ knows_words:: false, knows_edges:: false }"
BEYOND = """{
  knows_words:: true, knows_edges:: true, transforms:: ['wiki', 'fold_names'],
  vocabulary+: { senses: {}, depth_first: true },
  model+: { decoder+: { sense_classifier: { dim: 48, hidden: 16 } },
            search+: { frame_roles: true } },
}"""
both_models = pytest.mark.parametrize("changes", [PAPER, BEYOND], ids=["paper", "beyond"])


def search(model, features, **options):
    with predicting_in(model.precision, model.device):
        batch = collate(model.vocab.featurizer, features).to(model.device)
        return model.search(model.decoder, model.encode(batch), ParseOptions(**options))


def forced(model, features, graphs):
    """Each graph's score as search should rank it, by teacher forcing."""
    with predicting_in("fp32", model.device):
        batch = collate(model.vocab.featurizer, features, graphs).to(model.device)
        gold = model.decoder(model.encode(batch), batch.targets)
    total = (gold.concepts + gold.edges + gold.labels * model.search.score_labels).sum(dim=1)
    return (total / (batch.targets.mask.sum(dim=1) + 2) ** model.search.length_penalty).tolist()


def assert_search_equals_forcing(model, fields):
    model.search.length_penalty = 1.5  # so that long graphs, with many cached steps, are found
    features = [field.features(None)[0] for field in fields]
    found = search(model, features, n_best=2)
    pairs = [(one, each) for one, best in zip(features, found, strict=True) for each in best]
    assert max(len(each.steps) for _, each in pairs) > 8
    expected = forced(model, [one for one, _ in pairs], [each.as_gold() for _, each in pairs])
    assert [each.score for _, each in pairs] == pytest.approx(expected, abs=1e-4)


@both_models
def test_cached_search_scores_as_teacher_forcing_does(untrained, changes):
    assert_search_equals_forcing(*untrained(changes))


@both_models
def test_so_it_does_with_every_cell_a_row_as_on_a_gpu(untrained, changes, monkeypatch):
    model, fields = untrained(changes)
    model.search.length_penalty = 1.0
    sentences = [field.sentence for field in fields]
    packed = [best.graph for best, *_ in model.parse(sentences)]
    loss = model.loss(fields[0].batch_tensors(fields)).item()
    monkeypatch.setattr(Grid, "counts_cells", staticmethod(lambda device: False))
    dense = [best.graph for best, *_ in model.parse(sentences)]
    assert dense == packed
    assert model.loss(fields[0].batch_tensors(fields)).item() == pytest.approx(loss, rel=1e-5)
    assert_search_equals_forcing(model, fields)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@both_models
def test_so_it_does_on_a_gpu_where_no_step_waits_for_the_host(untrained, changes, monkeypatch):
    model, fields = untrained(changes)
    assert_search_equals_forcing(model.cuda(), fields)
    step = model.search._step

    def strict_step(*args):
        torch.cuda.set_sync_debug_mode("error")
        try:
            return step(*args)
        finally:
            torch.cuda.set_sync_debug_mode("default")

    monkeypatch.setattr(model.search, "_step", strict_step)
    model.precision = "bf16"
    assert all(model.parse([field.sentence for field in fields]))


@pytest.mark.parametrize("seed", range(4))
def test_a_wide_beam_equals_brute_force(untrained, tmp_path, seed):
    corpus = tmp_path / "corpus.amr"
    corpus.write_text("# ::snt dog\n(a / cat :mod (b / dog :mod (c / hen)))\n")
    changes = f"""{PAPER} + {{ train_data_path: '{corpus}', transforms:: [], vocabulary+: {{
        copy_channels: ['lemma'] }}, model+: {{ search: {{
        nodes_per_word: 0, extra_nodes: 4, length_penalty: 1.5 }} }} }}"""
    model, (field,) = untrained(changes, seed)
    features = field.features(None)[0]
    symbols = range(END + 1, len(model.vocab.featurizer.outputs) + len(features.copies))
    assert len(symbols) == 3

    def link_sets(step):
        subsets = (itertools.combinations(range(step), size) for size in range(1, step + 1))
        return [[(to, 0) for to in subset] for subset in itertools.chain(*subsets)] or [[]]

    graphs = [
        GraphFeatures([*concepts, END], [0] * (size + 1), [*links, []])
        for size in range(1, 5)
        for concepts in itertools.product(symbols, repeat=size)
        for links in itertools.product(*map(link_sets, range(size)))
    ]
    best = max(forced(model, [features] * len(graphs), graphs))
    assert search(model, [features], beam_size=200)[0][0].score == pytest.approx(best, abs=1e-4)


@both_models
@pytest.mark.parametrize("precision", ["fp32", "int8"])
def test_padding_and_neighbours_change_nothing(untrained, changes, precision):
    model, fields = untrained(changes)
    if precision == "int8" and not has_int8(model.device):
        pytest.skip("needs an x86 processor")
    model.precision = precision
    model.search.length_penalty = 1.0
    sentences = [field.sentence for field in fields[::2]]
    together = [best for best, *_ in model.parse(sentences)]
    alone = [best for best, *_ in model.parse(sentences, ParseOptions(batch_size=1))]
    assert [each.graph for each in together] == [each.graph for each in alone]
    assert [each.score for each in together] == pytest.approx([a.score for a in alone], abs=1e-4)


@both_models
def test_padding_leaves_the_loss_alone(untrained, changes):
    model, fields = untrained(changes)
    alone = [model.loss(field.batch_tensors([field])).item() for field in fields]
    together = model.loss(fields[0].batch_tensors(fields)).item()
    assert together == pytest.approx(sum(alone) / len(alone), rel=1e-5)


@both_models
@pytest.mark.parametrize("seed, precision", [(0, "auto"), (1, "bf16")])
def test_an_untrained_model_gives_graphs_that_read_back(
    untrained, changes, seed, precision, caplog
):
    model, fields = untrained(changes, seed)
    model.precision = precision
    model.search.length_penalty = 1.5
    odd = LookupAnnotator().annotate(['"', "", "(a / b) :c ~1 #", 'a 5" pipe\\', "- - -"])
    for best, *_ in model.parse(odd + [field.sentence for field in fields]):
        text = to_text(best.graph)
        with caplog.at_level(logging.WARNING):
            triples = penman.decode(text).triples
        assert len(triples) == len(set(triples)) and not caplog.records
        read = from_tree(penman.parse(text))
        assert Counter(read.nodes) == Counter(best.graph.nodes)
        assert len(read.edges) == len(best.graph.edges)


def test_no_node_has_a_core_role_twice(untrained):
    def repeats(unique_roles):
        model, fields = untrained(BEYOND)
        model.search.length_penalty = 1.5
        model.search.constraints.unique_roles = unique_roles
        favourite = model.vocab.featurizer.labels.index((("ARG0", False),))
        model.decoder.label_classifier.biaffine.bias.data[favourite] = 10
        count = 0
        for best, *_ in model.parse([field.sentence for field in fields]):
            core = [(e.source, e.role) for e in best.graph.edges if e.role.startswith("ARG")]
            count += len(core) - len(set(core))
        return count

    assert repeats(unique_roles=False) > 0
    assert repeats(unique_roles=True) == 0


def test_rounds_can_change_at_prediction(untrained):
    model, fields = untrained("{ rounds:: 4 }")
    features = [field.features(None)[0] for field in fields[:5]]

    def scores(**options):
        return [best.score for best, *_ in search(model, features, **options)]

    two = scores(rounds=2)
    assert two != pytest.approx(scores(), abs=1e-3)
    model.decoder.inference.rounds = 2
    assert scores() == two
