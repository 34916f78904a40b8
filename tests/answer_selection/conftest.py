import pytest

from amr_gs_allen.answer_selection.wordnet import load_wordnet
from amr_gs_allen.errors import AmrError


@pytest.fixture(scope="session")
def wordnet():
    try:
        return load_wordnet()
    except AmrError as error:
        pytest.skip(str(error))
