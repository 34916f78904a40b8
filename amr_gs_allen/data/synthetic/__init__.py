"""Model-labelled sentences and graphs from templates, for the kinds of text the corpora lack."""

from amr_gs_allen.data.synthetic.generator import generate

__all__ = ["generate"]
