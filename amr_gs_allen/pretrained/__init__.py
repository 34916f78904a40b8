"""The bundled model. README.md beside it is its card."""

from pathlib import Path

BUNDLED = Path(__file__).resolve().with_name("model.tar.gz")
