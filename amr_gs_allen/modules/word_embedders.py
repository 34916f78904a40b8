"""The inputs of the sequence encoder that are learned from scratch (section 4.2)."""

import torch
from allennlp.common import FromParams, Registrable
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from torch import Tensor, nn

from amr_gs_allen.data.batch import Words
from amr_gs_allen.data.features import TAGS, UNKNOWN_TAG
from amr_gs_allen.modules.grid import Grid
from amr_gs_allen.modules.layers import embedding, masked
from amr_gs_allen.modules.precision import Linear


class WordEmbedder(nn.Module, Registrable):
    """Gives each word, and the start symbol, a vector of `dim` values."""

    dim: int

    def forward(self, words: Words, grid: Grid) -> Tensor:
        """Returns the grid's rows: (R, dim)."""
        raise NotImplementedError


class CharacterCnn(nn.Module, FromParams):
    """Kim et al.'s convolution and maximum, over a fixed number of UTF-8 bytes."""

    def __init__(
        self, dim: int = 128, character_dim: int = 32, filters: int = 256, width: int = 3
    ) -> None:
        super().__init__()
        self.dim = dim
        self._width = width
        self.characters = embedding(256, character_dim)
        self.convolution = Linear(width * character_dim, filters)
        self.output = Linear(filters, dim)
        for layer in (self.convolution, self.output):
            nn.init.kaiming_uniform_(layer.weight)

    def forward(self, spellings: Tensor) -> Tensor:
        """(words, bytes) to (words, dim). Only windows that start inside a word count."""
        windows = spellings.long().unfold(1, self._width, 1)
        inside = windows[..., 0] > 0
        grid = Grid.of(inside)
        features = self.convolution(self.characters(grid.pack(windows)).flatten(1))
        features = torch.relu(features) * grid.pack(inside)[:, None]
        return self.output(grid.pad(features).max(dim=1).values)


@WordEmbedder.register("characters")
class CharacterEmbedder(WordEmbedder):
    """Runs once for each distinct word of a batch."""

    def __init__(self, cnn: CharacterCnn | None = None) -> None:
        super().__init__()
        self.cnn = cnn or CharacterCnn()
        self.dim = self.cnn.dim

    def forward(self, words: Words, grid: Grid) -> Tensor:
        return self.cnn(words.spellings).index_select(0, grid.pack(words.spelling))


@WordEmbedder.register("tag")
class TagEmbedder(WordEmbedder):
    """Embeds each word's `tag`: "lemma", "pos" or "entity". Training hides a share, `masking`."""

    def __init__(self, vocab: Vocabulary, tag: str, dim: int, masking: float = 0.0) -> None:
        super().__init__()
        if tag not in TAGS:
            raise ConfigurationError(f"tag must be one of {', '.join(TAGS)}, not {tag!r}")
        self.dim = dim
        self.table = embedding(vocab.get_vocab_size(tag), dim)
        self._tag = tag
        self._masking = masking

    def forward(self, words: Words, grid: Grid) -> Tensor:
        ids = grid.pack(getattr(words, self._tag))
        return self.table(masked(ids, self._masking * self.training, UNKNOWN_TAG))
