"""Reversible steps between the graphs of a corpus and the graphs that a model learns."""
