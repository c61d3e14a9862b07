"""sc2bot test"""

import dataclasses
import json
import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from sc2bot.agents.registry import AGENTS, BASELINES
from sc2bot.cli.command import Subcommand
from sc2bot.cli.setting_flags import define_settings, define_task_flags, given_settings
from sc2bot.errors import UserError, escape_controls
from sc2bot.settings.env import EnvSettings
from sc2bot.settings.run import TestSettings

if TYPE_CHECKING:
    from sc2bot.training.evaluation import Tested

_MAX_BASELINE_EPISODES = 100


def main(argv: Sequence[str]) -> int:
    command = Subcommand(
        "test --save_dir=DIR [FLAGS]",
        "Play without learning, on seeds that training never used. The settings come from the run.",
        [
            "test --save_dir=model/MoveToBeacon-dqn",
            "test --env=MoveToBeacon --pretrained --json",
            "test --env=DefeatRoaches --agent=scripted --save_replay",
        ],
    )
    define_task_flags(command, ", ".join([*AGENTS, *BASELINES]))
    define_test_flags(command)
    define_settings(command, EnvSettings)
    if spare := command.parse(argv):
        raise UserError(f"test takes only flags, such as --save_dir={spare[0]}; got '{spare[0]}'.")
    return run(given_settings(command))


def define_test_flags(command: Subcommand) -> None:
    command.switch("json", "Print one JSON object and nothing else.")
    define_settings(command, TestSettings)


def run(settings: dict[str, Any]) -> int:
    as_json = settings.pop("json", False)

    from sc2bot.training.evaluation import run_test

    tested = run_test(**settings)
    if as_json:
        print(json.dumps(dataclasses.asdict(tested.evaluation)))
    else:
        _report(tested)
    return 0


def _report(tested: "Tested") -> None:
    from sc2bot.analysis.baselines import baseline_scores
    from sc2bot.training.evaluation import describe_game

    result = tested.evaluation
    game = describe_game(result.backend, result.game, result.randomize)
    run = f", the run in {result.save_dir}" if result.save_dir else ""
    print(escape_controls(f"{result.env} ({game}), {result.episodes} episodes{run}"))
    print(
        f"{escape_controls(tested.player)}, epsilon {result.epsilon:g}: "
        f"mean {result.mean:.1f}, deviation {result.std:.1f}, minimum {result.min:g}, maximum {result.max:g}",
        flush=True,
    )
    episodes = min(result.episodes, _MAX_BASELINE_EPISODES)
    where = " (backend builtin)" if result.backend == "sc2" else ""
    for name, mean in baseline_scores(tested.env, tested.env_settings, episodes, tested.seed).items():
        if name != tested.player:
            print(f"{name} agent{where}: mean {mean:.1f}")
    if tested.replay_dir is not None:
        print(escape_controls(f"Watch it with: sc2bot watch {shlex.quote(str(tested.replay_dir.parent))}"))
