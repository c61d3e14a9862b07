"""Reinforcement learning on StarCraft II's minigames, with or without the game.

The public interface is what docs/python.md lists. Every other module is internal and may change.
"""

import importlib
from typing import TYPE_CHECKING, Any

from sc2bot._version import __version__
from sc2bot.envs.gym.registration import register as _register
from sc2bot.errors import UserError

if TYPE_CHECKING:
    from sc2bot import compat
    from sc2bot.agents.base import Agent
    from sc2bot.analysis.comparison import compare
    from sc2bot.analysis.plotting import plot
    from sc2bot.runs.player import load
    from sc2bot.runs.pysc2_agent import Pysc2Agent
    from sc2bot.training.evaluation import evaluate
    from sc2bot.training.train import train
    from sc2bot.training.watch import watch

__all__ = [
    "Agent",
    "Pysc2Agent",
    "UserError",
    "__version__",
    "compare",
    "compat",
    "evaluate",
    "load",
    "plot",
    "train",
    "watch",
]

# Loaded on first use, so that `import sc2bot` stays quick.
_MODULE_OF = {
    "train": "training.train",
    "evaluate": "training.evaluation",
    "load": "runs.player",
    "watch": "training.watch",
    "plot": "analysis.plotting",
    "compare": "analysis.comparison",
    "Agent": "agents.base",
    "Pysc2Agent": "runs.pysc2_agent",
}

_register()


def __getattr__(name: str) -> Any:
    if name == "compat":
        return importlib.import_module("sc2bot.compat")
    if name in _MODULE_OF:
        return getattr(importlib.import_module(f"sc2bot.{_MODULE_OF[name]}"), name)
    raise AttributeError(f"module 'sc2bot' has no attribute '{name}'")
