"""A run's task in a form that opens on any node, which has neither the user's files nor their program."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from sc2bot.envs.factory import open_task
from sc2bot.envs.task import Task
from sc2bot.errors import UserError
from sc2bot.runs.config import Config


@dataclass(frozen=True)
class PortableTask:
    config: Config
    map_content: bytes | None = None
    registration: Any = None  # a Gymnasium EnvSpec

    @classmethod
    def of(cls, config: Config) -> Self:
        env = config.env
        if env.kind == "gymnasium":
            import gymnasium

            return cls(config, registration=gymnasium.registry[env.name])
        if not os.path.isabs(env.name):
            return cls(config)
        try:
            return cls(config, map_content=Path(env.name).read_bytes())
        except OSError as error:
            raise UserError(f"Cannot read {env.name}: {error.strerror}.") from None

    def open(self, scratch: Path) -> Task:
        """`scratch` must outlive the task: a real game that restarts reads its map again."""
        env = self.config.env
        if self.registration is not None:
            import gymnasium

            gymnasium.registry[env.name] = self.registration
        if self.map_content is not None:
            copy = scratch / Path(env.name).name
            copy.write_bytes(self.map_content)
            env = env._replace(name=str(copy))
        return open_task(env, self.config.env_settings, self.config.run.num_envs)
