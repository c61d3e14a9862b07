"""Internal. Replays of the real game: reading them, and playing their commands again in the engine."""
