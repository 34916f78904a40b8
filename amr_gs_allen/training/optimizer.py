"""AdamW in one kernel for all parameters, on CPU and GPU."""

from typing import Any

import torch
from allennlp.training.optimizers import Optimizer, make_parameter_groups


@Optimizer.register("fused_adamw")
class FusedAdamW(Optimizer, torch.optim.AdamW):
    """`parameter_groups` pairs regular expressions over parameter names with their own options."""

    def __init__(
        self,
        model_parameters: list[tuple[str, torch.nn.Parameter]],
        parameter_groups: list[tuple[list[str], dict[str, Any]]] | None = None,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0.01,
    ) -> None:
        # Distributed training prefixes every name, which would make "^encoder" match nothing.
        if all(name.startswith("module.") for name, _ in model_parameters):
            model_parameters = [(name.removeprefix("module."), p) for name, p in model_parameters]
        groups = make_parameter_groups(model_parameters, parameter_groups)
        super().__init__(groups, lr=lr, betas=betas, eps=eps, weight_decay=weight_decay, fused=True)
