"""Internal. The wrapper: a map's screen tensors, its combined action space and masks."""
