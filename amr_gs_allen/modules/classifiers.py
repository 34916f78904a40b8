"""The labels of chosen edges, and the senses of chosen concepts."""

import torch
from allennlp.common import Registrable
from allennlp.common.checks import ConfigurationError
from torch import Tensor, nn
from torch.nn import functional

from amr_gs_allen.data.vocabulary import AmrVocabulary
from amr_gs_allen.modules.grid import Grid
from amr_gs_allen.modules.layers import Dropout
from amr_gs_allen.modules.memory import IMPOSSIBLE, Scene
from amr_gs_allen.modules.precision import Linear


class LabelClassifier(nn.Module, Registrable):
    default_implementation = "biaffine"

    def remember(self, nodes: Tensor, scene: Scene) -> None:
        """Called once a step with the newest nodes."""
        raise NotImplementedError

    def forward(self, state: Tensor, slots: Tensor, links: Grid, scene: Scene) -> Tensor:
        """Log-probabilities of the labels, for those cells of `slots` (R, E) that `links` has."""
        raise NotImplementedError


@LabelClassifier.register("biaffine")
class BiaffineLabelClassifier(LabelClassifier):
    """Dozat and Manning's deep biaffine classifier."""

    def __init__(self, vocab: AmrVocabulary, dim: int, hidden: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.earlier = Linear(dim, hidden)
        self.new = Linear(dim, hidden)
        self.dropout = Dropout(dropout)
        self.biaffine = Linear((hidden + 1) ** 2, len(vocab.inventory.labels))
        nn.init.zeros_(self.biaffine.weight)

    def remember(self, nodes: Tensor, scene: Scene) -> None:
        scene.graph.append(self, self._hidden(self.earlier, nodes), scene.grid)

    def forward(self, state: Tensor, slots: Tensor, links: Grid, scene: Scene) -> Tensor:
        rows = links.sentence
        new = self._hidden(self.new, state).index_select(0, rows)
        earlier = scene.graph.lookup(self, scene.grid.sentence[rows], links.pack(slots))
        pairs = (new[:, :, None] * earlier[:, None, :]).flatten(1)
        return self.biaffine(pairs).float().log_softmax(dim=1)

    def _hidden(self, layer: Linear, rows: Tensor) -> Tensor:
        return functional.pad(self.dropout(torch.tanh(layer(rows))), (0, 1), value=1.0)


class SenseClassifier(nn.Module, Registrable):
    default_implementation = "contextual"

    def forward(self, state: Tensor, table_rows: Tensor, gold: Tensor | None = None) -> Tensor:
        """Log-probabilities (R, senses), given each lemma's row in the `SenseTable`."""
        raise NotImplementedError


@SenseClassifier.register("contextual")
class ContextualSenseClassifier(SenseClassifier):
    """Corrects a lemma's sense counts by its context. A sense that it lacks is impossible."""

    counts: Tensor

    def __init__(self, vocab: AmrVocabulary, dim: int, hidden: int, dropout: float = 0.0) -> None:
        super().__init__()
        if vocab.senses is None:
            raise ConfigurationError("a sense classifier needs the vocabulary's senses")
        self.register_buffer("counts", torch.from_numpy(vocab.senses.counts()), persistent=False)
        self.hidden = Linear(dim, hidden)
        self.dropout = Dropout(dropout)
        self.output = Linear(hidden, len(vocab.senses.senses))

    def forward(self, state: Tensor, table_rows: Tensor, gold: Tensor | None = None) -> Tensor:
        counts = self.counts[table_rows]
        lacking = counts < 0
        if gold is not None and self.training:
            # Without the node's own count, which a new sentence will not have either.
            counts = counts.scatter_add(1, gold[:, None], -torch.ones_like(counts[:, :1]))
        scores = self.output(self.dropout(torch.relu(self.hidden(state)))).float()
        scores = scores + (counts.clamp_min(0) + 0.3).log()
        return scores.masked_fill(lacking, IMPOSSIBLE).log_softmax(dim=1)
