"""The compiled part of the engine. Its functions take one game and its rules as records."""
