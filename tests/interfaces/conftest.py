from pathlib import Path

import pytest

from amr_gs_allen import Parser
from amr_gs_allen.textio import read_lines


@pytest.fixture(scope="session")
def parser(tiny_archive):
    return Parser.load(tiny_archive, device="cpu", precision="fp32")


@pytest.fixture(scope="session")
def awkward_file():
    """Kinds of input that break other parsers, one a line."""
    return Path(__file__).parents[2] / "fixtures" / "parsing" / "awkward.txt"


@pytest.fixture(scope="session")
def awkward(awkward_file):
    return [line for _, line in read_lines(awkward_file)]
