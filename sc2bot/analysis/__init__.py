"""Learning curves, plots, and comparisons of runs with each other and with baselines."""
