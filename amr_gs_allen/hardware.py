"""What the processor or GPU can do natively."""

from functools import cache

import torch


@cache
def has_bf16(device: torch.device | str) -> bool:
    """Whether `device` multiplies bf16 in hardware. Emulated bf16 is slower than fp32."""
    device = torch.device(device)
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    return (
        device.type == "cpu"
        and torch.backends.mkldnn.is_available()
        and (torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported())
    )
