"""The one module that AllenNLP imports to find our registered names."""

# ruff: noqa: F401
