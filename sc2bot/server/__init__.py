"""Internal. The StarCraft II websocket API over the engine."""
