"""`amr-gs score PRED GOLD`."""

import argparse
import json
import sys
from dataclasses import asdict
from typing import Any

from amr_gs_allen.amr.corpus import Entry
from amr_gs_allen.errors import AmrError
from amr_gs_allen.scoring import bootstrap, files, tables
from amr_gs_allen.scoring.scorer import SOLVERS, PairScore, Report, Scorer
from amr_gs_allen.scoring.solver import WORK_LIMIT
from amr_gs_allen.textio import STDIN

_FEW_SENTENCES = 30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("pred", metavar="PRED", help="predicted graphs: a file, folder or glob, or - for stdin")
    add("gold", metavar="GOLD", help="gold graphs, in the same order")
    add("--fine-grained", action="store_true", help="add Unlabeled, No WSD, Concepts, NER, ...")
    add("--ignore-wiki", action="store_true", help="drop :wiki from both sides")
    add("--per-sentence", action="store_true", help="show each pair's missing and extra triples")
    add("--compare", metavar="OTHER", help="test PRED against another system (paired bootstrap)")
    add("--samples", type=int, default=10_000, metavar="N", help="resamples (default %(default)s)")
    add("--seed", type=int, default=0, metavar="N", help="the bootstrap's seed (default 0)")
    add("--json", action="store_true", help="print JSON, with scores from 0 to 1")
    add("--solver", choices=SOLVERS, default="exact", help="how Smatch is found (default exact)")
    add(
        "--work-limit",
        type=int,
        default=WORK_LIMIT,
        metavar="N",
        help="solver work for one pair, past which bounds are reported (default %(default)s)",
    )
    add(
        "--no-sentence-check",
        action="store_true",
        help="pair entries by position even if their sentences differ, as translations do",
    )


def run(args: argparse.Namespace) -> int:
    sources = [args.pred] if args.compare is None else [args.pred, args.compare]
    if [*sources, args.gold].count(STDIN) > 1:
        raise AmrError("only one of the inputs can be standard input")
    scorer = Scorer(args.ignore_wiki, args.fine_grained, args.solver, args.work_limit)
    systems = [files.load_entries(source) for source in sources]
    gold = files.load_entries(args.gold)
    for entries in systems:
        files.check_in_step(entries, gold, check_sentences=not args.no_sentence_check)
    report, *others = [_score(entries, gold, scorer) for entries in systems]
    comparisons = {}
    if others:
        comparisons = bootstrap.compare(report, others[0], samples=args.samples, seed=args.seed)
        if len(gold) < _FEW_SENTENCES:
            _warn(f"with under {_FEW_SENTENCES} sentences, the bootstrap is too sure of itself")
    sentences = list(enumerate(zip(gold, report.pairs, strict=True), 1))

    if args.json:
        result = report.as_dict()
        if comparisons:
            result["comparison"] = {name: asdict(value) for name, value in comparisons.items()}
        if args.per_sentence:
            result["sentences"] = [_sentence_json(number, *both) for number, both in sentences]
        print(json.dumps(result, ensure_ascii=False))
        return 0
    if args.per_sentence:
        for number, both in sentences:
            print(tables.sentence_block(number, *both), end="\n\n")
    print(tables.score_table(report.totals))
    if comparisons:
        print(f"\n{tables.comparison_table(comparisons)}")
    return 0


def _score(pred: list[Entry], gold: list[Entry], scorer: Scorer) -> Report:
    report = files.score_entries(pred, gold, scorer)
    for entry, pair in zip(pred, report.pairs, strict=True):
        if pair.unreadable:
            _warn(f"{pair.unreadable}; this unreadable graph counts as empty")
        for name, counts in pair.counts.items():
            if counts.slack:
                _warn(
                    f"{entry.path}:{entry.line}: work limit reached, so {name} is not exact: "
                    f"{counts.matched} to {counts.matched + counts.slack} triples match"
                )
    return report


def _warn(message: str) -> None:
    print(f"amr-gs: warning: {message}", file=sys.stderr)


def _sentence_json(number: int, entry: Entry, pair: PairScore) -> dict[str, Any]:
    result: dict[str, Any] = {"number": number, "id": entry.id, "sentence": entry.sentence}
    result |= {name: counts.as_dict() for name, counts in pair.counts.items()}
    if pair.unreadable:
        result["unreadable"] = pair.unreadable
    if pair.alignment:
        result["mapping"] = pair.alignment.mapping
        result["missing"] = [triple[:3] for triple in pair.alignment.missing]
        result["extra"] = [triple[:3] for triple in pair.alignment.extra]
    return result
