"""Measures how actors scale and what one learner can take, and rewrites the tables in docs/speed.md.

Usage: python scripts/benchmarks/scaling.py    (on idle cores, on Linux; about four minutes)

It moves itself into a network namespace that has only loopback. The exit status is 1 if four actors
collect less than 3.4 times what one does, or if the learner's process keeps growing.
"""

import contextlib
import itertools
import os
import pickle
import statistics
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

import psutil
from _tables import machine, markdown_table, replace_table

from sc2bot.agents.dqn.replay_buffer import memory_bytes
from sc2bot.agents.registry import build_agent
from sc2bot.envs.task import Task
from sc2bot.runs.config import Config, from_flags, read_config, resolve
from sc2bot.training.parallel.actor import Actor, LatestPolicy
from sc2bot.training.parallel.apex import ApexDriver
from sc2bot.training.parallel.cluster import connected
from sc2bot.training.parallel.pool import ActorPool
from sc2bot.training.parallel.portable_task import PortableTask

PAGE = "docs/speed.md"
REAL_GAME_RATE = 250
GOAL = 3.4
FLAT_GROWTH = 200  # bytes a step at full speed; a kept message costs over 1,000
SMALL_MEMORY = 2_000  # full before the measuring begins
SETTLING_STEPS = 800_000  # until then the learner's process grows by some 60 MB
MIN_UPDATES = 20  # fewer say little about the steps between them
SIZED_MAPS = ("MoveToBeacon", "CollectMineralShards", "DefeatRoaches")
GIGABIT_BYTES = 125e6


class SlowTask(PortableTask):
    """Each step waits until it has taken as long as the real game's."""

    def open(self, scratch: Path) -> Task:
        task = super().open(scratch)
        step = task.step

        def slow_step(actions: Any) -> Any:
            ends = time.perf_counter() + 1 / REAL_GAME_RATE
            result = step(actions)
            time.sleep(max(ends - time.perf_counter(), 0))
            return result

        task.step = slow_step
        return task


class Collection(NamedTuple):
    rate: float
    steps: int
    updates: int
    idle: float
    first_bytes: int
    last_bytes: int


class Echo:
    """In place of a pool: the same few messages again and again, so that the learner never waits."""

    working, replaced = 1, 0

    def __init__(self, messages: list[Any]) -> None:
        self._messages = itertools.cycle(pickle.dumps(each) for each in messages)

    def publish(self, policy: LatestPolicy) -> None:
        pickle.dumps(policy)

    def receive(self) -> tuple[int, Any]:
        return 0, pickle.loads(next(self._messages))


def configure(env: str, **settings: Any) -> Config:
    return resolve([from_flags({"env": env, "mem_size": SMALL_MEMORY, "training_start": 0} | settings)])


def collect(portable: PortableTask, actors: int, seconds: float, settling: int = 0) -> Collection:
    config, process = portable.config, psutil.Process()
    with contextlib.closing(ActorPool(portable, actors)) as pool:
        agent = build_agent("dqn", pool.spec, config.agent_settings, config.run)
        driver = ApexDriver(agent, pool)
        while pool.working < actors:
            driver.advance()
        # Past the compiling and the queues that filled meanwhile.
        warm = agent.steps + max(settling, SMALL_MEMORY * (actors + 1) // 2)
        while agent.steps < warm:
            driver.advance()

        driver.metrics()
        steps, updates, first_bytes = agent.steps, agent.updates, process.memory_info().rss
        began, arrivals = time.monotonic(), {}
        while time.monotonic() - began < seconds:
            driver.advance()
            arrivals.setdefault(agent.steps, time.monotonic() - began)
        # Steps arrive in bursts, so a line through all of them is truer than one through the two ends.
        seconds_per_step = statistics.linear_regression(list(arrivals), list(arrivals.values())).slope
        idle = driver.metrics()["learner_idle"]
        last_bytes = process.memory_info().rss
        return Collection(
            1 / seconds_per_step, agent.steps - steps, agent.updates - updates, idle, first_bytes, last_bytes
        )


def learner_rate(driver: ApexDriver, agent: Any, seconds: float) -> float:
    steps, began = agent.steps, time.perf_counter()
    while (elapsed := time.perf_counter() - began) < seconds:
        driver.advance()
    return (agent.steps - steps) / elapsed


def size(env: str) -> list[str]:
    """A map's measured ceilings."""
    config = configure(env, **read_config("few_steps", "dqn").data)
    with contextlib.closing(Actor()) as actor:
        spec = actor.open(PortableTask.of(config), 0, 1.0).spec
        agent = build_agent("dqn", spec, config.agent_settings, config.run)
        policy = LatestPolicy(agent.policy_state(), steps=0)
        messages = [actor.collect(policy) for _ in range(2)]
    sent = len(pickle.dumps(messages[1])) / messages[1].actions.size
    driver = ApexDriver(agent, Echo(messages))
    while agent.updates < 3:
        driver.advance()
    learning = learner_rate(driver, agent, 3)
    agent.settings = agent.settings.model_copy(update={"training_start": 10**12})
    storing = learner_rate(driver, agent, 1)
    return [
        env,
        f"{sent:,.0f}",
        f"{memory_bytes(agent.spec, 1):,.0f}",
        f"{len(pickle.dumps(policy)) / 1000:,.0f}",
        str(config.agent_settings.learn_freq),
        f"{learning / config.agent_settings.learn_freq:,.0f}",
        *(
            f"{rate:,.0f} ({rate // REAL_GAME_RATE:,.0f})"
            for rate in (learning, storing, GIGABIT_BYTES / sent)
        ),
    ]


def enter_namespace() -> None:
    if [name for name, each in psutil.net_if_stats().items() if each.isup] == ["lo"]:
        return
    unshare = ["unshare", "-n", *([] if os.geteuid() == 0 else ["-r"])]
    os.execvp("unshare", [*unshare, "sh", "-c", 'ip link set lo up && exec "$@"', "sh", *sys.orig_argv])


def main() -> int:
    enter_namespace()
    slowed = SlowTask.of(configure("MoveToBeacon", num_envs=1))
    fast = PortableTask.of(configure("MoveToBeacon", num_envs=32))
    with connected(None, 4):
        one, four = collect(slowed, 1, 12), collect(slowed, 4, 20)
        unslowed = collect(fast, 2, 20, SETTLING_STEPS)
    runs = [
        (1, "1, slowed", one),
        (4, "1, slowed", four),
        (2, f"{fast.config.run.num_envs}, not slowed", unslowed),
    ]
    header = ["Actors", "Games each", "Steps/s", "Times one actor", "Steps per update", "Learner idle"]
    rows = [
        [
            actors,
            games,
            f"{run.rate:,.0f}",
            "" if run is unslowed else f"{run.rate / one.rate:.2f}",
            f"{run.steps / run.updates:.1f}" if run.updates >= MIN_UPDATES else "",
            f"{run.idle:.0%}",
            f"{run.first_bytes / 1e6:,.0f} to {run.last_bytes / 1e6:,.0f} over {run.steps:,} steps",
        ]
        for actors, games, run in runs
    ]
    where = f"`builtin` backend; {machine()}."
    replace_table(PAGE, "actors", f"{markdown_table([*header, 'Learner process, MB'], rows)}\n\n{where}")

    rows = [size(env) for env in SIZED_MAPS]
    header = [
        "Map",
        "Bytes sent",
        "Bytes stored",
        "Weights, KB",
        "`learn_freq`",
        "Updates/s",
        "Learning",
        "Storing",
        "1 Gbit/s",
    ]
    replace_table(PAGE, "sizing", f"{markdown_table(header, rows)}\n\n{where}")

    is_flat = unslowed.last_bytes - unslowed.first_bytes < FLAT_GROWTH * unslowed.steps
    return 0 if four.rate >= GOAL * one.rate and is_flat else 1


if __name__ == "__main__":
    sys.exit(main())
