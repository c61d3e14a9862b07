"""Any Gymnasium environment, in a batch, as a Task."""

import contextlib
import dataclasses
import functools
import os
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np

from sc2bot.envs.frame_stack import FrameStack
from sc2bot.envs.gym.adapter import FOR_THE_MAP_INSIDE, Adapter, map_inside
from sc2bot.envs.task import EpisodeResult, Observation, Step, Task
from sc2bot.errors import UserError
from sc2bot.interface import Snapshot
from sc2bot.settings.env import EnvSettings

if TYPE_CHECKING:
    from sc2bot.envs.gym.open_map import OpenMap

# The step limit of a task that has none, where a policy that stands still would play for ever.
FALLBACK_EPISODE_STEPS = 10_000

_SETTINGS_THAT_APPLY = ("reward_scaling", "time_cost", "game_steps_per_episode", "frames", "as_map")


class GymnasiumTask(Task):
    """Steps the environments in a plain loop, which costs less than Gymnasium's own vector wrappers."""

    def __init__(self, env_id: str, settings: EnvSettings, num_envs: int, spectated: bool = False) -> None:
        _refuse_game_settings(env_id, settings)
        registered = gymnasium.registry[env_id]
        self.num_envs = num_envs
        self._id, self._settings = env_id, settings
        self._step_limit = (
            settings.game_steps_per_episode or registered.max_episode_steps or FALLBACK_EPISODE_STEPS
        )
        rendered = spectated and not settings.as_map  # a map gives snapshots
        adapter = settings.version_of(Adapter)
        make = functools.partial(adapter.make, _make, registered, rendered)
        self._envs = [make()]
        try:
            self._adapter = adapter(env_id, self._envs[0], settings)
        except UserError:
            self.close()
            raise
        self._envs += [make() for _ in range(num_envs - 1)]
        self._maps = [inner.task for inner in map(map_inside, self._envs) if inner and settings.as_map]
        for inner in self._maps:
            inner.change(adapter.for_the_map(settings))
        self.spec, self.backend, self.game, self.build = self._adapter.spec, "gymnasium", None, None
        if self._maps:
            self.backend, self.game, self.build = (
                self._maps[0].backend,
                self._maps[0].game,
                self._maps[0].build,
            )
        self._stack = FrameStack(settings.frames)
        self._scores = [0.0] * num_envs
        self._lengths = [0] * num_envs
        # Drawing is slow, so an episode's last image is kept only if someone has looked at that episode.
        self._watched: set[int] = set()
        self._last_images: dict[int, Snapshot | np.ndarray] = {}

    def reset(self, seed: int) -> Observation:
        self._last_images, self._watched = {}, set()
        first = [self._restart(env, int(seed) + env) for env in range(self.num_envs)]
        return self._observe(first, self._stack.start)

    def step(self, actions: np.ndarray) -> Step:
        count, scores, lengths = self.num_envs, self._scores, self._lengths
        seen, rewards, episodes, ended = [], [], [], []
        terminated, truncated, broken = np.zeros((3, count), bool)
        for index, action in enumerate(self._adapter.unbatch(actions, count)):
            env = self._envs[index]
            observation, reward, is_over, is_cut_off, info = env.step(action)
            reward = float(reward)
            seen.append((observation, self._adapter.masks_of(env, info)))
            rewards.append(reward * self._settings.reward_scaling - self._settings.time_cost)
            scores[index] = float(self._maps[index].scores[0]) if self._maps else scores[index] + reward
            lengths[index] += 1
            if is_over or is_cut_off or lengths[index] >= self._step_limit:
                terminated[index], truncated[index] = is_over, not is_over
                broken[index] = bool(self._maps) and "broken" in info
                ended.append(index)
                episodes += [] if broken[index] else [EpisodeResult(index, scores[index], lengths[index])]

        # Batched before any reset, since an environment may reuse its observation's array.
        after_reset = next_observation = self._observe(seen, self._stack.push)
        self._last_images = {}
        if ended:
            restarted = functools.partial(self._stack.restart, np.array(ended))
            after_reset = {key: values.copy() for key, values in next_observation.items()}
            for key, values in self._observe([self._restart(env) for env in ended], restarted).items():
                after_reset[key][ended] = values
        return Step(
            after_reset,
            next_observation,
            np.array(rewards, np.float32),
            terminated,
            truncated,
            broken,
            episodes,
        )

    def spectate(self, env: int, final: bool = False) -> Snapshot | np.ndarray:
        if final and env in self._last_images:
            return self._last_images[env]
        self._watched.add(env)
        return self._draw(env, final)

    def score(self, env: int) -> float:
        """The task's own total so far in this episode, never the shaped reward."""
        return self._scores[env]

    def close(self) -> None:
        for env in self._envs:
            env.close()

    def _observe(
        self, seen: list[tuple[Any, list[Any]]], stacked: Callable[[np.ndarray], np.ndarray]
    ) -> Observation:
        observation = self._adapter.observe([each for each, _ in seen], [masks for _, masks in seen])
        if "screen" in observation:
            observation["screen"] = stacked(observation["screen"])
        return observation

    def _restart(self, env: int, seed: int | None = None) -> tuple[Any, list[Any]]:
        if env in self._watched:
            self._watched.remove(env)
            self._last_images[env] = self._draw(env, final=True)
        self._scores[env], self._lengths[env] = 0.0, 0
        observation, info = self._envs[env].reset() if seed is None else self._envs[env].reset(seed=seed)
        return observation, self._adapter.masks_of(self._envs[env], info)

    def _draw(self, env: int, final: bool) -> Snapshot | np.ndarray:
        if self._maps:
            return self._maps[env].spectate(0, final)
        if self._envs[env].render_mode != "rgb_array":
            raise UserError(f"{self._id} cannot be recorded or shown: it has no rgb_array render mode.")
        try:
            with _drawing_off_screen():
                return np.array(self._envs[env].render(), np.uint8)
        except (gymnasium.error.DependencyNotInstalled, ImportError) as error:
            raise UserError(f"Drawing {self._id} needs a package that is not installed: {error}") from None


def wrapped_map(env_id: str) -> "OpenMap | None":
    """Return the (closed) map inside a registered wrapper, or None if there is no such map."""
    with contextlib.closing(_make(gymnasium.registry[env_id], False)) as env:
        return map_inside(env)


@contextlib.contextmanager
def _drawing_off_screen() -> Iterator[None]:
    """Use SDL's dummy drivers if there is no display and the user chose none, or pygame would complain."""
    from sc2bot.viewer.window import has_display

    unset = [] if has_display() else list({"SDL_VIDEODRIVER", "SDL_AUDIODRIVER"} - os.environ.keys())
    os.environ.update(dict.fromkeys(unset, "dummy"))
    try:
        yield
    finally:
        for name in unset:
            del os.environ[name]


def _refuse_game_settings(env_id: str, settings: EnvSettings) -> None:
    for name, field in EnvSettings.model_fields.items():
        applies = name in _SETTINGS_THAT_APPLY or (settings.as_map and name in FOR_THE_MAP_INSIDE)
        if not applies and getattr(settings, name) != field.default:
            advice = f" Without as_map, set it to {field.default}." if name in FOR_THE_MAP_INSIDE else ""
            raise UserError(
                f"{name} is a setting of StarCraft II maps, and {env_id} is a Gymnasium task.{advice}"
            )


def _make(registered: gymnasium.envs.registration.EnvSpec, spectated: bool) -> gymnasium.Env:
    # The task counts steps and orders its calls itself, so those wrappers would only add to each step.
    bare = dataclasses.replace(
        registered, max_episode_steps=None, order_enforce=False, disable_env_checker=True
    )
    try:
        env = gymnasium.make(bare)
        if spectated and "rgb_array" in env.metadata.get("render_modes", ()):
            env.close()
            env = gymnasium.make(bare, render_mode="rgb_array")
    except (gymnasium.error.DependencyNotInstalled, ImportError) as error:
        # Gymnasium's own advice would install pygame-ce over the pygame that pysc2 needs.
        if "box2d" in str(error).lower():
            raise UserError(f"{registered.id} needs Box2D. Install it with: pip install box2d") from None
        raise UserError(f"{registered.id} needs a package that is not installed: {error}") from None
    return env
