"""From text and graphs to tensors: annotators, readers, the vocabulary and batches."""
