import json
import shutil
import tarfile
from pathlib import Path

import pytest
import torch
from allennlp.commands.train import train_model
from allennlp.common.checks import ConfigurationError
from allennlp.models.archival import load_archive

from amr_gs_allen.amr.corpus import read_entries
from amr_gs_allen.amr.notation import to_text
from amr_gs_allen.errors import AmrError
from amr_gs_allen.models.export import export
from amr_gs_allen.modules.relation_solver import MultiHeadRelationSolver, RelationSolver
from amr_gs_allen.scoring.scorer import score

CORPUS = Path(__file__).parents[2] / "fixtures" / "tiny.amr"
PAPER = "{ knows_words:: false, knows_edges:: false }"


def parse(archive, texts):
    sentences = archive.validation_dataset_reader.annotator.annotate(texts)
    return [to_text(best.graph) for best, *_ in archive.model.parse(sentences)]


def corpus_smatch(archive):
    entries = list(read_entries(CORPUS))
    graphs = parse(archive, [entry.sentence for entry in entries])
    return score(graphs, [entry.text for entry in entries])["smatch"].f1


@pytest.mark.parametrize("changes", [PAPER, "{}"], ids=["paper", "beyond"])
def test_twenty_graphs_are_memorised_exactly(untrained, changes):
    model, fields = untrained(changes)
    batch = fields[0].batch_tensors(fields)
    optimizer = torch.optim.Adam(model.parameters(), 1.5e-3, betas=(0.9, 0.98))
    for _ in range(20):
        model.train()
        for _ in range(30):
            optimizer.zero_grad()
            model(batch)["loss"].backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
            optimizer.step()
        model.eval()(batch)
        if (smatch := model.get_metrics(reset=True)["smatch"]) == 1:
            break
    assert len(fields) == 20
    assert smatch == 1


def test_a_solver_registered_outside_the_package_is_used(tiny_config, tmp_path):
    calls = []

    @RelationSolver.register("counting", exist_ok=True)
    class Counting(MultiHeadRelationSolver):
        def forward(self, state, scene):
            calls.append(self.training)
            return super().forward(state, scene)

    solver = "{ decoder+: { inference+: { relation_solver+: { type: 'counting' } } } }"
    train_model(tiny_config(f"{{ epochs:: 1, model+: {solver} }}"), tmp_path)
    assert set(calls) == {True, False}
    loaded = load_archive(tmp_path / "model.tar.gz").model
    assert isinstance(loaded.decoder.inference.relation_solver, Counting)


@pytest.mark.parametrize(
    "changes", ["{ characters:: null }", "{ tags:: {} }", "{ tags:: { pos: 4, entity: 4 } }"]
)
@pytest.mark.parametrize("bf16", [False, True])
def test_each_input_is_optional_and_every_weight_learns(untrained, changes, bf16):
    model, fields = untrained(changes + "{ dropout:: 0.1, masking:: 0.1 }")
    with torch.autocast("cpu", torch.bfloat16, enabled=bf16):
        loss = model.train()(fields[0].batch_tensors(fields[:6]))["loss"]
    loss.backward()
    assert all(p.grad is not None and p.grad.isfinite().all() for p in model.parameters())


def test_widths_are_checked_when_the_model_is_built(untrained):
    with pytest.raises(ConfigurationError, match="sequence encoder"):
        untrained("{ model+: { sequence_encoder+: { dim: 32 } } }")


def test_an_exported_archive_is_smaller_portable_and_as_good(tiny_archive, tmp_path):
    small = tmp_path / "small.tar.gz"
    export(str(tiny_archive), small, '{"model.search.beam_size": 3}')
    assert small.stat().st_size < tiny_archive.stat().st_size
    with tarfile.open(small) as tar:
        assert str(CORPUS.parent) not in tar.extractfile("config.json").read().decode()
    exported = load_archive(small)
    assert exported.model.search.beam_size == 3
    original = corpus_smatch(load_archive(tiny_archive))
    assert original > 0.5
    assert corpus_smatch(exported) == pytest.approx(original, abs=0.05)
    with pytest.raises(AmrError, match="archive itself"):
        export(str(small), small)


def test_an_archive_needs_neither_its_folder_nor_its_corpus(tiny_config, tmp_path):
    corpus = shutil.copy(CORPUS, tmp_path / "corpus.amr")
    paths = f"train_data_path: '{corpus}', validation_data_path: '{corpus}'"
    train_model(tiny_config(f"{{ epochs:: 4, {paths} }}"), tmp_path / "run")
    reported = json.loads((tmp_path / "run" / "metrics.json").read_text())["best_validation_smatch"]
    moved = shutil.move(tmp_path / "run" / "model.tar.gz", tmp_path / "moved.tar.gz")
    shutil.rmtree(tmp_path / "run")
    corpus.unlink()
    assert corpus_smatch(load_archive(moved)) == pytest.approx(reported)


def test_a_later_format_is_refused(tiny_archive, tmp_path):
    with tarfile.open(tiny_archive) as tar:
        tar.extractall(tmp_path, filter="data")
    tables = tmp_path / "vocabulary" / "amr.json"
    tables.write_text(json.dumps(json.loads(tables.read_text()) | {"format_version": 99}))
    with pytest.raises(AmrError, match="format version 99"):
        load_archive(tmp_path)


def test_fine_tuning_adds_concepts_and_roles(tiny_config, tiny_archive, tmp_path):
    graph = "(s / sleep-01 :ARG0 (d / dog) :bedding (z / quilt))"
    corpus = tmp_path / "new.amr"
    corpus.write_text(f"# ::snt Dogs sleep.\n{graph}\n")
    changes = f"""{{
        epochs:: 40, train_data_path: '{corpus}', validation_data_path: '{corpus}',
        vocabulary+: {{ extend: '{tiny_archive}' }},
        model+: {{ pretrained_file: '{tiny_archive}' }}, trainer+: {{ checkpointer: null }},
    }}"""
    with pytest.raises(ConfigurationError, match="extend"):
        train_model(tiny_config(changes + "{ vocabulary+: { extend: null } }"), tmp_path / "bad")
    train_model(tiny_config(changes), tmp_path / "run")
    before, after = load_archive(tiny_archive), load_archive(tmp_path / "run" / "model.tar.gz")
    known = before.model.vocab.featurizer.outputs
    assert after.model.vocab.featurizer.outputs[: len(known)] == known
    assert score(parse(after, ["Dogs sleep."]), [graph])["smatch"].f1 == 1


def test_two_workers_validate_as_evaluate_does(tiny_config, tmp_path):
    changes = (
        "{ epochs:: 6, distributed: { cuda_devices: [-1, -1] }, data_loader+: { max_tokens: 60 } }"
    )
    train_model(tiny_config(changes), tmp_path)
    reported = json.loads((tmp_path / "metrics.json").read_text())["best_validation_smatch"]
    assert reported > 0
    assert corpus_smatch(load_archive(tmp_path / "model.tar.gz")) == pytest.approx(reported)
