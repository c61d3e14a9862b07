"""Settings that every agent shares."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from sc2bot.settings.base import Settings


def _not_a_switch(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError(f"expected a whole number; got {value}")
    return value


Count = Annotated[int, BeforeValidator(_not_a_switch), Field(le=10**12)]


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
    """Episodes in each of those evaluations. With 0 there are none, and the best checkpoint is the last."""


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


class TestSettings(Settings):
    """The test"""

    episodes: Count = Field(100, ge=1, le=1_000_000)
    """How many episodes to play."""
    seed: Count = Field(0, ge=0)
    """Chooses the games. Test games never share a seed with those of training."""
    checkpoint: str | int = "best"
    """best, last or a step."""
    pretrained: bool = False
    """Play the policy that is shipped for --env."""
    test_epsilon: float | None = Field(None, ge=0, le=1)
    """The share of random actions: by default 0.01 for the DQN, and 0 for the other agents."""
    num_envs: Count | None = Field(None, ge=1, le=4096)
    """Games played in parallel: by default up to 100, or 2 with --backend=sc2."""
    save_replay: bool = False
    """Record the first episodes into the run folder."""
    render: bool = False
    """Show the first game in a live window."""
