"""sc2bot train"""

from collections.abc import Sequence

from sc2bot.agents.registry import AGENTS
from sc2bot.cli import test
from sc2bot.cli.command import Subcommand
from sc2bot.cli.flagfile import expand_flagfiles
from sc2bot.cli.imports import load_imports
from sc2bot.cli.setting_flags import define_settings, define_task_flags, given_settings
from sc2bot.errors import UserError
from sc2bot.runs.config import settings_class
from sc2bot.runs.own_code import imported_agents
from sc2bot.settings.env import EnvSettings
from sc2bot.settings.network import AgentSettings
from sc2bot.settings.run import Invocation, RunSettings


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
        ],
    )
    define_task_flags(command, ", ".join(AGENTS))
    command.option("config", "A YAML file of settings, or a shipped one's name, such as classic.")
    command.option("seeds", "Train a run for each of these seeds, such as 0,1,2, one a core.")
    command.option("reward", "The name of your reward function, in a module given by --import.")
    command.option("network", "The name of your function that builds the network, likewise.")
    command.switch("test", "Do not learn: the same as sc2bot test, with its flags.")
    for group in (Invocation, RunSettings, EnvSettings, AgentSettings):
        define_settings(command, group)
    _define_agent_settings(command)

    if switches := {each for each in arguments if each.lower() in ("--test", "--test=true", "--test=1")}:
        return test.main(
            [each for each in arguments if each not in switches], training_flags=set(command.flags)
        )
    if spare := command.parse(arguments):
        raise UserError(f"train takes only flags, such as --env={spare[0]}; got '{spare[0]}'.")
    settings = given_settings(command)
    if settings.pop("test", False):
        raise UserError("Write --test without a value.")

    if "seeds" in settings:
        from sc2bot.cli.seeds import train_seeds

        return train_seeds(settings, command.given())

    from sc2bot.training.train import train

    train(**settings)
    return 0


def _define_agent_settings(command: Subcommand) -> None:
    """Each under the names of the agents that have it."""
    groups = {name: kind.settings for name, kind in AGENTS.items()}
    groups |= {name: settings_class(agent) for name, agent in imported_agents().items()}
    for group in groups.values():
        for name in group.model_fields:
            owners = [agent for agent, each in groups.items() if name in each.model_fields]
            define_settings(command, group, f"For {', '.join(owners)}", only=name)
