"""`amr-gs analyze rounds|beam|attention`."""

import argparse
import sys
from pathlib import Path

from amr_gs_allen.amr.corpus import Entry, corpus_files
from amr_gs_allen.amr.limits import text_refusal
from amr_gs_allen.amr.parse_options import ParseOptions
from amr_gs_allen.errors import AmrError
from amr_gs_allen.interfaces.analysis import attention, beam, output, rounds, runs
from amr_gs_allen.interfaces.arguments import positive
from amr_gs_allen.scoring import files
from amr_gs_allen.scoring.scorer import Report, Scorer

_GOLD = "gold graphs with their sentences: a file, folder or glob"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    analyses = parser.add_subparsers(title="analyses", metavar="ANALYSIS", required=True)
    by_name = {}
    for name, analysis, summary in (
        ("rounds", _rounds, "Figure 4: Smatch by inference rounds and sentence length"),
        ("attention", _attention, "Figure 5: both solvers' attention, round by round"),
        ("beam", _beam, "Figure 6: Smatch and speed by beam size"),
    ):
        by_name[name] = analyses.add_parser(name, help=summary, description=summary)
        by_name[name].set_defaults(analysis=analysis)
        add = by_name[name].add_argument
        formats = "a .png, .svg or .pdf file to write (default %(default)s)"
        add("--plot", type=Path, default=Path(f"{name}.png"), metavar="FILE", help=formats)
        add("--device", metavar="D", help="cpu, cuda or cuda:N (default: a GPU if there is one)")

    add = by_name["rounds"].add_argument
    add("gold", metavar="GOLD", help=_GOLD)
    add(
        "runs",
        nargs="+",
        metavar="ROUNDS=PATH",
        help="an archive (.tar.gz) trained with that many rounds, or a file of its predictions; "
        "repeat it, or use a glob, for each seed",
    )
    vary = "give one archive as a plain PATH, and parse with each of these numbers of rounds"
    add("--vary", type=positive, nargs="+", metavar="N", help=vary)
    lengths = "the most words in each class of length (default 15 30)"
    add("--lengths", type=positive, nargs="+", default=[15, 30], metavar="N", help=lengths)
    add("--beam-size", type=positive, metavar="N", help="for archives (default: their own)")

    add = by_name["beam"].add_argument
    add("gold", metavar="GOLD", help=_GOLD)
    add("archive", metavar="ARCHIVE", help="a model.tar.gz")
    sizes = "beam sizes (default 1 2 4 8)"
    add("--sizes", type=positive, nargs="+", default=[1, 2, 4, 8], metavar="N", help=sizes)

    for name in ("rounds", "beam"):
        add = by_name[name].add_argument
        add("--ignore-wiki", action="store_true", help="drop :wiki from both sides")

    add = by_name["attention"].add_argument
    add("sentence", metavar="SENTENCE", help="the English sentence to parse")
    add("archive", metavar="ARCHIVE", help="a model.tar.gz")
    add("--step", type=positive, metavar="N", help="show only the step that makes node N")


def run(args: argparse.Namespace) -> int:
    output.check_plot(args.plot)
    args.analysis(args)
    print(f"amr-gs: wrote {args.plot}", file=sys.stderr)
    return 0


def _rounds(args: argparse.Namespace) -> None:
    gold, scorer = files.load_entries(args.gold), Scorer(args.ignore_wiki)
    lengths = _lengths(gold)
    reports: dict[int, list[Report]] = {}
    if args.vary:
        if len(args.runs) > 1:
            raise AmrError("--vary takes one archive")
        trial = runs.Trial(args.runs[0], gold, scorer, args.device)
        for number in sorted(set(args.vary)):
            reports[number] = [trial.run(ParseOptions(args.beam_size, number))[0]]
    else:
        for path, number in _runs(args.runs).items():
            if runs.is_archive(path):
                trial = runs.Trial(path, gold, scorer, args.device)
                report, _ = trial.run(ParseOptions(args.beam_size, number))
            else:
                report = _score_file(path, gold, scorer)
            reports.setdefault(number, []).append(report)
    groups = rounds.analyze(reports, lengths, args.lengths, seed=0)
    print(rounds.table(groups, reports))
    rounds.plot(groups, args.plot)


def _beam(args: argparse.Namespace) -> None:
    gold = files.load_entries(args.gold)
    trial = runs.Trial(args.archive, gold, Scorer(args.ignore_wiki), args.device)
    points = beam.analyze(trial, args.sizes, _lengths(gold))
    print(beam.table(points))
    beam.plot(points, args.plot)


def _attention(args: argparse.Namespace) -> None:
    if not args.sentence.strip():
        raise AmrError("the sentence is empty")
    if refusal := text_refusal(args.sentence):
        raise AmrError(refusal)
    model, annotator = runs.load(args.archive, args.device)
    (sentence,) = annotator.annotate([args.sentence])
    weights = attention.analyze(model.explain(sentence), args.step)
    print(attention.table(weights))
    attention.plot(weights, args.plot)


def _runs(arguments: list[str]) -> dict[str, int]:
    """Each file, and its number of rounds."""
    found: dict[str, int] = {}
    for argument in arguments:
        number, _, pattern = argument.partition("=")
        if not (number.isdecimal() and int(number) > 0 and pattern):
            raise AmrError(
                f"{argument!r} is not ROUNDS=PATH, such as 4=model.tar.gz (or add --vary)"
            )
        if Path(pattern).is_dir():
            raise AmrError(f"{pattern} is a folder: name its archive or its predictions")
        for path in corpus_files(pattern):
            if path in found:
                raise AmrError(f"{path} is given twice; use --vary to change an archive's rounds")
            found[path] = int(number)
    return found


def _score_file(path: str, gold: list[Entry], scorer: Scorer) -> Report:
    predicted = files.load_entries(path)
    files.check_in_step(predicted, gold)
    report = files.score_entries(predicted, gold, scorer)
    for pair in report.pairs:
        if pair.unreadable:
            print(f"amr-gs: warning: {pair.unreadable}; it counts as empty", file=sys.stderr)
    return report


def _lengths(gold: list[Entry]) -> list[int]:
    return [len(runs.sentence_of(entry).split()) for entry in gold]
