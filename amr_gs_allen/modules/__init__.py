"""The parts of the network. Teacher forcing and search call the same ones."""
