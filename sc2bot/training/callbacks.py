"""Callbacks that record or show each step of a training or test loop."""

from pathlib import Path
from typing import Literal, Protocol

from sc2bot.agents.policy import Decision
from sc2bot.envs.task import Observation, Step, Task
from sc2bot.errors import warn
from sc2bot.recording.description import MAX_TEXT, Origin
from sc2bot.training.decisions import DecisionDescriber
from sc2bot.training.record_callback import TEST_EPISODES, FirstEpisodes, Periodic, RecordCallback
from sc2bot.training.render_callback import RenderCallback
from sc2bot.viewer.window import open_window


class Callback(Protocol):
    def begin(self, observation: Observation) -> None:
        """Called after task.reset."""

    def see(self, observation: Observation, decision: Decision, step: Step) -> None:
        """Called after each task.step. `observation` is what the decision was made on."""

    def close(self) -> None: ...


def open_callbacks(
    task: Task,
    *,
    title: str,
    value_kind: Literal["q", "policy"] | None,
    replay_dir: Path | None,
    render: bool,
    training: bool,
    first_step: int = 0,
    episodes: int = TEST_EPISODES,
) -> list[Callback]:
    """`first_step` is where a resumed training starts, and `episodes` how many a test plays."""
    describer = DecisionDescriber(task.spec, value_kind)
    callbacks: list[Callback] = []
    if replay_dir is not None:
        origin = Origin.model_validate(
            {"title": title[:MAX_TEXT], "backend": task.backend, "game": task.game, "build": task.build}
        )
        schedule = (
            Periodic(replay_dir, first_step)
            if training
            else FirstEpisodes(replay_dir, episodes, task.num_envs)
        )
        callbacks.append(RecordCallback(task, describer, origin, schedule))
    if render:
        if window := open_window(title):
            callbacks.append(RenderCallback(task, describer, window, title, paced=not training))
        else:
            warn(
                "There is no display, so --render shows nothing. "
                "Use --save_replay instead, and then sc2bot watch."
            )
    return callbacks
