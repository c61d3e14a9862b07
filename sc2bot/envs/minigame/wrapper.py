"""The environment wrapper: any StarCraft II map, on either backend, as a Task."""

import math
from typing import Any

import numpy as np

from sc2bot.backends import open_backend
from sc2bot.backends.base import Backend, Ending, Frames, GameSpec
from sc2bot.engine.maps import load_map
from sc2bot.envs.minigame.observations import ObservationEncoder
from sc2bot.envs.task import MASKS, EpisodeResult, Observation, Step, Task
from sc2bot.errors import UserError
from sc2bot.interface import CALL, Snapshot
from sc2bot.settings.env import EnvSettings

NUM_SEEDS = 2**32
MAX_BATCH_BYTES = 2 * 10**9
_NO_OP = 0
_STAGGERED_GROUPS = 32  # a step in which any game restarts costs more, so games restart in groups


class MinigameTask(Task):
    def __init__(self, map_name: str, settings: EnvSettings, num_envs: int, spectated: bool = False) -> None:
        self._encoder = settings.version_of(ObservationEncoder)(map_name, settings)
        self.codec = self._encoder.codec
        _refuse_oversized(self._encoder, num_envs)
        self.map_name, self.settings, self._spectated = map_name, settings, spectated
        self._envs = np.arange(num_envs)
        self._lengths = np.zeros(num_envs, np.int64)
        self._totals = np.zeros(num_envs, np.float32)  # the shaping reward earned so far in each episode
        self.scores = np.zeros(num_envs)  # the game's own scores at the latest `next_observation`
        self.calls = np.zeros(num_envs, CALL)  # the pysc2 calls of the latest step
        self._cuts: np.ndarray | None = None  # after `stagger`: the steps left in each first episode
        self._action_masks: Observation = {}  # the masks of the latest observation
        self._final_snapshots: dict[int, Snapshot] = {}
        self._games = self._open_games()
        self.spec, self.num_envs = self._encoder.spec, num_envs
        self.backend, self.game, self.build = settings.backend, self._games.game, self._games.build

    def change(self, training_settings: dict[str, Any]) -> None:
        """Change the reward shaping or `randomize` before `reset`. Observations and actions are kept."""
        before, self.settings = self.settings, self.settings.model_copy(update=training_settings)
        if self.settings.randomize != before.randomize:
            self._games.close()
            self._games = self._open_games()

    def reset(self, seed: int) -> Observation:
        return self.reset_each((int(seed) % NUM_SEEDS + self._envs) % NUM_SEEDS)

    def reset_each(self, seeds: np.ndarray | None) -> Observation:
        """Reset every environment with its own seed. Without seeds, the random streams continue."""
        observation = self._encoder.start(self._games.reset(self._envs, seeds))
        self._lengths[:] = self._totals[:] = self.scores[:] = 0
        self._cuts = None
        self._final_snapshots = {}
        self._remember_mask(observation)
        return observation

    def step(self, actions: np.ndarray) -> Step:
        if not self._action_masks:
            raise RuntimeError("Call reset before step.")
        actions = self.codec.checked(actions, self.num_envs)
        # no_op is harmless even where the settings hide it.
        is_valid = self.codec.allows(actions, self._action_masks) | (actions == _NO_OP)
        played = np.where(is_valid, actions, _NO_OP)
        self.calls = self._encoder.calls(played)
        frames = self._games.step(self.calls)
        self._lengths += 1
        if self._cuts is not None:
            self._cut_short(frames, self._cuts)

        # All of this is read before the reset below, which overwrites `frames`.
        next_observation = observation = self._encoder.advance(frames, played)
        self.scores[:] = frames.score
        reward = self._shaped(frames, played, is_valid)
        terminated = frames.ending == Ending.FINISHED.value
        broken = frames.ending == Ending.BROKEN.value
        truncated = broken | (frames.ending == Ending.TIME_UP.value)
        ended = frames.ending.nonzero()[0]
        episodes: list[EpisodeResult] = []
        self._final_snapshots = {}
        if len(ended):
            reward[broken] = 0
            episodes = self._close_episodes(frames, ended)
            observation = self._encoder.restart(self._games.reset(ended), ended, next_observation)
        self._remember_mask(observation)
        return Step(observation, next_observation, reward, terminated, truncated, broken, episodes)

    def stagger(self) -> None:
        """End the first episodes early, except game 0's, so that a batch holds all stages of a game."""
        if self.backend == "builtin":
            loops = load_map(self.map_name).loops
            steps = min(loops, self.settings.game_steps_per_episode or loops) // self.settings.step_mul
            groups = min(self.num_envs, _STAGGERED_GROUPS)
            self._cuts = self._envs % groups * steps // groups

    def spectate(self, env: int, final: bool = False) -> Snapshot:
        if final and env in self._final_snapshots:
            return self._final_snapshots[env]
        return self._games.spectate(env)

    def game_replay(self, env: int) -> bytes | None:
        """The game's own .SC2Replay of this environment so far. The builtin backend makes none."""
        return self._games.game_replay(env)

    def close(self) -> None:
        self._games.close()

    def _open_games(self) -> Backend:
        settings = self.settings
        game = GameSpec(
            self.map_name,
            self._encoder.view,
            len(self._envs),
            settings.step_mul,
            settings.game_steps_per_episode,
            feature_units=self._encoder.needs_units,
            randomize=settings.randomize,
        )
        return open_backend(settings.backend, game, settings.game_timeout, settings.game_version)

    def _cut_short(self, frames: Frames, cuts: np.ndarray) -> None:
        cuts[frames.ending != Ending.NONE.value] = 0
        frames.ending[cuts == 1] = Ending.BROKEN.value
        self._cuts = cuts - 1 if cuts.max() > 1 else None

    def _remember_mask(self, observation: Observation) -> None:
        """Keep a copy of the masks, since the caller may change its arrays."""
        self._action_masks = {key: observation[key].copy() for key in MASKS if key in observation}

    def _shaped(self, frames: Frames, played: np.ndarray, is_valid: np.ndarray) -> np.ndarray:
        settings = self.settings
        reward = frames.reward * settings.reward_scaling - settings.time_cost
        if settings.damage_reward or settings.mining_reward:
            totals = settings.damage_reward * frames.damage_dealt + settings.mining_reward * frames.collected
            reward += totals - self._totals
            self._totals = totals
        if settings.action_cost:
            reward[played != _NO_OP] -= settings.action_cost
        if settings.invalid_cost:
            reward[~is_valid] -= settings.invalid_cost
        return reward

    def _close_episodes(self, frames: Frames, ended: np.ndarray) -> list[EpisodeResult]:
        episodes = [
            EpisodeResult(env, float(frames.score[env]), int(self._lengths[env]))
            for env in ended.tolist()
            if frames.ending[env] != Ending.BROKEN.value
        ]
        self._lengths[ended] = self._totals[ended] = 0
        if self._spectated:
            self._final_snapshots = {env: self._games.spectate(env) for env in ended.tolist()}
        return episodes


def _refuse_oversized(encoder: ObservationEncoder, num_envs: int) -> None:
    view, spec = encoder.view, encoder.spec
    layer_pixels = len(view.screen_layers) * math.prod(view.screen_size)
    layer_pixels += len(view.minimap_layers) * math.prod(view.minimap_size)
    tensors = sum(math.prod(shape) * dtype.itemsize for shape, dtype in spec.observations.values())
    size = num_envs * (2 * layer_pixels + tensors + (spec.codec.size if spec.codec else 0))
    if size > MAX_BATCH_BYTES:
        raise UserError(
            f"One step of {num_envs} games would take {size / 1e9:.1f} GB in observations and masks; "
            f"the limit is {MAX_BATCH_BYTES / 1e9:.0f} GB. Use fewer games, planes, frames or pixels."
        )
