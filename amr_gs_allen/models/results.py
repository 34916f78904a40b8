"""From what search found to the graphs that a user gets."""

from collections.abc import Callable, Hashable, Sequence
from itertools import islice

from amr_gs_allen.amr.graph import Graph, Node, join_sense
from amr_gs_allen.amr.parse_options import ParseOptions, ScoredGraph
from amr_gs_allen.amr.steps import Link, Step, from_steps
from amr_gs_allen.data.features import Featurizer, SentenceFeatures
from amr_gs_allen.search.trail import Found


def searched_graph(
    featurizer: Featurizer, features: SentenceFeatures, found: Found, options: ParseOptions
) -> Graph:
    """The graph as the model built it, before any transform is undone."""
    outputs, copies, tokens = featurizer.outputs, list(features.copies), features.sentence.tokens
    steps = []
    for symbol, sense, word, probability, links in found.steps:
        node = outputs[symbol] if symbol < len(outputs) else copies[symbol - len(outputs)]
        if sense or options.alignments or options.confidence:
            node = Node(
                join_sense(node.label, featurizer.sense_names[sense]),
                node.kind,
                (tokens[word].start, tokens[word].end) if options.alignments else None,
                probability if options.confidence else None,
            )
        joined = (
            Link(earlier, featurizer.labels[label], sure if options.confidence else None)
            for earlier, label, sure in links
        )
        steps.append(Step(node, tuple(joined)))
    return from_steps(steps)


def restored_graphs(
    featurizer: Featurizer,
    features: Sequence[SentenceFeatures],
    found: Sequence[Sequence[Found]],
    options: ParseOptions,
    calibrate: Callable[[Graph], Graph],
) -> list[list[ScoredGraph]]:
    """For each sentence, at most `options.n_best` different graphs, best first."""
    pairs = [
        (one, each) for one, all_found in zip(features, found, strict=True) for each in all_found
    ]
    graphs = iter(
        featurizer.pipeline.restore(
            [searched_graph(featurizer, *pair, options) for pair in pairs],
            [one.stages for one, _ in pairs],
        )
    )
    results = []
    for all_found in found:
        distinct: dict[Hashable, ScoredGraph] = {}
        for each in all_found:
            graph = next(graphs).deduplicated()
            key = _fingerprint(graph) if len(all_found) > 1 else None
            if key not in distinct:
                graph = calibrate(graph) if options.confidence else graph
                distinct[key] = ScoredGraph(graph, each.score)
        results.append(list(islice(distinct.values(), options.n_best)))
    return results


def _fingerprint(graph: Graph) -> Hashable:
    """The same for graphs that differ only in the order of their nodes (Weisfeiler and Leman)."""
    colours = [hash((node.label.lower(), index == 0)) for index, node in enumerate(graph.nodes)]
    for _ in range(4):
        around: list[list[tuple[str, bool, int]]] = [[] for _ in colours]
        for edge in graph.edges:
            around[edge.source].append((edge.role, False, colours[edge.target]))
            around[edge.target].append((edge.role, True, colours[edge.source]))
        colours = [hash((own, *sorted(near))) for own, near in zip(colours, around, strict=True)]
    return tuple(sorted(colours))
