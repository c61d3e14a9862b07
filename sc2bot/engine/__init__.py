"""Internal. Rules and state of the minigames, compiled with Numba."""
