"""Internal. Gymnasium, both ways: our maps as environments, and its tasks for our agents."""
