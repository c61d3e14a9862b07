"""sc2bot train"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from sc2bot.agents.registry import AGENTS, BASELINES
from sc2bot.cli import test
from sc2bot.cli.command import Subcommand
from sc2bot.cli.flagfile import expand_flagfiles
from sc2bot.cli.imports import load_imports
from sc2bot.cli.setting_flags import define_settings, define_task_flags, given_settings
from sc2bot.errors import UserError
from sc2bot.runs.config import settings_class
from sc2bot.runs.user_code import imported_agents
from sc2bot.settings.env import EnvSettings
from sc2bot.settings.network import AgentSettings
from sc2bot.settings.run import SHAPING_FLAGS, Invocation, RunSettings, TestSettings

if TYPE_CHECKING:
    from sc2bot.training.plan import Plan

_ONLY_FOR_TESTS = {"json", *TestSettings.model_fields} - {*RunSettings.model_fields, *Invocation.model_fields}
_FOR_TESTS = {"env", "agent", "network", "save_dir", "json", *TestSettings.model_fields}
_FOR_TESTS |= EnvSettings.model_fields.keys() - SHAPING_FLAGS


def main(argv: Sequence[str]) -> int:
    arguments = load_imports(expand_flagfiles(argv))
    command = Subcommand(
        "train --env=NAME [FLAGS]",
        "Train an agent, or resume the run in --save_dir. A flag beats --config, which beats a resumed "
        "run's settings, which beat the shipped config for the agent and task.",
        [
            "train --env=MoveToBeacon",
            "train --env=CollectMineralShards --max_minutes=5 --save_replay",
            "train --env=CartPole-v1 --agent=ppo --seed=1",
            "train --env=DefeatRoaches --sweep=double_q=true,false --seeds=0,1,2",
        ],
    )
    define_task_flags(command, ", ".join(AGENTS))
    command.option("config", "A YAML file of settings, or a shipped one's name, such as classic.")
    command.option("seeds", "Train a run for each of these seeds, such as 0,1,2, one a core.")
    command.repeatable("sweep", "KEY=A,B trains a run for each value. Repeat it to train every combination.")
    command.option("reward", "The name of your reward function, in a module given by --import.")
    command.option("network", "The name of your function that builds the network, in such a module.")
    command.switch("test", "Test the run that the other flags would train. Takes the flags of sc2bot test.")
    for group in (Invocation, RunSettings, EnvSettings, AgentSettings):
        define_settings(command, group)
    _define_agent_settings(command)

    if any(each.lstrip("-").partition("=")[0] == "test" for each in arguments):
        test.define_test_flags(command)
    if spare := command.parse(arguments):
        raise UserError(f"train takes only flags, such as --env={spare[0]}; got '{spare[0]}'.")
    settings = given_settings(command)
    is_test = settings.pop("test", False)
    if not is_test and (unused := settings.keys() & _ONLY_FOR_TESTS):
        raise UserError(f"--{min(unused)} needs --test.")
    if settings.keys() & {"seeds", "sweep"}:
        from sc2bot.cli.sweep import plan_sweep, train_sweep

        runs = plan_sweep(_for_training(settings), command.flags)
        if not is_test:
            return train_sweep(runs, command.given())
        return max(_test_planned(run.plan, settings) for run in runs)
    if is_test:
        # With --seed, this tests that seed's run only, while `sc2bot test` may fall back on seed 0's.
        is_untrained = settings.get("pretrained") or str(settings.get("agent")).lower() in BASELINES
        if settings.keys() <= _FOR_TESTS and ("seed" not in settings or is_untrained):
            return test.run(settings)
        from sc2bot.training.plan import plan_run

        return _test_planned(plan_run(**_for_training(settings)), settings)

    from sc2bot.training.train import train

    train(**settings)
    return 0


def _for_training(settings: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if key not in _ONLY_FOR_TESTS}


def _test_planned(plan: "Plan", settings: dict[str, Any]) -> int:
    """Tests the run that the flags would train. They must agree with the run's stored settings."""
    from sc2bot.runs.changes import changed_settings

    for_test = {key: value for key, value in settings.items() if key in _FOR_TESTS}
    if stored := plan.folder.stored_config():
        for key in changed_settings(stored.data, plan.config).keys() - for_test - {"number_steps"}:
            raise UserError(
                f"The run in {plan.folder.path} was trained with {key} {stored.data.get(key)!s:.200}, so "
                f"these flags do not describe it. Test it with: sc2bot test --save_dir={plan.folder.path}"
            )
    return test.run(for_test | {"save_dir": plan.folder.path, "agent": plan.config.agent})


def _define_agent_settings(command: Subcommand) -> None:
    """The help lists each setting under the names of the agents that have it."""
    groups = {name: kind.settings for name, kind in AGENTS.items()}
    groups |= {name: settings_class(agent) for name, agent in imported_agents().items()}
    for group in groups.values():
        for name in group.model_fields:
            owners = [agent for agent, each in groups.items() if name in each.model_fields]
            define_settings(command, group, f"For {', '.join(owners)}", only=name)
