"""From the name of an archive and a device to a predictor, or one line that says why not."""

import os
import re
from importlib import import_module
from typing import TYPE_CHECKING, Any

from amr_gs_allen.errors import AmrError, InputError
from amr_gs_allen.pretrained import BUNDLED
from amr_gs_allen.textio import StrPath

if TYPE_CHECKING:
    from allennlp.models.archival import Archive

    from amr_gs_allen.predictors.amr import AmrPredictor


Device = str | int | None


def find_archive(archive: StrPath | None) -> str:
    """The archive's path or URL. `None` is `$AMR_GS_MODEL`, or else the bundled model."""
    if archive is None:
        archive = os.environ.get("AMR_GS_MODEL") or None
    if archive is None:
        if not BUNDLED.exists():
            raise AmrError("this installation has no bundled model: name a model archive")
        return str(BUNDLED)
    name = os.path.expanduser(archive)
    if "://" not in name and not os.path.exists(name):
        raise InputError("no such model archive", name)
    return name


def cuda_index(device: Device) -> int:
    """AllenNLP's number for a device, where -1 is the CPU. `None` takes a GPU if there is one."""
    import torch

    name = "auto" if device is None else str(device).lower()
    if name in ("cpu", "-1"):
        return -1
    if name == "auto":
        return 0 if torch.cuda.is_available() else -1
    match = re.fullmatch(r"cuda|(?:cuda:)?([0-9]+)", name)
    if not match:
        raise AmrError(f"unknown device {name!r}: choose auto, cpu, cuda or cuda:N")
    index, count = int(match[1] or 0), torch.cuda.device_count()
    if index >= count:
        raise AmrError(f"there is no device {name!r}: torch finds {count} GPUs")
    return index


def load_predictor(archive: StrPath | None, device: Device, **arguments: Any) -> "AmrPredictor":
    """`arguments` go to the predictor."""
    name = find_archive(archive)
    index = cuda_index(device)
    from amr_gs_allen.predictors.amr import AmrPredictor

    try:
        loaded = _load_archive(name, index)
    except AmrError:
        raise
    except Exception as error:  # tar, gzip, Jsonnet, torch and AllenNLP each have their own kinds.
        cause = " ".join(str(error).split())[:300] or type(error).__name__
        raise InputError(f"cannot be loaded as a model archive: {cause}", name) from error
    return AmrPredictor(loaded.model, loaded.validation_dataset_reader, **arguments)


def _load_archive(name: str, index: int) -> "Archive":
    from allennlp.common.checks import ConfigurationError
    from allennlp.models.archival import load_archive

    import_module("amr_gs_allen.plugin")
    try:
        return load_archive(name, cuda_device=index)
    except ConfigurationError:
        # Importing every plugin is slow, and only a model with someone else's parts needs it.
        from allennlp.common.plugins import import_plugins

        import_plugins()
        return load_archive(name, cuda_device=index)
