"""A trained agent, for use in one's own Gymnasium loop."""

import contextlib
import os
from typing import Any

import gymnasium
import numpy as np

from sc2bot.envs.catalog import open_task
from sc2bot.envs.frame_stack import FrameStack
from sc2bot.envs.gym.spaces import action_format, observation_format
from sc2bot.envs.task import Observation
from sc2bot.errors import UserError
from sc2bot.interface import MINIGAMES
from sc2bot.runs import loading


def load(run_dir: str | os.PathLike[str], *, checkpoint: str | int = "best", seed: int = 0) -> "Player":
    """The agent of a run, at its test epsilon."""
    return Player(loading.from_run(run_dir, checkpoint), seed)


class Player:
    """Plays one environment at a time. Get one from `sc2bot.load`."""

    def __init__(self, source: loading.StoredPolicy, seed: int) -> None:
        self._config = config = source.config
        # Only the spaces are wanted, and the engine gives the same ones without a game to launch.
        offline = {} if config.env.kind == "installed_map" else {"backend": "builtin"}
        with contextlib.closing(
            open_task(config.env, config.env_settings.model_copy(update=offline), 1)
        ) as task:
            self._spec = task.spec
        agent = source.agent(self._spec)
        self._policy = agent.policy(1, agent.default_test_epsilon, seed)
        self._first = True
        if config.env.kind == "gymnasium":
            with self.make_env() as env:
                self._observed = observation_format(config.env.name, env.observation_space)
                self._actions = action_format(config.env.name, env.action_space)
            self._stack = FrameStack(config.env_settings.frames)

    def make_env(self, **options: Any) -> gymnasium.Env:
        """The environment that the agent was trained on. `options` go to `gymnasium.make`."""
        env = self._config.env
        if env.kind == "gymnasium":
            return gymnasium.make(env.name, **options)
        settings: dict[str, Any] = self._config.env_settings.model_dump() | {"map": env.name} | options
        return gymnasium.make(f"sc2bot/{env.name if env.kind == 'minigame' else MINIGAMES[0]}-v0", **settings)

    def reset(self) -> None:
        """Call at the start of each episode: some agents remember."""
        self._first = True

    def act(self, observation: Any, action_mask: np.ndarray | None = None) -> Any:
        """An action for `env.step`. On a minigame, `action_mask` is `info["action_mask"]`."""
        is_map = self._config.env.kind != "gymnasium"
        batch = self._of_map(observation, action_mask) if is_map else self._of_gymnasium(observation)
        for name, expected in self._spec.observations.items():
            if name not in batch or batch[name].shape[1:] != expected.shape:
                raise UserError(f"The agent needs a {name} of shape {expected.shape}. Use its make_env().")
        actions = self._policy.act(batch, np.array([self._first])).actions
        self._first = False
        return int(actions[0]) if is_map else self._actions.unbatch(actions, 1)[0]

    def _of_map(self, observation: Any, action_mask: np.ndarray | None) -> Observation:
        codec = self._spec.codec
        assert codec is not None
        if action_mask is None or np.shape(action_mask) != (codec.size,):
            raise UserError(
                f"Pass info['action_mask'], of {codec.size} actions, from the agent's make_env()."
            )
        arrays = observation if isinstance(observation, dict) else {"screen": observation}
        batch = {
            "vector" if name == "counters" else name: np.asarray(each)[None] for name, each in arrays.items()
        }
        return batch | {"available": codec.slots_of(np.asarray(action_mask, bool))[None]}

    def _of_gymnasium(self, observation: Any) -> Observation:
        values = self._observed.batch([observation])
        batch = {self._observed.key: self._stack.start(values) if self._first else self._stack.push(values)}
        if self._spec.codec:
            batch["available"] = np.ones((1, self._spec.codec.num_slots), bool)
        return batch
