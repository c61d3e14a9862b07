"""Internal. One file a command. Only this package reads flags."""
