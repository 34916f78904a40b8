"""Variants of training examples, drawn anew each epoch."""
