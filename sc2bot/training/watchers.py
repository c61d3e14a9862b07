"""Onlookers of a training or test loop: one saves episodes, the other shows them in a window."""

import sys
import time
from pathlib import Path
from typing import Literal, Protocol

import numpy as np
from PIL import Image

from sc2bot.agents.policy import Decision
from sc2bot.envs.task import Observation, Step, Task
from sc2bot.errors import UserError
from sc2bot.interface import Snapshot
from sc2bot.replays import heat
from sc2bot.replays.drawing import HeatMap, draw_snapshot, with_captions
from sc2bot.replays.folder import file_name, numbered
from sc2bot.replays.recorder import EpisodeRecorder, Frame
from sc2bot.replays.recording import MAX_TEXT, Origin, Recording
from sc2bot.replays.window import Window, open_window
from sc2bot.training.narrator import Narrator

TEST_EPISODES = 20
TRAINING_FILES = 12
TRAINING_BYTES = 50 * 2**20
TRAINING_PAUSE_SECONDS = 15.0  # between two recordings; a tenth of the time so far, once that is longer

WINDOW_WIDTH = 800
WINDOW_STEPS_PER_SECOND = 12


class Watcher(Protocol):
    def begin(self, observation: Observation) -> None:
        """After task.reset."""

    def see(self, observation: Observation, decision: Decision, step: Step) -> None:
        """After each task.step. `observation` is what the decision was made on."""

    def close(self) -> None: ...


def open_watchers(
    task: Task,
    *,
    title: str,
    value_kind: Literal["q", "policy"] | None,
    replay_dir: Path | None,
    render: bool,
    training: bool,
    first_step: int = 0,
    episodes: int = TEST_EPISODES,
) -> list[Watcher]:
    """`first_step` is where a resumed training starts, and `episodes` how many a test plays."""
    narrator = Narrator(task.spec, value_kind)
    watchers: list[Watcher] = []
    if replay_dir is not None:
        origin = Origin.model_validate(
            {"title": title[:MAX_TEXT], "backend": task.backend, "game": task.game, "build": task.build}
        )
        schedule = _NowAndThen(replay_dir, first_step) if training else _FirstFew(replay_dir, episodes)
        watchers.append(_Saver(task, narrator, origin, schedule))
    if render:
        if window := open_window(title):
            watchers.append(_Shower(task, narrator, window, title, paced=not training))
        else:
            print(
                "sc2bot: there is no display, so --render shows nothing. "
                "Use --save_replay instead, and then sc2bot watch.",
                file=sys.stderr,
            )
    return watchers


class _FirstFew:
    """A test's first episodes. They are numbered on from those of earlier tests, which are kept."""

    def __init__(self, folder: Path, episodes: int) -> None:
        self._folder, self._left = folder, min(episodes, TEST_EPISODES)
        self._number = max(numbered(folder, "test"), default=0)

    def claim(self, steps: int, busy: bool) -> tuple[Path, str] | None:
        """The file and the label of the episode that starts now, if it is to be recorded."""
        if not self._left:
            return None
        self._left -= 1
        self._number += 1
        return self._folder / file_name("test", self._number), f"Test {self._number}"

    def saved(self) -> None:
        pass


class _NowAndThen:
    """One training episode at a time, thinned so that those kept span the whole run."""

    def __init__(self, folder: Path, first_step: int) -> None:
        self._folder, self._first_step = folder, first_step
        self._started = self._due = time.monotonic()

    def claim(self, steps: int, busy: bool) -> tuple[Path, str] | None:
        if busy or time.monotonic() < self._due:
            return None
        step = self._first_step + steps
        return self._folder / file_name("train", step), f"Training, step {step:,}"

    def saved(self) -> None:
        now = time.monotonic()
        self._due = now + max(TRAINING_PAUSE_SECONDS, (now - self._started) / 10)
        files = numbered(self._folder, "train")
        while len(files) > 2 and (
            len(files) > TRAINING_FILES
            or sum(path.stat().st_size for path in files.values()) > TRAINING_BYTES
        ):
            steps = np.array(list(files))
            most_crowded = 1 + np.argmin(steps[2:] - steps[:-2])
            files.pop(int(steps[most_crowded])).unlink(missing_ok=True)


class _Take:
    """An episode that is being recorded."""

    def __init__(self, path: Path, label: str, frame: Frame) -> None:
        self.path, self.label, self.frame = path, label, frame
        self.recorder: EpisodeRecorder | None = None


class _Saver:
    def __init__(
        self, task: Task, narrator: Narrator, origin: Origin, schedule: _FirstFew | _NowAndThen
    ) -> None:
        self._task, self._narrator, self._origin, self._schedule = task, narrator, origin, schedule
        self._takes: dict[int, _Take] = {}
        self._steps = 0

    def begin(self, observation: Observation) -> None:
        self._takes.clear()
        self._start(np.arange(self._task.num_envs))

    def see(self, observation: Observation, decision: Decision, step: Step) -> None:
        self._steps += self._task.num_envs
        scores = {episode.env: episode.score for episode in step.episodes}
        for env, take in list(self._takes.items()):
            if not step.broken[env]:
                self._add_step(env, take, observation, decision, step)
            if step.terminated[env] or step.truncated[env]:
                self._save(self._takes.pop(env), scores.get(env))
        self._start(np.flatnonzero(step.terminated | step.truncated))

    def close(self) -> None:
        while self._takes:
            self._save(self._takes.popitem()[1], None)

    def _start(self, envs: np.ndarray) -> None:
        for env in envs.tolist():
            if not (claim := self._schedule.claim(self._steps, busy=bool(self._takes))):
                return
            self._takes[env] = _Take(*claim, self._task.spectate(env))

    def _add_step(
        self, env: int, take: _Take, observation: Observation, decision: Decision, step: Step
    ) -> None:
        narrator = self._narrator
        if take.recorder is None:
            agent = narrator.agent(has_values=decision.values is not None)
            take.recorder = EpisodeRecorder(self._origin, take.frame, take.label, agent)
        commands = [narrator.command(decision, env, take.frame)]
        take.frame = self._task.spectate(env, reached=True)
        choice, seen = narrator.choice(observation, decision, env), narrator.seen(observation, decision, env)
        take.recorder.step(take.frame, commands, float(step.reward[env]), choice, **seen)

    def _save(self, take: _Take, final_score: float | None) -> None:
        if take.recorder is None:
            return
        try:
            Recording((take.recorder.episode(final_score is not None, final_score),)).save(take.path)
        except UserError as error:
            # The run is worth more than its recording.
            print(f"sc2bot: an episode was not saved. {error}", file=sys.stderr)
        self._schedule.saved()


class _Shower:
    """Shows the first environment. A test is slowed to be watched; training skips frames instead."""

    def __init__(self, task: Task, narrator: Narrator, window: Window, title: str, paced: bool) -> None:
        self._task, self._narrator, self._window, self._title, self._paced = (
            task,
            narrator,
            window,
            title,
            paced,
        )
        self._frame: Frame | None = None
        self._score = self._due = 0.0

    def begin(self, observation: Observation) -> None:
        self._score = 0.0
        self._look()

    def see(self, observation: Observation, decision: Decision, step: Step) -> None:
        if self._frame is not None:
            picture = self._draw(self._frame, observation, decision)
            self._window.show(picture, WINDOW_STEPS_PER_SECOND if self._paced else 0)
            self._due = time.monotonic() + (0 if self._paced else 1 / WINDOW_STEPS_PER_SECOND)
        self._score = 0.0 if step.terminated[0] or step.truncated[0] else self._score + float(step.reward[0])
        self._look()

    def close(self) -> None:
        self._window.close()

    def _look(self) -> None:
        self._frame = (
            self._task.spectate(0) if self._window.is_open and time.monotonic() >= self._due else None
        )

    def _draw(self, frame: Frame, observation: Observation, decision: Decision) -> np.ndarray:
        command = self._narrator.command(decision, 0, frame)
        if not isinstance(frame, Snapshot):
            return with_captions(
                Image.fromarray(frame), self._title, f"Score {self._score:.0f}", command.name
            )
        choice, heat_map = self._narrator.choice(observation, decision, 0), None
        assert choice is not None
        if choice.other_values is not None and choice.map_values is not None:
            spatial = choice.slot - len(choice.other_values)
            if spatial >= 0:
                levels, _ = heat.quantise(choice.map_values[spatial : spatial + 1])
                heat_map = HeatMap(levels[0], self._narrator.areas[spatial], self._narrator.value_kind or "q")
        return draw_snapshot(
            frame,
            WINDOW_WIDTH,
            commands=[command],
            explored=choice.explored,
            heat=heat_map,
            title=self._title,
        )
