"""Starts or resumes a run."""

import contextlib
import functools
import math
import os
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import psutil

from sc2bot.agents.base import Agent
from sc2bot.agents.registry import AGENTS, build_agent
from sc2bot.datafiles import Document, validate
from sc2bot.envs.catalog import open_task
from sc2bot.envs.task import Task, TaskSpec
from sc2bot.errors import UserError, warn
from sc2bot.networks.devices import find_devices
from sc2bot.runs import loading
from sc2bot.runs.baselines import describe_game
from sc2bot.runs.checkpoints import Checkpoint, Checkpoints, Header
from sc2bot.runs.config import Config, from_flags, identify, read_config, resolve
from sc2bot.runs.folder import RunFolder, default_run_dir
from sc2bot.runs.seeds import Purpose, game_seed
from sc2bot.settings.run import Invocation
from sc2bot.training.callbacks import Callback, open_callbacks
from sc2bot.training.interruption import Interruption
from sc2bot.training.loop import Driver, LocalDriver, run_loop
from sc2bot.training.memory_check import check_memory, explaining_exhaustion
from sc2bot.training.monitor import Monitor
from sc2bot.training.parallel.apex import ApexDriver
from sc2bot.training.parallel.launch import open_actors
from sc2bot.training.parallel.threads import ThreadedDriver
from sc2bot.training.progress import ProgressDisplay

if TYPE_CHECKING:
    from sc2bot.training.parallel.pool import ActorPool


@dataclass(frozen=True)
class TrainingResult:
    """Where a run stands after `train`."""

    save_dir: Path
    steps: int
    seconds: float  # of training, over all invocations
    best_score: float | None  # of the evaluations during training


def train(
    env: str | os.PathLike[str] | None = None,
    *,
    agent: str | None = None,
    save_dir: str | os.PathLike[str] | None = None,
    config: str | os.PathLike[str] | None = None,
    quiet: bool = False,
    **settings: Any,
) -> TrainingResult:
    """Trains an agent, or resumes the run in `save_dir`. `settings` are the flags of `sc2bot train`."""
    flags = from_flags(
        settings | {key: each for key, each in (("env", env), ("agent", agent)) if each is not None}
    )
    options = {key: flags.data.pop(key) for key in Invocation.model_fields if key in flags.data}
    invocation = validate(Invocation, options, lambda path: f"--{path[0]}" if path else "Settings")
    folder, resolved = _locate(flags, save_dir, config)
    if not AGENTS[resolved.agent].scales and (invocation.actors or invocation.devices > 1):
        raise UserError(
            f"--actors and --devices are for the DQN, and the agent is {resolved.agent}. "
            "It plays more games at once with --num_envs."
        )

    with Interruption() as interruption, contextlib.ExitStack() as stack:
        stack.enter_context(folder.claimed())
        free = psutil.virtual_memory().available  # before the checkpoint takes some for a moment
        checkpoint = Checkpoints(folder.checkpoints).newest(resuming=True)
        if checkpoint and invocation.init_from is not None:
            warn(f"--init_from is not used: the run in {folder.path} has weights of its own.")
        start = None if checkpoint else _first_weights(resolved, invocation)
        first_step = checkpoint.header.step if checkpoint else 0
        task = _open_games(resolved, invocation, first_step, interruption.requested)
        stack.callback(task.close)
        learner = _ready_agent(resolved, task.spec, checkpoint, start, invocation.devices, free)
        stack.enter_context(explaining_exhaustion(resolved))
        resumed: Header | None = checkpoint.header if checkpoint else None
        learner.prepare(resolved.env.label, resumed.settings if resumed else {})
        del checkpoint  # it holds a second copy of the memory
        interruption.raise_if_requested()  # so that an interrupted start leaves the stored settings alone

        max_seconds = 60 * (invocation.max_minutes or math.inf)
        display = ProgressDisplay(learner.steps, resolved.run.number_steps, max_seconds, quiet)
        stack.callback(display.close)
        title = f"{resolved.agent} on {resolved.env.label}"
        folder.describe(resolved, task, learner.steps)
        monitor = Monitor(resolved, folder, learner, task.game, resumed, display, interruption.requested)
        stack.callback(monitor.close)

        def is_done() -> bool:
            at_limit = learner.steps >= resolved.run.number_steps or monitor.elapsed >= max_seconds
            return at_limit or interruption.requested()

        if learner.steps >= resolved.run.number_steps:
            display.say(
                f"The run in {folder.path} is at step {learner.steps:,}. To go on, raise --number_steps."
            )
        else:
            verb = f"Resuming from step {learner.steps:,}:" if resumed else "Training"
            display.say(f"{verb} {title} ({describe_game(task.backend, task.game)}) in {folder.path}")
            callbacks = []
            if isinstance(task, Task):
                callbacks = open_callbacks(
                    task,
                    title=title,
                    value_kind=learner.value_kind,
                    replay_dir=folder.replays if invocation.save_replay else None,
                    render=invocation.render,
                    training=True,
                    first_step=learner.steps,
                )
            for callback in callbacks:
                stack.callback(callback.close)
            with contextlib.closing(_open_driver(resolved, learner, task, callbacks)) as driver:
                run_loop(driver, monitor, is_done)
            display.close()
            best = "" if monitor.best_score is None else f" Best evaluation: {monitor.best_score:.1f}."
            display.say(f"Saved step {learner.steps:,}.{best}")
        display.say(f"Test it with: sc2bot test --save_dir={shlex.quote(str(folder.path))}")
        return TrainingResult(folder.path, learner.steps, monitor.seconds, monitor.best_score)


def _locate(
    flags: Document, save_dir: str | os.PathLike[str] | None, config: str | os.PathLike[str] | None
) -> tuple[RunFolder, Config]:
    """The run's folder, and its settings with those that the folder holds."""
    stored = None if save_dir is None else RunFolder(save_dir).stored_config()
    given = [flags]
    if config is not None:
        given.insert(0, read_config(config, identify([stored, flags] if stored else given)[1]))
    if save_dir is None:
        fresh = resolve(given)
        save_dir = default_run_dir(fresh.env, fresh.agent, fresh.run.seed)
        stored = RunFolder(save_dir).stored_config()
    folder = RunFolder(save_dir)
    if stored is None:
        return folder, resolve(given)

    loading.refuse_other_agent(folder, stored, given)
    held, asked = identify([stored])[0], identify([stored, *given])[0]
    if held and asked and (held.kind, held.label) != (asked.kind, asked.label):
        names = (held.name, asked.name) if held.label == asked.label else (held.label, asked.label)
        raise UserError(
            f"The run in {folder.path} is on {names[0]}, not {names[1]}. Choose another --save_dir; "
            "--init_from starts a new run from this one's weights."
        )
    return folder, resolve(given, stored)


def _open_games(
    config: Config, invocation: Invocation, first_step: int, interrupted: Callable[[], bool]
) -> "Task | ActorPool":
    if invocation.actors:
        return open_actors(config, invocation, first_step, interrupted)
    spectated = invocation.save_replay or invocation.render
    return open_task(config.env, config.env_settings, config.run.num_envs, spectated)


def _open_driver(
    config: Config, agent: Agent, task: "Task | ActorPool", callbacks: Sequence[Callback]
) -> Driver:
    if not isinstance(task, Task):
        return ApexDriver(agent, task)
    # A resumed run must not play its first games over again.
    seed = game_seed(Purpose.TRAINING, config.run.seed, agent.steps)
    if workers := agent.other_workers():
        another_task = functools.partial(open_task, config.env, config.env_settings, config.run.num_envs)
        return ThreadedDriver(agent, workers, task, another_task, seed, callbacks)
    return LocalDriver(agent, task, seed, callbacks)


def _first_weights(config: Config, invocation: Invocation) -> Checkpoint | None:
    if invocation.init_from is None:
        return None
    if invocation.init_from == "pretrained":
        return loading.from_package(config.env).checkpoint
    return loading.from_run(invocation.init_from).checkpoint


def _ready_agent(
    config: Config,
    spec: TaskSpec,
    resumed: Checkpoint | None,
    start: Checkpoint | None,
    devices: int,
    free: int,
) -> Agent:
    if resumed:
        resumed.check_fit(config, spec, "Leave out the flags that change that, or use another --save_dir.")
    elif start:
        start.check_fit(config, spec, "With --init_from, give the new run the same value.")
    split_over = find_devices(devices) if devices > 1 else []
    agent = build_agent(config.agent, spec, config.agent_settings, config.run)
    if split_over:
        agent.split_over(split_over)
    check_memory(config, agent, free, resumed is not None)
    if resumed:
        resumed.restore(agent)
    elif start:
        agent.load_policy_state(start.policy)
    return agent
