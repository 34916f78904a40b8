"""Fixtures that every test folder shares."""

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
