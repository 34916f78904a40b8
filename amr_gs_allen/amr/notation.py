"""Between our graphs and `penman`'s trees."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

import penman

from amr_gs_allen.amr.graph import Edge, Graph, Kind, Node

_ENDS_IN_OF = frozenset({"consist-of", "prep-out-of", "prep-on-behalf-of"})
_ALIGNMENT = re.compile(r'~[^"~]*$')
_ESCAPE = re.compile(r'\\(["\\])')
_NUMBERED = re.compile(r"(ARG|op|snt)(\d+)")


def from_tree(tree: penman.Tree) -> Graph:
    """The graph that a tree spells, less its alignment marks and repeated edges."""
    nodes: list[Node] = []
    variables: dict[str, int] = {}
    branches: list[tuple[int, str, str]] = []

    def visit(variable: str, children: list[tuple[str, Any]]) -> None:
        index = variables[variable] = len(nodes)
        nodes.append(Node(""))
        for role, target in children:
            if role == "/":
                nodes[index] = Node(_unmarked(target))
            elif isinstance(target, tuple):
                branches.append((index, _unmarked(role[1:]), target[0]))
                visit(*target)
            else:
                branches.append((index, _unmarked(role[1:]), _unmarked(target)))

    visit(*tree.node)
    edges = []
    for source, role, atom in dict.fromkeys(branches):
        if atom not in variables:
            edges.append(Edge(source, role, len(nodes)))
            quoted = atom.startswith('"')
            label = _ESCAPE.sub(r"\1", atom[1:-1]) if quoted else atom
            nodes.append(Node(label, Kind.STRING if quoted else Kind.SYMBOL))
        elif is_inverted(role):
            edges.append(Edge(variables[atom], role[:-3], source))
        else:
            edges.append(Edge(source, role, variables[atom]))
    return Graph(tuple(nodes), tuple(dict.fromkeys(edges)))


def is_inverted(role: str) -> bool:
    return role.endswith("-of") and role not in _ENDS_IN_OF


def variable_names(graph: Graph) -> dict[int, str]:
    """The variable that `to_tree` gives each concept. None is spelled like one of the symbols."""
    taken = {node.label for node in graph.nodes if node.kind is not Kind.STRING}
    counts: Counter[str] = Counter()
    names = {}
    for index, node in enumerate(graph.nodes):
        if not node.is_concept:
            continue
        letter = node.label[0] if "a" <= node.label[:1] <= "z" else "x"
        while True:
            counts[letter] += 1
            name = letter if counts[letter] == 1 else f"{letter}{counts[letter]}"
            if name not in taken:
                break
        names[index] = name
    return names


def to_tree(graph: Graph, marks: Mapping[int, str] | None = None) -> penman.Tree:
    """Lay a graph out. `marks` gives nodes a suffix, such as the alignment `~e.3`."""
    names = variable_names(graph)
    spelled = [
        _spell(node) + (marks.get(index, "") if marks else "")
        for index, node in enumerate(graph.nodes)
    ]
    branches: dict[int, list[tuple[str, Any]]] = {index: [] for index in names}
    defining = graph.spanning_tree()
    for edge in sorted(graph.edges, key=_role_order):
        role = f":{edge.role}"
        if edge.target not in names:
            branches[edge.source].append((role, spelled[edge.target]))
        elif edge not in defining:
            branches[edge.source].append((role, names[edge.target]))
        elif defining[edge] == edge.target:
            branches[edge.source].append((role, (names[edge.target], branches[edge.target])))
    for edge, child in defining.items():
        if child == edge.source:
            branches[edge.target].append((f":{edge.role}-of", (names[child], branches[child])))
    for index, children in branches.items():
        children.insert(0, ("/", spelled[index]))
    return penman.Tree((names[0], branches[0]))


def to_text(graph: Graph, marks: Mapping[int, str] | None = None) -> str:
    return penman.format(to_tree(graph, marks), indent=4)


def _role_order(edge: Edge) -> tuple[int, int]:
    """As the corpora write them: wiki, name, numbered roles by number, then the rest."""
    if numbered := _NUMBERED.fullmatch(edge.role):
        return 2, int(numbered[2])
    return {"wiki": 0, "name": 1}.get(edge.role, 3), 0


def _spell(node: Node) -> str:
    if node.kind is Kind.STRING:
        return '"' + node.label.replace("\\", "\\\\").replace('"', '\\"') + '"'
    return node.label


def _unmarked(atom: str) -> str:
    return _ALIGNMENT.sub("", atom) if "~" in atom else atom
