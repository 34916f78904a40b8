"""The nodes and edge labels that a model knows, counted from its training graphs."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from random import Random
from typing import Any, NamedTuple

from amr_gs_allen.amr.graph import Graph, Kind, Node, is_writable
from amr_gs_allen.amr.steps import Label, Relation, Shuffling, Traversal

UNKNOWN = 0
END = 1
_RESERVED = [Node("<unknown node>"), Node("<end of graph>")]
_MAX_UNIQUE_ROLES = 62  # search keeps them as the bits of one integer
_ORDERS_COUNTED = 20_000  # a small corpus is walked several times, to meet both ends of its edges


class Counts(NamedTuple):
    """How often a node must occur to have an `input` embedding, and to be generated: either
    `output` times where it cannot be copied, or `common` times in all."""

    input: int
    output: int
    common: float


class Inventory:
    """Lists that only grow, so that fine-tuning keeps each row of the weights in its place.

    `outputs` are the nodes that can be generated, and `inputs` those with an embedding; both
    open with `UNKNOWN` and `END`. `labels` says, for each edge label, whether it has led to a
    concept and whether to a constant. No node has the same one of `unique_roles` twice.
    """

    def __init__(self) -> None:
        self.outputs = {node: index for index, node in enumerate(_RESERVED)}
        self.inputs = dict(self.outputs)
        self.labels: dict[Label, tuple[bool, bool]] = {}
        self.frequency: Counter[Relation] = Counter()
        self.unique_roles: list[str] = []

    def add_nodes(self, nodes: Iterable[Node], uncopyable: Iterable[Node], least: Counts) -> None:
        needed = Counter(uncopyable)
        for node, count in Counter(nodes).most_common():
            if count >= least.input:
                self.inputs.setdefault(node, len(self.inputs))
            common = count >= least.common and (node.is_concept or node in needed)
            # One concept can always be generated, so that any text has a root.
            first = node.is_concept and not any(o.is_concept for o in islice(self.outputs, 2, None))
            if (first or common or needed[node] >= least.output) and is_writable(node):
                self.outputs.setdefault(node, len(self.outputs))

    def add_edges(self, graphs: Sequence[Graph], depth_first: bool, min_count: int) -> None:
        """Count labels as training will meet them. Loops from a node to itself are left out."""
        repeated: Counter[str] = Counter()
        for graph in graphs:
            for edges in graph.outgoing():
                roles = Counter(edge.role for edge in edges) if len(edges) > 1 else {}
                repeated.update(role for role, count in roles.items() if count > 1)
        traversal, shuffling = Traversal(depth_first), Shuffling(Random(0), 1.0)
        walks = max(1, min(10, _ORDERS_COUNTED // len(graphs)))
        seen = Counter(
            (link.label, step.node.is_concept)
            for graph in graphs
            for _ in range(walks)
            for index, step in enumerate(traversal.steps(graph, shuffling))
            for link in step.links
            if link.earlier != index
        )
        uses: Counter[str] = Counter()
        for (label, is_concept), count in seen.most_common():
            for relation in label:
                self.frequency[relation] += count
                uses[relation.role] += count
            # To a reader, a constant under a role in "-of" looks like the source of an edge.
            readable = is_concept or not label[0].role.endswith("-of")
            if count > (min_count - 1) * walks and readable:
                to_concept, to_constant = self.labels.get(label, (False, False))
                self.labels[label] = (to_concept or is_concept, to_constant or not is_concept)
        unique = [role for role, count in uses.most_common() if _is_core(role, count, repeated)]
        self.unique_roles = list(dict.fromkeys(self.unique_roles + unique))[:_MAX_UNIQUE_ROLES]

    def state(self) -> dict[str, Any]:
        return {
            "outputs": [(node.label, node.kind) for node in self.outputs],
            "inputs": [(node.label, node.kind) for node in self.inputs],
            "labels": list(self.labels.items()),
            "frequency": list(self.frequency.items()),
            "unique_roles": self.unique_roles,
        }

    def load_state(self, state: dict[str, Any]) -> None:
        self.outputs, self.inputs = (
            {Node(label, Kind(kind)): index for index, (label, kind) in enumerate(state[name])}
            for name in ("outputs", "inputs")
        )
        self.labels = {
            tuple(Relation(*relation) for relation in label): (to_concept, to_constant)
            for label, (to_concept, to_constant) in state["labels"]
        }
        self.frequency = Counter({Relation(*key): count for key, count in state["frequency"]})
        self.unique_roles = state["unique_roles"]


def _is_core(role: str, count: int, repeated: Counter[str]) -> bool:
    """Numbered roles, and common ones that no training node has twice, such as `name`."""
    return role[-1:].isdigit() or (count >= 200 and not repeated[role])
