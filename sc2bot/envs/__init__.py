"""Internal. Screen tensors, the combined action space, and tasks."""
