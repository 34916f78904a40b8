"""Graphs without tensors: corpus files, expansion steps and reversible transforms."""
