"""A run's task in a form that opens on any node, which has neither the user's files nor their program."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from sc2bot.engine.maps import copies_of
from sc2bot.envs.factory import open_task
from sc2bot.envs.task import Task
from sc2bot.errors import cannot
from sc2bot.runs.config import Config


@dataclass(frozen=True)
class PortableTask:
    config: Config
    map_files: dict[str, bytes] | None = None  # by name: the map file, and then its bases
    registration: Any = None  # a Gymnasium EnvSpec

    @classmethod
    def of(cls, config: Config) -> Self:
        env = config.env
        if env.kind == "gymnasium":
            import gymnasium

            return cls(config, registration=gymnasium.registry[env.name])
        if env.kind == "map_file":
            return cls(config, copies_of(env.name))
        if not os.path.isabs(env.name):
            return cls(config)
        path = Path(env.name)
        with cannot(f"read {path}"):
            return cls(config, {path.name: path.read_bytes()})

    def open(self, scratch: Path) -> Task:
        """`scratch` must outlive the task: a real game that restarts reads its map again."""
        env = self.config.env
        if self.registration is not None:
            import gymnasium

            gymnasium.registry[env.name] = self.registration
        if self.map_files:
            for name, content in self.map_files.items():
                (scratch / name).write_bytes(content)
            env = env._replace(name=str(scratch / next(iter(self.map_files))))
        return open_task(env, self.config.env_settings, self.config.run.num_envs)
