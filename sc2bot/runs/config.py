"""Resolves a run's settings. By priority: flags, a config file, the run's stored settings, the defaults."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from sc2bot.agents.registry import AGENTS, BASELINES
from sc2bot.datafiles import Document, read_yaml, validate
from sc2bot.envs.catalog import EnvName, find_env, spelled_out
from sc2bot.errors import UserError, suggest, warn
from sc2bot.interface import MAP_SUFFIXES
from sc2bot.legacy.defaults import needs_old_layers, old_defaults
from sc2bot.legacy.settings import GROUPS as LEGACY_GROUPS
from sc2bot.legacy.upgrade import upgrade_config
from sc2bot.runs import user_code
from sc2bot.runs.conflicts import reconciled
from sc2bot.runs.shipped_configs import (
    configs_by_name,
    default_configs,
    few_steps,
    for_the_real_game,
    task_defaults,
)
from sc2bot.runs.sources import FLAGS, merged, source_of_each, where
from sc2bot.settings.base import Settings
from sc2bot.settings.env import EnvSettings
from sc2bot.settings.network import AgentSettings, Layer
from sc2bot.settings.run import Invocation, RunSettings

DEFAULT_AGENT = "dqn"

Group = TypeVar("Group", bound=Settings)


@dataclass(frozen=True)
class Config:
    env: EnvName
    agent: str
    run: RunSettings
    env_settings: EnvSettings
    agent_settings: AgentSettings
    # The user's "agent", "network" and "reward", each an object or the name of one. See `find_user_code`.
    user_code: Mapping[str, Any] = field(default_factory=dict)
    warnings: tuple[str, ...] = field(default=(), compare=False)  # for whoever starts the run to print

    def find_user_code(self, role: str) -> Any:
        """The user's code for `role`, or None. Looked up only when needed: a test needs no reward."""
        return user_code.find(role, self.user_code[role]) if role in self.user_code else None

    def flat(self) -> dict[str, Any]:
        """Return every setting in one dict, as a config file lists them."""
        flat: dict[str, Any] = {"env": self.env.name, "agent": self.agent}
        flat |= {role: user_code.name_of(code) for role, code in self.user_code.items()}
        for group in (self.run, self.env_settings, self.agent_settings):
            flat |= group.model_dump(mode="json")
            for key, value in group:
                if isinstance(value, tuple) and value and isinstance(value[0], Layer):
                    flat[key] = [layer.as_written() for layer in value]
        return flat


def from_flags(settings: Mapping[str, Any]) -> Document:
    data = {key: os.fspath(each) if isinstance(each, os.PathLike) else each for key, each in settings.items()}
    return Document(FLAGS, data, {})


def read_config(name: str | os.PathLike[str] | Mapping[str, Any], agent: str) -> Document:
    """Read a config from a file, a dict, or the name of a shipped config, such as `classic`."""
    if isinstance(name, Mapping) and all(isinstance(key, str) for key in name):
        return Document("config", from_flags(name).data, {})
    if not isinstance(name, str | os.PathLike):
        raise UserError(f"config should be a file, a name or a dict of settings by name; got {name!r:.60}.")
    path = Path(os.path.expanduser(name))
    by_name = configs_by_name(agent)
    if os.path.isfile(path):
        return _upgraded(with_map_beside(read_yaml(path), path.parent))
    if str(name).lower() in by_name:
        return read_yaml(by_name[str(name).lower()])
    hint = "" if path.suffix else suggest(str(name), (each.stem for each in by_name.values()))
    raise UserError(f"There is no config file {path}.{hint}")


def _upgraded(config: Document) -> Document:
    data = upgrade_config(config.data)
    for key in config.data:
        if key not in data:
            warn(f"{config.where((key,))}: {key} no longer exists or has no effect here, so it is left out.")
    if data.get("learning_rule") != config.data.get("learning_rule"):
        warn(f"{config.source} has settings of the max rule, so it is read with learning_rule: max.")
    return replace(config, data=data)


def with_map_beside(document: Document, folder: Path) -> Document:
    """A map file that a config names is looked for beside the config first."""
    env = document.data.get("env")
    if isinstance(env, str) and env.lower().endswith(MAP_SUFFIXES) and os.path.isfile(folder / env):
        document.data["env"] = str(folder / env)
    return document


def identify(documents: Sequence[Document]) -> tuple[EnvName | None, str]:
    """Return the task and the agent. Later documents override earlier ones."""
    env, agent = None, DEFAULT_AGENT
    for document in documents:
        env, agent = document.data.get("env", env), document.data.get("agent", agent)
        if not isinstance(document.data.get("env", ""), str):
            raise UserError(f"{where(document, ('env',))}: env should be a name.")
        if not (isinstance(agent, str) or user_code.is_agent(agent)):
            problem = "agent should be a name, or a subclass of sc2bot.Agent"
            raise UserError(f"{where(document, ('agent',))}: {problem}; got {agent!r:.60}.")
    name = user_code.name_of(agent) or DEFAULT_AGENT
    if name.lower() in (*AGENTS, *BASELINES):
        if not isinstance(agent, str) or name in user_code.imported_agents():
            raise UserError(f"sc2bot has an agent named {name.lower()}. Give your class another name.")
        name = name.lower()
    return None if env is None else find_env(env), name


def refuse_unknown_agent(agent: object) -> None:
    known = [*AGENTS, *BASELINES, *user_code.imported_agents()]
    if isinstance(agent, str) and agent and agent not in known and agent.lower() not in (*AGENTS, *BASELINES):
        hint = suggest(agent, known)
        raise UserError(f"Unknown agent '{agent:.60}'.{hint} For one of your own, add --import=FILE.py.")


def _user_code(documents: Sequence[Document], agent: str, is_stored: bool) -> dict[str, Any]:
    roles = ("network", "reward") if agent in AGENTS else ("agent", "network", "reward")
    given = {role: each.data[role] for each in documents for role in roles if role in each.data}
    if "agent" in given and not is_stored:
        refuse_unknown_agent(given["agent"])
    found = {role: code for role, code in given.items() if code is not None}
    for role, code in found.items():
        if not isinstance(code, str):
            user_code.find(role, code)
    return found


def resolve(given: Sequence[Document], stored: Document | None = None, reconcile: bool = True) -> Config:
    """Merge and validate all settings. `given` is the config file, if any, and then the flags."""
    env, agent = identify([stored, *given] if stored else given)
    if env is None:
        raise UserError("Name a task with --env, such as --env=MoveToBeacon.")
    if agent in BASELINES:
        raise UserError(
            f"The {agent} agent does not learn. Try: sc2bot test --env={env.label} --agent={agent}"
        )
    # A run stores every setting, so later tuning of the shipped configs never reaches it.
    own = _user_code([stored, *given] if stored else given, agent, stored is not None)
    asked, warnings = merged(given), []
    config_has_lstm = not stored and given[0].source != FLAGS and "lstm_units" in given[0].data
    if config_has_lstm and needs_old_layers(env, agent, asked):
        given = [replace(given[0], data=given[0].data | {"legacy": True}), *given[1:]]
        warnings.append("lstm_units needs layer lists, so this config gets release 0.2's layers and task.")
    below = [stored] if stored else default_configs(env, agent, asked.get("as_map") is not False)
    moves_to_real_game = asked.get("backend") == "sc2" and merged(below).get("backend") != "sc2"
    if not stored:
        below += few_steps(agent) if moves_to_real_game else []
        below += [old_defaults(env, agent, each) for each in given if "legacy" in each.data]
    if moves_to_real_game:
        below.append(for_the_real_game(below))
    documents = [*below, *given]
    agent_group = (
        settings_class(user_code.find("agent", own["agent"])) if "agent" in own else AGENTS[agent].settings
    )
    groups = _groups(documents, RunSettings, EnvSettings, agent_group)
    _refuse_unknown_keys(
        documents, agent, ["network", "reward", *(key for x in groups for key in x.model_fields)]
    )
    documents.append(_spelled_out(env, documents))
    run, game, learning = (_validated(group, documents) for group in groups)
    if reconcile:
        has_own_network = "network" in own and "agent" not in own
        learning, more = reconciled(learning, run.num_envs, game.frames, below, given, has_own_network)
        warnings += more
    return Config(env, agent, run, game, learning, own, tuple(warnings))


def _groups(documents: Sequence[Document], *groups: Any) -> list[Any]:
    return (
        [LEGACY_GROUPS.get(each, each) for each in groups] if "legacy" in merged(documents) else list(groups)
    )


def settings_class(agent: Any) -> type[AgentSettings]:
    """Return the settings class of a user's agent."""
    group = getattr(agent, "settings_class", AgentSettings)
    if not (user_code.is_agent(agent) and isinstance(group, type) and issubclass(group, AgentSettings)):
        raise UserError(
            f"{user_code.name_of(agent)} should extend sc2bot.Agent, and its settings_class AgentSettings."
        )
    return group


def resolve_env_settings(env: EnvName, given: Sequence[Document], agent: str) -> EnvSettings:
    """The settings of a task alone, for an agent that does not learn."""
    (group,) = _groups(given, EnvSettings)
    _refuse_unknown_keys(given, agent, list(group.model_fields))
    # A script names all the planes and functions that it needs, and clicks single pixels.
    documents = [*([] if agent == "scripted" else task_defaults(env)), *given]
    return _validated(group, [*documents, _spelled_out(env, documents)])


def _spelled_out(env: EnvName, documents: Sequence[Document]) -> Document:
    return Document(f"The settings for {env.label}", spelled_out(env, merged(documents)), {})


def _refuse_unknown_keys(documents: Sequence[Document], agent: str, known: Sequence[str]) -> None:
    known = ["env", "agent", *known]
    for document in documents:
        for key in document.data:
            if key in known:
                continue
            owners = [name for name, kind in AGENTS.items() if key in kind.settings.model_fields]
            if owners:
                problem = f"{key} is a setting of {', '.join(owners)}, and the agent is {agent}."
            elif key in ("save_dir", "config", "seeds", "import", *Invocation.model_fields):
                problem = f"{key} cannot stand in a config. Give it as the flag --{key}."
            else:
                problem = f"unknown key '{key:.60}'.{suggest(key, known)}"
            raise UserError(f"{where(document, (key,))}: {problem}")


def _validated(group: type[Group], documents: Sequence[Document]) -> Group:
    sources = source_of_each(documents)
    data = {key: value for key, value in merged(documents).items() if key in group.model_fields}
    return validate(group, data, lambda path: where(sources[str(path[0])], path) if path else "Settings")
