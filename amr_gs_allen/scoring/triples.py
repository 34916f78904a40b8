"""A graph as Smatch sees it: a set of triples that does not depend on how it was written."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import penman

from amr_gs_allen.amr.corpus import MalformedGraph, parse_tree

GraphLike: TypeAlias = str | penman.Graph | penman.Tree

INSTANCE = ":instance"
TOP = ":top"

# Roles whose "-of" is part of the name. `penman`'s default model inverts them all the same, which
# gives ":consist", so we read that as the inverse of ":consist-of".
_OWN_OF = (":consist-of", ":prep-on-behalf-of", ":prep-out-of")
_INVERSES = {":domain": ":mod"} | {role.removesuffix("-of"): role for role in _OWN_OF}
_ESCAPE = re.compile(r"\\(.)")


class Triple(NamedTuple):
    """`is_edge` says that the target is a variable: its spelling cannot."""

    source: str
    role: str
    target: str
    is_edge: bool = False

    def __str__(self) -> str:
        return f"{self.role[1:]}({self.source}, {self.target})"


Triples = tuple[Triple, ...]


@dataclass(frozen=True)
class _Written:
    top: str
    concepts: list[tuple[str, str]]
    branches: list[tuple[str, str, str]]


def graph_triples(graph: GraphLike, *, ignore_wiki: bool = False) -> Triples:
    """The distinct triples of a graph: its top, its concepts, then its attributes and edges.

    Raises `MalformedGraph` for anything but one well-formed graph.
    """
    if isinstance(graph, str):
        graph = parse_tree(graph)
    written = _from_tree(graph) if isinstance(graph, penman.Tree) else _from_graph(graph)
    variables = {variable for variable, _ in written.concepts}
    if len(variables) < len(written.concepts):
        raise MalformedGraph("a variable is defined twice")
    for variable in (written.top, *(source for source, _, _ in written.branches)):
        if variable not in variables:
            raise MalformedGraph(f"missing concept for variable {variable!r}")
    triples = [Triple(written.top, TOP, "top")]
    triples += [Triple(variable, INSTANCE, _value(name)) for variable, name in written.concepts]
    triples += [normalize(*branch, is_edge=branch[2] in variables) for branch in written.branches]
    return distinct(triple for triple in triples if not (ignore_wiki and is_wiki(triple)))


def normalize(source: str, role: str, target: str, *, is_edge: bool) -> Triple:
    """The form in which one written triple is compared, and listed in an `Alignment`."""
    role = role.lower()
    if not is_edge:
        return Triple(source, role, _value(target))
    while role.endswith("-of") and role not in _OWN_OF:
        source, role, target = target, role[:-3], source
    if role in _INVERSES:
        source, role, target = target, _INVERSES[role], source
    return Triple(source, role, target, True)


def is_wiki(triple: Triple) -> bool:
    return triple.role == ":wiki" and not triple.is_edge


def distinct(triples: Iterable[Triple]) -> Triples:
    """A set with a fixed order, so that no result depends on string hashing."""
    return tuple(dict.fromkeys(triples))


def _value(text: str) -> str:
    if len(text) > 1 and text[0] == text[-1] == '"':
        text = _ESCAPE.sub(r"\1", text[1:-1])
    return text.lower()


def _unmarked(token: str) -> str:
    """Drop an alignment mark such as `~e.3`; a `~` inside a string is data."""
    return token.rpartition("~")[0] if "~" in token and token[-1] != '"' else token


def _from_tree(tree: penman.Tree) -> _Written:
    written = _Written(tree.node[0], [], [])
    nodes = [tree.node]
    for variable, branches in nodes:
        if not branches or branches[0][0] != "/":
            raise MalformedGraph(f"missing concept for variable {variable!r}")
        for role, target in branches:
            if isinstance(target, tuple):
                nodes.append(target)
                target = target[0]
            text = _unmarked(_present(variable, role, target))
            if role == "/":
                written.concepts.append((variable, text))
            else:
                written.branches.append((variable, _unmarked(role), text))
    return written


def _from_graph(graph: penman.Graph) -> _Written:
    if graph.top is None:
        raise MalformedGraph("the graph is empty")
    written = _Written(graph.top, [], [])
    for source, role, target in graph.triples:
        text = _present(source, role, target)
        if role == INSTANCE:
            written.concepts.append((source, text))
        else:
            written.branches.append((source, role, text))
    return written


def _present(variable: str, role: str, target: object) -> str:
    if target is not None:
        return str(target)
    if role in ("/", INSTANCE):
        raise MalformedGraph(f"missing concept for variable {variable!r}")
    raise MalformedGraph(f"missing target for role {role!r}")
