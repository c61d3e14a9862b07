"""Internal. Each command has one file. Only this package reads flags."""
