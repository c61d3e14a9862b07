"""Starts or resumes a run."""

import contextlib
import math
import os
import shlex
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sc2bot.agents.base import Agent
from sc2bot.envs.factory import open_task
from sc2bot.envs.task import Task, TaskSpec
from sc2bot.errors import UserError, warn
from sc2bot.networks.devices import describe_devices, find_devices, warn_of_gpu_trouble
from sc2bot.runs import loading, user_code
from sc2bot.runs.changes import map_digest, warn_of_other_interface
from sc2bot.runs.checkpoints import Checkpoint, Checkpoints, Header
from sc2bot.runs.config import Config
from sc2bot.runs.folder import RunFolder
from sc2bot.runs.origin import new_origin
from sc2bot.runs.ram import free_memory
from sc2bot.runs.seeds import Purpose, game_seed
from sc2bot.runs.transfer import fresh_return_statistics
from sc2bot.settings.run import Invocation
from sc2bot.training.callbacks import Callback, open_callbacks
from sc2bot.training.driver import Driver
from sc2bot.training.evaluation import describe_game
from sc2bot.training.interruption import Interruption
from sc2bot.training.loop import LocalDriver, run_loop
from sc2bot.training.memory_check import check_memory, explaining_exhaustion
from sc2bot.training.monitor import Monitor
from sc2bot.training.parallel.apex import ApexDriver
from sc2bot.training.parallel.launch import open_actors
from sc2bot.training.parallel.threads import ThreadedDriver
from sc2bot.training.plan import Plan, plan_run
from sc2bot.training.progress import ProgressDisplay
from sc2bot.training.resuming import report_changes, reset_best_checkpoint
from sc2bot.training.settings_check import check_settings
from sc2bot.training.user_parts import RewardFunction, try_user_parts, with_reward

if TYPE_CHECKING:
    from sc2bot.training.parallel.pool import ActorPool


@dataclass(frozen=True)
class TrainingResult:
    """Where a run stands after `train`."""

    save_dir: Path
    steps: int
    seconds: float  # training time, summed over all invocations
    best_score: float | None  # the best mean score of the evaluations during training


def train(
    env: str | os.PathLike[str] | None = None,
    *,
    agent: str | type[Agent] | None = None,
    save_dir: str | os.PathLike[str] | None = None,
    config: str | os.PathLike[str] | Mapping[str, Any] | None = None,
    reward: RewardFunction | str | None = None,
    network: Callable[[TaskSpec], Any] | str | None = None,
    callbacks: Sequence[Callable[[dict[str, float]], object]] | None = None,
    quiet: bool = False,
    **settings: Any,
) -> TrainingResult:
    """Trains an agent, or resumes the run in `save_dir`. `settings` are the flags of `sc2bot train`."""
    if not isinstance(callbacks, list | tuple | None):
        raise UserError(f"callbacks should be a list of functions; got {callbacks!r:.60}.")
    on_metrics = [user_code.find("callback", each) for each in callbacks or ()]
    if "seeds" in settings:
        raise UserError("--seeds is for the command. In Python, call train once for each seed.")
    named = {"env": env, "agent": agent, "reward": reward, "network": network}
    settings |= {key: each for key, each in named.items() if each is not None}
    folder, resolved, invocation, start = plan_run(save_dir, config, **settings)

    with Interruption() as interruption, contextlib.ExitStack() as stack:
        stack.enter_context(folder.claimed())
        free = free_memory()  # measured before the checkpoint takes up memory
        checkpoint = Checkpoints(folder.checkpoints).newest(resuming=True)
        if checkpoint and invocation.init_from is not None:
            warn(f"--init_from is not used: the run in {folder.path} already has weights.")
        resumed: Header | None = checkpoint.header if checkpoint else None
        task = _open_games(resolved, invocation, resumed.step if resumed else 0, interruption.requested)
        stack.callback(task.close)
        check_settings(resolved)
        if isinstance(task, Task):
            try_user_parts(task, resolved)
        learner = _ready_agent(resolved, task.spec, checkpoint, start, invocation.devices, free)
        uses_tensorflow = "tensorflow" in sys.modules  # an agent without it should not wait for it to load
        if uses_tensorflow:
            stack.enter_context(explaining_exhaustion())
        del checkpoint  # it holds a second copy of the replay buffer
        interruption.raise_if_requested()  # so that an interrupted start leaves the stored settings alone

        finished = learner.steps >= resolved.run.number_steps
        if resumed:
            report_changes(folder, resumed, resolved, finished)
        if not finished:
            reset_best_checkpoint(folder, resolved, learner.steps, task.game, task.build)
            folder.describe(resolved, task, learner.steps, new_origin(folder, resolved.env, config))
        max_seconds = 60 * (invocation.max_minutes or math.inf)
        display = ProgressDisplay(learner.steps, resolved.run.number_steps, max_seconds, quiet)
        stack.callback(display.close)
        monitor = Monitor(
            resolved, folder, learner, task.game, resumed, display, interruption.requested, on_metrics
        )
        stack.callback(monitor.close)

        def is_done() -> bool:
            at_limit = learner.steps >= resolved.run.number_steps or monitor.elapsed >= max_seconds
            return at_limit or interruption.requested()

        if finished:
            display.say(
                f"The run in {folder.path} is at step {learner.steps:,}. To go on, raise --number_steps."
            )
        else:
            title = f"{resolved.agent} on {resolved.env.label}"
            verb = f"Resuming from step {learner.steps:,}:" if resumed else "Training"
            game = describe_game(task.backend, task.game, resolved.env_settings.randomize)
            display.say(f"{verb} {title} ({game}) in {folder.path}")
            if uses_tensorflow:
                display.say(f"Device: {describe_devices(invocation.devices)}")
                warn_of_gpu_trouble()
            spectators = _open_spectators(task, learner, title, folder, invocation)
            for spectator in spectators:
                stack.callback(spectator.close)
            with contextlib.closing(_open_driver(resolved, learner, task, spectators)) as driver:
                run_loop(driver, monitor, is_done)
            display.close()
            best = "" if monitor.best_score is None else f" Best evaluation: {monitor.best_score:.1f}."
            display.say(f"Saved step {learner.steps:,}.{best}")
        display.say(f"Test it with: {_test_command(folder, resolved)}")
        return TrainingResult(folder.path, learner.steps, monitor.seconds, monitor.best_score)


def check_run(plan: Plan) -> None:
    """Raises what opening the task and building the agent would raise. Starts no real game."""
    config = plan.config
    if config.env.kind != "installed_map":
        on_engine = config.env_settings.model_copy(update={"backend": "builtin"})
        with contextlib.closing(open_task(config.env, on_engine, 1)) as task:
            _ready_agent(config, task.spec, None, plan.first_weights, 1, free_memory())


def _test_command(folder: RunFolder, config: Config) -> str:
    imports = user_code.import_names() or ["FILE.py"] * bool(config.user_code.keys() - {"reward"})
    flags = {"save_dir": [str(folder.path)], "import": imports}
    return "sc2bot test " + " ".join(
        f"--{name}={shlex.quote(each)}" for name in flags for each in flags[name]
    )


def _open_spectators(
    task: "Task | ActorPool", agent: Agent, title: str, folder: RunFolder, invocation: Invocation
) -> list[Callback]:
    if not isinstance(task, Task):
        return []
    return open_callbacks(
        task,
        title=title,
        value_kind=agent.value_kind,
        replay_dir=folder.replays if invocation.save_replay else None,
        render=invocation.render,
        training=True,
        first_step=agent.steps,
    )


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
    # The seed depends on the step, so that a resumed run does not repeat its first games.
    seed = game_seed(Purpose.TRAINING, config.run.seed, agent.steps)
    task = with_reward(task, config)
    if workers := agent.other_workers():

        def another_task() -> Task:
            return with_reward(open_task(config.env, config.env_settings, config.run.num_envs), config)

        return ThreadedDriver(agent, workers, task, another_task, seed, callbacks)
    return LocalDriver(agent, task, seed, callbacks)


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
        takes_any_map = bool(start.header.weight_labels) and config.env.kind != "gymnasium"
        start.check_fit(
            config, None if takes_any_map else spec, "With --init_from, give the new run the same value."
        )
        if not takes_any_map:
            warn_of_other_interface(start.header.settings, config)
    split_over = find_devices(devices) if devices > 1 else []
    agent = loading.new_agent(config, spec)
    if split_over:
        agent.split_over(split_over)
    check_memory(agent, free)
    if resumed:
        resumed.restore(agent)
    elif start:
        old_task = start.header.map_digest or start.header.settings.get("env")
        if old_task != (map_digest(config.env.name) or config.env.name):
            start.policy |= fresh_return_statistics(agent.policy_state())
        start.load_policy(agent)
    return agent
