"""`amr-gs parse-corpus`."""

import argparse
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from more_itertools import chunked

from amr_gs_allen.errors import InputError
from amr_gs_allen.interfaces import arguments, outputs, ray_job
from amr_gs_allen.interfaces.commands.parse import SOME_FAILED, progress_bar, report
from amr_gs_allen.interfaces.formats import FORMATS, Format
from amr_gs_allen.interfaces.loading import find_archive
from amr_gs_allen.interfaces.sources import Source

_SHARD = re.compile(r"part-[0-9]{6,}\.(txt|jsonl)")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-i", "--input", required=True, metavar="FILE", help="as for parse; - is standard input")
    add("-o", "--output", required=True, metavar="FOLDER", help="gets part-000000.txt, ...")
    add("--format", choices=FORMATS, default="penman", help="default: penman")
    add("--resume", action="store_true", help="keep the finished shards, and parse the rest")
    add("--address", help="join this Ray cluster (default: start Ray on this machine)")
    add("--workers", type=arguments.positive, metavar="N", help="default: one a CPU, or one a GPU")
    add(
        "--shard-size",
        type=arguments.positive,
        default=2000,
        metavar="N",
        help="sentences in a shard (default %(default)s)",
    )
    arguments.add_layout_arguments(parser)
    arguments.add_model_arguments(parser)


def run(args: argparse.Namespace) -> int:
    ray_job.check_installed()
    source = Source(args.input, layout=args.layout)
    folder = ShardFolder(Path(args.output), FORMATS[args.format])
    archive = find_archive(args.model)
    model = arguments.ModelChoice.of(args)
    model = replace(model, archive=archive if "://" in archive else os.path.abspath(archive))
    if folder.existing and not args.resume:
        raise InputError("already holds shards: add --resume, or name another folder", folder.path)
    total = source.check()
    # A wrong archive or device is one clear line here, and a traceback from every worker later.
    (replace(model, device="cpu") if args.address else model).load()
    folder.path.mkdir(parents=True, exist_ok=True)
    outputs.check_writable(str(folder.file(0)))

    failed = 0
    with ray_job.connected(args.address, args.workers), progress_bar(total, 0) as bar:
        shards = folder.unfinished(source, args.shard_size, bar.update)
        for number, entries in ray_job.parse_shards(shards, model, folder.format, args.workers):
            outputs.write_whole(folder.file(number), "".join(entry.text for entry in entries))
            bar.update(len(entries))
            failed += report([entry.problem for entry in entries])
    if folder.errors:
        report([f"{folder.path}: {folder.errors} earlier entries have no graph"])
    return SOME_FAILED if failed or folder.errors else 0


class ShardFolder:
    """The output: shard `n` holds the `n`th run of the input's sentences."""

    def __init__(self, path: Path, format_: Format) -> None:
        self.path, self.format = path, format_
        self.existing = {file for file in path.glob("part-*") if _SHARD.fullmatch(file.name)}
        self.errors = 0

    def file(self, number: int) -> Path:
        return self.path / f"part-{number:06d}{self.format.suffix}"

    def unfinished(
        self, source: Source, size: int, on_skip: Callable[[int], object]
    ) -> Iterator[ray_job.Shard]:
        """The shards still to parse. Each that is there already must be what we would write."""
        strangers = set(self.existing)
        for number, items in enumerate(chunked(source.items(), size)):
            file = self.file(number)
            if file not in self.existing:
                yield ray_job.Shard(number, items)
                continue
            finished = outputs.skip_finished(str(file), iter(items), self.format)
            if finished.entries == len(items):
                strangers.remove(file)
                self.errors += finished.errors
                on_skip(len(items))
        if strangers:
            message = "cannot resume: this shard is not from this input, --format and --shard-size"
            raise InputError(message, min(strangers))
