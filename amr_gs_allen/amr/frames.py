"""PropBank frame lists."""

import json
import re

from amr_gs_allen.errors import InputError
from amr_gs_allen.textio import StrPath, read_lines

_FRAME = re.compile(r"\w\S*-\d+")
_CORE_ROLE = re.compile(r"(?<!\S)(ARG\d+):")


def read_frames(path: StrPath) -> dict[str, frozenset[str]]:
    """Each frame as AMR spells it, such as `go-02`, and its core roles, such as `ARG0`.

    A line is either `go-02  ARG0: goer  ARG1: journey`, as in the list that comes with the AMR
    releases, or a JSON object such as `{"amr": "go-02", "roles": {"0": "goer"}}`. JSON rolesets
    with no sense number, the light verbs for instance, are not AMR frames and are left out.
    """
    frames: dict[str, frozenset[str]] = {}
    for number, line in read_lines(path):
        line = line.strip()
        if "\r" in line:
            raise InputError("lines end in CR alone; save the file with LF or CRLF", path, number)
        if not line or line.startswith("#"):
            continue
        try:
            frame, roles = _from_json(line) if line.startswith("{") else _from_text(line)
        except (ValueError, KeyError, TypeError):
            message = 'expected "go-02  ARG0: ..." or {"amr": "go-02", "roles": {"0": ...}}'
            raise InputError(message, path, number) from None
        if _FRAME.fullmatch(frame):
            frames[frame] = frames.get(frame, frozenset()).union(roles)
    if not frames:
        raise InputError("the file lists no frames", path)
    return frames


def _from_json(line: str) -> tuple[str, list[str]]:
    roleset = json.loads(line)
    return str(roleset["amr"]), [f"ARG{n}" for n in map(str, roleset["roles"]) if n.isdecimal()]


def _from_text(line: str) -> tuple[str, list[str]]:
    frame = line.split(maxsplit=1)[0]
    if not _FRAME.fullmatch(frame):
        raise ValueError(frame)
    return frame, _CORE_ROLE.findall(line)
