"""sc2bot sanity"""

import tempfile
import time
from collections.abc import Sequence
from typing import Any

import sc2bot
from sc2bot.agents.base import DivergedError
from sc2bot.agents.registry import AGENTS
from sc2bot.cli.command import Subcommand
from sc2bot.cli.setting_flags import given_settings
from sc2bot.datafiles import validate
from sc2bot.errors import UserError, suggest
from sc2bot.settings.run import RunSettings

TASK = "CartPole-v1"
PASS_SCORE = 475  # Gymnasium's own threshold for the task
EPISODES = 100
FAILURE_STATUS = 1

_ROW = "{:<10} {:>8} {:>6} {:>8}  {}"


def main(argv: Sequence[str]) -> int:
    command = Subcommand(
        "sanity [FLAGS]",
        f"Train every agent on {TASK} from its shipped config, and test it. An agent passes with a mean of "
        f"{PASS_SCORE} over {EPISODES} episodes. The exit status is {FAILURE_STATUS} if any fails.",
        ["sanity", "sanity --agent=ppo --seed=1"],
    )
    command.option("agent", f"Check only one of {', '.join(AGENTS)}.")
    command.option("seed", "Seeds the training. Default: 0.")
    command.option("number_steps", "Steps for each agent, in place of its config's.")
    if spare := command.parse(argv):
        raise UserError(f"sanity takes only flags, such as --agent=ppo; got '{spare[0]}'.")
    settings = given_settings(command)
    chosen = settings.pop("agent", None)
    if chosen is not None and chosen.lower() not in AGENTS:
        raise UserError(f"Unknown agent '{chosen:.60}'.{suggest(chosen, AGENTS)}")
    validate(RunSettings, settings, lambda path: f"--{path[0]}")

    print(f"{TASK}: the mean of {EPISODES} test episodes must reach {PASS_SCORE}.\n")
    print(_ROW.format("Agent", "Steps", "Score", "Seconds", "Result"), flush=True)
    passed = [_check(agent, settings) for agent in ([chosen.lower()] if chosen else AGENTS)]
    print(f"\n{sum(passed)} of {len(passed)} passed.")
    return 0 if all(passed) else FAILURE_STATUS


def _check(agent: str, settings: dict[str, Any]) -> bool:
    """Prints the agent's row."""
    started = time.monotonic()
    with tempfile.TemporaryDirectory(prefix="sc2bot-sanity-") as folder:
        try:
            steps = sc2bot.train(TASK, agent=agent, save_dir=folder, quiet=True, **settings).steps
        except DivergedError:
            print(_ROW.format(agent, "-", "-", "-", "FAIL: the loss turned NaN or infinite"), flush=True)
            return False
        score = sc2bot.evaluate(folder, episodes=EPISODES).mean
    seconds, passed = time.monotonic() - started, score >= PASS_SCORE
    print(
        _ROW.format(agent, f"{steps:,}", f"{score:.1f}", f"{seconds:.0f}", "pass" if passed else "FAIL"),
        flush=True,
    )
    return passed
