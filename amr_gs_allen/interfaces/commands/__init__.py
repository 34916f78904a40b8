"""The sub-commands of `amr-gs`, one module each."""
