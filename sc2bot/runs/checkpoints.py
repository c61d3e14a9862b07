"""Checkpoint files: `STEP.npz` for the last few, `STEP.memory.npz` beside the newest, and `best.npz`.

A best checkpoint that no longer counts is retired as `best.1.npz`, `best.2.npz` and so on.
The replay memory is written before its checkpoint, so a checkpoint that exists is complete.
"""

import itertools
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pydantic

from sc2bot.agents.base import Agent, Arrays, DivergedError
from sc2bot.envs.task import TaskSpec
from sc2bot.errors import UserError, cannot, warn
from sc2bot.legacy.upgrade import OLD_MASKS, upgrade
from sc2bot.networks.weight_labels import WeightLabels
from sc2bot.runs.config import Config
from sc2bot.runs.ram import free_memory
from sc2bot.runs.transfer import transferred
from sc2bot.storage import DamagedFileError, read_archive, write_archive

CHECKPOINT_FORMAT = 2  # the arrays of format 1 are loaded by the classes in `legacy`
KEPT = 5
KEPT_WITH_MEMORY = 2
MAX_CHECKPOINT_BYTES = 2**30

_POLICY, _TRAINING = "policy/", "training/"
KEYS_OF_THE_WEIGHTS = (
    "trunk",
    "map_head",
    "other_head",
    "value_head",
    "dueling",
    "filters",
    "depth",
    "width",
    "learning_rule",
    "normalize_returns",
)
OLD_KEYS = ("legacy", *OLD_MASKS)  # the weights of an earlier release are tied to these too


class Header(pydantic.BaseModel):
    step: int = pydantic.Field(ge=0)
    episodes: int
    seconds: float  # training time, summed over all invocations
    game: str | None
    rules_version: int | None = None  # of our engine
    map_digest: str | None = None  # of a user's map
    eval_score: float | None = None
    settings: dict[str, Any]
    task: dict[str, Any]  # the observations and actions that the weights were trained with
    weight_labels: WeightLabels = {}  # of the default network
    agent: dict[str, Any] = {}
    has_memory: bool = False


@dataclass
class Checkpoint:
    header: Header
    policy: Arrays
    training: Arrays = field(default_factory=dict)
    memory: Arrays = field(default_factory=dict)

    def check_fit(
        self, config: Config, spec: TaskSpec | None, remedy: str = "Leave out the flags that change that."
    ) -> None:
        """Raise unless the checkpoint fits `config`. Without `spec`, the task itself is not compared."""
        flat = config.flat()
        stored = self.header.settings | self.header.task
        present = describe_task(spec) if spec else {}
        present |= {key: flat[key] for key in ("agent", *KEYS_OF_THE_WEIGHTS) if key in flat}
        if ("network" in stored) != ("network" in flat):
            held = f"your network {stored['network']!s:.60}" if "network" in stored else "the config's layers"
            raise UserError(
                f"The checkpoint does not fit these settings: it was trained with {held}. {remedy}"
            )
        for key, value in present.items():
            if stored.get(key, value) != value:
                raise UserError(
                    f"The checkpoint does not fit these settings: it has {key} {stored[key]!s:.300}, "
                    f"and they give {value!s:.300}. {remedy}"
                )

    def load_policy(self, agent: Agent) -> None:
        """Load the weights into the agent, and transfer them by their labels if the map differs."""
        stored, wanted, arrays = self.header.weight_labels, agent.weight_labels(), self.policy
        if stored and wanted and stored != wanted:
            arrays = transferred(arrays, stored, agent.policy_state(), wanted)
        agent.load_policy_state(arrays)

    def restore(self, agent: Agent) -> None:
        agent.load_policy_state(self.policy)
        try:
            agent.load_training_state(self.header.agent, self.training)
            if self.memory:
                agent.load_memory_state(self.memory)
        except UserError:
            raise
        except (LookupError, TypeError, ValueError) as error:
            raise UserError(f"The checkpoint of step {self.header.step} is incomplete: {error!r}.") from None
        agent.steps = self.header.step


def describe_task(spec: TaskSpec) -> dict[str, Any]:
    return {
        "screen_layers": list(spec.plane_names),
        "minimap_layers": list(spec.minimap_plane_names),
        "counters": list(spec.vector_names),
        "actions": list(spec.codec.names) if spec.codec else spec.action_size,
        "observations of shape": {
            name: list(each.shape) for name, each in spec.observations.items() if name != "click_masks"
        },
    }


def write_checkpoint(path: Path, checkpoint: Checkpoint) -> None:
    arrays = {_POLICY + name: each for name, each in checkpoint.policy.items()}
    arrays |= {_TRAINING + name: each for name, each in checkpoint.training.items()}
    write_archive(path, "checkpoint", CHECKPOINT_FORMAT, checkpoint.header.model_dump(), arrays)


def read_checkpoint(path: Path) -> Checkpoint:
    values, arrays = read_archive(path, "checkpoint", CHECKPOINT_FORMAT, MAX_CHECKPOINT_BYTES)
    try:
        header = Header.model_validate(values)
    except pydantic.ValidationError:
        raise DamagedFileError(f"{path} is damaged: its header is incomplete.") from None
    header.settings = upgrade(header.settings)
    if any(each.dtype.kind not in "biuf" for each in arrays.values()):
        raise DamagedFileError(f"{path} is damaged: it holds something other than numbers.")
    policy, training = (
        {name.removeprefix(prefix): each for name, each in arrays.items() if name.startswith(prefix)}
        for prefix in (_POLICY, _TRAINING)
    )
    return Checkpoint(header, policy, training)


class Checkpoints:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._best = folder / "best.npz"

    def steps(self) -> list[int]:
        names = (each.stem for each in self._folder.glob("*.npz"))
        return sorted(int(name) for name in names if re.fullmatch(r"[0-9]{12}", name))

    def exist(self) -> bool:
        return bool(self.steps()) or self._best.exists()

    def save(self, checkpoint: Checkpoint) -> None:
        _refuse_nan(checkpoint)
        step = checkpoint.header.step
        checkpoint.header.has_memory = bool(checkpoint.memory)
        if checkpoint.memory:
            write_archive(self._memory_path(step), "memory", CHECKPOINT_FORMAT, {}, checkpoint.memory)
        write_checkpoint(self._path(step), checkpoint)
        steps = self.steps()
        for old in steps[:-KEPT]:
            self._path(old).unlink()
        for memory in set(self._folder.glob("*.memory.npz")) - set(
            map(self._memory_path, steps[-KEPT_WITH_MEMORY:])
        ):
            memory.unlink()

    def save_best(self, checkpoint: Checkpoint) -> None:
        _refuse_nan(checkpoint)
        write_checkpoint(self._best, checkpoint)

    def retired(self) -> list[str]:
        """The names of the earlier best checkpoints, as `choose` takes them."""
        return sorted(each.stem for each in self._folder.glob("best.*.npz"))

    def retire_best(self) -> str:
        """Moves the best checkpoint to an unused name, and returns that name."""
        taken = self.retired()
        name = next(name for number in itertools.count(1) if (name := f"best.{number}") not in taken)
        with cannot(f"rename {self._best}"):
            self._best.rename(self._folder / f"{name}.npz")
        return name

    def best(self) -> Checkpoint | None:
        try:
            return read_checkpoint(self._best) if self._best.exists() else None
        except DamagedFileError as error:
            warn(f"{error} Going on without it.")
            return None

    def choose(self, which: str | int) -> Checkpoint:
        """Read the checkpoint to play. `which` is `best`, `last`, a step, or a retired best's name."""
        which = str(which).lower()
        if re.fullmatch(r"[0-9]{1,12}", which):
            if int(which) not in self.steps():
                kept = ", ".join(map(str, self.steps())) or "none"
                raise UserError(f"{self._folder} has no checkpoint of step {which}. Its steps: {kept}.")
            return read_checkpoint(self._path(int(which)))
        if which in self.retired():
            return read_checkpoint(self._folder / f"{which}.npz")
        if which not in ("best", "last"):
            names = ", ".join(["best", *self.retired(), "last"])
            raise UserError(f"--checkpoint should be {names} or a step; got '{which:.60}'.")
        found = (self.best() if which == "best" else None) or self.newest()
        if found is None:
            raise UserError(f"There is no checkpoint in {self._folder} yet. Train first.")
        return found

    def newest(self, resuming: bool = False) -> Checkpoint | None:
        """Read the newest undamaged checkpoint. `resuming` also reads its memory and moves bad files."""
        damaged: dict[int, DamagedFileError] = {}
        for step in reversed(self.steps()):
            try:
                checkpoint = read_checkpoint(self._path(step))
                if resuming and checkpoint.header.has_memory:
                    checkpoint.memory = self._read_memory(step)
            except DamagedFileError as error:
                damaged[step] = error
                continue
            for lost, reason in damaged.items():
                warn(f"{reason} Falling back to step {step}.")
                if resuming:
                    self._path(lost).replace(self._path(lost).with_suffix(".damaged"))
            return checkpoint
        if damaged:
            raise UserError(f"{damaged[max(damaged)]} There is no whole checkpoint before it.")
        return self.best()  # the run died before its first save, or the user kept only this file

    def _read_memory(self, step: int) -> Arrays:
        path = self._memory_path(step)
        if not path.exists():
            warn(f"The memory of step {step} is no longer kept, so it starts empty.")
            return {}
        free = free_memory()
        try:
            # The agent copies the memory, so a memory too large to fit in RAM twice is memory-mapped.
            return read_archive(path, "memory", CHECKPOINT_FORMAT, free, max_bytes_in_memory=free / 3)[1]
        except DamagedFileError as error:
            warn(f"{error} The memory starts empty.")
            return {}

    def _path(self, step: int) -> Path:
        return self._folder / f"{step:012}.npz"

    def _memory_path(self, step: int) -> Path:
        return self._path(step).with_suffix(".memory.npz")


def _refuse_nan(checkpoint: Checkpoint) -> None:
    if not all(
        np.isfinite(each).all() for each in (*checkpoint.policy.values(), *checkpoint.training.values())
    ):
        raise DivergedError("A weight")
