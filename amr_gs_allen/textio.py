"""The one place where bytes become lines of text."""

import gzip
import os
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext

from amr_gs_allen.errors import InputError

StrPath = str | os.PathLike[str]

STDIN = "-"


def read_lines(path: StrPath) -> Iterator[tuple[int, str]]:
    """Stream the lines of a UTF-8 file, numbered from 1 and without their ends.

    A name that ends in `.gz` is decompressed, and `-` is standard input. Only LF or CRLF ends a
    line. A byte order mark is dropped from the start of any line, where `cat` may have put it.
    """
    name = os.fspath(path)
    number = 0
    try:
        with _open(name) as stream:
            for number, raw in enumerate(stream, 1):
                line = raw.decode("utf-8")
                yield number, line.removesuffix("\n").removesuffix("\r").removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        message = f"not UTF-8 (byte 0x{error.object[error.start]:02x}); save the file as UTF-8"
        raise InputError(message, name, number) from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"not a complete gzip file ({error})", name, number + 1) from None
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or error}", name) from None


def _open(name: str) -> AbstractContextManager[Iterable[bytes]]:
    if name == STDIN:
        return nullcontext(sys.stdin.buffer)
    return gzip.open(name, "rb") if name.endswith(".gz") else open(name, "rb")
