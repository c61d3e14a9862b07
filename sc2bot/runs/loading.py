"""Finds a trained policy, in a run folder or in the package, and builds its agent."""

import contextlib
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sc2bot.agents.base import Agent
from sc2bot.agents.registry import build_agent
from sc2bot.datafiles import Document, shipped
from sc2bot.engine.maps import load_map
from sc2bot.envs.catalog import EnvName, default_task, find_env
from sc2bot.envs.factory import open_task
from sc2bot.envs.task import TaskSpec
from sc2bot.errors import UserError, warn
from sc2bot.networks.runtime import start_tensorflow
from sc2bot.runs.changes import INTERFACE_KEYS, warn_of_other_interface
from sc2bot.runs.checkpoints import KEYS_OF_THE_WEIGHTS, OLD_KEYS, Checkpoint, Checkpoints, read_checkpoint
from sc2bot.runs.config import Config, from_flags, identify, resolve
from sc2bot.runs.folder import RunFolder
from sc2bot.settings.env import EnvSettings

# Randomized rules are for training. A stored policy plays under them only when asked to.
_PLAIN_RULES = from_flags({"randomize": False})
_LISTS = ("screen_layers", "minimap_layers", "counters", "unit_types", "functions")
_SAME_ON_ALL_MAPS = ("screen_resolution", "grid_resolution", "frames", "history", "click_masks")


@dataclass(frozen=True)
class StoredPolicy:
    config: Config
    checkpoint: Checkpoint
    is_on_another_map: bool = False

    @property
    def title(self) -> str:
        return f"{self.config.agent} at step {self.checkpoint.header.step:,}"

    def task_spec(self) -> TaskSpec:
        # The engine gives the same spaces without a game to launch.
        offline = {} if self.config.env.kind == "installed_map" else {"backend": "builtin"}
        with contextlib.closing(
            open_task(self.config.env, self.config.env_settings.model_copy(update=offline), 1)
        ) as task:
            return task.spec

    def agent(self, spec: TaskSpec) -> Agent:
        self.checkpoint.check_fit(self.config, None if self.is_on_another_map else spec)
        if not self.is_on_another_map:
            warn_of_other_interface(self.checkpoint.header.settings, self.config)
        agent = new_agent(self.config, spec)
        self.checkpoint.load_policy(agent)
        return agent

    def tied_settings(self) -> dict[str, Any]:
        """Return the settings that a new run must share to start from these weights."""
        flat = self.config.flat()
        keys = (*INTERFACE_KEYS, *OLD_KEYS)
        if self.checkpoint.header.weight_labels:  # the default network takes any map's planes and functions
            keys = (*_SAME_ON_ALL_MAPS, *["unit_list"] * (not flat["unit_list"]))
        return {key: flat[key] for key in (*keys, *KEYS_OF_THE_WEIGHTS, "network") if key in flat}

    def lacks_for(self, env: EnvName) -> dict[str, list[str]]:
        """Return, by setting, the planes, types and functions that `env` needs and the policy lacks."""
        if "gymnasium" in (env.kind, self.config.env.kind):
            return {}
        own, before, after = self.config.flat(), default_task(self.config.env).data, default_task(env).data
        known = {key: {*own[key], *before.get(key, ())} for key in _LISTS}
        lacking = {key: [name for name in after.get(key, ()) if name not in known[key]] for key in _LISTS}
        return {key: names for key, names in lacking.items() if names}

    def on_map(self, env: EnvName, given: Sequence[Document]) -> "StoredPolicy":
        """Move the policy to `env`. The default network sees that map's planes, and keeps known functions."""
        for key, names in self.lacks_for(env).items():
            verb = "call" if key == "functions" else "see"
            warn(f"The policy cannot {verb} {', '.join(names)}, which {env.label} has in {key}.")
        own = self.config.flat() | {"env": env.name}
        if not self.checkpoint.header.weight_labels or "gymnasium" in (env.kind, self.config.env.kind):
            return replace(self, config=resolve(given, Document(env.label, own, {})))
        map_defaults = default_task(env).data
        functions = [name for name in map_defaults["functions"] if name in own["functions"]]
        blank = EnvSettings().model_dump(include=set(INTERFACE_KEYS), mode="json")
        data = own | blank | map_defaults | self.tied_settings() | {"functions": functions}
        return StoredPolicy(
            resolve([_PLAIN_RULES, *given], Document(env.label, data, {})), self.checkpoint, True
        )


def new_agent(config: Config, spec: TaskSpec) -> Agent:
    if network := config.find_user_code("network"):
        spec = replace(spec, network=network)
    if own_agent := config.find_user_code("agent"):
        start_tensorflow()
        return own_agent(spec, config.agent_settings, config.run)
    return build_agent(config.agent, spec, config.agent_settings, config.run)


def from_run(
    run_dir: str | os.PathLike[str], which: str | int = "best", given: Sequence[Document] = ()
) -> StoredPolicy:
    folder = RunFolder(run_dir)
    stored = folder.stored_config()
    if stored is None:
        raise UserError(
            f"There is no run in {folder.path}, and so no checkpoint. Train first, or check --save_dir."
        )
    refuse_other_agent(folder, stored, given)
    checkpoints = Checkpoints(folder.checkpoints)
    if str(which).lower() in checkpoints.retired():
        # The run's settings have changed since, so a retired checkpoint plays with its own.
        checkpoint = checkpoints.choose(which)
        own = Document(f"--checkpoint={which}", checkpoint.header.settings | {"env": stored.data["env"]}, {})
        return StoredPolicy(resolve([_PLAIN_RULES, *given], own), checkpoint)
    config = resolve([_PLAIN_RULES, *given], stored)
    if str(which).lower() == "best" and not config.run.eval_episodes:
        which = "last"  # a best checkpoint would date from before evaluations were turned off
    return StoredPolicy(config, checkpoints.choose(which))


def refuse_other_agent(folder: RunFolder, stored: Document, given: Sequence[Document]) -> None:
    held, asked = identify([stored])[1], identify([stored, *given])[1]
    if held != asked:
        raise UserError(
            f"The run in {folder.path} uses the agent {held}, not {asked}. Choose another --save_dir."
        )


def pretrained_path(label: str) -> Path:
    return shipped("configs") / "pretrained" / f"{label}.npz"


def from_package(env: EnvName, given: Sequence[Document] = ()) -> StoredPolicy:
    """Load the shipped policy for `env`. A map file gets the policy of the minigame it is based on."""
    if env.kind == "map_file":
        return shipped_policy(env, [_without_env(each) for each in given]).on_map(env, given)
    return shipped_policy(env, given)


def from_run_on_map(
    run_dir: str | os.PathLike[str], which: str | int, env: EnvName, given: Sequence[Document]
) -> StoredPolicy:
    return from_run(run_dir, which, [_without_env(each) for each in given]).on_map(env, given)


def _without_env(given: Document) -> Document:
    """Keep only the agent and the network, since the game's settings may suit only the other map."""
    return replace(given, data={key: each for key, each in given.data.items() if key in ("agent", "network")})


def shipped_policy(env: EnvName, given: Sequence[Document] = ()) -> StoredPolicy:
    """Load the shipped policy, set up for the minigame that it was trained on."""
    minigame = load_map(env.name).based_on if env.kind == "map_file" else env.label
    label = find_env(minigame).label if env.kind == "map_file" and minigame else env.label
    path = pretrained_path(label)
    if env.kind not in ("minigame", "map_file") or not minigame or not path.is_file():
        names = ", ".join(sorted(each.stem for each in path.parent.glob("*.npz")))
        raise UserError(
            f"No trained policy is shipped for {env.label}. There is one for {names}, and maps based on them."
        )
    checkpoint = read_checkpoint(path)
    stored = Document(str(path), checkpoint.header.settings | {"env": label}, {})
    if (asked := identify([stored, *given])[1]) != stored.data["agent"]:
        raise UserError(f"The shipped policy for {env.label} is a {stored.data['agent']}, not a {asked}.")
    return StoredPolicy(resolve([_PLAIN_RULES, *given], stored), checkpoint)
