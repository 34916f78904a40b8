"""Exact Smatch against the `smatch` package, from PENMAN text to counts, on one thread.

python benchmarks/scoring.py GOLD               # predictions are GOLD with seeded noise
python benchmarks/scoring.py GOLD --pred PRED   # a parser's output
"""

import argparse
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import penman

from amr_gs_allen.amr.corpus import parse_tree
from amr_gs_allen.scoring.counts import Counts
from amr_gs_allen.scoring.files import check_in_step, load_entries
from amr_gs_allen.scoring.package import package_counts, package_line
from amr_gs_allen.scoring.scorer import Scorer
from amr_gs_allen.training.metrics import VALIDATION_WORK_LIMIT


def with_noise(texts: list[str], rate: float, rng: random.Random) -> list[str]:
    """Change concepts and roles, move sub-graphs, then shuffle branches and rename variables."""
    trees = [parse_tree(text) for text in texts]
    branches = [branch for tree in trees for _, own in tree.nodes() for branch in own]
    concepts = [target for role, target in branches if role == "/"]
    roles = [role for role, target in branches if isinstance(target, tuple)]
    for tree in trees:
        nodes: list[Any] = tree.nodes()
        for position, (_, own) in enumerate(nodes):
            concept, *edges = own
            own[:] = [("/", rng.choice(concepts)) if rng.random() < rate else concept]
            rng.shuffle(edges)
            for role, target in edges:
                if isinstance(target, tuple) and rng.random() < rate:
                    role = rng.choice(roles)
                # A node earlier in the walk is never inside the sub-graph that moves.
                parent = rng.choice(nodes[: position + 1])[1] if rng.random() < rate else own
                parent.append((role, target))
        tree.reset_variables("v{i}")
    return [penman.format(tree) for tree in trees]


def junk(rng: random.Random, size: int = 120) -> str:
    """What an untrained model writes: many nodes, few labels, and stray re-entrancies."""
    concepts, roles = ["and", "name", "thing"], [":ARG0", ":ARG1", ":mod"]
    triples = [(f"v{i}", ":instance", rng.choice(concepts)) for i in range(size)]
    for i in [*range(1, size), *rng.sample(range(1, size), size // 4)]:
        triples.append((f"v{rng.randrange(i)}", rng.choice(roles), f"v{i}"))
    return penman.encode(penman.Graph(triples))


def measure(title: str, count: Callable[[str, str], Counts], pairs: list[Any]) -> float:
    start = time.process_time()
    results = [count(*pair) for pair in pairs]
    rate = len(pairs) / (time.process_time() - start)
    total, stopped = sum(results, Counts()), sum(result.slack > 0 for result in results)
    print(
        f"{title:32}{rate:8.1f} pairs/s  F1 {total.f1:.4f}  matched {total.matched:6}  "
        f"at the work limit {stopped}"
    )
    return rate


def ours(scorer: Scorer) -> Callable[[str, str], Counts]:
    def count(pred: str, gold: str) -> Counts:
        scores = scorer.pair(pred, gold).counts
        slack = sum(counts.slack for counts in scores.values())
        smatch = scores["smatch"]
        return Counts(smatch.matched, smatch.pred_triples, smatch.gold_triples, slack)

    return count


def start_up() -> float:
    """Wall-clock seconds for the command on one small pair: the median of five runs."""
    with tempfile.TemporaryDirectory() as folder:
        pred, gold = Path(folder, "pred"), Path(folder, "gold")
        pred.write_text("(a / x :op1 (b / y))")
        gold.write_text("(a / y :op1 (b / x))")
        command = [
            sys.executable,
            "-m",
            "amr_gs_allen.interfaces.cli",
            "score",
            str(pred),
            str(gold),
        ]
        seconds = []
        for _ in range(5):
            start = time.perf_counter()
            subprocess.run(command, check=True, capture_output=True)
            seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("gold")
    parser.add_argument("--pred", help="parser output for GOLD's sentences")
    parser.add_argument("--noise", type=float, default=0.2, help="the chance of each change")
    parser.add_argument("--limit", type=int, help="use only the first LIMIT pairs")
    args = parser.parse_args()

    rng = random.Random(0)
    entries = load_entries(args.gold)
    gold = [entry.text for entry in entries]
    if args.pred:
        predicted = load_entries(args.pred)
        check_in_step(predicted, entries)
        pred = [entry.text for entry in predicted]
    else:
        pred = with_noise(gold, args.noise, rng)
    pairs = list(zip(pred, gold, strict=True))[: args.limit]

    lines = [(package_line(one), package_line(other)) for one, other in pairs]
    package = measure("smatch package", package_counts, lines)
    exact = measure("exact", ours(Scorer()), pairs)
    measure("exact, all nine scores", ours(Scorer(fine_grained=True)), pairs)
    untrained = [(junk(rng), text) for text in gold[:50]]
    for title, fine in [("junk, metric's limit", False), ("junk, metric's limit, all nine", True)]:
        measure(title, ours(Scorer(fine_grained=fine, work_limit=VALIDATION_WORK_LIMIT)), untrained)
    print(f"{len(pairs)} pairs: {exact / package:.1f}x the package")
    print(f"amr-gs score on one pair: {start_up():.2f} s")


if __name__ == "__main__":
    main()
