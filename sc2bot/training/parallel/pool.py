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
from sc2bot.training.parallel.actor import Actor, Opened, Orders, epsilon_exponent
from sc2bot.training.parallel.cluster import connected
from sc2bot.training.parallel.experience import Experience
from sc2bot.training.parallel.recipe import Recipe

QUEUE_LENGTH = 2  # messages asked of one actor and not yet read: it plays on while the learner reads one
MAX_REPLACEMENTS = 3  # of one actor, with no experience from it in between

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
class _Seat:
    """The place of one actor, and of its replacements."""

    index: int
    actor: Any = None
    calls: collections.deque[Any] = field(default_factory=collections.deque)  # unanswered, oldest first
    is_open: bool = False
    launches: int = 0
    failures: int = 0


class ActorPool:
    """Like a Task, it says what its games are. It has them once the first actor has opened its own."""

    spec: TaskSpec
    backend: str
    game: str | None
    build: str | None
    _cleanup: contextlib.ExitStack

    def __init__(
        self,
        recipe: Recipe,
        actors: int,
        address: str | None = None,
        first_step: int = 0,
        interrupted: Callable[[], bool] = lambda: False,
    ) -> None:
        self.size, self._recipe, self._first_step = actors, recipe, first_step
        self._seats = collections.deque(_Seat(index) for index in range(actors))  # longest unread first
        self._opened: Opened | None = None
        self._orders: Any = None
        with contextlib.ExitStack() as stack:
            stack.enter_context(connected(address, actors))
            stack.callback(self._dismiss_all)
            self._remote_class = ray.remote(
                num_cpus=1, scheduling_strategy="SPREAD", runtime_env={"env_vars": _ACTOR_ENVIRONMENT}
            )(Actor)
            for seat in self._seats:
                self._launch(seat)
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
        return sum(seat.is_open for seat in self._seats)

    @property
    def replaced(self) -> int:
        return sum(seat.launches - 1 for seat in self._seats)

    def publish(self, orders: Orders) -> None:
        """For all experience asked for from now on. Each node fetches them once."""
        self._orders = ray.put(orders)

    def receive(self) -> tuple[int, Experience] | None:
        """An actor's index and its next message, or None if a moment passes without one."""
        for seat in self._seats:
            while seat.is_open and len(seat.calls) < QUEUE_LENGTH:
                seat.calls.append(seat.actor.collect.remote(self._orders))
        oldest = {seat.calls[0]: seat for seat in self._seats}
        # Asked for one, Ray picks any that is ready, and a slow learner could pass an actor over for long.
        ready, _ = ray.wait(list(oldest), num_returns=len(oldest), timeout=0)
        ready = ready or ray.wait(list(oldest), timeout=_WAIT_SECONDS)[0]
        if not ready:
            return None
        seat = oldest[ready[0]]
        self._seats.remove(seat)
        self._seats.append(seat)
        try:
            answer = ray.get(seat.calls.popleft())
        except RayError as error:
            self._replace(seat, error)
            return None
        if isinstance(answer, Opened):
            self._admit(seat, answer)
            return None
        if answer.broken.any() and self.backend != "builtin":  # ours are only cut short, to stagger them
            warn(f"A game of actor {seat.index} failed, and its episode is dropped.")
        seat.failures = 0
        return seat.index, answer

    def close(self) -> None:
        self._cleanup.close()

    def _launch(self, seat: _Seat) -> None:
        # Neither a replacement nor a resumed run may play the same games over again.
        run_seed = self._recipe.config.run.seed
        seed = game_seed(Purpose.TRAINING, run_seed, self._first_step, seat.index, seat.launches)
        seat.actor, seat.is_open = self._remote_class.remote(), False
        seat.calls.clear()
        seat.calls.append(seat.actor.open.remote(self._recipe, seed, epsilon_exponent(seat.index, self.size)))
        seat.launches += 1

    def _admit(self, seat: _Seat, opened: Opened) -> None:
        seat.is_open = True
        first = self._opened = self._opened or opened
        if opened.version != __version__:
            raise UserError(
                f"Actor {seat.index} runs sc2bot {opened.version}, and the learner {__version__}. "
                "Install the same version on every node."
            )
        if (opened.game, opened.build) != (first.game, first.build):
            raise UserError(
                f"The nodes have different games: {first.game} {first.build}, and {opened.game} "
                f"{opened.build}. Install the same on every node, or choose one with --game_version."
            )

    def _replace(self, seat: _Seat, error: RayError) -> None:
        cause = error.cause if isinstance(error, RayTaskError) else error
        if isinstance(cause, UserError) and self._opened is None:
            raise UserError(str(cause)) from None
        seat.failures += 1
        if seat.failures > MAX_REPLACEMENTS:
            raise UserError(
                f"Actor {seat.index} failed again after {MAX_REPLACEMENTS} replacements, without sending any "
                f"experience. {cause if isinstance(cause, UserError) else error}"
            ) from None
        reason = str(cause).strip().partition("\n")[0] or type(cause).__name__
        warn(f"Actor {seat.index} failed, and is replaced as soon as a CPU is free. {reason}")
        ray.kill(seat.actor)
        self._launch(seat)

    def _dismiss_all(self) -> None:
        seats = [seat for seat in self._seats if seat.actor is not None]
        closing = [seat.actor.close.remote() for seat in seats if seat.is_open]
        if closing:
            ray.wait(closing, num_returns=len(closing), timeout=_CLOSE_SECONDS)
        for seat in seats:
            ray.kill(seat.actor)
