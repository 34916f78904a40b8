"""Linear layers that predict in fp32, bf16 or int8."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from amr_gs_allen.amr.parse_options import check_precision
from amr_gs_allen.errors import AmrError
from amr_gs_allen.hardware import has_bf16

_WEIGHT_LEVELS = 63  # without VNNI, x86 sums pairs of products in 16 bits, which 127 overflows
_int8_product: Any = getattr(
    torch.ops.quantized, "linear_with_input_q_dq_qweight_dq_output_fp32", None
)
_current: ContextVar[str] = ContextVar("precision", default="fp32")


def has_int8(device: torch.device) -> bool:
    return (
        device.type == "cpu"
        and torch.backends.quantized.engine in ("x86", "fbgemm")
        and _int8_product is not None
    )


@contextmanager
def predicting_in(precision: str, device: torch.device) -> Iterator[None]:
    """Run `Linear` layers in a precision. "auto" is the fastest that the device has."""
    check_precision(precision)
    if precision == "auto":
        precision = "int8" if has_int8(device) else "bf16" if has_bf16(device) else "fp32"
    if precision == "int8" and not has_int8(device):
        raise AmrError("int8 needs an x86 processor: choose another precision")
    token = _current.set(precision)
    try:
        with torch.no_grad(), torch.autocast(device.type, enabled=False):
            yield
    finally:
        _current.reset(token)


def widened(values: Tensor) -> Tensor:
    """Values that are about to be summed over a padded axis.

    Padding changes the order of such a sum, and so its last bit. Rounding to int8 would amplify
    that until a graph depended on its batch; in float64 the difference never reaches fp32.
    """
    return values.double() if _current.get() == "int8" else values


def narrowed(values: Tensor) -> Tensor:
    return values.float() if values.dtype is torch.float64 else values


def quantized(weight: Tensor) -> tuple[Tensor, Tensor]:
    """A matrix as int8 values, and the scale of each row."""
    scale = weight.abs().amax(dim=1).clamp_min(1e-12) / _WEIGHT_LEVELS
    return (weight / scale[:, None]).round_().to(torch.int8), scale


class Linear(nn.Linear):
    """Starts as the paper's layers do, and follows `predicting_in`. It takes rows: (R, in)."""

    _prepared: dict[str, Any]

    def reset_parameters(self) -> None:
        nn.init.uniform_(self.weight, -0.035, 0.035)  # a deviation of 0.02, drawn faster
        nn.init.zeros_(self.bias)
        self._prepared = {}

    def forward(self, rows: Tensor) -> Tensor:
        precision = _current.get()
        if precision == "fp32":
            return functional.linear(rows, self.weight, self.bias)
        if precision not in self._prepared:
            self._prepared[precision] = self._prepare(precision)
        weight, bias = self._prepared[precision]
        if precision == "bf16":
            return functional.linear(rows.bfloat16(), weight, bias)
        # A scale for each row, so that no row depends on its neighbours.
        scale = rows.abs().amax(1, keepdim=True).clamp_min_(1e-12)
        product = _int8_product(rows / scale, 1 / 127, 128, weight)
        return torch.addcmul(bias, product, scale, out=product)

    def _prepare(self, precision: str) -> tuple[Any, Tensor]:
        weight, bias = self.weight.detach(), self.bias.detach()
        if precision == "bf16":
            return weight.bfloat16(), bias.bfloat16()
        values, scale = quantized(weight)
        zeros = torch.zeros(len(scale), dtype=torch.long)
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # deprecation
            packed = torch._make_per_channel_quantized_tensor(values, scale.double(), zeros, 0)
            return torch.ops.quantized.linear_prepack(packed, None), bias

    # The prepared copies go whenever the weights may have changed or moved.

    def train(self, mode: bool = True) -> "Linear":
        self._prepared = {}
        return super().train(mode)

    def _apply(self, *args: Any, **kwargs: Any) -> "Linear":
        self._prepared = {}
        return super()._apply(*args, **kwargs)

    def _load_from_state_dict(self, *args: Any, **kwargs: Any) -> None:
        self._prepared = {}
        super()._load_from_state_dict(*args, **kwargs)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_prepared": {}}
