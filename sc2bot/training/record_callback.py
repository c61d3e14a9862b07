"""Records some of the episodes of a training or test loop."""

import contextlib
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sc2bot.agents.policy import Decision
from sc2bot.engine.maps import find_map, load_map
from sc2bot.envs.gym.task import GymnasiumTask
from sc2bot.envs.minigame.wrapper import MinigameTask
from sc2bot.envs.task import Observation, Step, Task
from sc2bot.errors import UserError, warn
from sc2bot.interface import Snapshot
from sc2bot.recording.description import Origin, Outcome
from sc2bot.recording.folder import file_name, numbered
from sc2bot.recording.format import Recording
from sc2bot.recording.outcomes import gymnasium_outcome, minigame_outcome
from sc2bot.recording.recorder import EpisodeRecorder, Frame
from sc2bot.storage import atomic_write
from sc2bot.training.decisions import DecisionDescriber

TEST_EPISODES = 20
TRAINING_FILES = 12
TRAINING_BYTES = 50 * 2**20
TRAINING_PAUSE_SECONDS = 2.0  # between two recordings; a tenth of the time so far, once that is longer


class FirstEpisodes:
    """Records a test's first episodes, in the order of its scores, numbered on from earlier tests."""

    def __init__(self, folder: Path, episodes: int, num_envs: int) -> None:
        self._folder, self._episodes = folder, min(episodes, TEST_EPISODES)
        self._earlier = max(numbered(folder, "test"), default=0)
        self._indices = list(range(num_envs))
        # The game's own replay holds all of that game's episodes, and is named after the first.
        self.game_replays = {
            env: self._file(env).with_suffix(".SC2Replay") for env in range(min(num_envs, self._episodes))
        }

    def start(self, env: int, steps: int, busy: bool) -> tuple[Path, str] | None:
        """The file and the label of the episode that starts now, if it is to be recorded."""
        if self._indices[env] >= self._episodes:
            return None
        return self._file(env), f"Test {self._number(env)}"

    def saved(self, env: int, complete: bool) -> None:
        self._indices[env] += len(self._indices) * complete

    def _number(self, env: int) -> int:
        return self._earlier + self._indices[env] + 1

    def _file(self, env: int) -> Path:
        return self._folder / file_name("test", self._number(env))


class Periodic:
    """Records one training episode at a time, and thins the files so that they span the whole run."""

    def __init__(self, folder: Path, first_step: int) -> None:
        self._folder, self._first_step = folder, first_step
        self._started = self._due = time.monotonic()
        # Only the first game's .SC2Replay is kept, since these files grow without limit.
        self.game_replays = {0: folder / "train.SC2Replay"}

    def start(self, env: int, steps: int, busy: bool) -> tuple[Path, str] | None:
        if busy or time.monotonic() < self._due:
            return None
        step = self._first_step + steps
        return self._folder / file_name("train", step), f"Training, step {step:,}"

    def saved(self, env: int, complete: bool) -> None:
        self._due = time.monotonic() + self._pause()
        files = numbered(self._folder, "train")
        while len(files) > 2 and (
            len(files) > TRAINING_FILES
            or sum(path.stat().st_size for path in files.values()) > TRAINING_BYTES
        ):
            steps = np.array(list(files))
            most_crowded = 1 + np.argmin(steps[2:] - steps[:-2])
            files.pop(int(steps[most_crowded])).unlink(missing_ok=True)

    def _pause(self) -> float:
        return max(TRAINING_PAUSE_SECONDS, (time.monotonic() - self._started) / 10)


@dataclass
class _OpenEpisode:
    """An episode that is being recorded."""

    path: Path
    label: str
    frame: Frame
    recorder: EpisodeRecorder | None = None


class RecordCallback:
    def __init__(
        self, task: Task, describer: DecisionDescriber, origin: Origin, schedule: FirstEpisodes | Periodic
    ) -> None:
        self._task, self._describer, self._origin, self._schedule = task, describer, origin, schedule
        self._open: dict[int, _OpenEpisode] = {}
        self._steps = 0
        self._has_whole_episode = False
        self._map, self._time_limit = None, None
        if isinstance(task, MinigameTask):
            self._map = load_map(task.map_name) if find_map(task.map_name) else None
            limits = (self._map.loops if self._map else None, task.settings.game_steps_per_episode)
            self._time_limit = min(filter(None, limits), default=None)

    def begin(self, observation: Observation) -> None:
        self._open.clear()
        self._start(np.arange(self._task.num_envs))

    def see(self, observation: Observation, decision: Decision, step: Step) -> None:
        self._steps += self._task.num_envs
        for env, episode in list(self._open.items()):
            if not step.broken[env]:
                self._add_step(env, episode, observation, decision, step)
            if step.terminated[env] or step.truncated[env]:
                self._save(env, None if step.broken[env] else self._outcome(episode, step.terminated[env]))
        self._start(np.flatnonzero(step.terminated | step.truncated))

    def close(self) -> None:
        # An unfinished episode would hide the last whole episode, which is what the page opens at.
        for env in [] if self._has_whole_episode else list(self._open):
            self._save(env, None)
        for env, path in self._schedule.game_replays.items() if self._steps else ():
            with _warn_on_error():
                if replay := self._task.game_replay(env):
                    with atomic_write(path) as file:
                        file.write(replay)

    def _start(self, envs: np.ndarray) -> None:
        for env in envs.tolist():
            if start := self._schedule.start(env, self._steps, busy=bool(self._open)):
                self._open[env] = _OpenEpisode(*start, self._task.spectate(env))

    def _add_step(
        self, env: int, episode: _OpenEpisode, observation: Observation, decision: Decision, step: Step
    ) -> None:
        describer = self._describer
        if episode.recorder is None:
            agent = describer.agent(has_values=decision.values is not None)
            episode.recorder = EpisodeRecorder(self._origin, episode.frame, episode.label, agent)
        commands = [describer.command(self._task, decision, env, episode.frame)]
        episode.frame = self._task.spectate(env, final=True)
        choice = describer.choice(observation, decision, env)
        inputs = describer.inputs(observation, decision, env)
        final = [result.score for result in step.episodes if result.env == env]
        score = final[0] if final else image_score(self._task, env)
        episode.recorder.step(episode.frame, commands, float(step.reward[env]), choice, score, **inputs)

    def _outcome(self, episode: _OpenEpisode, terminated: bool) -> Outcome:
        if isinstance(episode.frame, Snapshot):
            return minigame_outcome(self._map, episode.frame, terminated)
        return gymnasium_outcome(terminated)

    def _save(self, env: int, outcome: Outcome | None) -> None:
        """Without an `outcome`, the episode is marked as cut short."""
        episode, complete = self._open.pop(env), outcome is not None
        if episode.recorder is not None:
            with _warn_on_error():
                Recording((episode.recorder.episode(complete, outcome, self._time_limit),)).save(episode.path)
            self._schedule.saved(env, complete)
            self._has_whole_episode |= complete


def image_score(task: Task, env: int) -> float:
    """A Gymnasium task's unshaped score so far. It is 0 for a minigame, whose frames hold the score."""
    return task.score(env) if isinstance(task, GymnasiumTask) else 0.0


@contextlib.contextmanager
def _warn_on_error() -> Iterator[None]:
    """A recording that cannot be written must not end the run."""
    try:
        yield
    except UserError as error:
        warn(f"An episode was not saved. {error}")
