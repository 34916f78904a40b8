"""AMR corpus files: comment fields, then a graph in PENMAN notation, entry after entry.

A file is cut into entries before any graph is parsed, so a malformed graph costs only itself.
"""

import glob
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import penman

from amr_gs_allen.errors import AmrError, InputError
from amr_gs_allen.textio import STDIN, StrPath, read_lines

# Fields that hold a sentence run to the end of their line, whatever the sentence contains.
_TEXT_FIELDS = ("snt", "tok")
_FIELD = re.compile(r"(?<=[# \t])::([^\s:]+)")
# `penman` also breaks lines at these characters. A "#" after each keeps the rest a comment.
_SOFT_BREAKS = "[\r\v\f\x1c-\x1e\x85\u2028\u2029]"
_SOFT_BREAK = re.compile(_SOFT_BREAKS)
_GUARDED_BREAK = re.compile(f"({_SOFT_BREAKS})#")

_STRING = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"'
_CHARACTER = r'[^ \t\r\n\v\f"()/:~]'
_MARK = r"(?:~(?:[a-z]\.?)?[0-9]+(?:,[0-9]+)*)?"
_TOKEN = re.compile(rf"[()/]|#.*|(?:{_STRING}|:{_CHARACTER}*|{_CHARACTER}+){_MARK}|[\"~]")
_STRING_OR_COMMENT = re.compile(rf"{_STRING}|(?<!{_CHARACTER})#.*")
_ENDS_IN_ROLE = re.compile(rf":{_CHARACTER}*{_MARK}\s*$")
_SYNTAX = frozenset('()/:~"')


class MalformedGraph(AmrError):
    """Text that is not exactly one graph. `offset` counts the lines before the fault."""

    def __init__(self, message: str, offset: int = 0) -> None:
        super().__init__(message)
        self.offset = offset


@dataclass(frozen=True)
class Entry:
    """One graph of a file, still unparsed. `line` is where `text`, the graph alone, starts."""

    path: str
    line: int
    metadata: dict[str, str]
    text: str

    @property
    def sentence(self) -> str | None:
        return self.metadata.get("snt", self.metadata.get("tok"))

    @property
    def id(self) -> str | None:
        return self.metadata.get("id")

    def tree(self) -> penman.Tree:
        """Parse the graph, or raise an `InputError` with the file, the line and the cause."""
        try:
            return penman.Tree(parse_tree(self.text).node, metadata=dict(self.metadata))
        except MalformedGraph as error:
            raise InputError(str(error), self.path, self.line + error.offset) from None


def read_entries(source: StrPath) -> Iterator[Entry]:
    """Stream the entries of a file, of every file under a folder, or of a glob's matches.

    Comment blocks are passed over, unless they hold a sentence: that is an entry whose graph is
    missing.
    """
    for path in corpus_files(source):
        yield from _read_file(path)


def corpus_files(source: StrPath) -> list[str]:
    """The files that `source` names, sorted. A folder's hidden and Markdown files are left out."""
    name = os.fspath(source)
    if name == STDIN:
        return [name]
    files = []
    for match in [name] if os.path.exists(name) else sorted(glob.glob(name, recursive=True)):
        if os.path.isdir(match):
            inside = sorted(glob.glob(os.path.join(glob.escape(match), "**"), recursive=True))
            files += [
                path for path in inside if os.path.isfile(path) and Path(path).suffix != ".md"
            ]
        else:
            files.append(match)
    if not files:
        raise InputError("the folder has no files" if os.path.isdir(name) else "no such file", name)
    return list(dict.fromkeys(files))


def format_entry(metadata: Mapping[str, object], graph_text: str) -> str:
    """One field a line, then the graph, with no final line end. Join entries with a blank line.

    `read_entries` returns `snt` and `tok` whole, except that a line feed becomes a space and
    outer spaces are dropped. In other values, a `::` that would start a field becomes `: :`.
    """
    lines = []
    for key, value in metadata.items():
        text = str(value).replace("\r\n", " ").replace("\n", " ")
        if key not in _TEXT_FIELDS:
            text = _FIELD.sub(r": :\1", f" {text}")[1:]
        lines.append(_SOFT_BREAK.sub(r"\g<0>#", f"# ::{key} {text}").rstrip(" \t"))
    return "\n".join([*lines, graph_text.strip()])


def parse_tree(text: str) -> penman.Tree:
    """Parse exactly one graph into the tree that `penman.parse` gives, ignoring comments.

    `penman.parse` accepts text after the graph, missing concepts and targets, and variables that
    are defined twice. Each of those is a `MalformedGraph` here.
    """
    tokens = _TOKEN.findall(text)
    if "#" in text:
        tokens = [token for token in tokens if token[0] != "#"]
    if not tokens:
        raise MalformedGraph("the entry has no graph")
    count = len(tokens)

    def fault(index: int, message: str) -> MalformedGraph:
        if '"' in tokens:
            index, message = tokens.index('"'), "unclosed string"
        elif index >= count:
            index, message = 0, "unbalanced bracket: the graph ends before its last ')'"
        starts = [match.start() for match in _TOKEN.finditer(text) if match[0][0] != "#"]
        return MalformedGraph(message, text.count("\n", 0, starts[index]))

    if tokens[0] != "(":
        raise fault(0, f"a graph starts with '(', not {tokens[0][:40]!r}")
    tokens += ["~"] * 4  # Looking past the end finds a token that is legal nowhere.
    top: list[Any] = []
    branches = top
    above: list[list[Any]] = []
    variables = set()
    role, at = "", 0
    while True:
        target = tokens[at]
        if target == "(":
            variable, slash, concept = tokens[at + 1 : at + 4]
            if variable[0] in _SYNTAX or "~" in variable:
                raise fault(at + 1, "missing variable after '('")
            if slash != "/" or not _is_atom(concept):
                raise fault(at + 2 + (slash == "/"), f"missing concept for variable {variable!r}")
            if variable in variables:
                raise fault(at + 1, f"variable {variable!r} is defined twice")
            variables.add(variable)
            above.append(branches)
            branches = [("/", concept)]
            above[-1].append((role, (variable, branches)))
            at += 4
        elif _is_atom(target):
            branches.append((role, target))
            at += 1
        else:
            raise fault(at, f"missing target for role {role!r}")
        while tokens[at] == ")":
            branches = above.pop()
            at += 1
            if not above:
                if at == count:
                    return penman.Tree(top[0][1])
                cause = "unbalanced bracket: " if tokens[at][0] in "):" else ""
                raise fault(at, f"{cause}{tokens[at][:40]!r} comes after the graph's last ')'")
        role = tokens[at]
        if role[0] != ":":
            raise fault(at, f"expected a role or ')', found {role[:40]!r}")
        at += 1


def _is_atom(token: str) -> bool:
    return token[0] not in _SYNTAX or (token[0] == '"' and len(token) > 1)


def _fields(comment: str) -> dict[str, str]:
    fields = {}
    match = _FIELD.search(comment)
    while match:
        following = None if match[1] in _TEXT_FIELDS else _FIELD.search(comment, match.end())
        value = comment[match.end() : following.start() if following else None]
        fields[match[1]] = _GUARDED_BREAK.sub(r"\1", value).strip(" \t")
        match = following
    return fields


class _Block:
    """The entry being read, and the rules for where it stops."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.metadata: dict[str, str] = {}
        self.lines: list[str] = []
        self.start = self.end = self.depth = self.indent = 0

    def takes_fields(self, fields: dict[str, str], number: int) -> bool:
        repeats = any(key in fields and key in self.metadata for key in ("id", "snt"))
        if self.lines or repeats:
            return False
        # Fields before a blank line describe the file, unless a sentence is among them.
        return number == self.end + 1 or (self.has_sentence() and "id" not in fields)

    def takes_graph_line(self, line: str, content: str, number: int) -> bool:
        if not self.lines or content[0] in ":)":
            return True
        if number > self.end + 1:
            return False
        indented = len(line) - len(line.lstrip()) > self.indent
        if content[0] != "(":
            return indented or self.depth > 0
        return self.depth > 0 and (indented or bool(_ENDS_IN_ROLE.search(self.lines[-1])))

    def add_fields(self, fields: dict[str, str], number: int) -> None:
        self.metadata.update(fields)
        self.start = self.end = number

    def add_graph_line(self, line: str, number: int) -> None:
        if self.lines:
            self.lines += [""] * (number - self.start - len(self.lines))
        else:
            self.start, self.indent = number, len(line) - len(line.lstrip())
        self.lines.append(line)
        self.end = number
        self.depth += _depth(line)

    def has_sentence(self) -> bool:
        return any(key in self.metadata for key in _TEXT_FIELDS)

    def entries(self) -> Iterator[Entry]:
        if self.lines or self.has_sentence():
            for first, last in pairwise([0, *self._cuts(), len(self.lines)]):
                text = "\n".join(self.lines[first:last]).rstrip()
                yield Entry(self.path, self.start + first, {} if first else self.metadata, text)

    def _cuts(self) -> list[int]:
        """If the brackets never closed, a '(' at the margin was no target but the next graph."""
        if self.depth <= 0:
            return []
        margins = (line[: self.indent + 1] for line in self.lines)
        return [i for i, margin in enumerate(margins) if i and margin.lstrip().startswith("(")]


def _depth(line: str) -> int:
    if '"' in line or "#" in line:
        line = _STRING_OR_COMMENT.sub("", line)
    return line.count("(") - line.count(")")


def _read_file(path: str) -> Iterator[Entry]:
    block = _Block(path)
    for number, line in read_lines(path):
        content = line.strip()
        if not content:
            continue
        if number == 1 and "\r(" in line:
            raise InputError("lines end in CR alone; save the file with LF or CRLF", path, number)
        if content[0] != "#":
            if not block.takes_graph_line(line, content, number):
                yield from block.entries()
                block = _Block(path)
            block.add_graph_line(line, number)
        elif fields := _fields(line):
            if not block.takes_fields(fields, number):
                yield from block.entries()
                block = _Block(path)
            block.add_fields(fields, number)
        elif number == block.end + 1:
            block.end = number
    yield from block.entries()
