"""Writing entries so that nothing is lost: not an older file, nor an interrupted run's work."""

import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from amr_gs_allen.errors import AmrError, InputError
from amr_gs_allen.interfaces.formats import Format
from amr_gs_allen.interfaces.sources import Item


@dataclass(frozen=True)
class Finished:
    """The whole entries at the start of a file. `unfinished` is the item whose entry was cut."""

    entries: int = 0
    size: int = 0
    errors: int = 0
    unfinished: Item | None = None


def skip_finished(path: str, items: Iterator[Item], format_: Format) -> Finished:
    """Take from `items` those that `path` already holds, having checked each against its entry."""
    entries = size = errors = 0
    if not os.path.isfile(path):
        return Finished()
    end, error = format_.end.encode(), format_.error.encode()
    with open(path, "rb") as file:
        for line, entry in _entries(file, end):
            item = next(items, None)
            head = b"" if item is None else format_.head(item).encode()
            whole = entry.endswith(end)
            if item is None or not (entry.startswith(head) or not whole and head.startswith(entry)):
                cause = "the input ends before it" if item is None else f"{item.path}:{item.line}"
                message = f"cannot resume: this entry is not from this input and format ({cause})"
                raise InputError(message, path, line)
            if not whole:
                return Finished(entries, size, errors, item)
            entries, size = entries + 1, size + len(entry)
            errors += entry.startswith(error, len(head))
    return Finished(entries, size, errors)


def _entries(file: BinaryIO, end: bytes) -> Iterator[tuple[int, bytes]]:
    lines: list[bytes] = []
    number = 0
    for number, line in enumerate(file, 1):
        lines.append(line)
        if b"".join(lines[-2:]).endswith(end):
            yield number - len(lines) + 1, b"".join(lines)
            lines = []
    if rest := b"".join(lines).rstrip(b"\0"):  # A power cut can leave a file padded with NULs.
        yield number - len(lines) + 1, rest


def check_writable(path: str) -> None:
    """Raise now what writing would raise after the work is done."""
    folder = os.path.dirname(path) or "."
    if os.path.isdir(path):
        raise InputError("is a folder; name a file for the output", path)
    if not os.path.isdir(folder):
        raise InputError(f"cannot be written: there is no folder {folder}", path)
    if not os.access(path if os.path.exists(path) else folder, os.W_OK):
        raise InputError("cannot be written: permission denied", path)
    if path.endswith(".gz"):
        raise AmrError("the output is not compressed: drop .gz, or pipe standard output to gzip")


class Output:
    """A file, or standard output for `None`, that is left alone until the first `write`.

    The file's first `keep` bytes stay. Each write reaches the operating system at once.
    """

    def __init__(self, path: str | None, keep: int = 0) -> None:
        self._path, self._keep = path, keep
        self._file: BinaryIO | None = None

    def write(self, text: str) -> None:
        if self._path is None:
            sys.stdout.flush()
            sys.stdout.buffer.write(text.encode())
            sys.stdout.buffer.flush()
            return
        if self._file is None:
            if self._keep:
                os.truncate(self._path, self._keep)
            self._file = open(self._path, "ab" if self._keep else "wb")
        self._file.write(text.encode())
        self._file.flush()

    def close(self) -> None:
        if self._file is not None:
            self._file.close()


def write_whole(path: str | Path, text: str) -> None:
    """Replace a file in one step, so that it is either the old one or all of the new one."""
    if os.path.exists(path) and not os.path.isfile(path):  # a device or a pipe
        Path(path).write_bytes(text.encode())
        return
    target = Path(path).resolve()
    unfinished = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        unfinished.write_bytes(text.encode())
        if target.exists():
            unfinished.chmod(target.stat().st_mode)
        os.replace(unfinished, target)
    finally:
        unfinished.unlink(missing_ok=True)
