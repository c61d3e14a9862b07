"""A trained agent, for use in one's own Gymnasium loop."""

import copy
import os
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector.utils import batch_space, iterate

from sc2bot.agents.base import Agent
from sc2bot.datafiles import validate
from sc2bot.envs.frame_stack import FrameStack
from sc2bot.envs.gym.adapter import Adapter
from sc2bot.envs.gym.masks import with_mask
from sc2bot.envs.task import MASKS, Observation, TaskSpec
from sc2bot.errors import UserError
from sc2bot.runs import loading
from sc2bot.runs.config import from_flags, identify
from sc2bot.settings.run import TestSettings


def load(
    run_dir: str | os.PathLike[str],
    *,
    checkpoint: str | int = "best",
    seed: int = 0,
    pretrained: bool = False,
    agent: type[Agent] | None = None,
    network: Callable[[TaskSpec], Any] | None = None,
) -> "Player":
    """Load a run's agent. With `pretrained`, `run_dir` names a map, and its shipped policy is loaded."""
    seed = validate(TestSettings, {"seed": seed}, lambda _: "load").seed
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
        self._spec = source.task_spec()
        self._agent, self._seed = source.agent(self._spec), seed
        self._is_map = config.env.kind != "gymnasium"
        if not self._is_map:
            with self.make_env() as env:
                self._space = env.observation_space
                self._adapter = config.env_settings.version_of(Adapter)(
                    config.env.name, env, config.env_settings
                )
        self._first: np.ndarray
        self._begin(1)

    @property
    def model(self) -> Any:
        """The Keras model. It takes a dict of the observation's arrays, and gives the heads' raw outputs."""
        return self._agent.model

    def make_env(self, num_envs: int | None = None, **options: Any) -> Any:
        """The environment that the agent was trained on, or a vector of them. `options` go to Gymnasium."""
        env, env_id = self._config.env, self._config.env.name
        if self._is_map:
            env_id = f"sc2bot/{env.name if env.kind == 'minigame' else 'Map'}-v0"
            options = {"map": env.name, "settings": self._config.env_settings} | options
        make = (Adapter if self._is_map else self._config.env_settings.version_of(Adapter)).make
        if num_envs is None:
            return make(gymnasium.make, env_id, **options)
        return make(gymnasium.make_vec, env_id, num_envs, **options)

    def reset(self, ended: Any = None) -> None:
        """Call when an episode begins, to clear the agent's state. In a batch, `ended` marks the games."""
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
        actions = self._adapter.unbatch(actions, games)
        return np.asarray(actions) if is_batch else actions[0]

    def values(self, observation: Any, action_mask: np.ndarray | None = None) -> np.ndarray:
        """Return each action's Q value or probability, without affecting the next `act`.

        With a mask, an unavailable action has a Q value of minus infinity, or a probability of 0.
        """
        batch, games, is_batch = self._batch(observation, action_mask)
        is_same_batch = games == len(self._first)
        first = self._first if is_same_batch else np.ones(games, bool)
        has_lstm_state = is_same_batch and bool(dict(self._config.agent_settings).get("lstm_units"))
        policy = copy.copy(self._policy) if has_lstm_state else self._agent.policy(games, 0.0, self._seed)
        values = policy.act(self._stacked(batch, copy.deepcopy(self._stack), first), first).values
        if values is None:
            raise UserError("This agent gives no value for each action, as with continuous actions.")
        codec = self._spec.codec
        assert codec is not None
        allowed = codec.allowed(batch) & (True if action_mask is None else np.asarray(action_mask, bool))
        hidden = np.float32(-np.inf if self._agent.value_kind == "q" else 0)
        values = np.where(allowed, np.asarray(values), hidden)
        return values if is_batch else values[0]

    def _begin(self, games: int) -> None:
        self._policy = self._agent.policy(games, self._agent.default_test_epsilon, self._seed)
        self._stack = FrameStack(1 if self._is_map else self._config.env_settings.frames)
        self._first = np.ones(games, bool)

    def _batch(self, observation: Any, action_mask: np.ndarray | None) -> tuple[Observation, int, bool]:
        """The arrays that the agent takes, the number of games, and whether the user gave a batch."""
        try:
            if self._is_map:
                batch, is_batch = self._of_map(observation)
                games = len(batch["screen"])
            else:
                rows, is_batch = self._rows_of(observation)
                games = len(rows)
            mask = self._checked(action_mask, games, is_batch)
            if not self._is_map:
                masks = [[]] * games if mask is None else [[row] for row in mask]
                batch = self._adapter.observe(rows, masks)
            elif self._spec.codec and mask is not None:
                batch = with_mask(batch, self._spec, mask)
        except UserError:
            raise
        except (ValueError, TypeError, LookupError) as error:
            raise UserError(f"That is not an observation of the agent's make_env(): {error!s:.200}") from None
        return batch, games, is_batch

    def _checked(self, action_mask: np.ndarray | None, games: int, is_batch: bool) -> np.ndarray | None:
        if (codec := self._spec.codec) is None:
            return None
        shape = (games, codec.size) if is_batch else (codec.size,)
        mask = np.ones(shape, bool) if action_mask is None else np.asarray(action_mask, bool)
        if mask.shape != shape:
            raise UserError(f"Pass info['action_mask'], of shape {shape}, from the agent's make_env().")
        return mask.reshape(games, -1)

    def _of_map(self, observation: Any) -> tuple[Observation, bool]:
        given = observation if isinstance(observation, dict) else {"screen": observation}
        arrays = {"vector" if name == "counters" else name: each for name, each in given.items()}
        specs = {
            name: each
            for name, each in self._spec.observations.items()
            if name not in MASKS or name in arrays
        }
        name, spec = next(iter(specs.items()))
        leading = np.shape(arrays.get(name, ()))[: -len(spec.shape)][:1]
        for name, spec in specs.items():
            if np.shape(arrays.get(name, ())) != (*leading, *spec.shape) or leading == (0,):
                raise UserError(f"The agent needs a {name} of shape {spec.shape}. Use its make_env().")
        batch = {name: np.asarray(arrays[name], x.dtype).reshape(-1, *x.shape) for name, x in specs.items()}
        return batch, bool(leading)

    def _rows_of(self, observation: Any) -> tuple[list[Any], bool]:
        """Split a Gymnasium observation into one for each game, and tell whether it was a batch."""
        shapes = _shapes(observation, self._space)
        if all(given == wanted for given, wanted in shapes):
            return [observation], False
        games = shapes[0][0][:1]
        if games in ((), (0,)) or any(given != (*games, *wanted) for given, wanted in shapes):
            raise UserError(f"The agent needs an observation of {self._space!s:.300}. Use its make_env().")
        return list(iterate(batch_space(self._space, games[0]), observation)), True

    def _stacked(self, batch: Observation, stack: FrameStack, first: np.ndarray) -> Observation:
        """Stack the frames of a Gymnasium task. A map's environment has already stacked its own."""
        if self._is_map or "screen" not in batch:
            return batch
        frame = batch["screen"]
        stacked = stack.start(frame) if first.all() else stack.push(frame)
        if first.any() and not first.all():
            stacked[first] = stack.restart(np.flatnonzero(first), frame[first])
        return batch | {"screen": stacked}


def _shapes(value: Any, space: gymnasium.Space) -> list[tuple[tuple[int, ...], tuple[int, ...]]]:
    """Pair the shape of each array in `value` with the shape that `space` expects."""
    if isinstance(space, gymnasium.spaces.Dict | gymnasium.spaces.Tuple):
        parts = space.spaces.items() if isinstance(space.spaces, dict) else enumerate(space.spaces)
        return [pair for key, part in parts for pair in _shapes(value[key], part)]
    return [(np.shape(value), space.shape or ())]
