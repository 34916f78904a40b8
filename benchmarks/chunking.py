"""Train and test the NP chunkers, and time them against CRFsuite in the same run.

    OMP_NUM_THREADS=1 python benchmarks/chunking.py TRAIN TEST [--configs m_estimator ...]

Times are CPU seconds for one regulariser value: from sentences in memory to trained weights.
CRFsuite gets the same training sentences, the same 19 predicates and the same iteration limit.
"""

import argparse
import json
import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

import pycrfsuite
from allennlp.commands.evaluate import evaluate_from_archive
from allennlp.commands.train import train_model_from_file
from allennlp.data.dataset_readers.dataset_utils import bio_tags_to_spans

import amr_gs_allen.plugin  # noqa: F401
from amr_gs_allen.chunking.features import TEMPLATES
from amr_gs_allen.chunking.reader import NounPhraseReader
from amr_gs_allen.training.lbfgs import hold_out

CONFIGS = Path(__file__).parents[1] / "training_configs"
NAMES = [
    "chunking_hmm",
    "m_estimator",
    "chunking_memm",
    "chunking_pseudolikelihood",
    "chunking_crf",
]

Sentence = dict[str, list[str]]


@dataclass(frozen=True)
class Result:
    name: str
    regularizer: float | None
    seconds: float
    precision: float
    recall: float


def run_config(name: str, train: str, test: str, folder: Path) -> Result:
    os.environ.update(TRAIN_DATA=train, DEV_DATA="")
    train_model_from_file(CONFIGS / f"{name}.jsonnet", folder / name, force=True)
    best = json.loads((folder / name / "metrics.json").read_text())
    scores = evaluate_from_archive(folder / name / "model.tar.gz", test)
    seconds = best["best_training_cpu_seconds"]
    return Result(name, best["best_regularizer"], seconds, scores["precision"], scores["recall"])


def attributes(sentence: Sentence) -> Iterator[list[str]]:
    columns = [["", "", *sentence[name], "", ""] for name in ("tokens", "pos_tags")]
    for position in range(2, len(columns[0]) - 2):
        yield [
            f"{number} " + " ".join([columns[t.column][position + offset] for offset in t.offsets])
            for number, t in enumerate(TEMPLATES)
        ]


def run_crfsuite(
    train: Sequence[Sentence], test: Sequence[Sentence], folder: Path, pairs: bool
) -> Result:
    """With `pairs`, a label is the previous and the current tag, which makes it second order."""
    started = time.process_time()
    trainer = pycrfsuite.Trainer("lbfgs", {"c2": 1.0, "max_iterations": 100}, verbose=False)
    for sentence in train:
        tags = sentence["tags"]
        labels = [f"{a} {b}" for a, b in zip(["O", *tags], tags, strict=False)] if pairs else tags
        trainer.append(list(attributes(sentence)), labels)
    trainer.train(str(folder / "crfsuite"))
    seconds = time.process_time() - started

    tagger = pycrfsuite.Tagger()
    tagger.open(str(folder / "crfsuite"))
    found, gold = set(), set()
    for number, sentence in enumerate(test):
        tags = [label.split()[-1] for label in tagger.tag(list(attributes(sentence)))]
        found |= {(number, span) for span in bio_tags_to_spans(tags)}
        gold |= {(number, span) for span in bio_tags_to_spans(sentence["tags"])}
    name, right = "CRFsuite, " + ("pair labels" if pairs else "first order"), len(found & gold)
    return Result(name, 0.5, seconds, right / len(found), right / len(gold))  # c = 1 / (2·c2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("train")
    parser.add_argument("test")
    parser.add_argument("--configs", nargs="*", choices=NAMES, default=NAMES)
    parser.add_argument("--keep", type=Path, help="a folder for the trained models and the log")
    args = parser.parse_args()

    train, test = (list(NounPhraseReader().read(path)) for path in (args.train, args.test))
    train, _ = hold_out(train, [], lambda instance: tuple(instance["metadata"]["words"]), 900)
    train, test = ([instance.human_readable_dict() for instance in part] for part in (train, test))
    with tempfile.TemporaryDirectory() as temporary:
        folder = args.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        with open(folder / "log", "w") as log, redirect_stdout(log), redirect_stderr(log):
            results = [run_config(name, args.train, args.test, folder) for name in args.configs]
        results += [run_crfsuite(train, test, folder, pairs) for pairs in (False, True)]

    print("| model | c | CPU seconds | ÷ CRFsuite, first order | P | R | F1 |")
    print("|---" * 7 + "|")
    for r in results:
        f1 = 2 * r.precision * r.recall / (r.precision + r.recall)
        print(
            f"| {r.name} | {r.regularizer or ''} | {r.seconds:.1f} "
            f"| {r.seconds / results[-2].seconds:.2f} "
            f"| {r.precision:.4f} | {r.recall:.4f} | {f1:.4f} |"
        )


if __name__ == "__main__":
    main()
