"""What the DQN's two learning rules share: epsilon, the pace of updates and their stored counters."""

from typing import Any

import numpy as np

from sc2bot.agents.base import Agent
from sc2bot.agents.dqn.exploration import Explorer, epsilon_at
from sc2bot.envs.task import TaskSpec
from sc2bot.errors import UserError
from sc2bot.settings.dqn import DqnSettings
from sc2bot.settings.run import RunSettings


class BaseDqn(Agent):
    value_kind = "q"
    default_test_epsilon = 0.01

    def __init__(self, spec: TaskSpec, settings: DqnSettings, run: RunSettings) -> None:
        if spec.codec is None:
            raise UserError(
                "The DQN needs discrete actions, and this task's are continuous. Use --agent=ppo."
            )
        super().__init__(spec, run)
        self.settings, self._codec = settings, spec.codec
        self.fixed_epsilon: float | None = None  # an actor's, in place of the schedule
        self.updates = 0
        self._steps_owed = 0  # taken since training_start, and not yet matched by updates
        self._rng = np.random.default_rng(run.seed)
        self._explorer = Explorer(
            spec.codec, settings.other_action_probability, settings.explore_hold, self._rng
        )

    @property
    def epsilon(self) -> float:
        return epsilon_at(self.steps, self.settings) if self.fixed_epsilon is None else self.fixed_epsilon

    def count_steps(self, new_steps: int) -> None:
        self.steps += new_steps
        self._steps_owed += min(new_steps, max(self.steps - self.settings.training_start, 0))

    def _take_due_updates(self) -> int:
        updates, self._steps_owed = divmod(self._steps_owed, self.settings.learn_freq)
        return updates

    def _decayed(self, final_share: float) -> float:
        return 1 - self.progress * (1 - final_share)

    def _test_explorer(self, seed: int) -> Explorer:
        return Explorer(self._codec, self.settings.other_action_probability, 1, np.random.default_rng(seed))

    def _counters(self) -> dict[str, Any]:
        return {"updates": self.updates, "steps_owed": self._steps_owed, "rng": self._rng.bit_generator.state}

    def _load_counters(self, values: dict[str, Any]) -> None:
        self.updates, self._steps_owed = int(values["updates"]), int(values["steps_owed"])
        self._rng.bit_generator.state = values["rng"]
