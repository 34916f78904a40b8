"""Graph-sequence iterative inference AMR parsing, as AllenNLP components.

The names here are imported on first use, so that scoring a file does not wait for torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from amr_gs_allen.errors import AmrError
    from amr_gs_allen.interfaces.parser import Parser
    from amr_gs_allen.predictors.result import Parse

__all__ = ["AmrError", "Parse", "Parser"]

_HOMES = {"AmrError": "errors", "Parse": "predictors.result", "Parser": "interfaces.parser"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
