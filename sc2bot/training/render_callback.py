"""Shows a training or test loop in a window."""

import time

import numpy as np
from PIL import Image

from sc2bot.agents.policy import Decision
from sc2bot.envs.task import Observation, Step, Task
from sc2bot.interface import Snapshot
from sc2bot.recording import heat
from sc2bot.recording.recorder import Frame
from sc2bot.training.decisions import DecisionDescriber
from sc2bot.training.record_callback import image_score
from sc2bot.viewer.drawing import draw_snapshot, with_captions
from sc2bot.viewer.heat_maps import SteadyHeat
from sc2bot.viewer.window import Window

WINDOW_WIDTH = 800
WINDOW_STEPS_PER_SECOND = 12


class RenderCallback:
    """Shows the first environment. A test is slowed to be watched; training skips frames instead."""

    def __init__(
        self, task: Task, describer: DecisionDescriber, window: Window, title: str, paced: bool
    ) -> None:
        self._task, self._describer, self._window = task, describer, window
        self._title, self._paced = title, paced
        self._frame: Frame | None = None
        self._score = self._due = 0.0
        self._heat = SteadyHeat(describer.agent(has_values=True)) if describer.areas else None

    def begin(self, observation: Observation) -> None:
        self._capture()

    def see(self, observation: Observation, decision: Decision, step: Step) -> None:
        if self._frame is not None:
            picture = self._draw(self._frame, observation, decision)
            self._window.show(picture, WINDOW_STEPS_PER_SECOND if self._paced else 0)
            self._due = time.monotonic() + (0 if self._paced else 1 / WINDOW_STEPS_PER_SECOND)
        self._capture()

    def close(self) -> None:
        self._window.close()

    def _capture(self) -> None:
        self._score = image_score(self._task, 0)
        self._frame = (
            self._task.spectate(0) if self._window.is_open and time.monotonic() >= self._due else None
        )

    def _draw(self, frame: Frame, observation: Observation, decision: Decision) -> np.ndarray:
        command = self._describer.command(self._task, decision, 0, frame)
        if not isinstance(frame, Snapshot):
            return with_captions(
                Image.fromarray(frame), self._title, f"Score {self._score:.0f}", command.name
            )
        choice = self._describer.choice(observation, decision, 0)
        assert choice is not None
        if self._heat and choice.map_values is not None and choice.allowed is not None:
            self._heat.add(choice.slot, heat.quantise(choice.map_values, choice.allowed)[0], frame.camera)
        return draw_snapshot(
            frame,
            WINDOW_WIDTH,
            commands=[command],
            explored=choice.explored,
            heat=self._heat.picture(1 / WINDOW_STEPS_PER_SECOND) if self._heat else None,
            title=self._title,
        )
