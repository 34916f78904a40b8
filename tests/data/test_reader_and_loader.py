import logging
import random
from pathlib import Path
from types import SimpleNamespace

import pytest
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.data import DataLoader

from amr_gs_allen.data.loader import AmrLoader
from amr_gs_allen.data.reader import AmrReader
from amr_gs_allen.data.vocabulary import AmrVocabulary
from amr_gs_allen.errors import InputError
from amr_gs_allen.training.sibling_order import FixSiblingOrder

ROOT = Path(__file__).parents[2]
CORPUS = str(ROOT / "fixtures" / "tiny.amr")
BROKEN = "# ::snt A.\n(a / a1)\n\n# ::snt B.\n(b / b1 :mod (c / c1)\n\n(d / d1)\n\n"
BROKEN += "# ::snt E.\n(e / e1)\n"


def test_a_malformed_entry_is_an_error_or_is_reported(tmp_path, caplog):
    (path := tmp_path / "corpus.amr").write_text(BROKEN)
    with pytest.raises(InputError, match=r"corpus\.amr:5"):
        list(AmrReader().read(path))
    with caplog.at_level(logging.WARNING):
        instances = list(AmrReader(skip_malformed=True).read(path))
    assert [instance["example"].sentence.text for instance in instances] == ["A.", "E."]
    assert "corpus.amr:5" in caplog.text and "::snt" in caplog.text and "skipped 2" in caplog.text


def test_a_folder_a_glob_and_weights(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.txt").write_text(
            f"# a comment block\n\n# ::snt {name}\n(x / y :mod z)\n"
        )
    reader = AmrReader(weights={"b.txt": 3})
    for source in (tmp_path, tmp_path / "*.txt"):
        loader = indexed(AmrLoader(reader, str(source), batch_size=9))
        assert [s.text for batch in loader for s in batch["example"].sentences] == list("abbb")


def test_an_empty_corpus_gets_no_score(tmp_path):
    (path := tmp_path / "empty.amr").write_text("# only a comment\n")
    with pytest.raises(InputError, match="no usable graph"):
        AmrLoader(AmrReader(), str(path))


def indexed(loader):
    loader.index_with(AmrVocabulary.from_examples(loader.iter_instances(), min_output_count=1))
    return loader


def epoch(loader):
    return [batch["example"].targets.symbols.tolist() for batch in loader]


def test_sibling_order_is_drawn_each_epoch_until_the_switch():
    loader = indexed(AmrLoader(AmrReader(), CORPUS, shuffle=True))
    assert sorted(epoch(loader)[0]) != sorted(epoch(loader)[0])
    trainer = SimpleNamespace(data_loader=loader, _epochs_completed=0, _num_epochs=9)
    switch = FixSiblingOrder("", after_updates=5)
    for updates, share in ((4, 0.5), (5, 0)):
        trainer._total_batches_completed = updates
        switch.on_batch(trainer)
        assert loader.random_order == share
    assert sorted(epoch(loader)[0]) == sorted(epoch(loader)[0])


def test_workers_make_the_same_batches():
    def epochs(workers):
        loader = indexed(AmrLoader(AmrReader(), CORPUS, 60, shuffle=True, num_workers=workers))
        random.seed(0)
        return epoch(loader), epoch(loader)

    assert epochs(workers=1) == epochs(workers=0)


def test_allennlps_own_loader_works_too():
    params = Params({"batch_sampler": {"type": "bucket", "batch_size": 8}})
    loader = indexed(DataLoader.from_params(params, reader=AmrReader(), data_path=CORPUS))
    assert sorted(len(batch) for batch in epoch(loader)) == [4, 8, 8]


@pytest.mark.parametrize(
    "name", ["little_prince", "little_prince_no_bert", "paper_full", "paper_plain", "fine_tune"]
)
def test_a_config_names_the_variable_that_it_lacks(name, monkeypatch):
    monkeypatch.setenv("TRAIN_DATA", CORPUS)
    monkeypatch.delenv("DEV_DATA", raising=False)
    with pytest.raises(ConfigurationError, match="DEV_DATA"):
        Params.from_file(ROOT / "training_configs" / f"{name}.jsonnet")
