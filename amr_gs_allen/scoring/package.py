"""The untouched `smatch` package, for figures that must stand beside published ones."""

from typing import Any

import penman

from amr_gs_allen.amr.corpus import MalformedGraph, parse_tree
from amr_gs_allen.errors import AmrError
from amr_gs_allen.scoring.counts import Counts
from amr_gs_allen.scoring.triples import GraphLike

try:
    import amr
    import smatch
except ImportError:
    raise AmrError("this solver needs the smatch package: pip install smatch==1.0.4") from None


def package_line(graph: GraphLike, *, ignore_wiki: bool = False) -> str:
    """The graph on one line, as the package takes it. Raises `MalformedGraph` if it cannot."""
    if isinstance(graph, str):
        graph = parse_tree(graph)
    elif isinstance(graph, penman.Graph):
        try:
            graph = penman.configure(graph)
        except penman.PenmanError as error:
            raise MalformedGraph(f"the graph cannot be written as PENMAN: {error}") from None
    node = _without_wiki(graph.node) if ignore_wiki else graph.node
    line = penman.format(penman.Tree(node), indent=None)
    if amr.AMR.parse_AMR_line(line) is None:
        raise MalformedGraph("the smatch package cannot read this graph")
    return line


def package_counts(pred_line: str | None, gold_line: str) -> Counts:
    """The package's counts, which vary from run to run. `None` is an empty prediction."""
    if pred_line is None:
        return Counts(0, 0, sum(map(len, amr.AMR.parse_AMR_line(gold_line).get_triples())))
    # The package keeps a cache between calls, and leaves it to its caller to clear.
    smatch.match_triple_dict.clear()
    return Counts(*smatch.get_amr_match(pred_line, gold_line))


def _without_wiki(node: Any) -> Any:
    variable, branches = node
    return variable, [
        (role, _without_wiki(target) if isinstance(target, tuple) else target)
        for role, target in branches
        if isinstance(target, tuple) or role.partition("~")[0].lower() != ":wiki"
    ]
