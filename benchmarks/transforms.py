"""What each graph transform loses on gold graphs, and how long the paper's four take to fit.

python -m benchmarks.transforms [--frames FILE] [--graphs 55000]
"""

import argparse
import time
from collections import Counter
from dataclasses import replace
from itertools import cycle, islice

from amr_gs_allen.amr.corpus import read_entries
from amr_gs_allen.amr.graph import Graph, Kind, join_sense, split_sense
from amr_gs_allen.amr.notation import from_tree, to_tree
from amr_gs_allen.amr.sentence import Example
from amr_gs_allen.amr.transforms.base import Pipeline, Transform
from amr_gs_allen.amr.transforms.names import FoldNames, find_names
from amr_gs_allen.amr.transforms.polarity import Polarity
from amr_gs_allen.amr.transforms.recategorize import Recategorize
from amr_gs_allen.amr.transforms.senses import Senses
from amr_gs_allen.amr.transforms.tally import Tally
from amr_gs_allen.amr.transforms.wiki import Wiki
from amr_gs_allen.data.annotators import SpacyAnnotator
from amr_gs_allen.interfaces.analysis.output import markdown
from amr_gs_allen.scoring.scorer import Scorer
from benchmarks.places import corpus

TRAINING = [("little-prince", "train"), ("bio", "train-partial"), ("bio", "train-early-release")]


def read(*splits: tuple[str, str]) -> list[Example]:
    entries = [entry for split in splits for entry in read_entries(corpus(*split))]
    sentences = SpacyAnnotator().annotate([entry.sentence or "" for entry in entries])
    return [Example(s, from_tree(e.tree())) for s, e in zip(sentences, entries, strict=True)]


def round_trip(pipeline: Pipeline, examples: list[Example]) -> list[Graph]:
    stages = [pipeline.prepare(example.sentence) for example in examples]
    return pipeline.restore([pipeline.apply(example).graph for example in examples], stages)


def smatch(graphs: list[Graph], gold: list[Example], ignore_wiki: bool = True) -> str:
    report = Scorer(ignore_wiki).corpus(map(to_tree, graphs), (to_tree(e.graph) for e in gold))
    return f"{report['smatch'].f1:.4f}"


def commonest_senses(training: list[Example], examples: list[Example]) -> list[Graph]:
    """Every sense removed and guessed, as the paper describes it."""
    senses = Tally()
    for example in training:
        for node in example.graph.nodes:
            if node.is_concept:
                senses.add(*split_sense(node.label))
    graphs = []
    for example in examples:
        nodes = []
        for node in example.graph.nodes:
            lemma, _ = split_sense(node.label)
            label = join_sense(lemma, senses.commonest(lemma) or "")
            nodes.append(replace(node, label=label) if node.is_concept else node)
        graphs.append(Graph(tuple(nodes), example.graph.edges))
    return graphs


def coverage(pipeline: Pipeline, examples: list[Example]) -> tuple[str, str]:
    """The names that collapse, and the sentences' placeholders that their graphs use."""
    counts: Counter[str] = Counter()
    for example in examples:
        collapsed = pipeline.apply(example)
        used = {node.label for node in collapsed.graph.nodes if node.kind is Kind.PLACEHOLDER}
        labels = [token.text for token in collapsed.sentence.tokens if token.placeholder]
        counts.update("used" if label in used else "idle" for label in labels)
        counts["names"] += len(list(find_names(example.graph)))
        counts["left"] += len(list(find_names(collapsed.graph)))
    names, placeholders = counts["names"], counts["used"] + counts["idle"]
    return f"{names - counts['left']} of {names}", f"{counts['used']} of {placeholders}"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--frames", help="a PropBank frame list for `senses`")
    parser.add_argument("--graphs", type=int, default=55_000, help="for the timing; 0 skips it")
    args = parser.parse_args()
    training, devs = read(*TRAINING), [read(("little-prince", "dev")), read(("bio", "dev"))]
    paper: list[Transform] = [Wiki(), Recategorize(), Polarity(), Senses(args.frames)]
    wiki, recategorize, polarity, senses = paper
    Pipeline(paper).fit(training)
    rows = [["Round trip", "Little Prince dev", "Bio dev"]]
    trips: dict[str, list[Transform]] = {
        "recategorize": [wiki, recategorize],
        "polarity": [polarity],
        "recategorize, polarity": [wiki, recategorize, polarity],
        "senses": [senses],
        "fold_names": [FoldNames()],
        "the paper's four": paper,
    }
    for title, steps in trips.items():
        rows.append([title, *(smatch(round_trip(Pipeline(steps), dev), dev) for dev in devs)])
    linked = [smatch(round_trip(Pipeline([wiki]), dev), dev, ignore_wiki=False) for dev in devs]
    rows.append(["wiki, scored with :wiki", *linked])
    rows.append(
        ["commonest sense alone", *(smatch(commonest_senses(training, d), d) for d in devs)]
    )
    names, used = zip(*(coverage(Pipeline([wiki, recategorize]), dev) for dev in devs), strict=True)
    print(markdown([*rows, ["names collapsed", *names], ["placeholders used", *used]]))

    # Each copy gets a text of its own, since fitting passes over repeated sentences.
    examples = [
        Example(replace(example.sentence, text=f"{example.sentence.text} {number}"), example.graph)
        for number, example in enumerate(islice(cycle(training), args.graphs))
    ]
    for transform in [Wiki(), Recategorize(), Polarity(), Senses(args.frames)] if examples else []:
        start = time.process_time()
        transform.fit(examples)
        fitted = time.process_time()
        examples = list(map(Pipeline([transform]).apply, examples))
        print(
            f"{type(transform).__name__} on {len(examples)} graphs: {fitted - start:.1f} s to fit, "
            f"{time.process_time() - fitted:.1f} s to apply"
        )


if __name__ == "__main__":
    main()
