"""Chooses how a run gathers its experience."""

from collections.abc import Sequence

from sc2bot.agents.base import Agent
from sc2bot.envs.task import Task
from sc2bot.settings.run import Invocation
from sc2bot.training.config import Config
from sc2bot.training.driver import Driver, LocalDriver
from sc2bot.training.seeds import Purpose, game_seed
from sc2bot.training.watchers import Watcher


def open_driver(
    config: Config, invocation: Invocation, agent: Agent, task: Task, watchers: Sequence[Watcher]
) -> Driver:
    # A resumed run must not play its first games over again.
    seed = game_seed(Purpose.TRAINING, config.run.seed, agent.steps)
    return LocalDriver(agent, task, seed, watchers)
