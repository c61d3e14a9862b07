"""Internal. The training loop, evaluation and callbacks."""
