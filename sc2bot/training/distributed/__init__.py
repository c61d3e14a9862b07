"""Internal. Ape-X on Ray: actors in other processes play, and this one learns."""
