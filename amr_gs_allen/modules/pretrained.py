"""A BERT-family encoder as an input: each word is the mean of its pieces' last states."""

from typing import Any

import torch
from allennlp.common.checks import ConfigurationError
from torch import Tensor, nn

from amr_gs_allen.data.batch import LETTER_CASES, Pieces, Words
from amr_gs_allen.data.vocabulary import AmrVocabulary
from amr_gs_allen.modules.grid import Grid
from amr_gs_allen.modules.layers import Dropout, EncoderLayer, embedding
from amr_gs_allen.modules.memory import as_bias
from amr_gs_allen.modules.word_embedders import WordEmbedder

_MAX_CACHED_BYTES = 4 << 30
_THEIR_NAMES = {
    "attention.output": "attention.output.dense",
    "attention.residual.norm": "attention.output.LayerNorm",
    "feed_forward.expand": "intermediate.dense",
    "feed_forward.contract": "output.dense",
    "feed_forward.residual.norm": "output.LayerNorm",
}


@WordEmbedder.register("pretrained")
class PretrainedEmbedder(WordEmbedder):
    """The model that the vocabulary's `word_pieces` names, in this library's own layers.

    So it skips padding, predicts in int8, and loads from an archive without transformers.
    `pretrained_file` names the model again, for its weights when training starts.

    A frozen encoder computes each training sentence once. With `fine_tune`, all but the rows of
    the word pieces are trained; `letter_case` then tells an uncased model each word's case, and
    `masking` is the share of words that training hides.
    """

    def __init__(
        self,
        vocab: AmrVocabulary,
        pretrained_file: str | None = None,
        fine_tune: bool = False,
        letter_case: bool = False,
        masking: float = 0.0,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        if vocab.word_pieces is None:
            raise ConfigurationError("a pretrained embedder needs the vocabulary's word_pieces")
        if not fine_tune and (letter_case or masking or dropout):
            raise ConfigurationError("letter_case, masking and dropout need fine_tune")
        shape = vocab.word_pieces.shape
        self.dim = dim = shape["hidden_size"]
        heads, hidden = shape["num_attention_heads"], shape["intermediate_size"]
        self.pieces = embedding(shape["vocab_size"], dim)
        self.positions = embedding(shape["window"], dim)
        self.cases = embedding(LETTER_CASES, dim) if letter_case else None
        self.norm = nn.LayerNorm(dim, shape["layer_norm_eps"])
        self.dropout = Dropout(dropout)
        self.layers = nn.ModuleList(
            EncoderLayer(dim, heads, hidden, dropout, 0.0, "gelu", shape["layer_norm_eps"])
            for _ in range(shape["num_hidden_layers"])
        )
        if self.cases is not None:
            nn.init.zeros_(self.cases.weight)
        if pretrained_file:
            self._take_weights(pretrained_file)
        self.requires_grad_(fine_tune)
        self.pieces.requires_grad_(False)
        self._fine_tune = fine_tune
        self._masking = masking
        self._mask_id = vocab.word_pieces.special["mask"]
        self._cache: dict[bytes, Tensor] = {}
        self._cached_bytes = 0

    def forward(self, words: Words, grid: Grid) -> Tensor:
        pieces = words.pieces
        assert pieces is not None
        windows = Grid.of(pieces.mask)
        word = windows.pack(pieces.word)
        # A GPU encodes a batch faster than the host could look its sentences up.
        reuse = self.training and not self._fine_tune and Grid.counts_cells(word.device)
        states = self._recall(pieces, windows) if reuse else self._encode(pieces, windows)
        count = words.mask.numel() + 1
        sums = states.new_zeros(count, self.dim).index_add(0, word, states)
        sizes = states.new_zeros(count).index_add(0, word, states.new_ones(len(word)))
        return sums[grid.places] / sizes[grid.places, None].clamp_min(1)

    def _encode(self, pieces: Pieces, windows: Grid) -> Tensor:
        ids = windows.pack(pieces.ids)
        cases = windows.pack(pieces.letter_case)
        if self.training and self._masking:
            draws = torch.rand(len(ids), device=ids.device)
            hidden = draws[windows.pack(pieces.word) % len(ids)] < self._masking
            ids = ids.masked_fill(hidden & (cases > 0), self._mask_id)
        rows = self.pieces(ids) + self.positions(windows.column)
        if self.cases is not None:
            rows = rows + self.cases(cases)
        rows = self.dropout(self.norm(rows))
        bias = as_bias(pieces.mask)[:, None, None]
        for layer in self.layers:
            rows = layer(rows, windows, bias)
        return rows

    def _recall(self, pieces: Pieces, windows: Grid) -> Tensor:
        lengths = pieces.mask.sum(dim=1).tolist()
        keys = [ids[:n].tobytes() for ids, n in zip(pieces.ids.numpy(), lengths, strict=True)]
        missing = torch.tensor([key not in self._cache for key in keys])
        found = {key: self._cache[key] for key in keys if key in self._cache}
        if missing.any():
            new = Grid.of(pieces.mask & missing[:, None])
            states = new.pad(self._encode(pieces, new)).half()
            for window in missing.nonzero().flatten().tolist():
                found[keys[window]] = kept = states[window, : lengths[window]].clone()
                if self._cached_bytes < _MAX_CACHED_BYTES:
                    self._cache[keys[window]] = kept
                    self._cached_bytes += kept.nbytes
        return torch.cat([found[key].float() for key in keys])

    def _take_weights(self, model_name: str) -> None:
        from transformers import AutoModel

        model: Any = AutoModel.from_pretrained(model_name, trust_remote_code=False)
        theirs = {name: value.float() for name, value in model.state_dict().items()}
        positions = theirs["embeddings.position_embeddings.weight"][-len(self.positions.weight) :]
        ours = self.state_dict() | {
            "pieces.weight": theirs["embeddings.word_embeddings.weight"],
            "positions.weight": positions + theirs["embeddings.token_type_embeddings.weight"][0],
        }
        for kind in ("weight", "bias"):
            ours[f"norm.{kind}"] = theirs[f"embeddings.LayerNorm.{kind}"]
            for index in range(len(self.layers)):
                layer = f"encoder.layer.{index}"
                parts = (f"{layer}.attention.self.{p}.{kind}" for p in ("query", "key", "value"))
                fused = torch.cat([theirs[part] for part in parts])
                ours[f"layers.{index}.attention.project.{kind}"] = fused
                for our_name, name in _THEIR_NAMES.items():
                    ours[f"layers.{index}.{our_name}.{kind}"] = theirs[f"{layer}.{name}.{kind}"]
        self.load_state_dict(ours)
