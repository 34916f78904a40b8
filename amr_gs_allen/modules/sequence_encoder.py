"""From words to the text memories h0 ... hn (section 4.2)."""

import torch
from allennlp.common import Registrable
from allennlp.common.checks import ConfigurationError
from torch import Tensor, nn

from amr_gs_allen.data.batch import Words
from amr_gs_allen.modules.grid import Grid
from amr_gs_allen.modules.layers import Dropout, EncoderLayer, sinusoids
from amr_gs_allen.modules.memory import as_bias
from amr_gs_allen.modules.precision import Linear
from amr_gs_allen.modules.word_embedders import WordEmbedder


class SequenceEncoder(nn.Module, Registrable):
    default_implementation = "transformer"
    dim: int

    def forward(self, words: Words) -> Tensor:
        """(B, N, dim), with the start symbol's state in column 0."""
        raise NotImplementedError


@SequenceEncoder.register("transformer")
class TransformerSequenceEncoder(SequenceEncoder):
    """Projects its `inputs`, multiplies them by `scale` (√dim in the paper) and adds positions."""

    def __init__(
        self,
        inputs: dict[str, WordEmbedder],
        dim: int,
        layers: int,
        heads: int,
        feed_forward: int,
        dropout: float = 0.0,
        attention_dropout: float = 0.0,
        scale: float | None = None,
    ) -> None:
        super().__init__()
        if not inputs:
            raise ConfigurationError("the sequence encoder needs at least one input")
        self.dim = dim
        self.inputs = nn.ModuleDict(dict(sorted(inputs.items())))
        self.project = Linear(sum(embedder.dim for embedder in inputs.values()), dim)
        self.norm = nn.LayerNorm(dim)
        self.dropout = Dropout(dropout)
        self.layers = nn.ModuleList(
            EncoderLayer(dim, heads, feed_forward, dropout, attention_dropout)
            for _ in range(layers)
        )
        self._scale = dim**0.5 if scale is None else scale

    def forward(self, words: Words) -> Tensor:
        grid = Grid.of(words.mask)
        inputs = [embedder(words, grid).float() for embedder in self.inputs.values()]
        rows = self.project(self.dropout(torch.cat(inputs, dim=1))) * self._scale
        rows = self.norm(rows + sinusoids(grid.column, grid.width, self.dim))
        bias = as_bias(words.mask)[:, None, None]
        for layer in self.layers:
            rows = layer(rows, grid, bias)
        return grid.pad(rows)
