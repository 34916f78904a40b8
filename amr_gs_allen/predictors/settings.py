"""Checks on what a caller asks of the parser, quick enough to run before a model is loaded."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

from amr_gs_allen.amr.parse_options import ParseOptions
from amr_gs_allen.errors import AmrError

PRECISIONS = ("auto", "fp32", "bf16", "int8")

_MOST = {"beam_size": 256, "n_best": 256, "rounds": 100, "batch_size": 1_000_000}


def with_options(base: ParseOptions, changes: Mapping[str, Any]) -> ParseOptions:
    """`base` with the changes that are not `None`, or an `AmrError` that names the bad one."""
    known = [field.name for field in fields(ParseOptions)]
    for name, value in changes.items():
        if name not in known:
            raise AmrError(f"unknown option {name!r}: the options are {', '.join(known)}")
        if value is None:
            continue
        if name not in _MOST:
            if not isinstance(value, bool):
                raise AmrError(f"{name} must be true or false, not {value!r}")
        elif type(value) is not int or not 1 <= value <= _MOST[name]:
            raise AmrError(
                f"{name} must be a whole number from 1 to {_MOST[name]:,}, not {value!r}"
            )
    return replace(base, **{name: value for name, value in changes.items() if value is not None})


def check_precision(precision: str | None) -> None:
    if precision is not None and precision not in PRECISIONS:
        raise AmrError(f"unknown precision {precision!r}: choose {', '.join(PRECISIONS)}")
