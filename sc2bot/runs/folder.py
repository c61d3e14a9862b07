"""A run's folder: what it holds, who may write to it, and its record of versions and games."""

import contextlib
import dataclasses
import json
import os
import platform
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any

import filelock
import pydantic
from ruamel.yaml import YAML

from sc2bot._version import __version__
from sc2bot.datafiles import MAX_BYTES, Document, read_yaml
from sc2bot.engine import RULES_VERSION
from sc2bot.engine.maps import copies_of
from sc2bot.envs.catalog import EnvName
from sc2bot.envs.task import Task
from sc2bot.errors import UserError, cannot
from sc2bot.legacy.upgrade import RETIRED, upgrade
from sc2bot.runs.config import Config, with_map_beside
from sc2bot.storage import PARTIAL_SUFFIX, atomic_write

if TYPE_CHECKING:
    from sc2bot.training.parallel.pool import ActorPool

RUN_FORMAT = 3  # the settings of formats 1 and 2 go through `legacy.upgrade`
FIRST_RULES_VERSION = 1
_LOCK = ".lock"
_LIBRARIES = ("tensorflow", "keras", "numpy", "numba", "gymnasium", "pysc2")
_MAX_STAGES = 200


def default_run_dir(env: EnvName, agent: str, seed: int = 0) -> Path:
    return Path("model") / (f"{env.label}-{agent}" + (f"-seed{seed}" if seed else ""))


def rules_version(game: str | None) -> int | None:
    """The version of our engine's rules, or None for any other game."""
    return RULES_VERSION if game == "engine" else None


class RunOrigin(pydantic.BaseModel):
    """The user's files that a run was trained from. Each field is None in a run that did not record it."""

    config: str | None = None  # a path or a shipped name, and empty without --config
    map_path: str | None = None
    map_digest: str | None = None
    map_defaults: dict[str, Any] | None = None  # the observations and actions that a new run would get


class _Record(pydantic.BaseModel):
    """The content of run.json."""

    format: int = RUN_FORMAT
    stages: list[dict[str, Any]] = []
    origin: RunOrigin = RunOrigin()


class RunFolder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        if not isinstance(path, str | os.PathLike):
            raise UserError(f"Expected the path of a run folder; got {path!r:.60}.")
        self.path = Path(os.path.expanduser(path))
        self.checkpoints = self.path / "checkpoints"
        self.replays = self.path / "replays"
        self._record = self.path / "run.json"
        self._config = self.path / "config.yaml"

    def stored_config(self) -> Document | None:
        """None if no run has begun here."""
        if not self._stages() or not os.path.exists(self._config):
            return None
        document = with_map_beside(read_yaml(self._config), self.path)
        return dataclasses.replace(document, data=upgrade(document.data))

    def retired_settings(self) -> list[str]:
        """List the settings that an earlier release stored here, and that no longer exist."""
        return [key for key in read_yaml(self._config).data if key in RETIRED]

    def games(self) -> list[str | None]:
        """Which games ("engine", "blizzard") the run has been trained on, in order."""
        return list(dict.fromkeys(stage.get("game") for stage in self._stages()))

    def rules_versions(self) -> list[int]:
        """The versions of the engine's rules that the run was trained under, in order."""
        on_engine = (stage for stage in self._stages() if stage.get("game") == "engine")
        return list(dict.fromkeys(stage.get("rules_version", FIRST_RULES_VERSION) for stage in on_engine))

    def origin(self) -> RunOrigin:
        return self._read_record().origin

    def last_build(self) -> str | None:
        return next((stage.get("build") for stage in reversed(self._stages())), None)

    @contextlib.contextmanager
    def claimed(self) -> Iterator[None]:
        """Create the folder and lock out other trainers. If no run is stored, remove the new folders."""
        new = [each for each in (self.path, *self.path.parents) if not os.path.lexists(each)]
        lock = filelock.FileLock(self.path / _LOCK, blocking=False)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            if not self._record.exists() and any(each.name[0] != "." for each in self.path.iterdir()):
                raise UserError(
                    f"{self.path} holds other files and no run. Choose a new or empty --save_dir."
                )
            lock.acquire()
        except filelock.Timeout:
            raise UserError(
                f"Another process is training in {self.path}. Stop it, or choose another --save_dir."
            ) from None
        except OSError as error:
            raise UserError(f"Cannot write to the run folder {self.path}: {error.strerror}.") from None
        try:
            # Remove a killed trainer's unfinished files. A test may be writing its own recordings now.
            for start in (".", "checkpoints/.", "map/.", "replays/.train"):
                for leftover in self.path.glob(f"{start}*{PARTIAL_SUFFIX}"):
                    leftover.unlink()
            yield
        finally:
            lock.release()
            if new and not self._record.exists():
                with contextlib.suppress(OSError):
                    (self.path / _LOCK).unlink(missing_ok=True)
                    for folder in new:
                        folder.rmdir()

    def describe(self, config: Config, task: "Task | ActorPool", step: int, origin: RunOrigin) -> None:
        """Stores the settings, and the game and the versions in use from `step` on."""
        stage: dict[str, Any] = {"backend": task.backend, "game": task.game, "build": task.build}
        stage |= {"rules_version": rules_version(task.game), "versions": _versions()}
        stages = self._stages()
        if not stages or any(stages[-1].get(key) != value for key, value in stage.items()):
            stages = [*stages[-_MAX_STAGES:], {"from_step": step, **stage}]
        _write(
            self._record, json.dumps(_Record(stages=stages, origin=origin).model_dump(), indent=2).encode()
        )

        flat = config.flat()
        if config.env.kind == "map_file":
            # The run keeps its own copy, so that it can be moved and the original edited.
            copies = copies_of(config.env.name)
            flat["env"] = f"map/{next(iter(copies))}"
            for name, content in reversed(copies.items()):  # base maps first, so that none is missing
                _write(self.path / "map" / name, content)
        writer = YAML(typ="safe", pure=True)
        writer.width, writer.sort_base_mapping_type_on_output = 110, False  # type: ignore[assignment]
        with atomic_write(self._config) as file:
            writer.dump(flat, file)

    def _stages(self) -> list[dict[str, Any]]:
        return self._read_record().stages

    def _read_record(self) -> _Record:
        if not os.path.exists(self._record):
            return _Record()
        with cannot(f"read {self._record}"), self._record.open("rb") as file:
            content = file.read(MAX_BYTES)
        try:
            record = json.loads(content)
            if record["format"] <= RUN_FORMAT:
                return _Record.model_validate(record)
        except (ValueError, KeyError, TypeError, RecursionError):
            raise UserError(f"{self._record} is damaged, or is not an sc2bot run's record.") from None
        raise UserError(
            f"{self.path} is a run of format {record['format']}, from a newer sc2bot; this one reads up "
            f"to format {RUN_FORMAT}. Upgrade sc2bot."
        )


def _write(path: Path, content: bytes) -> None:
    with atomic_write(path) as file:
        file.write(content)


def _versions() -> dict[str, str]:
    versions = {"sc2bot": __version__, "python": platform.python_version()}
    for library in _LIBRARIES:
        with contextlib.suppress(metadata.PackageNotFoundError):
            versions[library] = metadata.version(library)
    return versions
