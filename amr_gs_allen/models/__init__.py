"""The model that wires modules and search."""
