"""The shipped configs, from training to prediction."""

import json
import math
import shutil
from dataclasses import asdict
from pathlib import Path

import pytest
import torch
from allennlp.commands.evaluate import evaluate_from_archive
from allennlp.commands.train import train_model_from_file
from allennlp.common.checks import ConfigurationError
from allennlp.predictors import Predictor

import amr_gs_allen.plugin  # noqa: F401
from amr_gs_allen.answer_selection.overlap import WordOverlap
from amr_gs_allen.answer_selection.reader import TrecQaReader
from amr_gs_allen.errors import AmrError

ROOT = Path(__file__).parents[2]
TRAIN, DEV = (ROOT / "fixtures/answer_selection" / name for name in ("train.xml", "dev.xml"))
QUERY = next(iter(TrecQaReader().read(str(DEV))))["queries"].metadata
ROWS = {"question": asdict(QUERY.question), "candidates": list(map(asdict, QUERY.candidates))}
ROWS = json.loads(json.dumps(ROWS))


def train(config, folder, data=TRAIN, dev=DEV, overrides=""):
    """Returns the archive, with the rest of the run deleted, and the metrics."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TRAIN_DATA", str(data))
        patch.setenv("DEV_DATA", str(dev))
        path = ROOT / f"training_configs/{config}.jsonnet"
        train_model_from_file(path, folder / "run", overrides=overrides)
    metrics = json.loads((folder / "run/metrics.json").read_text())
    archive = shutil.move(folder / "run/model.tar.gz", folder)
    shutil.rmtree(folder / "run")
    return archive, metrics


@pytest.fixture(scope="module")
def predictor(wordnet, tmp_path_factory):
    # The config's regulariser suits the corpus. Four pairs would barely move the model.
    overrides = {"trainer.regularizers": [10]}
    archive, metrics = train("jeopardy", tmp_path_factory.mktemp("jeopardy"), overrides=overrides)
    assert evaluate_from_archive(archive, str(DEV))["map"] == metrics["best_validation_map"] == 1
    return Predictor.from_path(archive)


def test_the_ranking_comes_with_alignments(predictor):
    best = predictor.predict_json(ROWS)["ranking"][0]
    assert (best["index"], best["text"]) == (0, "Newton started the book.")
    assert best["alignment"][1:4] == [1, 2, 3]
    assert predictor.predict(ROWS["question"], [])["ranking"] == []


def test_the_order_of_the_candidates_changes_nothing(predictor):
    forward, backward = (
        predictor.predict(ROWS["question"], ROWS["candidates"][::step])["ranking"]
        for step in (1, -1)
    )
    assert forward == [item | {"index": 2 - item["index"]} for item in backward]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"question": "Who began the book?"}, "jeopardy_spacy.jsonnet"),
        ({"candidates": "one"}, "expected"),
        ({"candidates": [None]}, "must be text"),
        ({"question": ROWS["question"] | {"heads": [2, 0]}}, "5 tokens have 2 heads"),
        ({"question": ROWS["question"] | {"tokens": ["a"] * 201}}, "1 to 200 tokens"),
    ],
)
def test_bad_requests_are_refused(predictor, change, message):
    with pytest.raises(AmrError, match=message):
        predictor.predict_json(ROWS | change)


def test_the_base_model_needs_no_wordnet(tmp_path, monkeypatch):
    monkeypatch.setenv("WNSEARCHDIR", str(tmp_path))
    _, metrics = train("jeopardy", tmp_path, overrides={"model.grammar.base_weight": 1})
    assert metrics["best_validation_questions"] == 2


def test_missing_data_is_named(tmp_path):
    with pytest.raises(ConfigurationError, match="TRAIN_DATA"):
        train("jeopardy", tmp_path, data="")


def test_overlap_weighs_shared_words_by_rarity():
    overlap = WordOverlap()
    overlap.fit(QUERY.candidates)
    # "the" is in all three candidates, and "book" in two.
    scores = overlap.score([(QUERY.question, candidate) for candidate in QUERY.candidates])
    assert scores == pytest.approx([math.log(4 / 3), 0, math.log(4 / 3)])


def test_the_ensemble_takes_raw_text_and_carries_its_cross_encoder(wordnet, tmp_path):
    pytest.importorskip("en_core_web_sm")
    from transformers import BertConfig, BertForSequenceClassification, BertTokenizer

    words = "[PAD] [UNK] [CLS] [SEP] [MASK] who the book wall built rain is old".split()
    source = tmp_path / "bert"
    BertTokenizer(vocab={word: i for i, word in enumerate(words)}).save_pretrained(source)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    config = BertConfig(vocab_size=len(words), num_hidden_layers=1, num_labels=1, **sizes)
    torch.manual_seed(0)
    BertForSequenceClassification(config).save_pretrained(source)
    overrides = {"model.cross_encoder.model_name": str(source), "model.grammar_regularizer": 10}
    archive, metrics = train("answer_ensemble", tmp_path, overrides=overrides)
    shutil.rmtree(source)

    assert evaluate_from_archive(archive, str(DEV))["map"] == metrics["best_validation_map"] == 1
    predictor = Predictor.from_path(archive)
    candidates = ["It rained.  We left.", "Hadrian built the wall."]
    result = predictor.predict("Who built the wall?", candidates)
    assert [item["text"] for item in result["ranking"]] == candidates[::-1]
    with pytest.raises(AmrError, match="0 tokens"):
        predictor.predict("Who?", [" "])


def test_the_jeopardy_model_reaches_the_published_scores(wordnet, corpora, tmp_path):
    data, dev, test = (
        next((corpora / "trecqa").glob(f"{split}-*")) for split in ("train", "dev", "test")
    )
    metrics = evaluate_from_archive(train("jeopardy", tmp_path, data, dev)[0], str(test))
    assert metrics["map"] >= 0.60
    assert metrics["mrr"] >= 0.68
