"""The entries that the commands write, in PENMAN or JSON lines, and how to read them back."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import penman

from amr_gs_allen.amr.corpus import Entry, format_entry, parse_tree, read_entries
from amr_gs_allen.amr.notation import from_tree
from amr_gs_allen.errors import AmrError, InputError
from amr_gs_allen.interfaces.sources import Item
from amr_gs_allen.predictors.result import Parse, Span, Word, named_parts, token_line
from amr_gs_allen.textio import read_lines

_NO_GRAPH = "()"  # `penman` reads it as an empty graph, so the entries stay in step.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
_MARK = re.compile(r"~(?:[a-z]\.?)?([0-9]+(?:,[0-9]+)*)$")


class Format:
    """An entry starts with a `head` that depends on its item alone, and stops at the first `end`.

    That is what lets an interrupted run check an output against its input. `error` follows the
    head of an entry that has no graph.
    """

    suffix: ClassVar[str]
    end: ClassVar[str]
    error: ClassVar[str]

    def head(self, item: Item) -> str:
        raise NotImplementedError

    def entry(self, item: Item, parse: Parse) -> str:
        raise NotImplementedError


class PenmanFormat(Format):
    suffix, end, error = ".txt", "\n\n", "# ::error "

    def head(self, item: Item) -> str:
        line = {} if item.id == str(item.line) else {"line": item.line}
        return format_entry({"id": item.id, **line, "snt": item.text}, "")

    def entry(self, item: Item, parse: Parse) -> str:
        fields = {"error": parse.error} if parse.error else _extra_fields(parse)
        return self.head(item) + format_entry(fields, parse.penman or _NO_GRAPH) + self.end


class JsonFormat(Format):
    suffix, end, error = ".jsonl", "\n", '"error"'

    def head(self, item: Item) -> str:
        return _dumps({"id": item.id, "line": item.line, "sentence": item.text})[:-1] + ", "

    def entry(self, item: Item, parse: Parse) -> str:
        record = parse.to_json()
        del record["sentence"]
        return self.head(item) + _dumps(record)[1:] + self.end


FORMATS: dict[str, Format] = {"penman": PenmanFormat(), "jsonl": JsonFormat()}


@dataclass(frozen=True)
class Stored:
    """A parse that was read from a file, and the entry that `scoring.files` would check."""

    entry: Entry
    parse: Parse


def read_parses(path: str, format_name: str) -> Iterator[Stored]:
    """Read either format. Any AMR corpus will do, and its `~e.N` marks become spans."""
    if format_name == "penman":
        for entry in read_entries(path):
            yield Stored(entry, parse_of_entry(entry))
        return
    for number, line in read_lines(path):
        if line.strip():
            try:
                yield _from_record(json.loads(line), path, number)
            except (AmrError, AttributeError, LookupError, TypeError, ValueError) as error:
                message = f"not an entry with a graph under 'penman' ({error})"
                raise InputError(message, path, number) from None


def parse_of_entry(entry: Entry) -> Parse:
    fields = entry.metadata
    if "error" in fields and entry.text.strip() == _NO_GRAPH:
        return Parse(entry.sentence or "", error=fields["error"])
    tree = entry.tree()
    parse = _of_tree(entry.sentence or "", tree)
    try:
        spans = {key: _span(value) for key, value in _pairs(fields.get("spans", ""))}
        sure = {key: float(value) for key, value in _pairs(fields.get("node-confidence", ""))}
        edges = {key: float(value) for key, value in _pairs(fields.get("edge-confidence", ""))}
    except ValueError as error:
        raise InputError(
            f"malformed spans or confidences ({error})", entry.path, entry.line
        ) from None
    if not spans and (marks := dict(_marks(tree))):
        text = fields.get("tok", parse.text)
        words = tuple(Word(word[0], *word.span()) for word in re.finditer(r"\S+", text))
        parse = replace(parse, text=text, tokens=words)
        spans = {
            key: (words[min(numbers)].start, words[max(numbers)].end)
            for key, numbers in marks.items()
            if max(numbers) < len(words)
        }
    return replace(
        parse,
        nodes=tuple(
            n._replace(span=spans.get(n.id), confidence=sure.get(n.id)) for n in parse.nodes
        ),
        edges=tuple(e._replace(confidence=edges.get(_edge_key(*e[:3]))) for e in parse.edges),
    )


def _extra_fields(parse: Parse) -> dict[str, object]:
    fields: dict[str, object] = {}
    if any(node.span for node in parse.nodes):
        fields["tok"] = token_line(parse.tokens)
    for rank, each in enumerate(parse.n_best, 1):
        own = {
            "graph": each.one_line() if rank > 1 else "",
            "score": str(each.score) if parse.alternatives else "",
            "spans": " ".join(f"{n.id}={n.span[0]}:{n.span[1]}" for n in each.nodes if n.span),
            "node-confidence": " ".join(
                f"{n.id}={n.confidence}" for n in each.nodes if n.confidence is not None
            ),
            "edge-confidence": " ".join(
                f"{_edge_key(*e[:3])}={e.confidence}"
                for e in each.edges
                if e.confidence is not None
            ),
        }
        suffix = f"-{rank}" if rank > 1 else ""
        fields |= {key + suffix: value for key, value in own.items() if value}
    return fields


def _edge_key(source: str, role: str, target: str) -> str:
    return f"{source}{role}:{target}"


def _dumps(record: Mapping[str, Any]) -> str:
    return json.dumps(record, ensure_ascii=False).translate(_LINE_BREAKS)


def _from_record(record: Mapping[str, Any], path: str, line: int) -> Stored:
    parse = Parse.from_json({"sentence": "", **record})
    if not parse.nodes and not parse.error:
        parse = _of_tree(parse.text, parse_tree(parse.penman))
    parse.numbered()  # Fails here, where the line is known, if an edge names no node.
    fields = {"snt": parse.text} | ({"id": str(record["id"])} if "id" in record else {})
    return Stored(Entry(path, line, fields, parse.penman), parse)


def _of_tree(text: str, tree: penman.Tree) -> Parse:
    variables = dict(enumerate(variable for variable, _ in tree.nodes()))
    nodes, edges = named_parts(from_tree(tree), variables)
    return Parse(text, (), penman.format(penman.Tree(tree.node), indent=4), nodes, edges)


def _marks(tree: penman.Tree) -> Iterator[tuple[str, list[int]]]:
    for variable, branches in tree.nodes():
        for role, target in branches:
            if isinstance(target, str) and (mark := _MARK.search(target)):
                key = variable if role == "/" else f"{variable}.{_MARK.sub('', role[1:])}"
                yield key, [int(number) for number in mark[1].split(",")]


def _pairs(field: str) -> Iterator[tuple[str, str]]:
    for pair in field.split():
        key, _, value = pair.rpartition("=")
        yield key, value


def _span(text: str) -> Span:
    start, end = text.split(":")
    return int(start), int(end)
