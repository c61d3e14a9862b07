"""Checks that a run's actors can work, and only then imports Ray and starts them."""

import importlib.util
from collections.abc import Callable
from typing import TYPE_CHECKING

from sc2bot.errors import UserError
from sc2bot.runs.config import Config
from sc2bot.runs.ram import free_memory
from sc2bot.settings.run import Invocation
from sc2bot.training.parallel.portable_task import PortableTask

if TYPE_CHECKING:
    from sc2bot.training.parallel.pool import ActorPool

_LEAST_ACTOR_BYTES = 300 * 2**20  # TensorFlow's memory, less what processes share


def open_actors(
    config: Config, invocation: Invocation, first_step: int, interrupted: Callable[[], bool]
) -> "ActorPool":
    if importlib.util.find_spec("ray") is None:
        raise UserError("--actors needs Ray, which is not installed. Install it with: pip install ray")
    needed, free = invocation.actors * _LEAST_ACTOR_BYTES, free_memory()
    if invocation.ray_address is None and needed > free:
        raise UserError(
            f"{invocation.actors} actors need at least {needed / 2**30:,.1f} GB, and this machine has "
            f"{free / 2**30:.1f} GB free. Lower --actors, or join a cluster with --ray_address."
        )
    if (
        invocation.ray_address is not None
        and config.env_settings.backend == "sc2"
        and config.run.eval_episodes
    ):
        _check_game_for_evaluations()

    from sc2bot.training.parallel.pool import ActorPool

    return ActorPool(
        PortableTask.of(config), invocation.actors, invocation.ray_address, first_step, interrupted
    )


def _check_game_for_evaluations() -> None:
    from sc2bot.backends.sc2_installation import find_installation

    try:
        find_installation()
    except UserError as error:
        raise UserError(
            f"The learner plays the evaluations itself, unless --eval_episodes=0. {error}"
        ) from None
