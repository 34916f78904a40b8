"""AllenNLP's trainer with bf16, a lean batch loop, a time budget and whole validation."""

import inspect
import logging
import math
import os
import time
from collections.abc import Iterator
from contextlib import nullcontext
from typing import Any

import torch
from allennlp.common import Tqdm
from allennlp.common.checks import ConfigurationError
from allennlp.common.util import lazy_groups_of, peak_cpu_memory, peak_gpu_memory
from allennlp.data import TensorDict
from allennlp.nn.util import dist_reduce_sum
from allennlp.training import GradientDescentTrainer, Trainer
from allennlp.training.callbacks import ConfidenceChecksCallback
from allennlp.training.metric_tracker import MetricTracker
from allennlp.training.trainer import TrainerCheckpoint

from amr_gs_allen.errors import AmrError
from amr_gs_allen.hardware import has_bf16

logger = logging.getLogger(__name__)

_SECONDS_BETWEEN_REPORTS = 2.0


class _Tracker(MetricTracker):
    """Stops early for patience or for time, and keeps the time used in its checkpoint."""

    def __init__(self, metric: str | list[str], patience: int | None) -> None:
        super().__init__(metric, patience)
        self.out_of_time = False
        self.seconds_before = 0.0
        self.started = time.monotonic()

    @property
    def seconds(self) -> float:
        return self.seconds_before + time.monotonic() - self.started

    def should_stop_early(self) -> bool:
        return self.out_of_time or super().should_stop_early()

    def state_dict(self) -> dict[str, Any]:
        return {**super().state_dict(), "seconds": self.seconds}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        super().load_state_dict(state_dict)
        self.seconds_before = state_dict["seconds"]


@Trainer.register("mixed_precision", constructor="from_partial_objects")
class MixedPrecisionTrainer(GradientDescentTrainer):
    """Takes every option of `gradient_descent` but `use_amp`, and three of its own.

    `bf16`: train under bf16 autocast where the device has it. Validation never runs under
    autocast, so a model scores there exactly as it does in `allennlp evaluate`.

    `validate_every`: validate after every so many epochs, and after the last. `patience` counts
    validations.

    `max_minutes`: stop, within an epoch if need be, in time for a last validation as long as the
    one before. A recovered run has only what is left of the budget.

    In distributed validation each worker goes through its whole shard by itself. So the model's
    metrics must sum over workers in `get_metric(reset=True)` and nowhere else.

    The loop does not wait for the device at each batch: callbacks get the batch's loss and
    gradient norm as 0-dimensional tensors, and the model's own metrics only once an epoch.
    """

    def __init__(
        self,
        *args: Any,
        bf16: bool = True,
        validate_every: int = 1,
        max_minutes: float | None = None,
        **kwargs: Any,
    ) -> None:
        unknown = kwargs.keys() - inspect.signature(super().__init__).parameters.keys()
        if unknown:
            raise ConfigurationError(f"unknown trainer options: {', '.join(sorted(unknown))}")
        if kwargs.get("use_amp"):
            raise ConfigurationError("this trainer's mixed precision is 'bf16', not 'use_amp'")
        self._validate_every = int(validate_every)
        self._max_seconds = math.inf if max_minutes is None else 60 * float(max_minutes)
        if self._validate_every < 1 or self._max_seconds <= 0:
            raise ConfigurationError("validate_every and max_minutes must be positive")
        super().__init__(*args, **kwargs)
        self._bf16 = bf16 and has_bf16(self.cuda_device)
        self._metric_tracker = _Tracker(
            kwargs.get("validation_metric", "-loss"), kwargs.get("patience")
        )
        self._trained = [p for p in self.model.parameters() if p.requires_grad]
        self._epoch_loss = torch.zeros((), device=self.cuda_device)
        self._validation_seconds = 0.0

    def _train_epoch(self, epoch: int) -> dict[str, float]:
        if self._epochs_completed < self._start_after_epochs_completed:
            for _ in self._batch_groups():
                self._count_batch()
            self._metric_tracker.started = time.monotonic()
            return {}

        logger.info("Epoch %d/%d", epoch, self._num_epochs - 1)
        self._pytorch_model.train()
        self._epoch_loss.zero_()
        recovered = self._epochs_completed == self._start_after_epochs_completed
        to_skip = self._start_after_batches_in_epoch_completed if recovered else 0
        steps = 0
        reported = time.monotonic()
        progress = Tqdm.tqdm(self._batch_groups(), disable=not self._primary)
        for group in progress:
            if self._batches_in_epoch_completed < to_skip:
                self._count_batch()
                continue
            steps += 1
            self._step(group, epoch, steps)
            if time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
                progress.set_description(f"loss: {self._checked_loss() / steps:.4f}", refresh=False)
                reported = time.monotonic()

        last = epoch == self._num_epochs - 1 or self._metric_tracker.out_of_time
        if self._batches_in_epoch_completed == 0:
            raise AmrError("the training data gives no batch (each worker needs at least one)")
        if last or self._validate_every > 1:
            self._should_validate_this_epoch = last or (epoch + 1) % self._validate_every == 0
        return self._epoch_metrics(steps)

    def _batch_groups(self) -> Iterator[list[TensorDict]]:
        """The batches of each optimizer step, until some worker runs out of data or of time.

        Recovery reads finished epochs again, so that samplers and readers reach the same state.
        """
        groups = lazy_groups_of(self.data_loader, self._num_gradient_accumulation_steps)
        replaying = self._epochs_completed < self._start_after_epochs_completed
        late = False
        while True:
            group = next(groups, None)
            flags = [group is None, late]
            if self._distributed:
                flags = dist_reduce_sum(torch.tensor(flags, dtype=torch.int32)).tolist()
            if flags[1]:
                logger.info("Training stops: max_minutes is used up.")
                self._metric_tracker.out_of_time = True
            if group is None or any(flags):
                return
            yield group
            needed = self._metric_tracker.seconds + self._validation_seconds
            late = not replaying and needed >= self._max_seconds

    def _step(self, group: list[TensorDict], epoch: int, steps: int) -> None:
        self.optimizer.zero_grad()
        outputs = [self._backward(batch, len(group), batch is group[-1]) for batch in group]
        loss = sum(output["loss"].detach().float() for output in outputs) / len(group)
        self._epoch_loss += loss

        norm = None
        if self._grad_norm is True:
            gradients = [p.grad for p in self._trained if p.grad is not None]
            norm = torch.nn.utils.get_total_norm(gradients, foreach=True)
        elif self._grad_norm:
            norm = torch.nn.utils.clip_grad_norm_(self._trained, self._grad_norm, foreach=True)
        self.clip_gradient()

        self._count_batch()
        for scheduler in (self._learning_rate_scheduler, self._momentum_scheduler):
            if scheduler is not None:
                scheduler.step_batch(self._total_batches_completed)
        self.optimizer.step()
        if self._moving_average is not None:
            self._moving_average.apply(self._total_batches_completed)

        metrics = {"batch_loss": loss, "loss": self._epoch_loss / steps}
        number = self._batches_in_epoch_completed
        options = {"is_training": True, "is_primary": self._primary, "batch_grad_norm": norm}
        for callback in self._callbacks:
            callback.on_batch(self, group, outputs, metrics, epoch, number, **options)
        if self._checkpointer is not None:
            self._checkpointer.maybe_save_checkpoint(self, self._epochs_completed, number)

    def _backward(self, batch: TensorDict, group_size: int, is_last: bool) -> dict[str, Any]:
        """Add one batch's gradients. Workers exchange theirs only at the group's last batch."""
        local = self._distributed and not is_last
        with self._pytorch_model.no_sync() if local else nullcontext():
            with torch.autocast(self.cuda_device.type, torch.bfloat16, enabled=self._bf16):
                outputs = self.batch_outputs(batch, for_training=True)
            called = False
            for callback in self._callbacks:
                called |= callback.on_backward(self, outputs, called)
            if not called:
                (outputs["loss"] / group_size).backward()
        return outputs

    def _count_batch(self) -> None:
        self._batches_in_epoch_completed += 1
        self._total_batches_completed += 1

    def _checked_loss(self) -> float:
        """The epoch's summed loss so far. Reading it waits for the device."""
        loss = self._epoch_loss.item()
        if not math.isfinite(loss):
            raise AmrError(f"the training loss is {loss} in epoch {self._epochs_completed}")
        return loss

    def _epoch_metrics(self, steps: int) -> dict[str, float]:
        loss = dist_reduce_sum(self._checked_loss()) / max(dist_reduce_sum(steps), 1)
        metrics = {**self.model.get_metrics(reset=True), "loss": loss}
        for kind, peaks in (("worker", peak_cpu_memory()), ("gpu", peak_gpu_memory())):
            metrics |= {f"{kind}_{rank}_memory_MB": size / 2**20 for rank, size in peaks.items()}
        return metrics

    def _validation_loss(self, epoch: int) -> tuple[float, None, int]:
        """This worker's summed loss, no regularization loss, and its batches that had a loss."""
        logger.info("Validating")
        started = time.monotonic()
        self._metric_tracker._epoch_number = epoch
        total, count = 0.0, 0
        if self._moving_average is not None:
            self._moving_average.assign_average_value()
        try:
            self._pytorch_model.eval()
            batches = Tqdm.tqdm(iter(self._validation_data_loader), disable=not self._primary)
            for number, batch in enumerate(batches, 1):
                outputs = self.model(**batch)  # The distributed wrapper would wait for the others.
                if outputs.get("loss") is not None:
                    total, count = total + outputs["loss"].item(), count + 1
                metrics = {"loss": total / max(count, 1)}
                options = {"is_training": False, "is_primary": self._primary}
                for callback in self._callbacks:
                    callback.on_batch(self, [batch], [outputs], metrics, epoch, number, **options)
        finally:
            if self._moving_average is not None:
                self._moving_average.restore()
        self._validation_seconds = time.monotonic() - started
        return total, None, count

    def get_checkpoint_state(self) -> TrainerCheckpoint | None:
        self._checked_loss()  # Diverged weights must not push out the last good checkpoint.
        return super().get_checkpoint_state()

    def _maybe_restore_checkpoint(self) -> None:
        super()._maybe_restore_checkpoint()
        self._metric_tracker.started = time.monotonic()
        if self._start_after_epochs_completed or self._start_after_batches_in_epoch_completed:
            # It takes its hooks off at the very first batch, which a recovered run never sees.
            self._callbacks: list[Any] = [
                each for each in self._callbacks if not isinstance(each, ConfidenceChecksCallback)
            ]

    def _save_model_state(self, path: str) -> None:
        # The file may be a hard link to a checkpoint, so replace it rather than write into it.
        super()._save_model_state(f"{path}.partial")
        os.replace(f"{path}.partial", path)
