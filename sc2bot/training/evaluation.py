"""Test mode: plays a trained agent or a baseline on unseen seeds. It never writes to the checkpoints."""

import contextlib
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from sc2bot.agents.base import Agent
from sc2bot.agents.episodes import games_for, play
from sc2bot.agents.registry import BASELINES
from sc2bot.datafiles import validate
from sc2bot.envs.catalog import EnvName, open_task
from sc2bot.envs.task import TaskSpec
from sc2bot.errors import UserError, suggest
from sc2bot.runs import loading
from sc2bot.runs.baselines import baseline_policy, baseline_settings
from sc2bot.runs.config import from_flags, identify, refuse_unknown_agent
from sc2bot.runs.folder import RunFolder, default_run_dir, rules_version
from sc2bot.runs.seeds import Purpose, game_seed
from sc2bot.settings.env import EnvSettings
from sc2bot.settings.run import TestSettings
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


@dataclass(frozen=True)
class Tested:
    evaluation: Evaluation
    player: str
    env: EnvName
    env_settings: EnvSettings
    seed: int
    replay_dir: Path | None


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

    source = None
    if test.pretrained and (save_dir is not None or agent in BASELINES):
        raise UserError(
            "--pretrained plays a shipped policy, so it goes with neither --save_dir nor a baseline."
        )
    if save_dir is not None and agent not in BASELINES:
        source = loading.from_run(save_dir, test.checkpoint, [flags])
    elif env is None and (agent in BASELINES or test.pretrained):
        raise UserError(f"Name the task for the {'shipped' if test.pretrained else agent} agent with --env.")
    elif env is None:
        raise UserError("Name a run with --save_dir, or a task with --env.")
    elif test.pretrained:
        source = loading.from_package(env, [flags])
    elif agent not in BASELINES:
        save_dir = default_run_dir(env, agent)
        source = loading.from_run(save_dir, test.checkpoint, [flags])

    if source is not None:
        env, game = source.config.env, source.config.env_settings
        player = source.title
    else:
        assert env is not None
        game, player = baseline_settings(agent, env, flags.data), agent
    replays = None
    if test.save_replay:
        folder = RunFolder(save_dir or default_run_dir(env, "pretrained" if test.pretrained else agent))
        replays = folder.replays if replay_dir is None else Path(replay_dir)
    return Tested(_play(env, game, source, agent, test, replays), player, env, game, test.seed, replays)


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
