"""Exact Smatch, fine-grained scores and significance tests. Start at `scorer`."""
