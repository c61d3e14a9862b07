"""Works out from `train`'s arguments which run is meant, with which settings and initial weights."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from sc2bot.agents.registry import AGENTS
from sc2bot.datafiles import Document, validate
from sc2bot.envs.catalog import EnvName
from sc2bot.errors import UserError, warn
from sc2bot.runs import loading
from sc2bot.runs.checkpoints import Checkpoint, Checkpoints
from sc2bot.runs.config import Config, from_flags, identify, read_config, resolve
from sc2bot.runs.folder import RunFolder, default_run_dir
from sc2bot.runs.origin import refuse_other_config, refuse_other_task, refuse_outgrown_map
from sc2bot.settings.run import Invocation


class Plan(NamedTuple):
    folder: RunFolder
    config: Config
    invocation: Invocation
    first_weights: Checkpoint | None  # from --init_from, unless the run has its own


def plan_run(
    save_dir: str | os.PathLike[str] | None = None,
    config: str | os.PathLike[str] | Mapping[str, Any] | None = None,
    default_dir: Callable[[EnvName, str, int], Path] = default_run_dir,
    **settings: Any,
) -> Plan:
    """Writes nothing. Without `save_dir`, `default_dir` names the folder from the task, agent and seed."""
    flags = from_flags(settings)
    options = {key: flags.data.pop(key) for key in Invocation.model_fields if key in flags.data}
    invocation = validate(Invocation, options, lambda path: f"--{path[0]}" if path else "Settings")
    stored = None if save_dir is None else RunFolder(save_dir).stored_config()
    given = [flags]
    if config is not None:
        given.insert(0, read_config(config, identify([stored, flags] if stored else given)[1]))
    is_default_folder = save_dir is None
    if save_dir is None:
        fresh = resolve(given, reconcile=False)  # the folder may hold a run that the flags do fit
        save_dir = default_dir(fresh.env, fresh.agent, fresh.run.seed)
        stored = RunFolder(save_dir).stored_config()
    folder = RunFolder(save_dir)
    if stored is not None:
        loading.refuse_other_agent(folder, stored, given)
        if asked := identify(given)[0]:
            refuse_other_task(folder, stored, asked, is_default_folder)
        if is_default_folder:
            refuse_other_config(folder, stored, config, given)
        if asked and not Checkpoints(folder.checkpoints).exist():
            stored = None  # that attempt died before it saved, so this is a new run with its own settings
    resolved, first_weights = resolve(given, stored), None
    if stored is not None:
        refuse_outgrown_map(folder, stored, resolved)
    if invocation.init_from is not None and not Checkpoints(folder.checkpoints).exist():
        first_weights, inherited = _first_weights(resolved, invocation.init_from)
        resolved = resolve([inherited, *given], stored)
    _check_scaling(resolved, invocation)
    for role in resolved.user_code:
        resolved.find_user_code(role)
    for message in resolved.warnings:
        warn(message)
    return Plan(folder, resolved, invocation, first_weights)


def _first_weights(config: Config, source: str) -> tuple[Checkpoint, Document]:
    """Return the checkpoint for --init_from, and the settings that its weights depend on."""
    if source == "pretrained":
        policy = loading.shipped_policy(config.env)
    else:
        own = {role: code for role, code in config.user_code.items() if role == "agent"}
        policy = loading.from_run(source, given=[from_flags(own)])
    if not policy.checkpoint.header.weight_labels and (lacking := policy.lacks_for(config.env)):
        names = ", ".join(name for each in lacking.values() for name in each)
        raise UserError(
            f"{config.env.label} needs what the run in {source} lacks: {names:.600}. Only the default "
            "network can take in new planes and functions, so train without --init_from."
        )
    settings = policy.tied_settings() if policy.config.agent == config.agent else {}
    return policy.checkpoint, Document(f"--init_from={source}", settings, {})


def _check_scaling(config: Config, invocation: Invocation) -> None:
    scales = config.agent in AGENTS and AGENTS[config.agent].scales
    if not scales and (invocation.actors or invocation.devices > 1):
        raise UserError(
            f"--actors and --devices are for the DQN, and the agent is {config.agent}. "
            "To play more games at once with this agent, use --num_envs."
        )
    if invocation.actors and config.user_code:
        raise UserError(f"--actors cannot run your own {next(iter(config.user_code))}. Leave out --actors.")
