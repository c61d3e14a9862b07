"""Settings that every agent shares."""

import re
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from sc2bot.settings.base import Settings

# These settings change the reward that an agent learns from, and never the score.
SHAPING_FLAGS = (
    "reward_scaling",
    "action_cost",
    "time_cost",
    "invalid_cost",
    "damage_reward",
    "mining_reward",
)


def _reject_bool(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError(f"expected a whole number; got {value}")
    return value


Count = Annotated[int, BeforeValidator(_reject_bool), Field(le=10**12)]


class RunSettings(Settings):
    """The run"""

    seed: Count = Field(0, ge=0)
    """Seeds the network, exploration and the games."""
    number_steps: Count = Field(1_000_000, ge=1)
    """Agent steps in all. Like every step count, it is summed over the parallel games."""
    num_envs: Count = Field(1, ge=1, le=4096)
    """Games played in parallel. With --backend=sc2 each is a process, and the default is 2."""
    save_steps: Count = Field(50_000, ge=1)
    """Steps between checkpoints."""
    log_steps: Count = Field(5_000, ge=1)
    """Steps between rows of metrics."""
    eval_steps: Count = Field(50_000, ge=1)
    """Steps between the evaluations that choose the best checkpoint."""
    eval_episodes: Count = Field(16, ge=0, le=10_000)
    """Episodes in each evaluation. With --backend=sc2 the default is at most 8. With 0 nothing is
    evaluated, and the last checkpoint counts as the best."""


class Invocation(Settings):
    """This invocation only, never stored"""

    max_minutes: float | None = Field(None, gt=0)
    """Stop and save after this much training time, start-up not counted."""
    init_from: str | None = None
    """Start a new run from the weights of a run folder, or from the shipped policy with `pretrained`."""
    save_replay: bool = False
    """Record an episode now and then into the run folder."""
    render: bool = False
    """Show the first game in a live window."""
    actors: Count = Field(0, ge=0, le=1024)
    """The DQN's games are played by this many Ray processes, num_envs each. With 0, Ray is not used."""
    ray_address: str | None = None
    """HOST:PORT of a Ray cluster for the actors. Without it, Ray is started on this machine."""
    devices: Count = Field(1, ge=1, le=64)
    """Split each of the DQN's batches over this many GPUs."""

    @model_validator(mode="after")
    def _check_actors(self) -> Self:
        if self.ray_address is not None:
            if not re.fullmatch(r"([\w.-]{1,253}|\[[0-9a-fA-F:]+\]):[0-9]{1,5}", self.ray_address):
                raise ValueError(f"--ray_address should be HOST:PORT; got {self.ray_address!r:.60}")
            if not self.actors:
                raise ValueError("--ray_address needs --actors, the number of actors to run there")
        if self.actors and (self.save_replay or self.render):
            raise ValueError(
                "--save_replay and --render cannot see the games of --actors. Give them to sc2bot test, "
                "which also works while the run trains"
            )
        return self


class TestSettings(Settings):
    """The test"""

    episodes: Count = Field(100, ge=1, le=1_000_000)
    """How many episodes to play."""
    seed: Count = Field(0, ge=0)
    """Seeds the test games, which training never plays. Without --save_dir, it also picks that seed's run."""
    checkpoint: str | int = "best"
    """The checkpoint to play: best, last, a step number, or an earlier best such as best.1."""
    pretrained: bool = False
    """Play the policy that is shipped for --env."""
    test_epsilon: float | None = Field(None, ge=0, le=1)
    """The fraction of random actions: by default 0.01 for the DQN, and 0 for the other agents."""
    num_envs: Count | None = Field(None, ge=1, le=4096)
    """Games played in parallel: by default up to 100, or 2 with --backend=sc2."""
    save_replay: bool = False
    """Record the first episodes into the run folder."""
    render: bool = False
    """Show the first game in a live window."""
