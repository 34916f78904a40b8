"""The `allennlp` script: AllenNLP's own command line, with a user's mistakes shown as one line."""

import os
import sys
from importlib import metadata

from amr_gs_allen.errors import AmrError


def check_installation() -> None:
    """Refuse to run beside a separately installed AllenNLP, whose files collide with ours."""
    for name in ("allennlp", "allennlp-models"):
        if any(metadata.distributions(name=name)):
            raise AmrError(
                f"{name} is installed separately and collides with the copy in amr-gs-allen: "
                "run `pip uninstall allennlp allennlp-models amr-gs-allen`, "
                "then install amr-gs-allen again"
            )


def main() -> None:
    """Run `allennlp`. With ALLENNLP_DEBUG set, every error keeps its traceback."""
    try:
        check_installation()
    except AmrError as error:
        sys.exit(f"allennlp: error: {error}")

    from allennlp.__main__ import run
    from allennlp.common.checks import ConfigurationError

    try:
        run()
    except (AmrError, ConfigurationError, OSError) as error:
        if os.environ.get("ALLENNLP_DEBUG"):
            raise
        sys.exit(f"allennlp: error: {' '.join(str(error).split())}")
