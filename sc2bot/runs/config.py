"""Resolves a run's settings. Flags beat a config file, which beats the run's own, which beat the shipped."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from sc2bot.agents.registry import AGENTS, BASELINES
from sc2bot.datafiles import Document, KeyPath, read_yaml, validate
from sc2bot.envs.catalog import EnvName, find_env, task_config
from sc2bot.errors import UserError, suggest
from sc2bot.runs.shipped_configs import configs_by_name, default_configs
from sc2bot.settings.base import Settings
from sc2bot.settings.env import REAL_GAMES, EnvSettings
from sc2bot.settings.network import AgentSettings, Layer
from sc2bot.settings.run import Invocation, RunSettings

DEFAULT_AGENT = "dqn"
REAL_EVAL_EPISODES = 8  # the engine's hundred would take longer than the training between them

_FLAGS = "flags"
Group = TypeVar("Group", bound=Settings)


@dataclass(frozen=True)
class Config:
    env: EnvName
    agent: str
    run: RunSettings
    env_settings: EnvSettings
    agent_settings: AgentSettings

    def flat(self) -> dict[str, Any]:
        """Every setting, as a config file has them."""
        flat: dict[str, Any] = {"env": self.env.name, "agent": self.agent}
        for group in (self.run, self.env_settings, self.agent_settings):
            flat |= group.model_dump(mode="json")
            for key, value in group:
                if isinstance(value, tuple) and value and isinstance(value[0], Layer):
                    flat[key] = [layer.as_written() for layer in value]
        return flat


def from_flags(settings: Mapping[str, Any]) -> Document:
    data = {key: os.fspath(each) if isinstance(each, os.PathLike) else each for key, each in settings.items()}
    return Document(_FLAGS, data, {})


def read_config(name: str | os.PathLike[str], agent: str) -> Document:
    """A file, or one of the agent's shipped configs by name, such as `classic`."""
    path = Path(os.path.expanduser(name))
    by_name = configs_by_name(agent)
    if os.path.isfile(path):
        return with_map_beside(read_yaml(path), path.parent)
    if str(name).lower() in by_name:
        return read_yaml(by_name[str(name).lower()])
    hint = "" if path.suffix else suggest(str(name), (each.stem for each in by_name.values()))
    raise UserError(f"There is no config file {path}.{hint}")


def with_map_beside(document: Document, folder: Path) -> Document:
    """A map file that a config names is looked for beside the config first."""
    env = document.data.get("env")
    if isinstance(env, str) and env.lower().endswith((".yaml", ".yml")) and os.path.isfile(folder / env):
        document.data["env"] = str(folder / env)
    return document


def identify(documents: Sequence[Document]) -> tuple[EnvName | None, str]:
    """The task and the agent that the last document to name them names."""
    env = agent = None
    for document in documents:
        for key in ("env", "agent"):
            if not isinstance(document.data.get(key, ""), str):
                raise UserError(f"{_where(document, (key,))}: {key} should be a name.")
        env, agent = document.data.get("env", env), document.data.get("agent", agent)
    agent = (agent or DEFAULT_AGENT).lower()
    if agent not in (*AGENTS, *BASELINES):
        raise UserError(f"Unknown agent '{agent:.60}'.{suggest(agent, [*AGENTS, *BASELINES])}")
    return None if env is None else find_env(env), agent


def resolve(given: Sequence[Document], stored: Document | None = None) -> Config:
    """`given` is the config file, if any, and then the flags."""
    env, agent = identify([stored, *given] if stored else given)
    if env is None:
        raise UserError("Name a task with --env, such as --env=MoveToBeacon.")
    if agent in BASELINES:
        raise UserError(
            f"The {agent} agent does not learn. Try: sc2bot test --env={env.label} --agent={agent}"
        )
    # A run stores every setting, so later tuning of the shipped configs never reaches it.
    below = [stored] if stored else default_configs(env, agent)
    documents = [*below, *given]
    groups = (RunSettings, EnvSettings, AGENTS[agent].settings)
    _refuse_unknown_keys(documents, agent, [key for group in groups for key in group.model_fields])

    run, game = _group(RunSettings, documents), _group(EnvSettings, documents)
    moves_to_real_game = game.backend == "sc2" and all(each.data.get("backend") != "sc2" for each in below)
    if moves_to_real_game:
        lighter = {"num_envs": REAL_GAMES, "eval_episodes": min(run.eval_episodes, REAL_EVAL_EPISODES)}
        asked = {key for each in given for key in each.data}
        run = run.model_copy(update={key: value for key, value in lighter.items() if key not in asked})
    return Config(env, agent, run, game, _group(AGENTS[agent].settings, documents))


def resolve_env_settings(env: EnvName, given: Sequence[Document], agent: str) -> EnvSettings:
    """The settings of a task alone, for an agent that does not learn."""
    _refuse_unknown_keys(given, agent, list(EnvSettings.model_fields))
    default = task_config(env)
    return _group(EnvSettings, [default, *given] if default else given)


def _refuse_unknown_keys(documents: Sequence[Document], agent: str, known: Sequence[str]) -> None:
    known = ["env", "agent", *known]
    for document in documents:
        for key in document.data:
            if key in known:
                continue
            owners = [name for name, kind in AGENTS.items() if key in kind.settings.model_fields]
            if owners:
                problem = f"{key} is a setting of {', '.join(owners)}, and the agent is {agent}."
            elif key in ("save_dir", "config", *Invocation.model_fields):
                problem = f"{key} cannot stand in a config. Give it as the flag --{key}."
            else:
                problem = f"unknown key '{key:.60}'.{suggest(key, known)}"
            raise UserError(f"{_where(document, (key,))}: {problem}")


def _group(group: type[Group], documents: Sequence[Document]) -> Group:
    sources = {key: each for each in documents for key in each.data if key in group.model_fields}
    data = {key: source.data[key] for key, source in sources.items()}
    return validate(group, data, lambda path: _where(sources[str(path[0])], path) if path else "Settings")


def _where(document: Document, path: KeyPath) -> str:
    return f"--{path[0]}" if document.source == _FLAGS else document.where(path)
