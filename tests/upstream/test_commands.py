"""The `allennlp` script, as our patches and launcher leave it."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import toy
from allennlp.common import Params

from amr_gs_allen import launcher


@pytest.fixture
def allennlp(monkeypatch, tmp_path):
    """Runs the script in this process, in an empty folder, and returns its exit status."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("allennlp.common.util.install_sigterm_handler", lambda: None)

    def run(*args):
        monkeypatch.setattr(sys, "argv", ["allennlp", *map(str, args)])
        try:
            launcher.main()
        except SystemExit as stop:
            return stop.code
        return 0

    return run


@pytest.fixture
def predict(allennlp, toy_run):
    def run(data, *options):
        Path("in").write_bytes(data)
        status = allennlp("predict", toy_run / "model.tar.gz", "in", "--output-file=out", *options)
        return status, [json.loads(line) for line in Path("out").read_bytes().splitlines()]

    return run


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_predict_reads_utf8_as_people_save_it(predict, ending):
    text = f'{{"x": 1, "name": "Zoë"}}{ending}{ending}{{"x": 2, "name": "小"}}'
    status, entries = predict(text.encode("utf-8-sig"))
    assert (status, [entry["name"] for entry in entries]) == (0, ["Zoë", "小"])


def test_a_bad_line_gets_an_entry_and_the_others_go_on(predict, capsys):
    lines = [b'{"x": 1}', b"", b"{oops", b'{"x": -1}', b'{"x": 2}', b'"\xe9"', b"[]", b'{"x": 3}']
    status, entries = predict(b"\n".join(lines))
    assert status == 1
    assert [entry.get("x") for entry in entries] == [1, None, None, 2, None, None, 3]
    errors = {entry["line"]: entry["error"] for entry in entries if "error" in entry}
    assert list(errors) == [3, 4, 6, 7]
    assert "x is negative" in errors[4] and "utf-8" in errors[6]
    assert "in:4: " in capsys.readouterr().err


def test_the_predictor_chooses_the_batch_size_unless_told(predict):
    data = b'{"x": 1}\n' * 6
    assert [entry["batch"] for entry in predict(data)[1]] == [4, 4, 4, 4, 2, 2]
    assert [entry["batch"] for entry in predict(data, "--batch-size=3")[1]] == [3] * 6


def test_old_output_stays_until_there_is_something_to_write(allennlp, predict, toy_run):
    Path("out").write_text('{"old": true}\n')
    status = allennlp("predict", toy_run / "model.tar.gz", "missing", "--output-file=out")
    assert status == "allennlp: error: file missing not found"
    assert predict(b"\n") == (0, [{"old": True}])


@pytest.mark.parametrize("command", ["predict", "evaluate"])
def test_an_input_is_never_the_output(allennlp, toy_run, command):
    Path("in").write_text('{"x": 1}\n')
    Path("alias").symlink_to("in")
    archive = toy_run / "model.tar.gz"
    for output in ("alias", archive):
        assert "also an input" in allennlp(command, archive, "in", "--output-file", output)
    assert Path("in").read_text() == '{"x": 1}\n'


def test_evaluate_prints_its_metrics(allennlp, toy_run, capsys):
    sampler = '{data_loader: {batch_sampler: {type: "bucket", batch_size: 2}}}'
    options = ["--overrides", sampler, "--batch-size=3"]
    assert allennlp("evaluate", toy_run / "model.tar.gz", "range:7", *options) == 0
    assert json.loads(capsys.readouterr().out)["seen"] == 7


def test_train_keeps_a_folder_that_is_not_empty(allennlp):
    Path("toy.json").write_text(json.dumps(toy.config()))
    Path("run").mkdir()
    Path("run/notes").write_text("mine")
    assert "not empty" in allennlp("train", "toy.json", "-s", "run")
    assert [path.name for path in Path("run").iterdir()] == ["notes"]


def test_a_built_vocabulary_can_be_trained_on(allennlp, tmp_path):
    Path("toy.json").write_text(json.dumps(toy.config()))
    assert allennlp("build-vocab", "toy.json", "vocab.tar.gz") == 0
    vocabulary = {"type": "from_files", "directory": "vocab.tar.gz"}
    assert toy.train(toy.config() | {"vocabulary": vocabulary}, "run")["training_seen"] == 8


def test_a_config_can_name_a_missing_variable(allennlp, monkeypatch):
    Path("c.jsonnet").write_text(
        "local env = std.extVar('ENV');"
        "{path: if 'TOY_DATA' in env then env.TOY_DATA else error 'set TOY_DATA'}"
    )
    message = allennlp("train", "c.jsonnet", "-s", "run")
    assert message.endswith("set TOY_DATA") and "\n" not in message
    monkeypatch.setenv("TOY_DATA", 'a "b" é 😀')
    assert Params.from_file("c.jsonnet")["path"] == 'a "b" é 😀'


def test_a_second_allennlp_stops_the_script(allennlp, tmp_path, monkeypatch):
    (tmp_path / "allennlp-2.10.1.dist-info").mkdir()
    (tmp_path / "allennlp-2.10.1.dist-info" / "METADATA").write_text("Name: allennlp\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert "pip uninstall allennlp" in allennlp("--version")


def test_our_names_are_found_from_any_folder_without_heavy_imports(tmp_path):
    program = """
import sys
import allennlp.commands, allennlp.models.archival, allennlp.predictors
allennlp.commands.import_plugins()
allennlp.training.Trainer.by_name("mixed_precision")
allennlp.data.DatasetReader.by_name("conll2000")
print(*sys.modules)
"""
    modules = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    heavy = "cached_path nltk pytest scipy sklearn spacy tensorboardX torch._dynamo transformers"
    assert not set(heavy.split()) & set(modules.split())


@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [
        ("--predictor-args", "{x", "not a JSON object"),
        ("--overrides", "{x", "overrides"),
        ("--cuda-device", "99", "GPU"),
    ],
)
def test_a_bad_option_is_one_line(allennlp, toy_run, option, value, cause):
    Path("in").write_text('{"x": 1}\n')
    message = allennlp("predict", toy_run / "model.tar.gz", "in", option, value)
    assert cause in message and "\n" not in message
