"""Makes a flag of each field of a group of settings."""

from typing import Any

from sc2bot.cli.command import Subcommand
from sc2bot.datafiles import parse_value
from sc2bot.errors import UserError
from sc2bot.settings.base import Settings

# These flags are taken as plain text. Any other flag's value is parsed as in a config file.
TEXT_FLAGS = {
    "env",
    "agent",
    "save_dir",
    "config",
    "init_from",
    "game_version",
    "ray_address",
    "reward",
    "network",
    "seeds",
}


def define_task_flags(command: Subcommand, agents: str) -> None:
    command.option("env", "A minigame, the path of a map file, or a Gymnasium id.")
    command.option("map", "Another name for --env.")
    command.option("agent", f"{agents}. Default: dqn.")
    command.option("save_dir", "The run folder. Default: model/TASK-AGENT.")


def define_settings(
    command: Subcommand, group: type[Settings], heading: str | None = None, only: str | None = None
) -> None:
    """Define a flag for each field of `group`. A field that already has a flag keeps its first heading."""
    names = [name for name in group.model_fields if name not in command.flags and only in (None, name)]
    for name in names:
        field = group.model_fields[name]
        define = command.switch if field.annotation is bool else command.option
        define(name, " ".join((field.description or name).split()))
    command.group(heading or (group.__doc__ or "").split(".")[0].strip(), names)


def given_settings(command: Subcommand) -> dict[str, Any]:
    given = command.given()
    if "env" in given and given.get("map", given["env"]) != given["env"]:
        raise UserError("--map is another name for --env. Give only one of them.")
    settings = {"env" if name == "map" else name: value for name, value in given.items()}
    return {
        name: parse_value(value, f"--{name}") if isinstance(value, str) and name not in TEXT_FLAGS else value
        for name, value in settings.items()
    }
