"""A trained agent, for use in one's own Gymnasium loop."""

import contextlib
import copy
import os
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np

from sc2bot.agents.base import Agent
from sc2bot.envs.catalog import open_task
from sc2bot.envs.frame_stack import FrameStack
from sc2bot.envs.gym.spaces import action_format, observation_format
from sc2bot.envs.task import Observation, TaskSpec
from sc2bot.errors import UserError
from sc2bot.interface import MINIGAMES
from sc2bot.runs import loading
from sc2bot.runs.config import from_flags, identify


def load(
    run_dir: str | os.PathLike[str],
    *,
    checkpoint: str | int = "best",
    seed: int = 0,
    pretrained: bool = False,
    agent: type[Agent] | None = None,
    network: Callable[[TaskSpec], Any] | None = None,
) -> "Player":
    """The agent of a run at its test epsilon, or with `pretrained` the shipped one for the map `run_dir`."""
    return Player(find_policy(run_dir, checkpoint, pretrained, agent, network), seed)


def find_policy(
    run_dir: str | os.PathLike[str],
    checkpoint: str | int = "best",
    pretrained: bool = False,
    agent: type[Agent] | None = None,
    network: Callable[[TaskSpec], Any] | None = None,
) -> loading.StoredPolicy:
    own = from_flags(
        {key: each for key, each in (("agent", agent), ("network", network)) if each is not None}
    )
    if not pretrained:
        return loading.from_run(run_dir, checkpoint, [own])
    env, _ = identify([from_flags({"env": run_dir})])
    assert env is not None
    return loading.from_package(env, [own])


class Player:
    """Takes one observation, or a vector environment's batch of them. Get one from `sc2bot.load`."""

    def __init__(self, source: loading.StoredPolicy, seed: int) -> None:
        self._config = config = source.config
        # Only the spaces are wanted, and the engine gives the same ones without a game to launch.
        offline = {} if config.env.kind == "installed_map" else {"backend": "builtin"}
        with contextlib.closing(
            open_task(config.env, config.env_settings.model_copy(update=offline), 1)
        ) as task:
            self._spec = task.spec
        self._agent, self._seed = source.agent(self._spec), seed
        self._is_map = config.env.kind != "gymnasium"
        if not self._is_map:
            with self.make_env() as env:
                self._shape = env.observation_space.shape
                self._observed = observation_format(config.env.name, env.observation_space)
                self._actions = action_format(config.env.name, env.action_space)
        self._first: np.ndarray
        self._begin(1)

    def make_env(self, num_envs: int | None = None, **options: Any) -> Any:
        """The environment that the agent was trained on, or a vector of them. `options` go to Gymnasium."""
        env, env_id = self._config.env, self._config.env.name
        if self._is_map:
            env_id = f"sc2bot/{env.name if env.kind == 'minigame' else MINIGAMES[0]}-v0"
            options = self._config.env_settings.model_dump() | {"map": env.name} | options
        if num_envs is None:
            return gymnasium.make(env_id, **options)
        return gymnasium.make_vec(env_id, num_envs, **options)

    def reset(self, ended: Any = None) -> None:
        """Call when an episode begins: some agents remember. In a batch, `ended` marks those games."""
        if ended is not None and np.shape(ended) != self._first.shape:
            raise UserError(f"Expected a flag for each of the {len(self._first)} games; got {ended!r:.60}.")
        self._first = self._first | (True if ended is None else np.asarray(ended, bool))

    def act(self, observation: Any, action_mask: np.ndarray | None = None) -> Any:
        """An action for `env.step`. On a map, `action_mask` is `info["action_mask"]`."""
        if self._is_map and action_mask is None:
            raise UserError("Pass info['action_mask'] from the agent's make_env().")
        batch, games, is_batch = self._batch(observation, action_mask)
        if games != len(self._first):
            self._begin(games)
        actions = self._policy.act(self._stacked(batch, self._stack, self._first), self._first).actions
        self._first = np.zeros(games, bool)
        if self._is_map:
            return actions if is_batch else int(actions[0])
        actions = self._actions.unbatch(actions, games)
        return np.asarray(actions) if is_batch else actions[0]

    def values(self, observation: Any, action_mask: np.ndarray | None = None) -> np.ndarray:
        """Each action's Q value or probability, as the next `act` would see it. That `act` is unaffected.

        With a mask, an unavailable action has a Q value of minus infinity, or a probability of 0.
        """
        batch, games, is_batch = self._batch(observation, action_mask)
        goes_on = games == len(self._first)
        first = self._first if goes_on else np.ones(games, bool)
        remembers = goes_on and bool(dict(self._config.agent_settings).get("lstm_units"))
        policy = copy.copy(self._policy) if remembers else self._agent.policy(games, 0.0, self._seed)
        values = policy.act(self._stacked(batch, copy.deepcopy(self._stack), first), first).values
        if values is None:
            raise UserError("This agent gives no value for each action, as with continuous actions.")
        if action_mask is not None:
            hidden = -np.inf if self._agent.value_kind == "q" else 0.0
            values = np.where(np.reshape(action_mask, (games, -1)), np.asarray(values), np.float32(hidden))
        return np.array(values) if is_batch else np.array(values)[0]

    def _begin(self, games: int) -> None:
        self._policy = self._agent.policy(games, self._agent.default_test_epsilon, self._seed)
        self._stack = FrameStack(1 if self._is_map else self._config.env_settings.frames)
        self._first = np.ones(games, bool)

    def _batch(self, observation: Any, action_mask: np.ndarray | None) -> tuple[Observation, int, bool]:
        """The arrays that the agent takes, the number of games, and whether the user gave a batch."""
        batch, is_batch = self._of_map(observation) if self._is_map else self._of_gymnasium(observation)
        games, codec = len(next(iter(batch.values()))), self._spec.codec
        if codec is None:
            return batch, games, is_batch
        shape = (games, codec.size) if is_batch else (codec.size,)
        mask = np.ones(shape, bool) if action_mask is None else np.asarray(action_mask, bool)
        if mask.shape != shape:
            raise UserError(f"Pass info['action_mask'], of shape {shape}, from the agent's make_env().")
        return batch | {"available": codec.slots_of(mask.reshape(games, -1))}, games, is_batch

    def _of_map(self, observation: Any) -> tuple[Observation, bool]:
        given = observation if isinstance(observation, dict) else {"screen": observation}
        arrays = {"vector" if name == "counters" else name: each for name, each in given.items()}
        specs = {name: each for name, each in self._spec.observations.items() if name != "available"}
        name, spec = next(iter(specs.items()))
        leading = np.shape(arrays.get(name, ()))[: -len(spec.shape)][:1]
        for name, spec in specs.items():
            if np.shape(arrays.get(name, ())) != (*leading, *spec.shape) or leading == (0,):
                raise UserError(f"The agent needs a {name} of shape {spec.shape}. Use its make_env().")
        batch = {name: np.asarray(arrays[name], x.dtype).reshape(-1, *x.shape) for name, x in specs.items()}
        return batch, bool(leading)

    def _of_gymnasium(self, observation: Any) -> tuple[Observation, bool]:
        shape = np.shape(observation)
        is_batch = shape != self._shape
        if is_batch and (shape[1:] != self._shape or shape[:1] in ((), (0,))):
            raise UserError(f"The agent needs an observation of shape {self._shape}. Use its make_env().")
        return {
            self._observed.key: self._observed.batch(list(observation) if is_batch else [observation])
        }, is_batch

    def _stacked(self, batch: Observation, stack: FrameStack, first: np.ndarray) -> Observation:
        """A map's environment stacks its own frames."""
        if self._is_map:
            return batch
        frame = batch[self._observed.key]
        stacked = stack.start(frame) if first.all() else stack.push(frame)
        if first.any() and not first.all():
            stacked[first] = stack.restart(np.flatnonzero(first), frame[first])
        return batch | {self._observed.key: stacked}
