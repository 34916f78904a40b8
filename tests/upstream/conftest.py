import pytest
import toy


@pytest.fixture(scope="session")
def toy_run(tmp_path_factory):
    """The folder of a finished training run of the toy model."""
    folder = tmp_path_factory.mktemp("toy_run")
    toy.train(toy.config(), folder)
    return folder
