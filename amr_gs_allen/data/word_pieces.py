"""A pretrained encoder's tokenizer and shape, kept in the archive so that it needs no hub."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from allennlp.common import FromParams
from allennlp.common.checks import ConfigurationError

from amr_gs_allen.amr.learned import Learned
from amr_gs_allen.amr.sentence import Example

_FAMILIES = ("bert", "roberta", "xlm-roberta")
_SHAPE = (
    "vocab_size",
    "hidden_size",
    "intermediate_size",
    "num_attention_heads",
    "num_hidden_layers",
    "layer_norm_eps",
)
_MAX_PIECES_IN_A_WORD = 32
_MAX_CACHED_WORDS = 100_000


class WordPieces(Learned, FromParams):
    """Splits words as the Hugging Face model `model_name` (a name or a folder) does."""

    def __init__(self, model_name: str) -> None:
        self._model_name = model_name
        self._tokenizer_json = ""
        self.shape: dict[str, Any] = {}
        self.special: dict[str, int] = {}
        self._cache: dict[str, list[int]] = {}

    def fit(self, examples: Sequence[Example]) -> None:
        if self.shape:
            return
        from transformers import AutoConfig, AutoTokenizer

        config = AutoConfig.from_pretrained(self._model_name, trust_remote_code=False)
        if config.model_type not in _FAMILIES or config.hidden_act != "gelu":
            raise ConfigurationError(
                f"{self._model_name} is a {config.model_type} model; "
                f"word_pieces takes {', '.join(_FAMILIES)}"
            )
        tokenizer = AutoTokenizer.from_pretrained(
            self._model_name, add_prefix_space=True, trust_remote_code=False
        )
        tokenizer.backend_tokenizer.no_padding()
        tokenizer.backend_tokenizer.no_truncation()
        self._tokenizer_json = tokenizer.backend_tokenizer.to_str()
        unused = 0 if config.model_type == "bert" else config.pad_token_id + 1
        self.shape = {name: getattr(config, name) for name in _SHAPE}
        self.shape["window"] = config.max_position_embeddings - unused
        self.special = {
            name: getattr(tokenizer, f"{name}_token_id") for name in ("cls", "sep", "unk", "mask")
        }

    def split(self, word: str) -> list[int]:
        """At least one piece."""
        pieces = self._cache.get(word)
        if pieces is None:
            if len(self._cache) >= _MAX_CACHED_WORDS:
                self._cache.clear()
            pieces = self._tokenizer.encode(word, add_special_tokens=False).ids
            pieces = self._cache[word] = pieces[:_MAX_PIECES_IN_A_WORD] or [self.special["unk"]]
        return pieces

    @cached_property
    def _tokenizer(self) -> Any:
        # The backend of transformers' own tokenizers, without the seconds that importing it takes.
        from tokenizers import Tokenizer

        return Tokenizer.from_str(self._tokenizer_json)

    def state(self) -> dict[str, Any]:
        return {"tokenizer": self._tokenizer_json, "shape": self.shape, "special": self.special}

    def load_state(self, state: dict[str, Any]) -> None:
        self._tokenizer_json = state["tokenizer"]
        self.shape, self.special = state["shape"], state["special"]
