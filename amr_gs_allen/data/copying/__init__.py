"""Copy channels: the nodes that the concept solver can take from each word."""
