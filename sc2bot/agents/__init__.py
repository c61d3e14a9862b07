"""Internal. Learning agents and baselines. Importing this package does not load TensorFlow."""
