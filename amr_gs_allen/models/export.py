"""Makes a trained archive small, and free of the machine that it was trained on."""

import json
import os
import tarfile
from pathlib import Path, PurePath
from typing import Any

import torch
from allennlp.common.params import parse_overrides, with_overrides
from allennlp.models.archival import load_archive

from amr_gs_allen.data.archives import unpacked
from amr_gs_allen.errors import AmrError, InputError
from amr_gs_allen.models.parser import GraphSequenceParser
from amr_gs_allen.models.weights import quantize


def export(archive: str, output: Path, overrides: str = "") -> None:
    """Write `archive` with int8 weights. `overrides` changes its config, as in `allennlp`."""
    if output.exists() and Path(archive).exists() and output.samefile(archive):
        raise AmrError(f"{output} is the archive itself: choose another output")
    with unpacked(archive) as folder:
        model = load_archive(folder, overrides=overrides).model
        if not isinstance(model, GraphSequenceParser):
            raise InputError("not an AMR parser's archive", archive)
        torch.save(quantize(model.state_dict()), folder / "weights.th")

        config_file, tables_file = folder / "config.json", folder / "vocabulary" / "amr.json"
        config = with_overrides(json.loads(config_file.read_bytes()), parse_overrides(overrides))
        # A reader may need its paths again, as for a spaCy pipeline in a folder.
        config = {k: v if k.endswith("dataset_reader") else _portable(v) for k, v in config.items()}
        config_file.write_text(json.dumps(config, indent=2), encoding="utf-8")
        tables = json.loads(tables_file.read_bytes())
        tables["settings"] = _portable(tables["settings"])
        tables_file.write_text(json.dumps(tables, separators=(",", ":")), encoding="utf-8")

        partial = output.with_name(f"{output.name}.partial")
        with tarfile.open(partial, "w:gz", compresslevel=6) as tar:
            for path in sorted(folder.iterdir()):
                tar.add(path, path.name, filter=_anonymous)
        os.replace(partial, output)


def _portable(value: Any) -> Any:
    """The same data with only the last part of each absolute path. Prediction opens none."""
    if isinstance(value, dict):
        return {key: _portable(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_portable(item) for item in value]
    if isinstance(value, str) and PurePath(value).is_absolute():
        return PurePath(value).name
    return value


def _anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.mtime = member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member
