"""Full-batch L-BFGS training, with a quadratic regulariser that is tuned on held-out data."""

import logging
import math
import os
import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.common.util import lazy_groups_of
from allennlp.data import DataLoader, Instance
from allennlp.models import Model
from allennlp.training.trainer import Trainer

from amr_gs_allen.errors import AmrError

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Objective:
    """The unregularised loss over a whole training set, as a function of `parameters`."""

    parameters: Sequence[torch.nn.Parameter]
    loss: Callable[[], torch.Tensor]


class FullBatchModel(Model):
    """A model that the `lbfgs` trainer can fit."""

    def objective(self, instances: Sequence[Instance]) -> Objective | None:
        """Do the work that is needed only once, such as counting. None if that is all there is."""
        raise NotImplementedError

    def identity(self, instance: Instance) -> Hashable:
        """What makes two instances the same example, to keep held-out data out of training."""
        raise NotImplementedError

    def cuda(self, device: Any = None) -> NoReturn:
        raise AmrError(f"{type(self).__name__} runs on the CPU only: leave out the CUDA device")


def minimize(objective: Objective, regularizer: float | None, max_iterations: int) -> float:
    """Move the parameters to a minimum of loss + ‖w − w0‖² / (2·regularizer), and return it.

    w0 is where the parameters start. A `regularizer` of None leaves the second term out.
    """
    origins = [parameter.detach().clone() for parameter in objective.parameters]
    optimizer = torch.optim.LBFGS(
        objective.parameters,
        max_iter=max_iterations,
        max_eval=2 * max_iterations,
        history_size=10,
        line_search_fn="strong_wolfe",
    )
    losses: list[float] = []

    def evaluate() -> float:
        optimizer.zero_grad()
        loss = objective.loss()
        loss.backward()
        total = loss.item()
        for parameter, origin in zip(objective.parameters, origins, strict=True):
            if regularizer is not None and parameter.grad is not None:
                shift = parameter.detach() - origin
                parameter.grad.add_(shift, alpha=1 / regularizer)
                total += shift.flatten().dot(shift.flatten()).item() / (2 * regularizer)
        if not math.isfinite(total):
            raise AmrError("the training loss is not finite: try a smaller regularizer value")
        losses.append(total)
        if len(losses) % 20 == 0:
            logger.info("L-BFGS evaluation %d: loss %.6g", len(losses), total)
        return total

    optimizer.step(evaluate)
    optimizer.zero_grad()
    return min(losses)


def hold_out(
    train: Sequence[Instance],
    dev: Sequence[Instance],
    identity: Callable[[Instance], Hashable],
    size: int,
) -> tuple[list[Instance], list[Instance]]:
    """Training and held-out instances that have no example in common.

    Without dev data, or if it covers the training data (the same file, or a copy of it), the
    last `size` training instances are held out, but never more than a fifth of them.
    """
    held = {identity(instance) for instance in dev}
    if not dev or all(identity(instance) in held for instance in train):
        dev = train[-max(1, min(size, len(train) // 5)) :]
        held = {identity(instance) for instance in dev}
        logger.info("No separate dev data: holding out the last %d training instances", len(dev))
    kept = [instance for instance in train if identity(instance) not in held]
    if not kept:
        raise AmrError("the training data has too few examples to hold any out")
    logger.info("Training on %d of %d instances; the rest are held out", len(kept), len(train))
    return kept, list(dev)


@Trainer.register("lbfgs")
class LbfgsTrainer(Trainer):
    """Fits the model afresh for each of `regularizers`, and keeps the best on held-out data.

    A regulariser is the c in ‖w‖²/(2c), so a smaller one is stronger. Without any, the model is
    fitted once, unregularised. `validation_metric` starts with + or -, as elsewhere in AllenNLP.
    For `held_out`, see `hold_out`.
    """

    def __init__(
        self,
        model: Model,
        serialization_dir: str,
        data_loader: DataLoader,
        validation_metric: str,
        validation_data_loader: DataLoader | None = None,
        regularizers: list[float] | None = None,
        max_iterations: int = 100,
        held_out: int = 900,
    ) -> None:
        super().__init__(serialization_dir, cuda_device=-1)
        if not isinstance(model, FullBatchModel):
            raise ConfigurationError(f"the lbfgs trainer cannot fit a {type(model).__name__}")
        if not validation_metric.startswith(("+", "-")):
            raise ConfigurationError("validation_metric must start with + or -")
        if min([max_iterations, held_out, *(regularizers or [])]) <= 0:
            raise ConfigurationError("regularizers, max_iterations and held_out must be positive")
        self.model = model
        self._data_loader = data_loader
        self._validation_data_loader = validation_data_loader
        self._sign = 1 if validation_metric[0] == "+" else -1
        self._metric = validation_metric[1:]
        self._regularizers: Sequence[float | None] = regularizers or [None]
        self._max_iterations = max_iterations
        self._held_out = held_out
        self._weights_path = os.path.join(self._serialization_dir, "best.th")

    def train(self) -> dict[str, Any]:
        loader = self._validation_data_loader
        train, dev = hold_out(
            list(self._data_loader.iter_instances()),
            [] if loader is None else list(loader.iter_instances()),
            self.model.identity,
            self._held_out,
        )
        self.model.eval()  # A line search needs the same loss each time: no dropout.
        started = time.process_time()
        objective = self.model.objective(train)
        preparation = time.process_time() - started
        parameters = objective.parameters if objective else []
        origins = [parameter.detach().clone() for parameter in parameters]

        trials: list[dict[str, Any]] = []
        best: dict[str, Any] = {}
        key = f"validation_{self._metric}"
        for regularizer in self._regularizers if objective else [None]:
            started = time.process_time()
            for parameter, origin in zip(parameters, origins, strict=True):
                parameter.detach().copy_(origin)
            trial: dict[str, Any] = {"regularizer": regularizer}
            if objective:
                trial["training_loss"] = minimize(objective, regularizer, self._max_iterations)
            trial["training_cpu_seconds"] = preparation + time.process_time() - started
            trial |= self._validate(dev)
            logger.info("Finished %s", trial)
            trials.append(trial)
            if not best or self._sign * trial[key] > self._sign * best[key]:
                best = trial
                torch.save(self.model.state_dict(), self._weights_path)

        self.model.load_state_dict(torch.load(self._weights_path, weights_only=True))
        return {
            "training_instances": len(train),
            "validation_instances": len(dev),
            "preparation_cpu_seconds": preparation,
            **{f"best_{name}": value for name, value in best.items()},
            "trials": trials,
        }

    def _validate(self, instances: Sequence[Instance]) -> dict[str, float]:
        for batch in lazy_groups_of(instances, 256):
            self.model.forward_on_instances(batch)
        metrics = self.model.get_metrics(reset=True)
        if self._metric not in metrics:
            raise ConfigurationError(f"validation_metric must be one of {sorted(metrics)}")
        return {f"validation_{name}": value for name, value in metrics.items()}

    def get_best_weights_path(self) -> str | None:
        return self._weights_path if os.path.exists(self._weights_path) else None
