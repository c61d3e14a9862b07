"""The DQN's store of transitions.

It is a ring with one row for each observation. A row holds only the newest frame, and points to the rows
before and after it in its episode; stacks of frames and n-step returns are put together when sampled.
Rows are named by serial numbers that never repeat, so a pointer to an overwritten row can be told.
"""

import math
from typing import NamedTuple

import numpy as np

from sc2bot.agents.base import Arrays
from sc2bot.agents.dqn.sum_tree import SumTree
from sc2bot.envs.task import ArraySpec, Observation, Step, TaskSpec
from sc2bot.errors import UserError
from sc2bot.settings.dqn import DqnSettings

_NO_ROW = -1
_SMALLEST_ERROR = 1e-3  # so that every transition keeps a chance
_LINKS = {
    "action": ArraySpec((), np.dtype(np.int32)),
    "reward": ArraySpec((), np.dtype(np.float32)),
    "terminated": ArraySpec((), np.dtype(bool)),
    "previous": ArraySpec((), np.dtype(np.int64)),  # an episode's first row points to itself
    "next": ArraySpec((), np.dtype(np.int64)),
}


class Batch(NamedTuple):
    observation: Observation
    action: np.ndarray  # int32 [B]
    reward: np.ndarray  # float32 [B], discounted over up to n steps
    discount: np.ndarray  # float32 [B]: gamma to the number of those steps, or 0 after a termination
    next_observation: Observation
    weight: np.ndarray  # float32 [B]
    demonstrated: np.ndarray  # float32 [B]: 1 where the action was a teacher's


def _columns(spec: TaskSpec) -> dict[str, ArraySpec]:
    columns = spec.observations | _LINKS
    if "screen" in columns:
        (*size, channels), dtype = columns["screen"]
        columns["screen"] = ArraySpec((*size, channels // spec.frames), dtype)
    return columns


def memory_bytes(spec: TaskSpec, capacity: int) -> int:
    priority = 8
    row = sum(math.prod(shape) * dtype.itemsize for shape, dtype in _columns(spec).values())
    return capacity * (row + priority)


class ReplayBuffer:
    """The caller keeps the `tails`, the serial number of each game's latest observation.

    Any number of batches of games can therefore feed one memory.
    """

    def __init__(self, spec: TaskSpec, settings: DqnSettings) -> None:
        self._names = tuple(spec.observations)
        self._frames = spec.frames if "screen" in spec.observations else 1
        self._settings = settings
        self._capacity = settings.mem_size
        self._columns = {
            name: np.zeros((self._capacity, *shape), dtype) for name, (shape, dtype) in _columns(spec).items()
        }
        self._tree = SumTree(self._capacity)  # a row that is not a whole transition has priority 0
        self._oldest = 0
        self._written = 0
        self._highest_priority = 1.0
        self._demonstrated = 0  # rows with a lower serial number were played by a teacher

    def __len__(self) -> int:
        return self._written - self._oldest

    @property
    def can_sample(self) -> bool:
        return self._tree.total > 0

    def start(self, observation: Observation) -> np.ndarray:
        """Stores the first observations of new episodes, and returns their tails."""
        return self._append(observation, None)

    def mark_demonstrated(self) -> None:
        """Of every row so far, and so of the actions that the next `add` stores."""
        self._demonstrated = self._written

    def add(
        self, tails: np.ndarray, actions: np.ndarray, step: Step, errors: np.ndarray | None = None
    ) -> np.ndarray:
        """Stores one step of each game, and returns the new tails.

        `errors` are first TD errors. Without them a transition gets the highest priority seen.
        """
        # Room is made first, so that the tails which are alive now stay so.
        ended = step.terminated | step.truncated
        self._evict(len(tails) + int(ended.sum()))
        new_tails = self._append(step.next_observation, np.where(tails >= self._oldest, tails, _NO_ROW))
        whole = ~step.broken & self._stack_is_alive(tails)
        rows = tails[whole] % self._capacity
        self._columns["action"][rows] = actions[whole]
        self._columns["reward"][rows] = step.reward[whole]
        self._columns["terminated"][rows] = step.terminated[whole]
        self._columns["next"][rows] = new_tails[whole]
        self._tree.set(rows, self._highest_priority if errors is None else self._priorities(errors[whole]))
        if ended.any():
            new_tails[ended] = self.start({name: each[ended] for name, each in step.observation.items()})
        return new_tails

    def sample(
        self, count: int, importance_exponent: float, rng: np.random.Generator
    ) -> tuple[np.ndarray, Batch]:
        """Rows, for `set_errors` before the next `add`, and their transitions."""
        rows = self._tree.sample(count, rng)
        weight = self._tree.priorities[rows] ** -importance_exponent
        reward, discount = np.zeros(count, np.float32), np.ones(count, np.float32)
        last = rows
        for _ in range(self._settings.n_step):
            following = self._columns["next"][last]
            goes_on = following != _NO_ROW
            reward += goes_on * discount * self._columns["reward"][last]
            discount[goes_on] *= self._settings.gamma
            discount[goes_on & self._columns["terminated"][last]] = 0
            last = np.where(goes_on, following % self._capacity, last)
        return rows, Batch(
            self._observation(rows),
            self._columns["action"][rows],
            reward,
            discount,
            self._observation(last),
            (weight / weight.max()).astype(np.float32),
            ((rows - self._oldest) % self._capacity < self._demonstrated - self._oldest).astype(np.float32),
        )

    def set_errors(self, rows: np.ndarray, errors: np.ndarray) -> None:
        if self._settings.prioritized:
            self._tree.set(rows, self._priorities(errors))

    def state(self) -> Arrays:
        """Views, not copies."""
        used = min(self._written, self._capacity)
        return {name: column[:used] for name, column in self._columns.items()} | {
            "priority": self._tree.priorities[:used],
            "extent": np.array([self._oldest, self._written, self._capacity]),
            "highest_priority": np.array(self._highest_priority),
            "demonstrated": np.array(self._demonstrated),
        }

    def load(self, state: Arrays) -> None:
        """Into a smaller memory go the newest rows."""
        for name, column in self._columns.items():
            if name not in state or state[name].shape != (len(state["priority"]), *column.shape[1:]):
                raise UserError(f"The stored memory's {name} does not fit these settings.")
        oldest, self._written, stored_capacity = (int(each) for each in state["extent"])
        self._oldest = max(oldest, self._written - self._capacity)
        self._highest_priority = float(state["highest_priority"]) if self._settings.prioritized else 1.0
        self._demonstrated = int(state.get("demonstrated", 0))
        serials = np.arange(self._oldest, self._written)
        source, rows = serials % stored_capacity, serials % self._capacity
        for part in np.array_split(np.arange(len(rows)), len(rows) // 4096 + 1):
            for name, column in self._columns.items():
                column[rows[part]] = state[name][source[part]]
        priorities = state["priority"][source] * self._stack_is_alive(serials)
        self._tree.set(rows, priorities if self._settings.prioritized else priorities > 0)

    def _priorities(self, errors: np.ndarray) -> np.ndarray | float:
        if not self._settings.prioritized:
            return 1.0
        priorities = (np.abs(errors) + _SMALLEST_ERROR) ** self._settings.priority_exponent
        self._highest_priority = float(priorities.max(initial=self._highest_priority))
        return priorities

    def _append(self, observation: Observation, previous: np.ndarray | None) -> np.ndarray:
        count = len(observation["available"])
        self._evict(count)
        serials = np.arange(self._written, self._written + count)
        self._written += count
        rows = serials % self._capacity
        for name in self._names:
            column = self._columns[name]
            column[rows] = observation[name][..., -column.shape[-1] :]
        self._columns["previous"][rows] = serials if previous is None else previous
        self._columns["next"][rows] = _NO_ROW
        return serials

    def _evict(self, room: int) -> None:
        oldest = self._written + room - self._capacity
        if oldest <= self._oldest:
            return
        lost = serials = np.arange(self._oldest, oldest)
        self._oldest = oldest
        # Their successors lose their earlier frames, so they go too.
        for _ in range(self._frames - 1):
            serials = self._columns["next"][serials % self._capacity]
            serials = serials[serials != _NO_ROW]
            lost = np.concatenate([lost, serials])
        self._tree.set(lost % self._capacity, 0.0)

    def _stack_is_alive(self, serials: np.ndarray) -> np.ndarray:
        alive = serials >= self._oldest
        for _ in range(self._frames - 1):
            serials = self._columns["previous"][serials % self._capacity]
            alive &= serials >= self._oldest
        return alive

    def _observation(self, rows: np.ndarray) -> Observation:
        observation = {name: self._columns[name].take(rows, axis=0) for name in self._names}
        if self._frames > 1:
            frames = [observation["screen"]]
            for _ in range(self._frames - 1):
                rows = self._columns["previous"][rows] % self._capacity
                frames.insert(0, self._columns["screen"].take(rows, axis=0))
            observation["screen"] = np.concatenate(frames, axis=-1)
        return observation
