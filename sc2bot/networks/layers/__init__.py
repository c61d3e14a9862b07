"""Internal. The layers that a config can name."""
