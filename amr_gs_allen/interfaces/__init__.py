"""The ways in: the Parser API, the command line and the adapters for other tools."""
