"""Reinforcement learning on StarCraft II's minigames, with or without the game.

The public interface is what docs/python.md lists. Every other module is internal and may change.
"""

from sc2bot._version import __version__
from sc2bot.errors import UserError

__all__ = ["UserError", "__version__"]
