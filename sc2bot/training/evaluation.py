"""Test mode: plays a trained agent or a baseline on unseen seeds. It never writes to the checkpoints."""

import contextlib
import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from sc2bot.agents.base import Agent
from sc2bot.agents.episodes import games_for, play
from sc2bot.agents.registry import BASELINES
from sc2bot.datafiles import validate
from sc2bot.engine import RULES_VERSION
from sc2bot.envs.catalog import EnvName
from sc2bot.envs.factory import open_task
from sc2bot.envs.task import TaskSpec
from sc2bot.errors import UserError, suggest
from sc2bot.runs import loading
from sc2bot.runs.config import from_flags, identify, refuse_unknown_agent
from sc2bot.runs.folder import RunFolder, default_run_dir, rules_version
from sc2bot.runs.origin import is_another_map, refuse_other_task
from sc2bot.runs.seeds import Purpose, game_seed
from sc2bot.settings.env import EnvSettings
from sc2bot.settings.run import SHAPING_FLAGS, TestSettings
from sc2bot.training.baseline_agents import baseline_policy, baseline_settings
from sc2bot.training.callbacks import open_callbacks


@dataclass(frozen=True)
class Evaluation:
    """The game's own scores, never the shaped reward."""

    env: str
    backend: str
    game: str | None  # "engine" or "blizzard"; None on a Gymnasium task
    episodes: int
    epsilon: float
    mean: float
    std: float
    min: float
    max: float
    scores: list[float] = field(repr=False)
    rules_version: int | None = None  # of our engine
    randomize: bool = False
    save_dir: str | None = None  # the run that was played


@dataclass(frozen=True)
class Tested:
    evaluation: Evaluation
    player: str
    env: EnvName
    env_settings: EnvSettings
    seed: int
    replay_dir: Path | None


def describe_game(backend: str, game: str | None, randomize: bool = False) -> str:
    whose = {"engine": f", sc2bot's engine, rules version {RULES_VERSION}", "blizzard": ", the real game"}
    return f"backend {backend}{whose.get(game or '', '')}{', randomized' * randomize}"


def evaluate(
    save_dir: str | os.PathLike[str] | None = None,
    *,
    env: str | os.PathLike[str] | None = None,
    agent: str | type[Agent] | None = None,
    network: Callable[[TaskSpec], Any] | str | None = None,
    replay_dir: str | os.PathLike[str] | None = None,
    **settings: Any,
) -> Evaluation:
    """Plays without learning. `settings` are the flags of `sc2bot test`."""
    return run_test(
        save_dir, env=env, agent=agent, network=network, replay_dir=replay_dir, **settings
    ).evaluation


def run_test(
    save_dir: str | os.PathLike[str] | None = None,
    replay_dir: str | os.PathLike[str] | None = None,
    **settings: Any,
) -> Tested:
    known = ["env", "agent", "network", *TestSettings.model_fields, *EnvSettings.model_fields]
    if unknown := [key for key in settings if key not in known]:
        raise UserError(f"A test does not take '{unknown[0]}'.{suggest(unknown[0], known)}")
    options = {key: settings.pop(key) for key in TestSettings.model_fields if key in settings}
    test = validate(TestSettings, options, lambda path: f"--{path[0]}")
    flags = from_flags(
        {
            key: each
            for key, each in settings.items()
            if each is not None or key not in ("env", "agent", "network")
        }
    )
    env, agent = identify([flags])
    if "agent" in flags.data:
        refuse_unknown_agent(flags.data["agent"])
    _refuse_unused_flags(test, agent, [*flags.data, *["save_dir"] * (save_dir is not None)])

    source, run = None, None
    if save_dir is not None and agent not in BASELINES:
        run = RunFolder(save_dir).path
    elif env is None and (agent in BASELINES or test.pretrained):
        raise UserError(f"Name the task for the {'shipped' if test.pretrained else agent} agent with --env.")
    elif env is None:
        raise UserError("Name a run with --save_dir, or a task with --env.")
    elif test.pretrained:
        source = loading.from_package(env, [flags])
    elif agent not in BASELINES:
        run = _default_run(env, agent, test.seed)
    if run is not None and env and is_another_map(RunFolder(run), env):
        source = loading.from_run_on_map(run, test.checkpoint, env, [flags])
    elif run is not None:
        source = loading.from_run(run, test.checkpoint, [flags])

    if source is not None:
        env, game = source.config.env, source.config.env_settings
        player = source.title
    else:
        assert env is not None
        game, player = baseline_settings(agent, env, flags.data), agent
    replays = None
    if test.save_replay:
        folder = RunFolder(
            run or save_dir or default_run_dir(env, "pretrained" if test.pretrained else agent)
        )
        replays = folder.replays if replay_dir is None else Path(replay_dir)
    evaluation = replace(_play(env, game, source, agent, test, replays), save_dir=str(run) if run else None)
    return Tested(evaluation, player, env, game, test.seed, replays)


def _refuse_unused_flags(test: TestSettings, agent: str, others: list[str]) -> None:
    unused: dict[str, str] = {}
    if not (test.save_replay or test.render):
        unused |= dict.fromkeys(SHAPING_FLAGS, "a test reports the game's own score")
    if agent in BASELINES:
        keys = ["pretrained", "checkpoint", "test_epsilon", "network", *["save_dir"] * (not test.save_replay)]
        unused |= dict.fromkeys(keys, f"the {agent} agent is not a trained policy")
    elif test.pretrained:
        unused |= dict.fromkeys(("checkpoint", "save_dir", "network"), "--pretrained plays a shipped policy")
    for key in (*test.model_dump(exclude_defaults=True), *others):
        if key in unused:
            raise UserError(f"--{key} would have no effect, because {unused[key]}. Leave it out.")


def _default_run(env: EnvName, agent: str, seed: int) -> Path:
    """Find the run trained with this seed, or else seed 0's run, where the seed only picks the games."""
    for path in (default_run_dir(env, agent, seed), default_run_dir(env, agent)):
        if stored := RunFolder(path).stored_config():
            refuse_other_task(RunFolder(path), stored, env, is_default_folder=True)
            return path
    return default_run_dir(env, agent, seed)


def _play(
    env: EnvName,
    game: EnvSettings,
    source: loading.StoredPolicy | None,
    baseline: str,
    test: TestSettings,
    replays: Path | None,
) -> Evaluation:
    num_envs = min(test.num_envs or games_for(test.episodes, game), test.episodes)
    seed = game_seed(Purpose.TEST, test.seed)
    with contextlib.ExitStack() as stack:
        task = open_task(env, game, num_envs, spectated=test.save_replay or test.render)
        stack.callback(task.close)
        if source is None:
            epsilon, value_kind = float(baseline == "random"), None
            policy = baseline_policy(baseline, env, task, seed)
        else:
            agent = source.agent(task.spec)
            epsilon = agent.default_test_epsilon if test.test_epsilon is None else test.test_epsilon
            policy, value_kind = agent.policy(num_envs, epsilon, seed), agent.value_kind
        callbacks = open_callbacks(
            task,
            title=f"{source.title if source else baseline} on {env.label}{', randomized' * game.randomize}",
            value_kind=value_kind,
            replay_dir=replays,
            render=test.render,
            training=False,
            episodes=test.episodes,
        )
        for callback in callbacks:
            stack.callback(callback.close)
        scores = play(task, policy, test.episodes, seed, callbacks)
    summary = float(np.mean(scores)), float(np.std(scores)), min(scores), max(scores)
    rules = rules_version(task.game), game.randomize
    return Evaluation(env.label, task.backend, task.game, len(scores), epsilon, *summary, scores, *rules)
