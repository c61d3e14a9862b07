"""The DQN's store of transitions.

It is a ring with one row for each observation. A row holds only the newest frame, and points to the rows
before and after it in its game; stacks of frames and sequences of steps are put together when sampled.
Rows are named by serial numbers that never repeat, so a pointer to an overwritten row can be told.
"""

import math
from typing import NamedTuple

import numpy as np

from sc2bot.agents.base import Arrays
from sc2bot.agents.dqn.sum_tree import SumTree
from sc2bot.agents.policy import Decision
from sc2bot.envs.task import ArraySpec, Observation, Step, TaskSpec
from sc2bot.errors import UserError
from sc2bot.settings.dqn import DqnSettings

_NO_ROW = -1
_SMALLEST_ERROR = 1e-3  # so that every transition keeps a chance
_LINKS = {
    "action": ArraySpec((), np.dtype(np.int32)),
    "reward": ArraySpec((), np.dtype(np.float32)),
    "terminated": ArraySpec((), np.dtype(bool)),
    "explored": ArraySpec((), np.dtype(bool)),
    "previous": ArraySpec((), np.dtype(np.int64)),  # an episode's first row points to itself
    "next": ArraySpec((), np.dtype(np.int64)),  # an episode's last row points to the next one's first
}


class Transitions(NamedTuple):
    """S sequences of T consecutive steps. Step t leads from observation t to observation t + 1."""

    observation: Observation  # [T + 1, S, ...]
    action: np.ndarray  # int32 [T, S]
    reward: np.ndarray  # float32 [T, S]
    discount: np.ndarray  # float32 [T, S]: gamma, or 0 where the step is terminal
    continues: np.ndarray  # bool [T, S]: the next step is of the same episode, and its action was not random
    weight: np.ndarray  # float32 [T, S]: the importance weight, or 0 where there is no transition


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

    def __init__(self, spec: TaskSpec, settings: DqnSettings, sees_clock: bool = False) -> None:
        self._sees_clock, self._names = sees_clock, tuple(spec.observations)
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
        self._fresh = np.zeros(0, np.int64)  # the first steps of the sequences that wait for a replay

    def __len__(self) -> int:
        return self._written - self._oldest

    @property
    def can_sample(self) -> bool:
        return self._tree.total > 0

    def start(self, observation: Observation) -> np.ndarray:
        """Stores the first observations of new episodes, and returns their tails."""
        return self._append(observation, None)

    def add(self, tails: np.ndarray, decision: Decision, step: Step) -> np.ndarray:
        """Stores one step of each game at the highest priority seen, and returns the new tails."""
        # Room is made first, so that the tails which are alive now stay so.
        ended = step.terminated | step.truncated
        self._evict(len(tails) + int(ended.sum()))
        new_tails = self._append(step.next_observation, np.where(tails >= self._oldest, tails, _NO_ROW))
        whole = ~step.broken & self._stack_is_alive(tails)
        rows = tails[whole] % self._capacity
        self._columns["action"][rows] = decision.actions[whole]
        self._columns["explored"][rows] = decision.explored is not None and decision.explored[whole]
        self._columns["reward"][rows] = step.reward[whole]
        self._columns["terminated"][rows] = step.is_terminal(self._sees_clock)[whole]
        alive = tails >= self._oldest  # also where the step is not whole, so that eviction finds what follows
        self._columns["next"][tails[alive] % self._capacity] = new_tails[alive]
        self._tree.set(rows, self._highest_priority)
        if ended.any():
            # Sequences go on into the next episode, or its first steps would be drawn less often.
            firsts = self.start({name: each[ended] for name, each in step.observation.items()})
            self._columns["next"][new_tails[ended] % self._capacity] = new_tails[ended] = firsts
        return new_tails

    def mark_fresh(self, serials: np.ndarray) -> None:
        """Notes the first steps of sequences that are now complete, and wait for their first replay."""
        if self._settings.fresh_share:
            self._fresh = np.concatenate([self._fresh[self._fresh >= self._oldest], serials])

    def sample(self, importance_exponent: float, rng: np.random.Generator) -> tuple[np.ndarray, Transitions]:
        """A batch of sequences. Some are fresh, and the rest are drawn by their first step's priority.

        Also gives the serial number of each step, [T, S], or -1 where there is no transition.
        """
        settings, columns = self._settings, self._columns
        rows = np.empty((settings.n_step + 1, settings.sequences_in_batch), np.int64)
        fresh = self._take_fresh(math.floor(settings.fresh_share * settings.sequences_in_batch), rng)
        rows[0] = np.concatenate([fresh, self._tree.sample(settings.sequences_in_batch - len(fresh), rng)])
        for t in range(settings.n_step):
            following = columns["next"][rows[t]]
            rows[t + 1] = np.where(following == _NO_ROW, rows[t], following % self._capacity)
        steps = rows[:-1]
        # A row with no priority is an episode's last or the newest, or has lost its earlier frames.
        is_transition = self._tree.priorities[steps] > 0
        continues = np.zeros_like(is_transition)
        continues[:-1] = is_transition[1:] & ~columns["explored"][steps[1:]]
        is_transition[settings.batch_size - settings.n_step * (settings.sequences_in_batch - 1) :, -1] = False
        weight = self._tree.priorities[rows[0, len(fresh) :]] ** -importance_exponent
        # Priorities played no part in drawing the fresh sequences, so there is nothing to undo for them.
        weight = np.concatenate([np.ones(len(fresh)), weight / weight.max(initial=0)])
        serials = self._oldest + (steps - self._oldest) % self._capacity
        return np.where(is_transition, serials, _NO_ROW), Transitions(
            self._observation(rows),
            columns["action"][steps],
            columns["reward"][steps],
            np.float32(settings.gamma) * ~columns["terminated"][steps],
            continues,
            (is_transition * weight).astype(np.float32),
        )

    def set_errors(self, serials: np.ndarray, errors: np.ndarray) -> None:
        """The TD errors of a sample become priorities, for those of its steps that are still kept."""
        if not self._settings.prioritized:
            return
        kept = self._stack_is_alive(serials)
        priorities = (np.abs(errors[kept]) + _SMALLEST_ERROR) ** self._settings.priority_exponent
        self._highest_priority = float(priorities.max(initial=self._highest_priority))
        self._tree.set(serials[kept] % self._capacity, priorities)

    def state(self) -> Arrays:
        """Views, not copies."""
        used = min(self._written, self._capacity)
        return {name: column[:used] for name, column in self._columns.items()} | {
            "priority": self._tree.priorities[:used],
            "extent": np.array([self._oldest, self._written, self._capacity]),
            "highest_priority": np.array(self._highest_priority),
        }

    def load(self, state: Arrays) -> None:
        """Into a smaller memory go the newest rows."""
        for name, column in self._columns.items():
            if name not in state or state[name].shape != (len(state["priority"]), *column.shape[1:]):
                raise UserError(f"The stored memory's {name} does not fit these settings.")
        oldest, self._written, stored_capacity = (int(each) for each in state["extent"])
        self._oldest = max(oldest, self._written - self._capacity)
        self._highest_priority = float(state["highest_priority"]) if self._settings.prioritized else 1.0
        serials = np.arange(self._oldest, self._written)
        source, rows = serials % stored_capacity, serials % self._capacity
        for part in np.array_split(np.arange(len(rows)), len(rows) // 4096 + 1):
            for name, column in self._columns.items():
                column[rows[part]] = state[name][source[part]]
        priorities = state["priority"][source] * self._stack_is_alive(serials)
        self._tree.set(rows, priorities if self._settings.prioritized else priorities > 0)

    def _take_fresh(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """The first rows of up to `count` fresh sequences, which are then no longer fresh."""
        if not len(self._fresh):
            return self._fresh
        can_begin = (self._fresh >= self._oldest) & (self._tree.priorities[self._fresh % self._capacity] > 0)
        taken, self._fresh = np.split(rng.permutation(self._fresh[can_begin]), [count])
        return taken % self._capacity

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
