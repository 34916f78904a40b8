"""Chooses and cleans the bundled model's data from the public corpora."""
