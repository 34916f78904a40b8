"""Loading spaCy pipelines, which are never downloaded on the user's behalf."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from amr_gs_allen.errors import AmrError

if TYPE_CHECKING:
    from spacy.language import Language


def load_pipeline(name: str, exclude: Sequence[str] = ()) -> "Language":
    """The installed pipeline, or the folder, called `name`, less the components in `exclude`."""
    import spacy

    # spaCy would import any installed package, and the name may come from a stranger's archive.
    if spacy.util.is_package(name) and name not in spacy.util.get_installed_models():
        raise AmrError(f"the package {name!r} is not a spaCy pipeline")
    try:
        return spacy.load(name, exclude=list(exclude))
    except OSError as error:
        raise AmrError(
            f"the spaCy pipeline {name!r} is not installed: run 'python -m spacy download {name}' "
            f"or 'conda install -c conda-forge spacy-model-{name}'"
        ) from error
