"""Where the sentences of a command come from."""

import os
import stat
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

from amr_gs_allen.amr.corpus import corpus_files, read_entries
from amr_gs_allen.errors import InputError
from amr_gs_allen.textio import STDIN, read_lines

_ARGUMENT = "TEXT"


@dataclass(frozen=True, slots=True)
class Item:
    """A sentence, where it was found, and its corpus entry's fields."""

    id: str
    path: str
    line: int
    text: str
    fields: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Source:
    """`text` if there is one, or else the file `path`, read in one of three layouts."""

    path: str = STDIN
    text: str | None = None
    layout: Literal["lines", "running", "corpus"] = "lines"

    @property
    def name(self) -> str:
        return self.path if self.text is None else _ARGUMENT

    def files(self) -> list[str]:
        if self.text is not None:
            return []
        return corpus_files(self.path) if self.layout == "corpus" else [self.path]

    def is_live(self) -> bool:
        """Whether it is a pipe or a terminal, which may keep us waiting and is read only once."""
        return any(
            path == STDIN or not stat.S_ISREG(os.stat(path).st_mode) for path in self.files()
        )

    def check(self) -> int | None:
        """Raise now what reading would raise later. Returns the item count, if that is cheap."""
        for path in self.files():
            if path != STDIN and not os.path.exists(path):
                raise InputError("no such file", path)
            if os.path.isdir(path):
                raise InputError("is a folder, not a file of sentences", path)
        if self.is_live():
            return None
        if self.layout == "running":
            sum(1 for _ in self._lines())
            return None
        return sum(1 for _ in self.items())

    def items(self) -> Iterator[Item]:
        """An id is the line's number, `LINE.N` in running text, or the corpus's own."""
        if self.layout == "corpus":
            yield from self._entries()
        elif self.layout == "running":
            from amr_gs_allen.interfaces.splitting import split_lines

            for number, group in groupby(split_lines(self._lines()), key=lambda pair: pair[0]):
                for count, (_, text) in enumerate(group, 1):
                    yield Item(f"{number}.{count}", self.name, number, text)
        else:
            for number, text in self._lines():
                if text.strip():
                    yield Item(str(number), self.name, number, text)

    def _entries(self) -> Iterator[Item]:
        for number, entry in enumerate(read_entries(self.path), 1):
            if entry.sentence is None:
                raise InputError("the entry has no ::snt or ::tok field", entry.path, entry.line)
            id_ = entry.id or str(number)
            yield Item(id_, entry.path, entry.line, entry.sentence, entry.metadata)

    def _lines(self) -> Iterator[tuple[int, str]]:
        for number, line in read_lines(self.path) if self.text is None else _own_lines(self.text):
            if number == 1 and _is_utf16(line):
                raise InputError("looks like UTF-16; save the file as UTF-8", self.name, number)
            if number == 1 and line.strip().count("\r") > 1:
                message = "lines end in CR alone; save the file with LF or CRLF"
                raise InputError(message, self.name, number)
            yield number, line


def same_file(one: str | int, other: str | int) -> bool:
    """Whether two paths or descriptors are one regular file, by whatever names."""
    try:
        first, second = os.stat(one), os.stat(other)
    except OSError:
        return False
    return stat.S_ISREG(first.st_mode) and os.path.samestat(first, second)


def check_not_input(output: str | None, inputs: list[str]) -> None:
    """Refuse an output, or a redirected standard output (`None`), that is one of the inputs."""
    for path in inputs:
        if same_file(1 if output is None else output, 0 if path == STDIN else path):
            raise InputError("the output is also an input", output or path)


def _own_lines(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(text.split("\n"), 1):
        try:
            line.encode()
        except UnicodeEncodeError:
            raise InputError("not UTF-8", _ARGUMENT, number) from None
        yield number, line.removesuffix("\r").removeprefix("\ufeff")


def _is_utf16(line: str) -> bool:
    """Without a byte order mark, English in UTF-16 is valid UTF-8 that is half NULs."""
    return len(line) > 3 and line.count("\0") >= len(line) // 2 and bool(line.strip("\0"))
