"""Internal and frozen: what only the runs, checkpoints and configs of releases 0.1 and 0.2 need.

`upgrade` marks their settings with `legacy: true`. The classes in `settings` then stand in for today's, and
hand out the old observations, masks and networks. tests/legacy holds all of it to recorded outputs.
"""
