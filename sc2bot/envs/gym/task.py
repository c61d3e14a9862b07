"""Any Gymnasium environment, in a batch, as a Task."""

import contextlib
import dataclasses
import os
from collections.abc import Iterator
from typing import Any

import gymnasium
import numpy as np

from sc2bot.envs.frame_stack import FrameStack
from sc2bot.envs.gym.spaces import action_format, observation_format
from sc2bot.envs.task import ArraySpec, EpisodeResult, Observation, Step, Task, TaskSpec
from sc2bot.errors import UserError
from sc2bot.settings.env import EnvSettings

# For a task with no limit of its own, where a policy that stands still would play for ever.
FALLBACK_EPISODE_STEPS = 10_000

_SETTINGS_THAT_APPLY = ("reward_scaling", "time_cost", "game_steps_per_episode", "frames")


class GymnasiumTask(Task):
    """Steps the environments in a plain loop, which costs less than Gymnasium's own vector wrappers."""

    backend = "gymnasium"
    game = None
    build = None

    def __init__(self, env_id: str, settings: EnvSettings, num_envs: int, spectated: bool = False) -> None:
        _refuse_game_settings(env_id, settings)
        registered = gymnasium.registry[env_id]
        self.num_envs = num_envs
        self._id, self._settings = env_id, settings
        self._step_limit = (
            settings.game_steps_per_episode or registered.max_episode_steps or FALLBACK_EPISODE_STEPS
        )
        self._envs = [_make(registered, spectated)]
        try:
            self._observed = observation_format(env_id, self._envs[0].observation_space)
            self._actions = action_format(env_id, self._envs[0].action_space)
            self.spec = self._describe()
        except UserError:
            self.close()
            raise
        self._envs += [_make(registered, spectated) for _ in range(num_envs - 1)]
        self._stack = FrameStack(settings.frames)
        self._scores = [0.0] * num_envs
        self._lengths = [0] * num_envs
        # Drawing is slow, so an episode's last image is kept only if someone has looked at that episode.
        self._watched: set[int] = set()
        self._last_images: dict[int, np.ndarray] = {}

    def reset(self, seed: int) -> Observation:
        first = [env.reset(seed=int(seed) + index)[0] for index, env in enumerate(self._envs)]
        self._scores, self._lengths = [0.0] * self.num_envs, [0] * self.num_envs
        self._last_images = {}
        return self._observation(self._stack.start(self._observed.batch(first)))

    def step(self, actions: np.ndarray) -> Step:
        count, scores, lengths = self.num_envs, self._scores, self._lengths
        seen, rewards, episodes = [], [], []
        terminated, truncated = np.zeros(count, bool), np.zeros(count, bool)
        for index, action in enumerate(self._actions.unbatch(actions, count)):
            observation, reward, is_over, is_cut_off, _ = self._envs[index].step(action)
            reward = float(reward)
            seen.append(observation)
            rewards.append(reward * self._settings.reward_scaling - self._settings.time_cost)
            scores[index] += reward
            lengths[index] += 1
            if is_over or is_cut_off or lengths[index] >= self._step_limit:
                terminated[index], truncated[index] = is_over, not is_over
                episodes.append(EpisodeResult(index, scores[index], lengths[index]))

        # Batched before any reset, since an environment may reuse its observation's array.
        values = self._stack.push(self._observed.batch(seen))
        following = next_observation = self._observation(values)
        self._last_images = {}
        if episodes:
            ended = np.array([episode.env for episode in episodes])
            first = self._observed.batch([self._restart(episode.env) for episode in episodes])
            values = values.copy()
            values[ended] = self._stack.restart(ended, first)
            following = self._observation(values)
        reward_array = np.array(rewards, np.float32)
        return Step(
            following, next_observation, reward_array, terminated, truncated, np.zeros(count, bool), episodes
        )

    def spectate(self, env: int, final: bool = False) -> np.ndarray:
        if final and env in self._last_images:
            return self._last_images[env]
        self._watched.add(env)
        return self._draw(env)

    def score(self, env: int) -> float:
        """The task's own total so far in this episode, never the shaped reward."""
        return self._scores[env]

    def close(self) -> None:
        for env in self._envs:
            env.close()

    def _describe(self) -> TaskSpec:
        key, (shape, dtype), frames = self._observed.key, self._observed.spec, self._settings.frames
        if frames > 1 and key != "screen":
            raise UserError(f"frames stacks images, and the observations of {self._id} are not images.")
        observations = {key: ArraySpec((*shape[:-1], shape[-1] * frames), dtype)}
        if codec := self._actions.codec:
            observations["available"] = ArraySpec((codec.num_slots,), np.dtype(bool))
        names = tuple(f"channel {channel}" for channel in range(shape[-1])) if key == "screen" else ()
        return TaskSpec(observations, codec, self._actions.bounds, plane_names=names, frames=frames)

    def _observation(self, values: np.ndarray) -> Observation:
        observation = {self._observed.key: values}
        if self.spec.codec:
            observation["available"] = np.ones((self.num_envs, self.spec.codec.num_slots), bool)
        return observation

    def _restart(self, env: int) -> Any:
        if env in self._watched:
            self._watched.remove(env)
            self._last_images[env] = self._draw(env)
        self._scores[env], self._lengths[env] = 0.0, 0
        return self._envs[env].reset()[0]

    def _draw(self, env: int) -> np.ndarray:
        if self._envs[env].render_mode != "rgb_array":
            raise UserError(f"{self._id} cannot be recorded or shown: it has no rgb_array render mode.")
        try:
            with _drawing_off_screen():
                return np.array(self._envs[env].render(), np.uint8)
        except (gymnasium.error.DependencyNotInstalled, ImportError) as error:
            raise UserError(f"Drawing {self._id} needs a package that is not installed: {error}") from None


@contextlib.contextmanager
def _drawing_off_screen() -> Iterator[None]:
    """Without a display, pygame would search for one and complain. The user's own choice of driver stays."""
    from sc2bot.viewer.window import has_display

    if has_display() or "SDL_VIDEODRIVER" in os.environ:
        yield
        return
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    try:
        yield
    finally:
        del os.environ["SDL_VIDEODRIVER"]


def _refuse_game_settings(env_id: str, settings: EnvSettings) -> None:
    for name, field in EnvSettings.model_fields.items():
        if name not in _SETTINGS_THAT_APPLY and getattr(settings, name) != field.default:
            raise UserError(f"{name} is a setting of StarCraft II maps, and {env_id} is a Gymnasium task.")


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
