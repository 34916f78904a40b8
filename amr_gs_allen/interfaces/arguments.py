"""Command-line options that several commands share."""

import argparse
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from importlib import import_module
from typing import Any

from amr_gs_allen.amr.parse_options import PRECISIONS, ParseOptions, with_options
from amr_gs_allen.errors import AmrError
from amr_gs_allen.interfaces.parser import Parser


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number of at least 1, not {text!r}")
    return int(text)


def add_layout_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    parser.set_defaults(layout="lines")
    choices = {
        "--split-sentences": ("running", "the input is running text: find its sentences"),
        "--amr-corpus": ("corpus", "the input is an AMR corpus: take its sentences, keep its ids"),
    }
    for flag, (layout, summary) in choices.items():
        add(flag, dest="layout", action="store_const", const=layout, help=summary)


def add_model_arguments(parser: argparse.ArgumentParser, extras: bool = True) -> None:
    add = parser.add_argument_group("the model").add_argument
    add(
        "--model",
        metavar="ARCHIVE",
        help="a model.tar.gz (default: $AMR_GS_MODEL, or the bundled one)",
    )
    add("--device", metavar="D", help="cpu, cuda or cuda:N (default: a GPU if there is one)")
    add("--beam-size", type=positive, metavar="N", help="1 is fastest (default: the model's)")
    add("--batch-size", type=positive, metavar="N", help="most sentences searched together")
    add("--rounds", type=positive, metavar="N", help="rounds of iterative inference at each step")
    add("--precision", choices=PRECISIONS, help="arithmetic (default: the model's)")
    add(
        "--include-package",
        action="append",
        default=[],
        metavar="MODULE",
        help="import a module that registers parts of the model",
    )
    if extras:
        add = parser.add_argument_group("beyond the graph").add_argument
        add("--alignments", action="store_true", help="give each node's words")
        add("--confidence", action="store_true", help="give each node's and edge's confidence")
        add("--n-best", type=positive, metavar="N", help="give up to N distinct graphs")


@dataclass(frozen=True)
class ModelChoice:
    """The model arguments, checked, in a form that can be sent to another machine."""

    archive: str | None = None
    device: str | None = None
    precision: str | None = None
    options: dict[str, Any] = field(default_factory=dict)
    packages: Sequence[str] = ()

    @classmethod
    def of(cls, args: argparse.Namespace) -> "ModelChoice":
        options = {each.name: getattr(args, each.name, None) for each in fields(ParseOptions)}
        with_options(ParseOptions(), options)
        return cls(args.model, args.device, args.precision, options, args.include_package)

    def load(self, threads: int | None = None) -> Parser:
        """`threads` limits torch, and turns the tokenizers' own threads off."""
        if threads is not None:
            os.environ["TOKENIZERS_PARALLELISM"] = "false"
            import torch

            torch.set_num_threads(threads)
        if self.packages:
            from allennlp.common.util import import_module_and_submodules

            import_module("amr_gs_allen.plugin")
            for package in self.packages:
                try:
                    import_module_and_submodules(package)
                except ImportError as error:
                    raise AmrError(f"cannot import {package}: {error}") from error
        return Parser.load(self.archive, self.device, precision=self.precision, **self.options)
