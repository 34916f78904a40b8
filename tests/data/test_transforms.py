import json

import pytest
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError

from amr_gs_allen.amr.corpus import read_entries
from amr_gs_allen.amr.notation import from_tree, to_tree
from amr_gs_allen.amr.sentence import Example
from amr_gs_allen.amr.transforms.base import Pipeline
from amr_gs_allen.data.annotators import LookupAnnotator
from amr_gs_allen.data.transforms import GraphTransform
from amr_gs_allen.scoring.scorer import score

PAPER = ["wiki", "recategorize", "polarity", "senses"]


def build(names):
    return Pipeline([GraphTransform.from_params(Params({"type": name})) for name in names])


def read(path):
    entries = list(read_entries(path))
    sentences = LookupAnnotator().annotate([entry.sentence for entry in entries])
    return [Example(s, from_tree(e.tree())) for s, e in zip(sentences, entries, strict=True)]


def test_a_config_cannot_name_a_spotlight_server():
    with pytest.raises(ConfigurationError, match="url"):
        GraphTransform.from_params(Params({"type": "wiki", "url": "spotlight"}))


@pytest.mark.parametrize("corpus, least", [("little-prince", 0.97), ("bio", 0.95)])
def test_gold_graphs_survive_the_papers_transforms(corpora, monkeypatch, corpus, least):
    monkeypatch.delenv("AMR_GS_SPOTLIGHT_URL", raising=False)
    fitted, loaded = build(PAPER), build(PAPER)
    fitted.fit(read(corpora / "amr" / corpus / "train*.txt"))
    for ours, theirs in zip(loaded.transforms, fitted.transforms, strict=True):
        ours.load_state(json.loads(json.dumps(theirs.state())))
    dev = read(corpora / "amr" / corpus / "dev.txt")
    collapsed = [loaded.apply(example) for example in dev]
    assert collapsed == [fitted.apply(example) for example in dev]
    graphs, stages = [e.graph for e in collapsed], [loaded.prepare(e.sentence) for e in dev]
    gold = [to_tree(example.graph) for example in dev]
    restored = loaded.restore(graphs, stages)
    assert restored == fitted.restore(graphs, stages)
    assert score(map(to_tree, restored), gold, ignore_wiki=True)["smatch"].f1 >= least
    assert score(map(to_tree, graphs), gold, ignore_wiki=True)["smatch"].f1 < 0.9
