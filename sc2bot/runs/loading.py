"""Finds a trained policy, in a run folder or in the package, and builds its agent."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sc2bot.agents.base import Agent
from sc2bot.agents.registry import build_agent
from sc2bot.datafiles import Document, shipped
from sc2bot.envs.catalog import EnvName
from sc2bot.envs.task import TaskSpec
from sc2bot.errors import UserError
from sc2bot.runs.checkpoints import Checkpoint, Checkpoints, read_checkpoint
from sc2bot.runs.config import Config, identify, resolve
from sc2bot.runs.folder import RunFolder


@dataclass(frozen=True)
class StoredPolicy:
    config: Config
    checkpoint: Checkpoint

    @property
    def title(self) -> str:
        return f"{self.config.agent} at step {self.checkpoint.header.step:,}"

    def agent(self, spec: TaskSpec) -> Agent:
        self.checkpoint.check_fit(self.config, spec)
        agent = build_agent(self.config.agent, spec, self.config.agent_settings, self.config.run)
        agent.load_policy_state(self.checkpoint.policy)
        return agent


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
    config = resolve(given, stored)
    if str(which).lower() == "best" and not config.run.eval_episodes:
        which = "last"  # a best one would date from before the evaluations were turned off
    return StoredPolicy(config, Checkpoints(folder.checkpoints).choose(which))


def refuse_other_agent(folder: RunFolder, stored: Document, given: Sequence[Document]) -> None:
    held, asked = identify([stored])[1], identify([stored, *given])[1]
    if held != asked:
        raise UserError(
            f"The run in {folder.path} is of the agent {held}, not {asked}. Choose another --save_dir."
        )


def pretrained_path(label: str) -> Path:
    return shipped("configs") / "pretrained" / f"{label}.npz"


def from_package(env: EnvName, given: Sequence[Document] = ()) -> StoredPolicy:
    path = pretrained_path(env.label)
    if env.kind != "minigame" or not path.is_file():
        names = ", ".join(sorted(each.stem for each in path.parent.glob("*.npz")))
        raise UserError(f"No trained policy is shipped for {env.label}. There is one for: {names or 'none'}.")
    checkpoint = read_checkpoint(path)
    stored = Document(str(path), checkpoint.header.settings, {})
    if (asked := identify([stored, *given])[1]) != stored.data["agent"]:
        raise UserError(f"The shipped policy for {env.label} is a {stored.data['agent']}, not a {asked}.")
    return StoredPolicy(resolve(given, stored), checkpoint)
