"""Internal. The rules and state of the game. `maps` loads without Numba; `games` runs them."""

from sc2bot._version import __version__

BUILD = f"sc2bot {__version__}"
