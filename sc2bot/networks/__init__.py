"""Internal. The default network, a user's Keras model, and those built from a config's layer lists."""
