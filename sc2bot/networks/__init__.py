"""Internal. Networks built from the layer lists in a config."""
