import pytest

from amr_gs_allen.errors import AmrError
from amr_gs_allen.spacy_models import load_pipeline


def test_a_missing_model_says_how_to_install_it():
    with pytest.raises(AmrError, match="python -m spacy download en_not_installed"):
        load_pipeline("en_not_installed")


def test_another_kind_of_package_is_not_imported():
    with pytest.raises(AmrError, match="not a spaCy pipeline"):
        load_pipeline("penman")
