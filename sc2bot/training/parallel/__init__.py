"""Internal. Training on several workers: A3C's threads, and Ape-X's actors on Ray."""
