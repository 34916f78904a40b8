"""Where an archive that a config names is, and its files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from allennlp.models.archival import extracted_archive

from amr_gs_allen.errors import InputError
from amr_gs_allen.pretrained import BUNDLED


@contextmanager
def unpacked(archive: str) -> Iterator[Path]:
    """A temporary folder with the archive's files. The name "bundled" is the package's model."""
    path = BUNDLED if archive == "bundled" else Path(archive)
    if not path.is_file():
        raise InputError("no such model archive", path)
    with extracted_archive(path) as folder:
        yield Path(folder)
