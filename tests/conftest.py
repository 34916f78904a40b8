"""Fixtures that every test folder shares."""

import json
import logging
import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def corpora():
    """The folder of public corpora that AMR_GS_DATA names. Without it the test is skipped."""
    folder = os.environ.get("AMR_GS_DATA")
    if not folder:
        pytest.skip("AMR_GS_DATA does not name the folder of public corpora")
    return Path(folder).resolve()


@pytest.fixture(autouse=True)
def _quiet_logging():
    """AllenNLP's training points the root logger at streams that pytest later closes."""
    root = logging.getLogger()
    root.setLevel(logging.WARNING)
    for handler in list(root.handlers):
        if type(handler) in (logging.StreamHandler, logging.FileHandler):
            root.removeHandler(handler)


@pytest.fixture(scope="session")
def tiny_archive(tmp_path_factory):
    """The `model.tar.gz` that `fixtures/tiny.jsonnet` trains."""
    from allennlp.commands.train import train_model_from_file

    import amr_gs_allen.plugin  # noqa: F401

    folder = tmp_path_factory.mktemp("tiny")
    train_model_from_file(Path(__file__).parents[1] / "fixtures" / "tiny.jsonnet", folder)
    return folder / "model.tar.gz"


@pytest.fixture(scope="session")
def tiny_config(tmp_path_factory):
    """Makes the `Params` of `fixtures/tiny.jsonnet` plus a Jsonnet object of changes."""
    from allennlp.common import Params

    import amr_gs_allen.plugin  # noqa: F401

    def config(changes="{}"):
        path = tmp_path_factory.mktemp("config") / "config.jsonnet"
        tiny = json.dumps(str(Path(__file__).parents[1] / "fixtures" / "tiny.jsonnet"))
        path.write_text(f"(import {tiny}) + {changes}", encoding="utf-8")
        return Params.from_file(path)

    return config


@pytest.fixture(scope="session")
def untrained(tiny_config):
    """Makes a tiny parser with large random weights, and the fields of its training corpus."""
    import torch
    from allennlp.data import DatasetReader, Vocabulary
    from allennlp.models import Model

    def build(changes="{}", seed=0):
        config = tiny_config(changes)
        reader = DatasetReader.from_params(config["dataset_reader"])
        instances = list(reader.read(config["train_data_path"]))
        vocab = Vocabulary.from_params(config["vocabulary"], instances=instances)
        torch.manual_seed(seed)
        model = Model.from_params(config["model"], vocab=vocab).eval()
        for parameter in model.parameters():
            if parameter.dim() == 2:
                torch.nn.init.normal_(parameter, std=1.5 * parameter.size(1) ** -0.5)
        model.precision = "fp32"
        for instance in instances:
            instance.index_fields(vocab)
        return model, [instance["example"] for instance in instances]

    return build
