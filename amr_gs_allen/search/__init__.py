"""Beam search over expansions, and the constraints that keep a graph well formed."""
