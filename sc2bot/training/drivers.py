"""Chooses how a run gathers its experience."""

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, cast

from sc2bot.agents.base import Agent
from sc2bot.agents.scripted import scripted_policy
from sc2bot.envs.catalog import open_task
from sc2bot.envs.task import Task
from sc2bot.errors import UserError
from sc2bot.settings.dqn import DqnSettings
from sc2bot.settings.run import Invocation
from sc2bot.training.checkpoints import Header
from sc2bot.training.config import Config
from sc2bot.training.distributed.apex import ApexDriver
from sc2bot.training.distributed.launch import open_actors
from sc2bot.training.driver import Driver, LocalDriver
from sc2bot.training.seeds import Purpose, game_seed
from sc2bot.training.threads import ThreadedDriver
from sc2bot.training.watchers import Watcher

if TYPE_CHECKING:
    from sc2bot.agents.dqn.agent import Dqn
    from sc2bot.agents.policy_gradient.actor_critic import A3c
    from sc2bot.training.distributed.pool import ActorPool

_WITHOUT_THEM = "With --demonstration_steps=0, the DQN learns without demonstrations."


def _awaits_demonstrations(config: Config, step: int) -> bool:
    return isinstance(config.learning, DqnSettings) and step < config.learning.demonstration_steps


def open_games(
    config: Config, invocation: Invocation, first_step: int, interrupted: Callable[[], bool]
) -> "Task | ActorPool":
    """The games to train on: in this process, or the actors', and then none here."""
    if invocation.actors:
        if _awaits_demonstrations(config, first_step):
            raise UserError(f"--actors cannot play the scripted agent's demonstrations. {_WITHOUT_THEM}")
        return open_actors(config, invocation, first_step, interrupted)
    return open_task(
        config.env, config.game, config.run.num_envs, invocation.save_replay or invocation.render
    )


def give_teacher(config: Config, agent: Agent, resumed: Header | None) -> None:
    """The scripted agent, to a DQN that has demonstrations still to see."""
    if not _awaits_demonstrations(config, agent.steps):
        return
    # The memory would take the DQN's own earlier steps for demonstrations too.
    if resumed and resumed.step > (shown := resumed.settings.get("demonstration_steps", 0)):
        raise UserError(
            f"Demonstrations are a run's first steps, and this run is past its {shown:,}. "
            f"Resume with --demonstration_steps={shown}, or start a new run with --init_from."
        )
    try:
        teacher = scripted_policy(config.env.label, agent.spec, config.run.num_envs, config.run.seed)
    except UserError as error:
        raise UserError(f"{error} {_WITHOUT_THEM}") from None
    cast("Dqn", agent).teacher = teacher


def open_driver(
    config: Config, agent: Agent, task: "Task | ActorPool", watchers: Sequence[Watcher]
) -> Driver:
    if not isinstance(task, Task):
        return ApexDriver(cast("Dqn", agent), task)
    # A resumed run must not play its first games over again.
    seed = game_seed(Purpose.TRAINING, config.run.seed, agent.steps)
    if config.agent == "a3c":
        another_task = functools.partial(open_task, config.env, config.game, config.run.num_envs)
        return ThreadedDriver(cast("A3c", agent), task, another_task, seed, watchers)
    return LocalDriver(agent, task, seed, watchers)
