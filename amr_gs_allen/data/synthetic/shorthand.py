"""The graph side of a template: PENMAN without variables.

=====================  ==========================================================================
``:0``, ``:1-of``      ``:ARG0``, ``:ARG1-of``
``?``                  ``amr-unknown``
``:q``, ``:not``, ...  a role with its value; see `FLAGS`
``(x/dog ...)``, ``x`` a labelled node, and a reference to it from anywhere in the same line
``i``, ``you``, ...    a personal pronoun is one node in the whole graph
``:name "Le Mans"``    a ``name`` node with one ``:op`` for each word
``<slot>``             the graph of the filler; a second mention refers to the same node
``(@macro a b ...)``   a macro or slot with arguments, which its line calls ``$1`` and ``$2``
``()``                 nothing: the edge that leads here is left out, as for a missing argument
=====================  ==========================================================================

Edges written after a slot or macro are added to its top node. A bare frame as the attribute of
``have-degree-91`` gets the compared entity as its ``:ARG1``.
"""

from __future__ import annotations

import re
from collections import Counter, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import penman

FLAGS = {
    ":q": ":polarity ?",
    ":not": ":polarity -",
    ":imp": ":mode imperative",
    ":excl": ":mode expressive",
    ":pol": ":polite +",
    ":tag": ":1-of request-confirmation-91",
}
PRONOUNS = frozenset({"i", "you", "he", "she", "it", "we", "they"})

_TOKEN = re.compile(r'"[^"]*"|[()]|[^\s()]+')
_CONSTANT = re.compile(r'".*"|[+-]|-?[\d.]+|imperative|expressive')
_CONCEPT = re.compile(r"[a-z][a-z0-9-]+|i")
_FRAME = re.compile(r".+-\d\d")


@dataclass(frozen=True)
class Phrase:
    """One way to say a template: its words, its graph in shorthand, and its slots' fillers."""

    text: str
    graph: str
    fillers: Mapping[str, Phrase] = field(default_factory=dict)


@dataclass(eq=False)
class _Node:
    concept: str
    edges: list[tuple[str, _Value]] = field(default_factory=list)


@dataclass(frozen=True)
class _Reference:
    labels: Mapping[str, _Value]
    label: str


_Value = _Node | _Reference | str | None


def to_penman(phrases: Sequence[Phrase], macros: Mapping[str, str], lower: bool = False) -> str:
    """Write the phrases' graph on one line; several phrases make one ``multi-sentence``.

    `lower` puts names in lower case.
    """
    builder = _Builder(macros, lower)
    tops = [_node(builder.build(phrase, ())) for phrase in phrases]
    top = tops[0]
    if len(tops) > 1:
        parts: list[_Value] = []
        for node in tops:
            parts += [v for _, v in node.edges] if node.concept == "multi-sentence" else [node]
        top = _Node("multi-sentence", [(f":snt{n}", part) for n, part in enumerate(parts, 1)])
    return penman.format(penman.Tree(_branch(top, {}, Counter())), indent=None)


@dataclass
class _Scope:
    """What one line's shorthand can refer to."""

    phrase: Phrase
    arguments: Sequence[_Value]
    tokens: deque[str]
    known: dict[str, _Value] = field(default_factory=dict)


class _Builder:
    def __init__(self, macros: Mapping[str, str], lower: bool) -> None:
        self._macros = macros
        self._lower = lower
        self._pronouns: dict[str, _Node] = {}

    def build(self, phrase: Phrase, arguments: Sequence[_Value]) -> _Value:
        words = _TOKEN.findall(f"({phrase.graph})")
        tokens = deque(part for word in words for part in _unabbreviate(word))
        value = self._value(_Scope(phrase, arguments, tokens))
        if tokens:
            raise ValueError(f"too many closing brackets in {phrase.graph}")
        return value

    def _value(self, scope: _Scope) -> _Value:
        tokens = scope.tokens
        if (token := tokens.popleft()) != "(":
            return self._head(token, (), scope)
        if (head := tokens.popleft()) == ")":
            return None
        arguments = []
        while tokens[0] != ")" and not tokens[0].startswith(":"):
            arguments.append(self._value(scope))
        value = self._head(head, arguments, scope)
        while (role := tokens.popleft()) != ")":
            if not role.startswith(":"):
                raise ValueError(f"{role} stands where a role should in {scope.phrase.graph}")
            target = self._value(scope)
            if role == ":name" and isinstance(target, str):
                target = _name(target)
            if target is not None:
                _node(value).edges.append((re.sub(r"^:(?=\d)", ":ARG", role), target))
        return value

    def _head(self, token: str, arguments: Sequence[_Value], scope: _Scope) -> _Value:
        if token[1:2] == "/" and token[0].isalpha():
            scope.known[token[0]] = self._head(token[2:], arguments, scope)
            return scope.known[token[0]]
        if token.startswith("<"):
            if token not in scope.known:
                scope.known[token] = self.build(scope.phrase.fillers[token[1:-1]], arguments)
            return scope.known[token]
        if token.startswith("@"):
            return self.build(Phrase("", self._macros[token]), arguments)
        if arguments:
            raise ValueError(f"a role is missing after {token} in {scope.phrase.graph}")
        if token.startswith("$"):
            index = int(token[1:]) - 1
            return scope.arguments[index] if index < len(scope.arguments) else None
        if token in PRONOUNS:
            return self._pronouns.setdefault(token, _Node(token))
        if _CONSTANT.fullmatch(token):
            return token.lower() if self._lower else token
        if token == "?":
            return _Node("amr-unknown")
        if len(token) == 1:
            return _Reference(scope.known, token)
        if not _CONCEPT.fullmatch(token):
            raise ValueError(f"{token} is not a concept in {scope.phrase.graph}")
        return _Node(token)


def _name(quoted: str) -> _Node:
    words = quoted.strip('"').split()
    return _Node("name", [(f":op{n}", f'"{word}"') for n, word in enumerate(words, 1)])


def _unabbreviate(token: str) -> list[str]:
    return FLAGS[token].split() if token in FLAGS else [token]


def _resolve(value: _Value) -> _Value:
    return _resolve(value.labels[value.label]) if isinstance(value, _Reference) else value


def _node(value: _Value) -> _Node:
    node = _resolve(value)
    if not isinstance(node, _Node):
        raise ValueError(f"{node} cannot have edges")
    return node


def _link_attribute(degree: _Node, entity: _Value) -> None:
    if degree.concept != "have-degree-91" or entity is None:
        return
    attribute = dict(degree.edges).get(":ARG2")
    if isinstance(attribute, _Node) and _FRAME.fullmatch(attribute.concept) and not attribute.edges:
        attribute.edges.append((":ARG1", entity))


def _branch(node: _Node, variables: dict[_Node, str], initials: Counter[str]) -> Any:
    """The `penman.Tree` node for `node`, which is defined where it is first reached."""
    initial = node.concept[0]
    initials[initial] += 1
    variables[node] = initial + (str(initials[initial]) if initials[initial] > 1 else "")
    _link_attribute(node, dict(node.edges).get(":ARG1"))
    branches: list[tuple[str, Any]] = [("/", node.concept)]
    for role, value in node.edges:
        target = _resolve(value)
        if not isinstance(target, _Node):
            branches.append((role, target))
            continue
        if role == ":ARG1-of":
            _link_attribute(target, node)
        branches.append((role, variables.get(target) or _branch(target, variables, initials)))
    return variables[node], branches
