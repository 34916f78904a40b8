"""The shipped configs, from training to prediction."""

import gzip
import json
import shutil
from pathlib import Path

import pytest
import torch
from allennlp.commands.evaluate import evaluate_from_archive
from allennlp.commands.train import train_model_from_file
from allennlp.predictors import Predictor

import amr_gs_allen.plugin  # noqa: F401
from amr_gs_allen.chunking.reader import NounPhraseReader
from amr_gs_allen.errors import AmrError, InputError

ROOT = Path(__file__).parents[2]
TRAIN, DEV = (ROOT / "fixtures/chunking" / name for name in ("train.txt", "dev.txt"))
BASELINES = [f"chunking_{name}" for name in ("hmm", "memm", "pseudolikelihood", "crf")]


def train(config, folder, data=TRAIN, dev=DEV, overrides=""):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TRAIN_DATA", str(data))
        patch.setenv("DEV_DATA", str(dev))
        path = ROOT / f"training_configs/{config}.jsonnet"
        model = train_model_from_file(path, folder, overrides=overrides, return_model=True)
    return model, json.loads((folder / "metrics.json").read_text())


@pytest.fixture(scope="module")
def predictor(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chunker")
    train("chunking_crf", folder)
    return Predictor.from_path(folder / "model.tar.gz")


@pytest.mark.parametrize("config", ["m_estimator", *BASELINES])
def test_the_archive_alone_gives_the_best_trial_again(config, tmp_path):
    _, metrics = train(config, tmp_path / "run")
    archive = shutil.move(tmp_path / "run/model.tar.gz", tmp_path)
    shutil.rmtree(tmp_path / "run")
    f1 = evaluate_from_archive(archive, str(DEV))["f1"]
    assert f1 == max(trial["validation_f1"] for trial in metrics["trials"]) > 0.8
    result = Predictor.from_path(archive).predict_json({"tokens": ["Zzz"], "pos_tags": ["NEW"]})
    assert result["tags"] in (["B-NP"], ["O"])


def test_every_way_to_hold_out_the_same_sentences_gives_the_same_model(tmp_path):
    copy, tail = tmp_path / "copy.txt.gz", tmp_path / "tail.txt"
    copy.write_bytes(gzip.compress(TRAIN.read_bytes()))
    tail.write_text("\n\n".join(TRAIN.read_text().strip().split("\n\n")[-3:]))
    runs = [
        train("m_estimator", tmp_path / str(number), dev=dev)
        for number, dev in enumerate(["", TRAIN, copy, tail])
    ]
    for model, metrics in runs:
        assert (metrics["training_instances"], metrics["validation_instances"]) == (12, 3)
        torch.testing.assert_close(model.state_dict(), runs[0][0].state_dict())
        # The second "kite" is held out, so training sees only one.
        assert not model.known_tokens[model.vocab.get_token_index("kite")]
        assert model.known_tokens[model.vocab.get_token_index("dog")]


def test_tokens_with_tags_need_no_tagger(predictor):
    request = {"tokens": "She chased a red cat .".split(), "pos_tags": "PRP VBD DT JJ NN .".split()}
    empty, result = predictor.predict_batch_json([{"tokens": [], "pos_tags": []}, request])
    assert empty["chunks"] == []
    assert result["chunks"] == [
        {"text": "She", "start": 0, "end": 1},
        {"text": "a red cat", "start": 2, "end": 5},
    ]
    instance = next(iter(NounPhraseReader().read(str(DEV))))
    assert predictor.predict_instance(instance)["chunks"][0]["text"] == "The farmer"


def test_raw_text_keeps_its_own_spelling(predictor):
    pytest.importorskip("en_core_web_sm")
    result = predictor.predict("The  well-known baker sold a cat.")
    assert [chunk["text"] for chunk in result["chunks"]] == ["The  well-known baker", "a cat"]
    assert predictor.predict_json({"tokens": result["tokens"]})["tags"] == result["tags"]
    assert predictor.predict(" ")["chunks"] == []


@pytest.mark.parametrize(
    "inputs",
    [
        {},
        [],
        {"sentence": 1},
        {"tokens": "a"},
        {"tokens": ["a"], "pos_tags": []},
        {"sentence": "a" * 200_000},
    ],
)
def test_bad_requests_are_refused(predictor, inputs):
    with pytest.raises(AmrError):
        predictor.predict_json(inputs)


def test_the_reader_keeps_noun_phrases_only(tmp_path):
    path = tmp_path / "data.txt"
    path.write_bytes(
        b"\xef\xbb\xbf# # I-NP\r\n5\tCD\tI-NP\r\nfell VBD B-VP\r\n \r\n\r\nIt PRP B-NP"
    )
    first, second = (i.human_readable_dict() for i in NounPhraseReader().read(str(path)))
    assert (first["tokens"], first["tags"]) == (["#", "5", "fell"], ["B-NP", "I-NP", "O"])
    assert second["pos_tags"] == ["PRP"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a DT B-NP\ncat NN\n", ":2: expected 3"),
        ("a B-NP DT\n", ":1: expected O"),
        ("\n", "no sent"),
    ],
)
def test_the_reader_names_the_line_of_a_mistake(tmp_path, text, message):
    (tmp_path / "data.txt").write_text(text)
    with pytest.raises(InputError, match=message):
        list(NounPhraseReader().read(str(tmp_path / "data.txt")))


def test_the_m_estimator_reaches_the_published_f1(corpora, tmp_path):
    data = corpora / "conll2000"
    train("m_estimator", tmp_path, data / "train.txt.gz", "", {"trainer.regularizers": [2]})
    assert evaluate_from_archive(tmp_path, str(data / "test.txt"))["f1"] >= 0.894
