"""Internal. Reads the real game's .SC2Replay files."""
