"""Parts that learn tables, not weights, from the training data."""

from collections.abc import Sequence
from typing import Any

from amr_gs_allen.amr.sentence import Example


class Learned:
    """Its state is stored in the archive, so only `fit` may read a file that the config names."""

    def fit(self, examples: Sequence[Example]) -> None:
        """Learn from examples. After `load_state`, as in fine-tuning, add to what is known."""

    def state(self) -> Any:
        """What was learned, as JSON data."""
        return None

    def load_state(self, state: Any) -> None:
        """Take back what `state` returned. It holds what the files did, so forget their paths."""
