"""The errors that a user can cause, and fix."""

from os import PathLike


class AmrError(Exception):
    """A problem with the user's input or options. Its message is one line, fit to print."""


class InputError(AmrError):
    """A problem at a known place in a file."""

    def __init__(self, message: str, path: str | PathLike[str], line: int | None = None) -> None:
        super().__init__(message, path, line)
        self.message = message
        self.path = path
        self.line = line

    def __str__(self) -> str:
        place = self.path if self.line is None else f"{self.path}:{self.line}"
        return f"{place}: {self.message}"
