"""A frozen, pretrained relevance model that travels inside the archive."""

from collections.abc import Sequence
from pathlib import Path

import torch
from allennlp.common import FromParams
from allennlp.common.checks import ConfigurationError

from amr_gs_allen.answer_selection.sentence import Pair
from amr_gs_allen.errors import AmrError

FOLDER = "cross_encoder"
"""Holds the configuration and tokenizer. A config must list it in `include_in_archive`."""

_BATCH_SIZE = 16


class CrossEncoder(torch.nn.Module, FromParams):
    """`model_name` is a Hugging Face name or a folder. Only a new training run reads it."""

    def __init__(self, model_name: str, serialization_dir: str) -> None:
        from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer

        super().__init__()
        folder = Path(serialization_dir) / FOLDER
        # The weights are in the archive, or in the trainer's best.th, once either exists.
        trained = any(folder.with_name(name).exists() for name in ("weights.th", "best.th"))
        if trained and not folder.is_dir():
            raise ConfigurationError(
                f'the model was archived without include_in_archive: ["{FOLDER}"]'
            )
        source = str(folder) if trained else model_name
        try:
            config = AutoConfig.from_pretrained(source, trust_remote_code=False)
            self._tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
            if trained:
                self.transformer = AutoModelForSequenceClassification.from_config(
                    config, trust_remote_code=False, attn_implementation="sdpa"
                )
            else:
                self.transformer = AutoModelForSequenceClassification.from_pretrained(
                    source, trust_remote_code=False, use_safetensors=True
                )
                config.save_pretrained(folder)
                self._tokenizer.save_pretrained(folder)
        except (OSError, ValueError) as error:
            reason = str(error).partition("\n")[0]
            raise AmrError(f"cannot load the cross-encoder {model_name}: {reason}") from error
        if config.num_labels != 1:
            raise ConfigurationError(f"{model_name} must give one score, not {config.num_labels}")
        self._max_length = min(self._tokenizer.model_max_length, config.max_position_embeddings)
        self.transformer.requires_grad_(False).eval()

    @torch.no_grad()
    def score(self, pairs: Sequence[Pair]) -> list[float]:
        order = sorted(range(len(pairs)), key=lambda n: len(pairs[n][1].text))
        scores: dict[int, float] = {}
        for start in range(0, len(order), _BATCH_SIZE):
            numbers = order[start : start + _BATCH_SIZE]
            inputs = self._tokenizer(
                [pairs[n][0].text for n in numbers],
                [pairs[n][1].text for n in numbers],
                padding=True,
                truncation=True,
                max_length=self._max_length,
                split_special_tokens=True,  # "[SEP]" in a sentence is text.
                return_tensors="pt",
            )
            scores.update(
                zip(numbers, self.transformer(**inputs).logits[:, 0].tolist(), strict=True)
            )
        return [scores[number] for number in range(len(pairs))]
