"""An archive is data: whatever it holds, loading it stays inside it."""

import io
import json
import os
import sys
import tarfile
import tempfile

import pytest
import torch
import toy
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.models import load_archive


@pytest.fixture
def repack(toy_run, tmp_path):
    """Copies the toy archive with some files replaced, or with one member more."""

    def build(files=(), member=None):
        path = tmp_path / "changed.tar.gz"
        with tarfile.open(toy_run / "model.tar.gz") as old, tarfile.open(path, "w:gz") as new:
            contents = {m.name: old.extractfile(m).read() for m in old if m.isfile()} | dict(files)
            for name, data in contents.items():
                header = tarfile.TarInfo(name)
                header.size = len(data)
                new.addfile(header, io.BytesIO(data))
            if member:
                new.addfile(member)
        return path

    return build


def config_with(**sections):
    return {"config.json": json.dumps(toy.config() | sections).encode()}


def model_with(extra):
    return config_with(model={"type": "toy", "extras": [extra]})


def test_an_unchanged_copy_loads(repack):
    assert load_archive(repack()).model.linear.weight.item() > 0


@pytest.mark.parametrize("name", ["../escaped", "vocabulary/../../escaped", "{tmp}/escaped"])
def test_no_file_is_written_outside(repack, tmp_path, monkeypatch, name):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(ConfigurationError, match="not a plain file inside"):
        load_archive(repack({name.format(tmp=tmp_path): b"x"}))
    assert [path.name for path in tmp_path.iterdir()] == ["changed.tar.gz"]


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE])
def test_links_and_special_files_are_refused(repack, tmp_path, kind):
    member = tarfile.TarInfo("link")
    member.type, member.linkname = kind, str(tmp_path)
    with pytest.raises(ConfigurationError, match="not a plain file inside"):
        load_archive(repack(member=member))


def test_weights_cannot_run_code(repack, tmp_path, monkeypatch):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    weights = io.BytesIO()
    torch.save({"linear.weight": MakesFolder()}, weights)
    monkeypatch.setenv("TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD", "1")
    with pytest.raises(ConfigurationError, match="plain tensors"):
        load_archive(repack({"weights.th": weights.getvalue()}))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "files",
    [
        config_with(model={"type": "planted.Model"}),
        config_with(dataset_reader={"type": "planted.Reader"}),
        config_with(vocabulary={"type": "planted.Vocabulary"}),
        config_with(
            dataset_reader={
                "type": "text_classification_json",
                "tokenizer": {"language": "planted"},
            }
        ),
        config_with(vocabulary={"type": "from_files"}) | {"vocabulary/type": b"planted.Vocabulary"},
    ],
)
def test_a_name_is_never_imported(repack, tmp_path, monkeypatch, files):
    (tmp_path / "planted.py").write_text("")
    (tmp_path / "planted-1.dist-info").mkdir()
    (tmp_path / "planted-1.dist-info" / "METADATA").write_text("Name: planted\nVersion: 1\n")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(ConfigurationError, match="planted"):
        load_archive(repack(files))
    assert "planted" not in sys.modules


def test_a_dotted_name_must_be_a_component(repack):
    assert load_archive(repack(config_with(model={"type": "toy.ToyModel"}))).model.note
    with pytest.raises(ConfigurationError, match="not a subclass of DatasetReader"):
        load_archive(repack(config_with(dataset_reader={"type": "os.getcwd"})))


@pytest.mark.parametrize("expression", ["importstr '{path}'", "std.extVar('TOY_NOTE')"])
def test_the_config_is_not_evaluated(repack, tmp_path, monkeypatch, expression):
    (tmp_path / "note").write_text("private")
    monkeypatch.setenv("TOY_NOTE", "private")
    jsonnet = f"{json.dumps(toy.config())} + {{note: {expression.format(path=tmp_path / 'note')}}}"
    with pytest.raises(ConfigurationError, match="not a model archive"):
        load_archive(repack({"config.json": jsonnet.encode()}))


def test_the_config_cannot_open_a_path_outside(repack, toy_run):
    for model in [
        {"type": "from_archive", "archive_file": str(toy_run / "model.tar.gz")},
        {"type": "toy", "vocab": {"type": "from_files", "directory": str(toy_run / "vocabulary")}},
    ]:
        with pytest.raises(ConfigurationError, match="outside it"):
            load_archive(repack(config_with(model=model)))


@pytest.mark.parametrize(
    "model",
    [
        {"type": "from_archive", "archive_file": "toy://nowhere/model.tar.gz"},
        {"type": "toy", "vocab": {"type": "from_pretrained_transformer", "model_name": "a/b"}},
    ],
)
def test_the_config_cannot_fetch(repack, monkeypatch, model):
    monkeypatch.setattr("socket.getaddrinfo", lambda *args, **kwargs: pytest.fail("a request"))
    with pytest.raises(ConfigurationError, match="outside it"):
        load_archive(repack(config_with(model=model)))


@pytest.mark.parametrize("key", ["trust_remote_code", "_pretrained", "serialization_dir"])
def test_keys_that_reach_outside_are_refused(repack, key):
    with pytest.raises(ConfigurationError, match=key):
        load_archive(repack(model_with({"type": "empty", key: True})))


def test_initializers_and_pretrained_files_are_ignored_at_any_depth(repack, tmp_path):
    missing = str(tmp_path / "missing")
    initializer = {"regexes": [[".*", {"type": "pretrained", "weights_file_path": missing}]]}
    embedding = {"embedding_dim": 2, "pretrained_file": missing, "initializer": initializer}
    assert load_archive(repack(model_with(embedding))).model.extras[0].get_output_dim() == 2


def test_a_wrong_file_is_one_clear_error(repack, toy_run, tmp_path):
    whole = (toy_run / "model.tar.gz").read_bytes()
    for data in (b"", b"(a / amr)", whole[: len(whole) // 2]):
        (tmp_path / "wrong").write_bytes(data)
        with pytest.raises(ConfigurationError, match="wrong is not a model archive"):
            load_archive(tmp_path / "wrong")
    for path in (tmp_path, repack({"config.json": b"[]"})):
        with pytest.raises(ConfigurationError, match="is not a model archive"):
            load_archive(path)


def test_a_saved_vocabulary_keeps_its_class(toy_run):
    for source in (toy_run / "vocabulary", toy_run / "model.tar.gz"):
        vocab = Vocabulary.from_files(source)
        assert (type(vocab), vocab.note) == (toy.ToyVocabulary, "counted")
        assert vocab.get_namespaces() == {"labels"}


def test_recovery_uses_the_saved_vocabulary(tmp_path):
    settings = toy.config(callbacks=[{"type": "crash", "at": 6}])
    with pytest.raises(RuntimeError, match="crash"):
        toy.train(settings, tmp_path)
    (tmp_path / "vocabulary" / "note.json").write_text('"saved"')
    toy.train(settings, tmp_path, recover=True)
    assert load_archive(tmp_path / "model.tar.gz").model.note == "saved"


def test_a_fine_tuned_archive_outlives_its_source(repack, tmp_path):
    source = repack({"vocabulary/note.json": b'"inherited"'})
    before = load_archive(source).model.linear.weight.item()
    model = {"type": "from_archive", "archive_file": str(source)}
    toy.train(toy.config(num_epochs=1) | {"model": model}, tmp_path / "tuned")
    source.unlink()
    tuned = load_archive(tmp_path / "tuned" / "model.tar.gz").model
    assert tuned.note == "inherited" and tuned.linear.weight.item() > before


def test_a_namespace_with_no_tokens_of_its_own_is_saved(tmp_path):
    vocab = Vocabulary()
    vocab.add_token_to_namespace(vocab._oov_token, "pos")
    vocab.save_to_files(tmp_path)
    assert Vocabulary.from_files(tmp_path).get_namespaces() == {"pos"}
