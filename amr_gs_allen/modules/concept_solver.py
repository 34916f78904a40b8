"""What to abstract: attention over the words, and the next concept (section 4.4)."""

import torch
from allennlp.common import Registrable
from torch import Tensor, nn
from torch.nn import functional

from amr_gs_allen.data.vocabulary import AmrVocabulary
from amr_gs_allen.modules.layers import Dropout, FeedForward, Residual, attend_openly
from amr_gs_allen.modules.memory import IMPOSSIBLE, Scene, split_heads
from amr_gs_allen.modules.precision import Linear, narrowed, widened


class ConceptSolver(nn.Module, Registrable):
    default_implementation = "copying"
    dim: int

    def forward(self, state: Tensor, scene: Scene) -> tuple[Tensor, Tensor]:
        """The paper's g(W, y): the next state (R, dim), and log attention over words (R, N)."""
        raise NotImplementedError

    def predict(self, state: Tensor, alignment: Tensor, scene: Scene) -> Tensor:
        """The probability of each of the sentence's symbols: (R, `Symbols.count`)."""
        raise NotImplementedError


@ConceptSolver.register("copying")
class CopyingConceptSolver(ConceptSolver):
    """Generates a symbol, or copies one from the attended word through one of the channels.

    The paper has one switch for the channels. With `word_switch` each word has its own, over the
    channels that offer something there. With `coverage`, attention knows which words are used.
    """

    def __init__(
        self,
        vocab: AmrVocabulary,
        dim: int,
        feed_forward: int,
        concept_dim: int,
        word_switch: bool = False,
        coverage: bool = False,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self.dim = dim
        choices = 1 + len(vocab.channels)
        # One head needs no query or output matrix: they fold into those of the keys and values.
        self.project = Linear(dim, 2 * dim)
        self.residual = Residual(dim, dropout)
        self.feed_forward = FeedForward(dim, feed_forward, dropout)
        self.transfer = Linear(dim, concept_dim)
        self.dropout = Dropout(dropout)
        self.generate = Linear(concept_dim, len(vocab.inventory.outputs))
        self.switch = Linear(concept_dim, choices)
        self.word_switch = Linear(dim, choices) if word_switch else None
        self.avoid = Linear(dim, 1) if coverage else None
        self.used = nn.Parameter(torch.zeros(dim)) if coverage else None

    def forward(self, state: Tensor, scene: Scene) -> tuple[Tensor, Tensor]:
        grid, bias = scene.grid, scene.text.bias
        if self.avoid:
            coverage = scene.coverage.clamp_max(2)
            bias = bias + grid.pad(coverage * (self.avoid(state) - 1))[:, None]
        keys, values = scene.text.projected(self.project, heads=2).chunk(2, dim=1)
        read, alignment = attend_openly(split_heads(state, grid, 1), keys, values, bias, grid)
        alignment = alignment[:, 0]
        if self.used is not None:
            used = (widened(alignment).exp() * coverage).sum(dim=1, keepdim=True)
            read = read + narrowed(used) * self.used
        return self.feed_forward(self.residual(state, read)), alignment

    def predict(self, state: Tensor, alignment: Tensor, scene: Scene) -> Tensor:
        hidden = self.dropout(torch.tanh(self.transfer(state)))
        switch = self.switch(hidden).float()[:, None]
        if self.word_switch:
            by_word = scene.text.projected(self.word_switch, heads=1)[:, 0].float()
            nothing = functional.pad(scene.text.symbols.candidates == 0, (1, 0))
            by_word = by_word.masked_fill(nothing, IMPOSSIBLE)
            switch = switch + by_word.index_select(0, scene.grid.sentence)
        shares = (switch - switch.amax(dim=-1, keepdim=True).detach()).clamp_min(-60).exp()
        shares = shares * (alignment.exp()[..., None] / shares.sum(dim=-1, keepdim=True))
        generated = self.generate(hidden).float().softmax(dim=-1)
        generated = generated * shares[..., 0].sum(dim=1, keepdim=True)
        symbols = functional.pad(generated, (0, scene.text.symbols.count - generated.size(1)))
        return symbols.scatter_add_(1, scene.candidates.flatten(1), shares[..., 1:].flatten(1))
