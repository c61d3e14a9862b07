"""Keeps a number of actors at work on Ray, and replaces those that die."""

import collections
import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from sc2bot._version import __version__
from sc2bot.envs.task import TaskSpec
from sc2bot.errors import UserError, warn
from sc2bot.networks.runtime import start_tensorflow
from sc2bot.runs.seeds import Purpose, game_seed
from sc2bot.training.parallel.actor import Actor, GameInfo, LatestPolicy, epsilon_exponent
from sc2bot.training.parallel.cluster import connected
from sc2bot.training.parallel.experience import Experience
from sc2bot.training.parallel.portable_task import PortableTask

QUEUE_LENGTH = 2  # unread messages per actor, so that it plays on while the learner reads one
MAX_REPLACEMENTS = 3  # for one actor in a row, without any experience received from it

_WAIT_SECONDS = 0.2
_CLOSE_SECONDS = 10
_ACTOR_ENVIRONMENT = {
    "CUDA_VISIBLE_DEVICES": "-1",
    "TF_NUM_INTRAOP_THREADS": "1",
    "TF_NUM_INTEROP_THREADS": "1",
    # A game's client ends the game when its actor is gone. Ray would kill the client and orphan the game.
    "RAY_kill_child_processes_on_worker_exit": "0",
}


@dataclass(eq=False)
class _Slot:
    """The place of one actor, and of its replacements."""

    index: int
    actor: Any = None
    calls: collections.deque[Any] = field(default_factory=collections.deque)  # unanswered, oldest first
    is_open: bool = False
    launches: int = 0
    failures: int = 0


class ActorPool:
    """The actors of a run. It has a Task's `spec` and game details, taken from the first ready actor."""

    spec: TaskSpec
    backend: str
    game: str | None
    build: str | None
    _cleanup: contextlib.ExitStack

    def __init__(
        self,
        portable: PortableTask,
        actors: int,
        address: str | None = None,
        first_step: int = 0,
        interrupted: Callable[[], bool] = lambda: False,
    ) -> None:
        self.size, self._portable, self._first_step = actors, portable, first_step
        self._slots = collections.deque(_Slot(index) for index in range(actors))  # longest unread first
        self._opened: GameInfo | None = None
        self._policy: Any = None
        with contextlib.ExitStack() as stack:
            stack.enter_context(connected(address, actors))
            stack.callback(self._stop_all)
            self._remote_class = ray.remote(
                num_cpus=1, scheduling_strategy="SPREAD", runtime_env={"env_vars": _ACTOR_ENVIRONMENT}
            )(Actor)
            for slot in self._slots:
                self._launch(slot)
            if (room := int(ray.cluster_resources().get("CPU", 0))) < actors:
                warn(f"The cluster has CPUs for {room} of {actors} actors. The rest start as nodes join.")
            start_tensorflow()  # while the actors do the same
            while self._opened is None:
                if interrupted():
                    raise KeyboardInterrupt
                self.receive()
            self._cleanup = stack.pop_all()
        self.spec, self.backend, self.game, self.build, _ = self._opened

    @property
    def working(self) -> int:
        return sum(slot.is_open for slot in self._slots)

    @property
    def replaced(self) -> int:
        return sum(slot.launches - 1 for slot in self._slots)

    def publish(self, policy: LatestPolicy) -> None:
        """Set the weights for all experience requested from now on. Each node fetches them once."""
        self._policy = ray.put(policy)

    def receive(self) -> tuple[int, Experience] | None:
        """An actor's index and its next message, or None if a moment passes without one."""
        for slot in self._slots:
            while slot.is_open and len(slot.calls) < QUEUE_LENGTH:
                slot.calls.append(slot.actor.collect.remote(self._policy))
        oldest = {slot.calls[0]: slot for slot in self._slots}
        # Poll all actors. Asked for one, Ray picks any that is ready, and could starve the others.
        ready, _ = ray.wait(list(oldest), num_returns=len(oldest), timeout=0)
        ready = ready or ray.wait(list(oldest), timeout=_WAIT_SECONDS)[0]
        if not ready:
            return None
        slot = oldest[ready[0]]
        self._slots.remove(slot)
        self._slots.append(slot)
        try:
            answer = ray.get(slot.calls.popleft())
        except RayError as error:
            self._replace(slot, error)
            return None
        if isinstance(answer, GameInfo):
            self._check_games(slot, answer)
            return None
        if answer.broken.any() and self.backend != "builtin":  # builtin games break only to stagger
            warn(f"A game of actor {slot.index} failed, and its episode is dropped.")
        slot.failures = 0
        return slot.index, answer

    def close(self) -> None:
        self._cleanup.close()

    def _launch(self, slot: _Slot) -> None:
        # Neither a replacement nor a resumed run may play the same games over again.
        run_seed = self._portable.config.run.seed
        seed = game_seed(Purpose.TRAINING, run_seed, self._first_step, slot.index, slot.launches)
        slot.actor, slot.is_open = self._remote_class.remote(), False
        slot.calls.clear()
        slot.calls.append(
            slot.actor.open.remote(self._portable, seed, epsilon_exponent(slot.index, self.size))
        )
        slot.launches += 1

    def _check_games(self, slot: _Slot, opened: GameInfo) -> None:
        slot.is_open = True
        first = self._opened = self._opened or opened
        if opened.version != __version__:
            raise UserError(
                f"Actor {slot.index} runs sc2bot {opened.version}, and the learner {__version__}. "
                "Install the same version on every node."
            )
        if (opened.game, opened.build) != (first.game, first.build):
            raise UserError(
                f"The nodes have different games: {first.game} {first.build}, and {opened.game} "
                f"{opened.build}. Install the same on every node, or choose one with --game_version."
            )

    def _replace(self, slot: _Slot, error: RayError) -> None:
        cause = error.cause if isinstance(error, RayTaskError) else error
        if isinstance(cause, UserError) and self._opened is None:
            raise UserError(str(cause)) from None
        slot.failures += 1
        if slot.failures > MAX_REPLACEMENTS:
            raise UserError(
                f"Actor {slot.index} failed again after {MAX_REPLACEMENTS} replacements, without sending any "
                f"experience. {cause if isinstance(cause, UserError) else error}"
            ) from None
        reason = str(cause).strip().partition("\n")[0] or type(cause).__name__
        warn(f"Actor {slot.index} failed, and is replaced as soon as a CPU is free. {reason}")
        ray.kill(slot.actor)
        self._launch(slot)

    def _stop_all(self) -> None:
        slots = [slot for slot in self._slots if slot.actor is not None]
        closing = [slot.actor.close.remote() for slot in slots if slot.is_open]
        if closing:
            ray.wait(closing, num_returns=len(closing), timeout=_CLOSE_SECONDS)
        for slot in slots:
            ray.kill(slot.actor)
