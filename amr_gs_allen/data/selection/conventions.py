"""Rewrites that bring graphs of different ages and parsers to AMR 3.0's conventions."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace

from amr_gs_allen.amr.graph import Edge, Graph, Kind, Node, split_sense
from amr_gs_allen.amr.numbers import numeral

_DEGREES = frozenset({"more", "most", "less", "least", "too"})
_NUMERIC_ROLES = frozenset({"quant", "year", "month", "day", "century", "decade"})
_INTERROGATIVE = Node("interrogative", Kind.SYMBOL)


def modernize(graph: Graph, text: str) -> Graph:
    """One spelling for constants, and AMR 3.0's questions and comparisons."""
    return _comparisons(_questions(_spelling(graph), text))


def _spelling(graph: Graph) -> Graph:
    nodes = [Node(node.label.lower()) if node.is_concept else node for node in graph.nodes]
    for edge in graph.edges:
        node = nodes[edge.target]
        if node.is_concept:
            continue
        if nodes[edge.source].label == "name":
            nodes[edge.target] = Node(node.label, Kind.STRING)
        elif node.kind is Kind.SYMBOL or edge.role in _NUMERIC_ROLES:
            if (value := numeral(node.label)) is not None:
                nodes[edge.target] = Node(value, Kind.SYMBOL)
    return Graph(tuple(nodes), graph.edges)


def _questions(graph: Graph, text: str) -> Graph:
    """`:mode interrogative` is `:polarity amr-unknown`, or `truth-value` under a verb."""
    nodes, edges = list(graph.nodes), list(graph.edges)
    for index, edge in enumerate(graph.edges):
        if edge.role != "mode" or nodes[edge.target] != _INTERROGATIVE:
            continue
        above = [at for at, other in enumerate(edges) if other.target == edge.source]
        if "?" in text or not above:
            nodes[edge.target] = Node("amr-unknown")
            edges[index] = replace(edge, role="polarity")
        else:
            nodes[edge.target] = Node("truth-value")
            edges[above[0]] = replace(edges[above[0]], target=edge.target)
            edges[index] = replace(edge, role="polarity")
    return Graph(tuple(nodes), tuple(edges))


def _comparisons(graph: Graph) -> Graph:
    """`:degree more` and `:compared-to` are arguments of `have-degree-91`."""
    for degree in graph.edges:
        word = graph.nodes[degree.target].label
        if degree.role != "degree" or word not in _DEGREES:
            continue
        quality, frame = degree.source, len(graph.nodes)
        edges = []
        holders: list[int] = []
        for edge in graph.edges:
            if edge == degree:
                edges.append(Edge(frame, "ARG3", edge.target))
            elif edge.source == quality and edge.role == "compared-to":
                edges.append(Edge(frame, "ARG5" if word.endswith("st") else "ARG4", edge.target))
            elif edge.source == quality and edge.role == "domain" and not holders:
                holders.append(edge.target)
            elif edge.target == quality and edge.role in ("mod", "manner") and not holders:
                holders.append(edge.source)
            else:
                edges.append(edge)
        holders += [e.target for e in edges if e.source == quality and e.role == "ARG1"]
        edges += [Edge(frame, "ARG1", holder) for holder in holders[:1]]
        edges.append(Edge(frame, "ARG2", quality))
        graph = Graph((*graph.nodes, Node("have-degree-91")), tuple(edges))
        return _comparisons(_rooted_at(graph, frame) if quality == 0 else graph)
    return graph


def _rooted_at(graph: Graph, root: int) -> Graph:
    swap = {0: root, root: 0}
    return Graph(
        tuple(graph.nodes[swap.get(index, index)] for index in range(len(graph.nodes))),
        tuple(
            Edge(swap.get(edge.source, edge.source), edge.role, swap.get(edge.target, edge.target))
            for edge in graph.edges
        ),
    )


class Frames:
    """PropBank's frames, and how graphs that follow AMR 3.0 use them."""

    def __init__(self, listed: Collection[str], modern: Iterable[Graph]) -> None:
        self.listed = listed
        self._senses = defaultdict(list)
        for frame in sorted(listed):
            self._senses[split_sense(frame)[0]].append(frame)
        self._uses: Counter[str] = Counter()
        self._roles: dict[str, Counter[str]] = defaultdict(Counter)
        for graph in modern:
            self._uses.update(node.label for node in graph.nodes if node.is_concept)
            for edge in graph.edges:
                if edge.role.startswith("ARG"):
                    self._roles[graph.nodes[edge.source].label][edge.role] += 1

    def is_invented(self, node: Node) -> bool:
        return (
            node.is_concept and bool(split_sense(node.label)[1]) and node.label not in self.listed
        )

    def without_invented(self, graph: Graph) -> Graph:
        """Mend what can be mended of frames that PropBank lacks, such as a parser's `brown-02`."""
        nodes, edges = list(graph.nodes), list(graph.edges)
        for index, node in enumerate(nodes):
            if not self.is_invented(node):
                continue
            lemma = split_sense(node.label)[0]
            core = [e for e in edges if e.source == index and e.role.startswith("ARG")]
            is_modifier = index > 0 and all(edge.target != index for edge in edges)
            if is_modifier and [edge.role for edge in core] == ["ARG1"] and self._uses[lemma]:
                nodes[index] = Node(lemma)
                edges[edges.index(core[0])] = Edge(core[0].target, "mod", index)
            elif len(self._senses[lemma]) == 1:
                nodes[index] = Node(self._senses[lemma][0])
            elif not core:
                nodes[index] = Node(lemma)
        return Graph(tuple(nodes), tuple(edges))

    def with_later_frames(self, graph: Graph) -> Graph:
        """Give an early graph the frames that came later: `:mod high` is `:ARG1-of high-02`."""
        nodes, edges = list(graph.nodes), list(graph.edges)
        for index, node in enumerate(nodes):
            frame = max(self._senses[node.label], key=self._uses.__getitem__, default="")
            if not node.is_concept or self._uses[frame] < 5 * self._uses[node.label] + 3:
                continue
            nodes[index] = Node(frame)
            role = max(self._roles[frame], key=self._roles[frame].__getitem__, default="ARG1")
            for at, edge in enumerate(edges):
                if edge.source == index and edge.role == "domain":
                    edges[at] = Edge(index, role, edge.target)
                    break
                if edge.target == index and edge.role in ("mod", "manner"):
                    edges[at] = Edge(index, role, edge.source)
                    break
        return Graph(tuple(nodes), tuple(edges))
