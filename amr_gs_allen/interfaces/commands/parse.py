"""`amr-gs parse`."""

import argparse
import os
import sys
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import chain

from tqdm import tqdm

from amr_gs_allen.errors import AmrError, InputError
from amr_gs_allen.interfaces import arguments, outputs, workers
from amr_gs_allen.interfaces.feeds import Feed, LiveFeed
from amr_gs_allen.interfaces.formats import FORMATS, Format
from amr_gs_allen.interfaces.loading import find_archive
from amr_gs_allen.interfaces.sources import Item, Source, check_not_input
from amr_gs_allen.textio import STDIN

SOME_FAILED = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("text", nargs="?", metavar="TEXT", help="a sentence (default: read standard input)")
    add("-i", "--input", metavar="FILE", help="one sentence a line, in UTF-8; may be gzipped")
    add("-o", "--output", metavar="FILE", help="default: standard output")
    add("--format", choices=FORMATS, help="default: penman, or jsonl if the output is *.jsonl")
    add("--resume", action="store_true", help="keep the output's entries, and parse the rest")
    add("--workers", type=arguments.positive, metavar="N", help="cores to use (default: all)")
    arguments.add_layout_arguments(parser)
    arguments.add_model_arguments(parser)


def run(args: argparse.Namespace) -> int:
    source = _source(args)
    path = None if args.output in (None, STDIN) else args.output
    format_ = FORMATS[args.format or ("jsonl" if (path or "").endswith(".jsonl") else "penman")]
    model = arguments.ModelChoice.of(args)
    if path is not None:
        outputs.check_writable(path)
    elif args.resume:
        raise AmrError("--resume needs the output file, given with -o")
    check_not_input(path, [*source.files(), find_archive(model.archive)])
    total = source.check()

    items = source.items()
    finished = outputs.Finished()
    if path is not None and args.resume:
        finished = outputs.skip_finished(path, items, format_)
    if finished.errors:
        tqdm.write(f"amr-gs: {path}: {finished.errors} earlier entries have no graph", sys.stderr)
    written = failed = 0
    if finished.entries != total:
        rest = chain([finished.unfinished] if finished.unfinished else [], items)
        windows = _parse(rest, source, model, format_, args.workers or workers.usable_cores())
        bar = progress_bar(total, finished.entries, hidden=_is_conversation(source, path))
        with closing(outputs.Output(path, finished.size)) as output, bar, closing(windows):
            for entries in windows:
                if path is None:
                    bar.clear()
                output.write("".join(entry.text for entry in entries))
                bar.update(len(entries))
                written += len(entries)
                failed += report([entry.problem for entry in entries])
    if path is not None and not written and not finished.entries:
        if os.path.isfile(path) and os.path.getsize(path):
            raise InputError(f"has no sentences, so {path} is left as it was", source.name)
        open(path, "ab").close()
    return SOME_FAILED if failed or finished.errors else 0


def progress_bar(total: int | None, done: int, hidden: bool = False) -> tqdm:
    """On standard error, if that is a terminal."""
    tqdm.monitor_interval = 0  # Its thread could hold a lock while we fork.
    hidden = hidden or not sys.stderr.isatty()
    return tqdm(total=total, initial=done, unit=" sentences", disable=hidden, smoothing=0.1)


def report(problems: list[str | None]) -> int:
    """Print the messages of the sentences that got no graph, and count them."""
    for problem in filter(None, problems):
        tqdm.write(f"amr-gs: error: {problem}", sys.stderr)
    return sum(map(bool, problems))


def _source(args: argparse.Namespace) -> Source:
    if args.text is not None and args.input is not None:
        raise AmrError("give either TEXT or -i FILE, not both")
    if args.text == STDIN:
        return Source(layout=args.layout)
    if args.text is not None and args.layout == "corpus":
        raise AmrError("--amr-corpus reads a file: give it with -i")
    if args.text and os.path.splitext(args.text)[1][1:] and os.path.isfile(args.text):
        raise AmrError(f"{args.text} is a file: to parse its sentences, use -i {args.text}")
    return Source(STDIN if args.input is None else args.input, args.text, args.layout)


def _is_conversation(source: Source, path: str | None) -> bool:
    """Whether the sentences are typed, so that a progress bar would only be in the way."""
    typed = source.text is not None or (source.path == STDIN and sys.stdin.isatty())
    return typed and path is None


def _parse(
    items: Iterator[Item], source: Source, model: arguments.ModelChoice, format_: Format, cores: int
) -> Generator[list[workers.Written], None, None]:
    parser = model.load(threads=1 if workers.CAN_FORK else cores)
    processes = cores if workers.CAN_FORK and parser.predictor.cuda_device < 0 else 1
    feed = (LiveFeed if source.is_live() else Feed)(items, parser.window * processes)
    yield from workers.run_in_order(workers.ParseJob(parser, format_), feed, processes)
