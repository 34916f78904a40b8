"""Where the corpora, the cached weights and the training configuration are."""

import os
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
TRAINING_CONFIG = REPOSITORY / "training_configs" / "little_prince_no_bert.jsonnet"


def cache() -> Path:
    """The folder for both sides' weights, outside the repository."""
    return Path(os.environ.get("AMR_GS_BENCH_CACHE", "~/.cache/amr-gs-bench")).expanduser()


def corpus(name: str, split: str) -> Path:
    """A split of a public corpus, such as ("little-prince", "train")."""
    if "AMR_GS_DATA" not in os.environ:
        raise SystemExit("Set AMR_GS_DATA to the folder that holds amr/little-prince and amr/bio.")
    return Path(os.environ["AMR_GS_DATA"]).resolve() / "amr" / name / f"{split}.txt"


def training_data() -> dict[str, str]:
    """The environment variables that point the training configuration at Little Prince."""
    return {
        "TRAIN_DATA": str(corpus("little-prince", "train")),
        "DEV_DATA": str(corpus("little-prince", "dev")),
    }
