"""The paper's switch from a partly random order of siblings to the deterministic one."""

from typing import Any

from allennlp.common.checks import ConfigurationError
from allennlp.training import TrainerCallback

from amr_gs_allen.data.loader import AmrLoader


@TrainerCallback.register("fix_sibling_order")
class FixSiblingOrder(TrainerCallback):
    """Stops shuffling after so many updates, or after a share of the epochs, whichever is first."""

    def __init__(
        self, serialization_dir: str, after_updates: int | None = None, after_share: float = 1.0
    ) -> None:
        super().__init__(serialization_dir)
        self._after_updates = after_updates
        self._after_share = after_share

    def on_start(self, trainer: Any, *args: Any, **kwargs: Any) -> None:
        if not isinstance(trainer.data_loader, AmrLoader):
            raise ConfigurationError("fix_sibling_order needs the data loader 'amr'")
        super().on_start(trainer, *args, **kwargs)

    def on_batch(self, trainer: Any, *args: Any, **kwargs: Any) -> None:
        updates = trainer._total_batches_completed
        late = trainer._epochs_completed >= self._after_share * trainer._num_epochs
        if late or (self._after_updates is not None and updates >= self._after_updates):
            trainer.data_loader.random_order = 0.0
