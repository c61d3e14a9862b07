"""Finds a trained policy, in a run folder or in the package, and builds its agent."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from sc2bot.agents.base import Agent
from sc2bot.agents.registry import build_agent
from sc2bot.datafiles import Document, shipped
from sc2bot.engine.maps import load_map
from sc2bot.envs.catalog import EnvName, find_env
from sc2bot.envs.task import TaskSpec
from sc2bot.errors import UserError
from sc2bot.networks.runtime import start_tensorflow
from sc2bot.runs.changes import warn_of_other_interface
from sc2bot.runs.checkpoints import Checkpoint, Checkpoints, read_checkpoint
from sc2bot.runs.config import Config, from_flags, identify, resolve
from sc2bot.runs.folder import RunFolder

# Randomized rules are for training. A stored policy plays under them only when asked to.
_PLAIN_RULES = from_flags({"randomize": False})


@dataclass(frozen=True)
class StoredPolicy:
    config: Config
    checkpoint: Checkpoint

    @property
    def title(self) -> str:
        return f"{self.config.agent} at step {self.checkpoint.header.step:,}"

    def agent(self, spec: TaskSpec) -> Agent:
        self.checkpoint.check_fit(self.config, spec)
        warn_of_other_interface(self.checkpoint.header.settings, self.config)
        agent = new_agent(self.config, spec)
        agent.load_policy_state(self.checkpoint.policy)
        return agent


def new_agent(config: Config, spec: TaskSpec) -> Agent:
    if network := config.own("network"):
        spec = replace(spec, network=network)
    if own_agent := config.own("agent"):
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
        which = "last"  # a best one would date from before the evaluations were turned off
    return StoredPolicy(config, checkpoints.choose(which))


def refuse_other_agent(folder: RunFolder, stored: Document, given: Sequence[Document]) -> None:
    held, asked = identify([stored])[1], identify([stored, *given])[1]
    if held != asked:
        raise UserError(
            f"The run in {folder.path} is of the agent {held}, not {asked}. Choose another --save_dir."
        )


def pretrained_path(label: str) -> Path:
    return shipped("configs") / "pretrained" / f"{label}.npz"


def from_package(env: EnvName, given: Sequence[Document] = ()) -> StoredPolicy:
    """A map file gets the policy of its base."""
    minigame = load_map(env.name).based_on if env.kind == "map_file" else env.label
    label = find_env(minigame).label if env.kind == "map_file" and minigame else env.label
    path = pretrained_path(label)
    if env.kind not in ("minigame", "map_file") or not minigame or not path.is_file():
        names = ", ".join(sorted(each.stem for each in path.parent.glob("*.npz")))
        raise UserError(
            f"No trained policy is shipped for {env.label}. There is one for {names}, and maps based on them."
        )
    checkpoint = read_checkpoint(path)
    stored = Document(str(path), checkpoint.header.settings | {"env": env.name}, {})
    if (asked := identify([stored, *given])[1]) != stored.data["agent"]:
        raise UserError(f"The shipped policy for {env.label} is a {stored.data['agent']}, not a {asked}.")
    return StoredPolicy(resolve([_PLAIN_RULES, *given], stored), checkpoint)
