"""`amr-gs draw`."""

import argparse
from collections.abc import Sequence

from amr_gs_allen.amr.corpus import Entry, corpus_files
from amr_gs_allen.errors import AmrError, InputError
from amr_gs_allen.interfaces import arguments, outputs
from amr_gs_allen.interfaces.drawing import page, scene
from amr_gs_allen.interfaces.formats import Stored, read_parses
from amr_gs_allen.interfaces.loading import find_archive
from amr_gs_allen.interfaces.sources import Source, check_not_input
from amr_gs_allen.textio import STDIN

_WRITERS = {"svg": page.svg_document, "html": page.html_document}
_SUFFIXES = {"svg": "svg", "html": "html", "htm": "html"}
_OTHER_PICTURES = ("png", "jpg", "jpeg", "gif", "pdf")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add("graphs", nargs="?", metavar="FILE", help="PENMAN or *.jsonl (default: standard input)")
    add("-i", "--input", metavar="FILE", help="the same as FILE")
    add("--text", help="parse this sentence and draw it, with alignments and confidence")
    add = parser.add_argument
    add("-o", "--output", metavar="FILE", help="*.svg or *.html (default: standard output)")
    add("--format", choices=_WRITERS, help="default: by the output's name, or else svg")
    add("--input-format", choices=("penman", "jsonl"), help="default: by the input's name")
    add(
        "--gold", metavar="FILE", help="gold graphs in the same order: show missing and extra parts"
    )
    add("--id", action="append", help="draw only the entry with this id; may be repeated")
    add("--ignore-wiki", action="store_true", help="leave :wiki out, on both sides")
    arguments.add_model_arguments(parser, extras=False)
    parser.set_defaults(alignments=True, confidence=True)


def run(args: argparse.Namespace) -> int:
    path = None if args.output in (None, STDIN) else args.output
    suffix = (path or "").rpartition(".")[2].lower()
    if suffix in _OTHER_PICTURES:
        raise AmrError(f"cannot write {suffix.upper()}: name a .svg or .html file")
    source = args.graphs or args.input or STDIN
    inputs = corpus_files(source) if args.text is None else [find_archive(args.model)]
    if args.gold is not None:
        inputs += corpus_files(args.gold)
    if inputs.count(STDIN) > 1:
        raise AmrError("only one of the inputs can be standard input")
    if path is not None:
        outputs.check_writable(path)
    check_not_input(path, inputs)

    if args.text is None:
        by_name = "jsonl" if source.removesuffix(".gz").endswith(".jsonl") else "penman"
        stored = list(read_parses(source, args.input_format or by_name))
    else:
        stored = _parsed(args.text, arguments.ModelChoice.of(args))
    if not stored:
        raise InputError("holds nothing to draw", source if args.text is None else "--text")
    golds = [None] * len(stored) if args.gold is None else _golds(stored, args.gold)
    ids = [each.entry.id or str(number) for number, each in enumerate(stored, 1)]
    if unknown := [id_ for id_ in args.id or () if id_ not in ids]:
        raise InputError(f"has no entry with the id {unknown[0]!r}", source)
    scenes = [
        _scene(each, gold, id_, args.ignore_wiki)
        for each, gold, id_ in zip(stored, golds, ids, strict=True)
        if not args.id or id_ in args.id
    ]
    document = _WRITERS[args.format or _SUFFIXES.get(suffix, "svg")](scenes)
    if path is None:
        outputs.Output(None).write(document)
    else:
        outputs.write_whole(path, document)
    return 0


def _parsed(text: str, model: arguments.ModelChoice) -> list[Stored]:
    items = list(Source(text=text).items())
    parses = model.load().parse([item.text for item in items])
    return [
        Stored(Entry(item.path, item.line, {"snt": item.text}, parse.penman), parse)
        for item, parse in zip(items, parses, strict=True)
    ]


def _golds(stored: Sequence[Stored], path: str) -> Sequence[Entry | None]:
    from amr_gs_allen.scoring.files import check_in_step, load_entries

    golds = load_entries(path)
    check_in_step([each.entry for each in stored], golds)
    return golds


def _scene(stored: Stored, gold: Entry | None, title: str, ignore_wiki: bool) -> scene.Scene:
    if gold is not None:
        gold.tree()  # A malformed graph is reported with its own file and line.
    try:
        return scene.build(stored.parse, gold.text if gold else None, title, ignore_wiki)
    except AmrError as error:
        raise InputError(str(error), stored.entry.path, stored.entry.line) from None
