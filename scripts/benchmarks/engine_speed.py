"""The engine's speed beside that of another checkout, such as the last release.

    python scripts/benchmarks/engine_speed.py OTHER_CHECKOUT

Each plays 32 games with its own random and scripted agents, and then times the engine alone on those calls:
call, advance, observe and draw. They take turns and count CPU time, so that other processes matter little.
"""

import argparse
import functools
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from _tables import ROOT, machine, markdown_table

from sc2bot.agents.random_agent import RandomPolicy
from sc2bot.agents.scripted import scripted_policy, scripted_settings
from sc2bot.engine.games import Games, layer_codes
from sc2bot.envs.factory import open_task
from sc2bot.interface import MINIGAMES, NUM_FUNCTIONS, PLAYER_COUNTERS
from sc2bot.settings.env import EnvSettings

GAMES, SIDE, STEP_MUL = 32, 64, 8
STEPS = dict.fromkeys(MINIGAMES, 480) | {"CollectMineralsAndGas": 840, "BuildMarines": 1800}
LAYERS = ("player_relative", "selected", "unit_type", "unit_hit_points")


@functools.lru_cache(1)
def record(name: str, agent: str) -> list[tuple[str, tuple]]:
    """Every call and reset that the agent's play makes of the engine."""
    log, originals = [], {method: getattr(Games, method) for method in ("call", "reset")}

    def logged(games: Games, *arguments: object, method: str) -> object:
        log.append(
            (method, tuple(np.copy(each) if isinstance(each, np.ndarray) else each for each in arguments))
        )
        return originals[method](games, *arguments)

    for method in originals:
        setattr(Games, method, functools.partialmethod(logged, method=method))
    keys = scripted_settings(name) | {"screen_resolution": SIDE, "minimap_resolution": SIDE}
    task = open_task(name, EnvSettings(**keys), GAMES)
    policy = scripted_policy(name, task.spec, GAMES, 0) if agent == "scripted" else RandomPolicy(task.spec, 0)
    observation, first = task.reset(0), np.ones(GAMES, bool)
    for _ in range(STEPS[name]):
        step = task.step(policy.act(observation, first).actions)
        observation, first = step.observation, step.terminated | step.truncated
    for method, original in originals.items():
        setattr(Games, method, original)
    return log


def steps_a_second(name: str, agent: str) -> float:
    log, games, layers = record(name, agent), Games(name, GAMES), layer_codes(LAYERS)
    available = np.empty((GAMES, NUM_FUNCTIONS), np.bool_)
    player = np.empty((GAMES, len(PLAYER_COUNTERS)), np.int32)
    images = np.empty((GAMES, len(LAYERS), SIDE, SIDE), np.int16)
    began = time.process_time()
    for method, arguments in log:
        getattr(games, method)(*arguments)
        if method == "call":
            games.advance(STEP_MUL)
            games.observe(available, player)
            games.draw(images, layers, False)
    return GAMES * STEPS[name] / (time.process_time() - began)


def ask(worker: subprocess.Popen[str], name: str, agent: str) -> float:
    assert worker.stdin and worker.stdout
    print(name, agent, file=worker.stdin, flush=True)
    return float(worker.stdout.readline())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("other", type=Path, help="the other checkout's folder")
    parser.add_argument("--maps", nargs="+", choices=MINIGAMES, default=MINIGAMES)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--worker", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.worker:
        for line in sys.stdin:
            print(steps_a_second(*line.split()), flush=True)
        return
    workers = [
        subprocess.Popen(
            [sys.executable, __file__, folder, "--worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | {"PYTHONPATH": str(folder)},
        )
        for folder in (arguments.other.resolve(), ROOT)
    ]
    rows = []
    for name in arguments.maps:
        for agent in ("random", "scripted"):
            rates = np.array(
                [[ask(worker, name, agent) for worker in workers] for _ in range(arguments.rounds)]
            )
            other, ours = np.median(rates, axis=0)
            rows.append((name, agent, f"{other:,.0f}", f"{ours:,.0f}", f"{ours / other - 1:+.0%}"))
            print(*rows[-1], file=sys.stderr)
    for worker in workers:
        worker.communicate()
    print(markdown_table(("Map", "Play", "Other, steps/s", "This, steps/s", "Change"), rows))
    print(f"\nThe median of {arguments.rounds} rounds. Builtin backend, on {machine()}.")


if __name__ == "__main__":
    main()
