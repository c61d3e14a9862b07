"""Measures the builtin backend through the Gymnasium VectorEnv, and writes its tables in docs/speed.md.

    python scripts/benchmarks/environment_speed.py [environments] [batches] [start]

Run it on idle cores. Each measurement has a new process, held to the stated number of cores.
"""

import argparse
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import gymnasium
import numpy as np
import psutil
from _tables import machine, markdown_table, replace_table

from sc2bot.agents.random_agent import RandomPolicy
from sc2bot.agents.scripted import scripted_policy, scripted_settings
from sc2bot.envs.factory import open_task
from sc2bot.envs.gym.defaults import v0_settings
from sc2bot.interface import MINIGAMES
from sc2bot.settings.env import EnvSettings

PAGE = "docs/speed.md"
GAMES = 64
# At least one whole episode, since a game's cost changes as it goes on.
STEPS = dict.fromkeys(MINIGAMES, 720) | {"CollectMineralsAndGas": 840, "BuildMarines": 1800}
SCALING_MAP = "DefeatRoaches"
FIRST_STEP = "import gymnasium, sc2bot; e = gymnasium.make('sc2bot/MoveToBeacon-v0'); e.reset(); e.step(0)"


def record_actions(name: str, agent: str, games: int, steps: int) -> tuple[tuple[str, ...], list[np.ndarray]]:
    """The agent's functions and actions. Playing them again from the same seed times the game alone."""
    keys = v0_settings(name)
    if agent == "scripted":
        keys |= scripted_settings(name) | {"screen_resolution": 64, "minimap_resolution": 64}
    task = open_task(name, EnvSettings(**keys), games)
    policy = scripted_policy(name, task.spec, games, 0) if agent == "scripted" else RandomPolicy(task.spec, 0)
    observation, first, actions = task.reset(0), np.ones(games, bool), []
    for _ in range(steps):
        actions.append(policy.act(observation, first).actions)
        step = task.step(actions[-1])
        observation, first = step.observation, step.terminated | step.truncated
    task.close()
    return keys["functions"], actions


def replay(name: str, functions: tuple[str, ...], actions: list[np.ndarray]) -> tuple[float, float]:
    """Agent steps a second, and the megabytes that the games add to the process."""
    warm_up = gymnasium.make_vec(f"sc2bot/{name}-v0", 1)
    warm_up.reset(seed=0)
    warm_up.close()
    memory_before = psutil.Process().memory_info().rss
    envs = gymnasium.make_vec(f"sc2bot/{name}-v0", len(actions[0]), functions=functions)
    result = envs.reset(seed=0)
    start = time.perf_counter()
    for batch in actions:
        result = envs.step(batch)
    seconds = time.perf_counter() - start
    megabytes = (psutil.Process().memory_info().rss - memory_before) / 1e6
    del result
    envs.close()
    return len(actions) * len(actions[0]) / seconds, megabytes


def on_cores(cores: int, function: Callable[..., Any], *arguments: Any) -> Any:
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, os.sched_setaffinity, (0, allowed)) as pool:
        return pool.submit(function, *arguments).result()


def environments() -> str:
    rows = []
    for name in MINIGAMES:
        plays = (record_actions(name, agent, GAMES, STEPS[name]) for agent in ("random", "scripted"))
        rows.append([name, *(f"{round(on_cores(1, replay, name, *play)[0], -2):,.0f}" for play in plays)])
    return markdown_table(["Map", "Random play, steps/s", "Scripted play, steps/s"], rows)


def batches() -> str:
    cores = len(os.sched_getaffinity(0))
    rows = []
    for games in (64, 160, 320, 640):
        play = record_actions(SCALING_MAP, "random", games, 240)
        rate, megabytes = on_cores(1, replay, SCALING_MAP, *play)
        threaded_rate, _ = on_cores(cores, replay, SCALING_MAP, *play)
        rates = (f"{round(each, -2):,.0f}" for each in (rate, threaded_rate))
        rows.append([games, *rates, f"{megabytes:.0f}", f"{megabytes / games:.2f}"])
    return markdown_table(["Games", "Steps/s, 1 core", f"Steps/s, {cores} cores", "MB", "MB a game"], rows)


def start() -> str:
    rows = []
    with tempfile.TemporaryDirectory() as cache:
        for case in ("First use, compiling", "Every later use"):
            began = time.perf_counter()
            subprocess.run(
                [sys.executable, "-c", FIRST_STEP], env=os.environ | {"XDG_CACHE_HOME": cache}, check=True
            )
            rows.append([case, f"{time.perf_counter() - began:.1f}"])
    return markdown_table(["From starting Python to the first step", "Seconds"], rows)


def main() -> None:
    tables = {table.__name__: table for table in (environments, batches, start)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(tables)}; the default is all")
    names = parser.parse_args().tables or list(tables)
    if unknown := set(names) - set(tables):
        parser.error(f"there is no table {unknown.pop()}")
    for name in names:
        replace_table(PAGE, name, f"{tables[name]()}\n\nBuiltin backend, on {machine()}.")


if __name__ == "__main__":
    main()
