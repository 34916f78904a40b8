"""Weights on disk: their int8 form, and taking them over from another archive."""

from typing import Any

import torch
from allennlp.common.checks import ConfigurationError
from torch import Tensor, nn

from amr_gs_allen.data.archives import unpacked
from amr_gs_allen.data.vocabulary import AmrVocabulary
from amr_gs_allen.modules.precision import quantized

_SCALES = ".row_scales"
_SMALLEST_QUANTIZED = 4096


def quantize(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """Each large matrix as int8 values, with its rows' scales under a key beside it."""
    small = {}
    for name, weight in weights.items():
        if weight.dim() == 2 and weight.numel() >= _SMALLEST_QUANTIZED:
            small[name], small[name + _SCALES] = quantized(weight.float())
        else:
            small[name] = weight.clone()
    return small


def dequantize(module: nn.Module, weights: dict[str, Tensor], *_: Any) -> None:
    """Undo `quantize` in place. It has the signature of a hook on `load_state_dict`."""
    for key in [key for key in weights if key.endswith(_SCALES)]:
        name = key.removesuffix(_SCALES)
        weights[name] = weights[name] * weights.pop(key)[:, None]


def take_weights(model: nn.Module, vocab: AmrVocabulary, archive: str) -> None:
    """Start from an archive's weights. Rows that a grown vocabulary added keep their own start."""
    with unpacked(archive) as folder:
        theirs = torch.load(folder / "weights.th", map_location="cpu", weights_only=True)
        known = AmrVocabulary.from_files(folder / "vocabulary").featurizer
    if any(
        now[: len(before)] != before
        for now, before in (
            (vocab.featurizer.outputs, known.outputs),
            (vocab.featurizer.labels, known.labels),
        )
    ):
        raise ConfigurationError(f"to start from {archive}, the vocabulary must `extend` it too")
    dequantize(model, theirs)
    ours = model.state_dict()
    for name, weight in theirs.items():
        own = ours.get(name)
        if own is None or own.shape[1:] != weight.shape[1:] or len(own) < len(weight):
            raise ConfigurationError(f"{archive} does not fit this config's model, at {name}")
        own[: len(weight)] = weight
