"""Tables in Markdown, and plots through matplotlib, which is optional."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from amr_gs_allen.errors import AmrError, InputError

_FORMATS = (".png", ".svg", ".pdf")
# Words are drawn as they are, whatever dollar signs they hold.
_STYLE: Any = {"text.parse_math": False, "font.size": 9, "savefig.dpi": 150}


def markdown(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header."""
    cells = [[cell.replace("|", "\\|") for cell in row] for row in rows]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells)


def check_plot(path: Path) -> None:
    """Fail now, and not after an hour of parsing, if the plot could not be written."""
    if path.suffix.lower() not in _FORMATS:
        raise InputError(f"a plot's name must end in {', '.join(_FORMATS)}", path)
    if not path.parent.is_dir():
        raise InputError("no such folder", path.parent)
    try:
        import matplotlib  # noqa: F401
    except ImportError:
        raise AmrError("plots need matplotlib: pip install 'amr-gs-allen[plots]'") from None


@contextmanager
def figure(path: Path, width: float, height: float) -> Iterator[Any]:
    """A figure, in inches, that is saved when the block ends. No window opens."""
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context(_STYLE):
        drawing = Figure((width, height), layout="constrained")
        yield drawing
        drawing.savefig(path)
