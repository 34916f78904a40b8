"""`amr-gs prepare DATA_DIR OUT_DIR`."""

import argparse
from pathlib import Path

from amr_gs_allen.errors import AmrError, InputError
from amr_gs_allen.interfaces.outputs import write_whole


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", metavar="DATA_DIR", type=Path, help="the public data: folders amr/ and lexicon/")
    add("out", metavar="OUT_DIR", type=Path, help="where train/, dev/ and test/ are written")
    add(
        "--synthetic",
        type=int,
        default=9000,
        metavar="N",
        help="model-labelled examples to generate from templates (default %(default)s)",
    )
    add("--seed", type=int, default=0, metavar="N", help="their seed (default 0)")


def run(args: argparse.Namespace) -> int:
    from amr_gs_allen.data.selection.splits import select
    from amr_gs_allen.data.synthetic import generate

    if args.synthetic < 0:
        raise AmrError("--synthetic cannot be negative")
    for folder in ("amr", "lexicon"):
        if not (args.data / folder).is_dir():
            raise InputError(f"has no folder {folder}/", args.data)
    if args.out.resolve().is_relative_to((args.data / "amr").resolve()):
        raise InputError("is inside the corpora that are being read", args.out)
    selection = select(args.data, list(generate(args.synthetic, args.seed)))
    for source, reasons in selection.dropped.items():
        for reason, count in reasons.most_common():
            print(f"dropped {count:6}  {source}: {reason}")
    for name, entries in sorted(selection.files.items()):
        (args.out / name).parent.mkdir(parents=True, exist_ok=True)
        write_whole(args.out / name, "".join(f"{entry}\n\n" for entry in entries))
        print(f"wrote   {len(entries):6}  {args.out / name}")
    return 0
