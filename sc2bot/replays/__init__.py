"""Internal. Recording, viewing and reading replays."""
