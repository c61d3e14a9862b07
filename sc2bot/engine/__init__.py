"""Internal. The rules and state of the game. `maps` loads without Numba; `games` runs them."""

from sc2bot._version import __version__

BUILD = f"sc2bot {__version__}"
# Raised whenever a minigame plays or looks different, so that a score can be traced to its rules.
RULES_VERSION = 3
