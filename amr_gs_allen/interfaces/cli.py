"""The `amr-gs` command."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from amr_gs_allen.errors import AmrError
from amr_gs_allen.launcher import check_installation

# Name -> one line of help. The module of that name in `commands` ("-" read as "_") has
# `add_arguments(parser)` and `run(args) -> int`, and imports heavy libraries inside `run`.
COMMANDS = {
    "parse": "parse English sentences into AMR graphs",
    "parse-corpus": "parse a large corpus into shards with Ray, here or on a cluster",
    "draw": "draw graphs as SVG or as an HTML page",
    "score": "compare predicted graphs with gold graphs (exact Smatch)",
    "prepare": "select and clean the bundled model's data from the public corpora",
    "export": "make a trained archive small: int8 weights, and no paths of this machine",
    "analyze": "draw the paper's figures: inference rounds, attention, beam size",
}

_USER_ERROR = 2
# What a shell reports for a process that SIGINT or SIGPIPE ended.
_INTERRUPTED = 130
_BROKEN_PIPE = 141


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise AmrError(f"{message} (see '{self.prog} --help')")


def main(argv: Sequence[str] | None = None) -> int:
    """Run one sub-command and return its exit status. A user's mistake prints one line."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        check_installation()
        arguments = list(sys.argv[1:] if argv is None else argv)
        args = _build_parser(arguments[0] if arguments else None).parse_args(arguments)
        status: int = args.run_command(args)
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes again at exit, and would complain then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _BROKEN_PIPE
    except KeyboardInterrupt:
        return _INTERRUPTED
    except (AmrError, OSError) as error:
        print(f"amr-gs: error: {_describe(error)}", file=sys.stderr)
        return _USER_ERROR
    return status


def _build_parser(chosen: str | None) -> argparse.ArgumentParser:
    """Only the chosen sub-command's module is imported."""
    parser = _Parser(prog="amr-gs", description="Parse English into AMR graphs, and score them.")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        if name == chosen:
            module = import_module(f"amr_gs_allen.interfaces.commands.{name.replace('-', '_')}")
            module.add_arguments(subparser)
            subparser.set_defaults(run_command=module.run)
    return parser


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename is not None:
        return f"{error.filename}: {error.strerror}"
    return " ".join(str(error).splitlines())


if __name__ == "__main__":
    sys.exit(main())
