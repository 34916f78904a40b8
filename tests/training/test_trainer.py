import json

import pytest
import torch
import toy
from allennlp.common.checks import ConfigurationError
from allennlp.models import load_archive

from amr_gs_allen.errors import AmrError
from amr_gs_allen.training import trainer
from amr_gs_allen.training.optimizer import FusedAdamW

FULL = {
    "grad_norm": 5.0,
    "num_gradient_accumulation_steps": 2,
    "moving_average": {"type": "exponential", "decay": 0.9},
    "learning_rate_scheduler": {"type": "linear_with_warmup", "warmup_steps": 2},
}


def archived_weight(folder):
    return load_archive(folder / "model.tar.gz").model.linear.weight.item()


def test_it_learns_the_same_weights_as_the_standard_trainer(tmp_path):
    ours = toy.train(toy.config(bf16=False, **FULL), tmp_path / "ours")
    adamw = {"type": "adamw", "lr": 0.05}
    standard = toy.config(type="gradient_descent", optimizer=adamw, **FULL)
    theirs = toy.train(standard, tmp_path / "theirs")
    assert ours["training_weight"] > 0.1
    for key in ("training_weight", "training_loss", "validation_weight", "validation_loss"):
        assert ours[key] == pytest.approx(theirs[key], rel=1e-5)


@pytest.mark.parametrize("native", [True, False])
def test_only_training_runs_in_bf16_and_only_where_it_is_native(tmp_path, monkeypatch, native):
    monkeypatch.setattr(trainer, "has_bf16", lambda device: native)
    metrics = toy.train(toy.config(), tmp_path)
    assert metrics["training_in_bf16"] == (8 if native else 0)
    assert metrics["validation_in_bf16"] == 0


def test_it_validates_every_few_epochs_and_after_the_last(tmp_path):
    metrics = toy.train(toy.config(num_epochs=7, validate_every=3), tmp_path)
    epochs = [json.loads((tmp_path / f"metrics_epoch_{n}.json").read_text()) for n in range(7)]
    fresh = [m["epoch"] for m in epochs if m.get("validation_weight") == m["training_weight"]]
    assert fresh == [2, 5, 6]
    assert metrics["best_epoch"] == 6


def test_a_spent_time_budget_ends_the_epoch_then_validates_and_archives(tmp_path):
    metrics = toy.train(toy.config(num_epochs=50, validate_every=9, max_minutes=1e-9), tmp_path)
    assert (metrics["epoch"], metrics["training_seen"], metrics["validation_seen"]) == (0, 2, 5)
    assert archived_weight(tmp_path) == metrics["validation_weight"] > 0


def test_the_archive_holds_the_moving_average(tmp_path):
    metrics = toy.train(toy.config(**FULL) | {"validation_data_path": "range:1"}, tmp_path)
    average = archived_weight(tmp_path)
    assert 0 < average < metrics["training_weight"]
    assert metrics["best_validation_loss"] == pytest.approx((average - 3) ** 2)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"checkpointer": {"save_every_num_batches": 1}},
        {"learning_rate_scheduler": {"type": "cosine", "t_initial": 5}},
    ],
)
def test_a_recovered_run_ends_as_an_unbroken_one(tmp_path, options):
    toy.train(toy.config(**FULL | options), tmp_path / "whole")
    broken = toy.config(**FULL | options, callbacks=[{"type": "crash", "at": 4}])
    with pytest.raises(RuntimeError, match="crash"):
        toy.train(broken, tmp_path / "broken")
    toy.train(broken, tmp_path / "broken", recover=True)
    assert archived_weight(tmp_path / "broken") == archived_weight(tmp_path / "whole")


def test_tensorboard_gets_batch_and_epoch_figures(tmp_path):
    board = {"type": "tensorboard", "summary_interval": 1, "should_log_parameter_statistics": True}
    toy.train(toy.config(callbacks=[board], grad_norm=True), tmp_path)
    (train,), (validation,) = (tmp_path.glob(f"log/{name}/*") for name in ("train", "validation"))
    assert b"batch_loss" in train.read_bytes() and b"gradient_norm" in train.read_bytes()
    assert b"weight" in validation.read_bytes()


@pytest.mark.parametrize("sentences", [1, 5], ids=["empty shard", "uneven shards"])
def test_two_processes_validate_each_instance_once(tmp_path, sentences):
    settings = toy.config(num_epochs=2, num_gradient_accumulation_steps=2, max_minutes=60) | {
        "train_data_path": "range:13",
        "validation_data_path": f"range:{sentences}",
        "distributed": {"cuda_devices": [-1, -1]},
    }
    metrics = toy.train(settings, tmp_path)
    assert metrics["training_seen"] == 13
    assert metrics["validation_seen"] == sentences
    assert metrics["validation_sum"] == sum(range(sentences + 1))
    assert archived_weight(tmp_path) == metrics["best_validation_weight"] > 0


def test_divergence_stops_training_before_a_checkpoint_holds_it(tmp_path):
    with pytest.raises(AmrError, match="training loss is (nan|inf)"):
        toy.train(toy.config(optimizer={"type": "sgd", "lr": 1e30}), tmp_path)
    assert not list(tmp_path.glob("*.th"))


def test_empty_training_data_is_an_error(tmp_path):
    with pytest.raises(AmrError, match="no batch"):
        toy.train(toy.config() | {"train_data_path": "range:0"}, tmp_path)


@pytest.mark.parametrize("option", [{"max_minuts": 1}, {"validate_every": 0}, {"use_amp": True}])
def test_a_wrong_option_is_named(tmp_path, option):
    with pytest.raises(ConfigurationError, match=next(iter(option))):
        toy.train(toy.config(**option), tmp_path)


@pytest.mark.parametrize("prefix", ["", "module."])
def test_parameter_groups_match_the_models_own_names(prefix):
    layer = torch.nn.Linear(2, 2)
    named = [(prefix + name, parameter) for name, parameter in layer.named_parameters()]
    optimizer = FusedAdamW(named, [(["^bias"], {"lr": 0.5})], lr=0.1, weight_decay=0)
    before = [parameter.detach().clone() for parameter in layer.parameters()]
    layer(torch.ones(2)).sum().backward()
    optimizer.step()
    assert torch.allclose(before[0] - layer.weight, torch.tensor(0.1))
    assert torch.allclose(before[1] - layer.bias, torch.tensor(0.5))
