"""What a caller may ask of the parser, and what comes back."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from amr_gs_allen.amr.graph import Graph
from amr_gs_allen.errors import AmrError

PRECISIONS = ("auto", "fp32", "bf16", "int8")

_MOST = {"beam_size": 256, "n_best": 256, "rounds": 100, "batch_size": 1_000_000}


@dataclass(frozen=True)
class ParseOptions:
    """`None` leaves a setting as the model's config has it."""

    beam_size: int | None = None
    rounds: int | None = None
    batch_size: int | None = None  # at most this many sentences are searched together
    n_best: int = 1
    alignments: bool = False  # fill each node's `span`
    confidence: bool = False  # fill each node's and edge's `confidence`


@dataclass(frozen=True)
class ScoredGraph:
    """A restored graph, and the length-normalised log-probability that ranked it."""

    graph: Graph
    score: float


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
