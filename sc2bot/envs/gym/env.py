"""The minigames as a Gymnasium Env and VectorEnv, for other libraries' agents."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, SyncVectorEnv, VectorEnv
from gymnasium.vector.utils import batch_space

from sc2bot.envs.catalog import check_num_envs
from sc2bot.envs.gym.open_map import open_map
from sc2bot.envs.minigame.wrapper import NUM_SEEDS, MinigameTask
from sc2bot.envs.task import MASKS, Observation, Step, TaskSpec
from sc2bot.errors import UserError
from sc2bot.interface import LOOPS_PER_SECOND
from sc2bot.settings.env import EnvSettings
from sc2bot.settings.features import COUNTER_SCALES

_LARGEST_COUNTER = float(np.float32(np.sqrt(2**32 / min(COUNTER_SCALES.values()))))
_RENDER_MODES = ["rgb_array"]


class MinigameEnv(gymnasium.Env):
    """One game. Keyword arguments are EnvSettings keys, and `map`, which names another map to play."""

    metadata = {"render_modes": _RENDER_MODES, "render_fps": 2}  # noqa: RUF012

    def __init__(self, minigame: str | None = None, render_mode: str | None = None, **options: Any) -> None:
        self.render_mode = _checked(render_mode)
        self.sc2bot_map = open_map(minigame, options, 1, spectated=True)  # internal: see Adapter
        self._task = self.sc2bot_map.task
        self.metadata = self.metadata | {"render_fps": LOOPS_PER_SECOND / self.sc2bot_map.settings.step_mul}
        self.observation_space = _observation_space(self._task)
        self.action_space = spaces.Discrete(self._task.codec.size)
        self._allowed: np.ndarray | None = None  # until the first reset
        # The task starts the next episode as soon as one ends. Its first observation waits here for reset.
        self._waiting: Observation | None = None

    def reset(self, *, seed: int | None = None, options: dict | None = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is None and self._allowed is None:
            seed = int(self.np_random.integers(NUM_SEEDS))
        if seed is not None:
            self._waiting = self._task.reset(seed)
        observation = self._waiting or self._task.reset_each(None)
        self._waiting = None
        return _public(self._task, observation, 0), self._info(observation)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if self._waiting or self._allowed is None:
            raise gymnasium.error.ResetNeeded("No episode is under way. Call reset before step.")
        step = self._task.step(np.reshape(action, -1))
        terminated, truncated = bool(step.terminated[0]), bool(step.truncated[0])
        info = self._info(step.next_observation)
        if terminated or truncated:
            self._waiting = step.observation
            info |= {"score": step.episodes[0].score} if step.episodes else {"broken": True}
        return (
            _public(self._task, step.next_observation, 0),
            float(step.reward[0]),
            terminated,
            truncated,
            info,
        )

    def action_masks(self) -> np.ndarray:
        """The latest `info["action_mask"]` as bools, under the name that sb3-contrib asks for."""
        if self._allowed is None:
            raise gymnasium.error.ResetNeeded("No episode is under way. Call reset before action_masks.")
        return self._allowed.copy()

    def render(self) -> Any:
        return _draw(self._task, 0, final=self._waiting is not None) if self.render_mode else None

    def close(self) -> None:
        self._task.close()

    def _info(self, observation: Observation) -> dict[str, Any]:
        mask = _mask(self._task, observation, 0)
        self._allowed = mask.astype(bool)
        return {"action_mask": mask}


def make_vector_env(
    num_envs: int = 1, autoreset_mode: AutoresetMode | str = AutoresetMode.SAME_STEP, **options: Any
) -> VectorEnv:
    """Batch the games in one backend for same-step autoreset. Other modes need one backend per game."""
    names = [mode.value for mode in AutoresetMode]
    if autoreset_mode not in (*AutoresetMode, *names):
        raise UserError(f"autoreset_mode should be one of {', '.join(names)}; got {autoreset_mode!r:.60}.")
    if (mode := AutoresetMode(autoreset_mode)) == AutoresetMode.SAME_STEP:
        return MinigameVectorEnv(num_envs=num_envs, **options)
    check_num_envs(num_envs)
    return SyncVectorEnv([lambda: MinigameEnv(**options)] * num_envs, autoreset_mode=mode)


class MinigameVectorEnv(VectorEnv):
    """Steps many games in one call. A game that ends is reset in the same step."""

    metadata = MinigameEnv.metadata | {"autoreset_mode": AutoresetMode.SAME_STEP}

    def __init__(
        self, minigame: str | None = None, num_envs: int = 1, render_mode: str | None = None, **options: Any
    ) -> None:
        self.num_envs, self.render_mode = num_envs, _checked(render_mode)
        self._task = open_map(minigame, options, num_envs, spectated=render_mode is not None).task
        self.metadata = self.metadata | {"render_fps": LOOPS_PER_SECOND / self._task.settings.step_mul}
        self.single_observation_space = _observation_space(self._task)
        self.single_action_space = spaces.Discrete(self._task.codec.size)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._is_seeded = False

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: dict | None = None
    ) -> tuple[Any, dict[str, Any]]:
        if options and "reset_mask" in options:
            raise UserError("reset_mask needs autoreset_mode='Disabled'.")
        if seed is None and not self._is_seeded:
            seed = int(self.np_random.integers(NUM_SEEDS))
        if seed is None:
            observation = self._task.reset_each(None)
        elif isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            observation = self._task.reset(seed)
        elif len(seed) == self.num_envs and all(isinstance(each, int | np.integer | None) for each in seed):
            seeds = [self.np_random.integers(NUM_SEEDS) if each is None else each for each in seed]
            observation = self._task.reset_each(np.array([int(each) % NUM_SEEDS for each in seeds]))
        else:
            raise UserError(f"Expected one seed, or a number or None for each of {self.num_envs} games.")
        self._is_seeded = True
        return _public(self._task, observation), self._info(observation)

    def step(self, actions: Any) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        if not self._is_seeded:
            raise gymnasium.error.ResetNeeded("No episode is under way. Call reset before step.")
        step = self._task.step(actions)
        info = self._info(step.observation)
        if step.observation is not step.next_observation:
            info |= self._endings(step)
        return _public(self._task, step.observation), step.reward, step.terminated, step.truncated, info

    def render(self) -> Any:
        return tuple(_draw(self._task, env) for env in range(self.num_envs)) if self.render_mode else None

    def close_extras(self, **kwargs: Any) -> None:
        self._task.close()

    def _info(self, observation: Observation) -> dict[str, Any]:
        return {"action_mask": _mask(self._task, observation), "_action_mask": np.ones(self.num_envs, bool)}

    def _endings(self, step: Step) -> dict[str, Any]:
        """Build the info of ended episodes. As in Gymnasium, "_key" marks the games that have "key"."""
        ended = step.terminated | step.truncated
        last_observations = np.full(self.num_envs, None, object)
        for env in ended.nonzero()[0]:
            last_observations[env] = _public(self._task, step.next_observation, env)
        scores = np.zeros(self.num_envs)
        for episode in step.episodes:
            scores[episode.env] = episode.score
        last_info = {
            "action_mask": _mask(self._task, step.next_observation) * ended[:, None],
            "_action_mask": ended.copy(),
            "score": scores,
            "_score": ended & ~step.broken,
        }
        if step.broken.any():
            last_info |= {"broken": step.broken, "_broken": step.broken.copy()}
        return {
            "final_obs": last_observations,
            "_final_obs": ended,
            "final_info": last_info,
            "_final_info": ended.copy(),
        }


def _checked(render_mode: str | None) -> str | None:
    if render_mode not in (None, *_RENDER_MODES):
        raise UserError(f"There is no render mode '{render_mode}'. Use rgb_array.")
    return render_mode


def public_keys(spec: TaskSpec, settings: EnvSettings) -> dict[str, str]:
    """Map the observation keys that the Gymnasium environment exposes to their names there."""
    hidden = ("available",) if settings.click_masks else MASKS
    return {key: "counters" if key == "vector" else key for key in spec.observations if key not in hidden}


def _observation_space(task: MinigameTask) -> spaces.Space:
    boxes: dict[str, spaces.Space] = {}
    for key, public in public_keys(task.spec, task.settings).items():
        shape, dtype = task.spec.observations[key]
        by_type = {"u": (0, 255), "i": (-1, task.codec.size - 1), "f": (-_LARGEST_COUNTER, _LARGEST_COUNTER)}
        low, high = (0, _LARGEST_COUNTER) if key == "vector" else by_type[dtype.kind]
        boxes[public] = spaces.Box(low, high, shape, dtype=dtype.type)
    return spaces.Dict(boxes) if len(boxes) > 1 else boxes["screen"]


def _public(task: MinigameTask, observation: Observation, envs: int | slice = slice(None)) -> Any:
    arrays = {public: observation[key][envs] for key, public in public_keys(task.spec, task.settings).items()}
    return arrays if len(arrays) > 1 else arrays["screen"]


def _mask(task: MinigameTask, observation: Observation, envs: int | slice = slice(None)) -> np.ndarray:
    return task.codec.allowed({key: each[envs] for key, each in observation.items()}).view(np.int8)


def _draw(task: MinigameTask, env: int, final: bool = False) -> np.ndarray:
    from sc2bot.viewer.drawing import draw_snapshot

    return draw_snapshot(task.spectate(env, final))
