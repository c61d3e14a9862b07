"""Times an ordinary pysc2 loop on the engine, and rewrites the table in docs/speed.md.

Run it as: sc2bot pysc2 scripts/benchmarks/pysc2_speed.py
"""

import random
import statistics
import time

from _tables import machine, markdown_table, replace_table
from pysc2.env import sc2_env
from pysc2.lib.actions import FUNCTIONS

STEPS, ROUNDS = 1200, 3
CASES = [
    ("CollectMineralShards", 64, False),
    ("CollectMineralShards", 64, True),
]


def play(env: sc2_env.SC2Env, size: int) -> tuple[float, float]:
    """Seconds a step, by the clock and of this process's CPU. Resets are included."""
    rng = random.Random(0)
    (time_step,) = env.reset()
    started, cpu_started = time.perf_counter(), time.process_time()
    for _ in range(STEPS):
        available = time_step.observation.available_actions
        if FUNCTIONS.Attack_screen.id in available:
            call = FUNCTIONS.Attack_screen("now", (rng.randrange(size), rng.randrange(size)))
        else:
            call = (
                FUNCTIONS.select_army("select")
                if FUNCTIONS.select_army.id in available
                else FUNCTIONS.no_op()
            )
        (time_step,) = env.step([call])
    return (time.perf_counter() - started) / STEPS, (time.process_time() - cpu_started) / STEPS


def measure(map_name: str, size: int, feature_units: bool) -> list[str]:
    interface = sc2_env.AgentInterfaceFormat(
        feature_dimensions=sc2_env.Dimensions(screen=size, minimap=64), use_feature_units=feature_units
    )
    players = [sc2_env.Agent(sc2_env.Race.terran)]
    with sc2_env.SC2Env(
        map_name=map_name, players=players, agent_interface_format=interface, step_mul=8, random_seed=0
    ) as env:
        step, own = map(statistics.median, zip(*(play(env, size) for _ in range(ROUNDS)), strict=True))
    screen = f"{size} x {size}" + (", feature units" if feature_units else "")
    return [map_name, screen, f"{1 / step:.0f}", f"{step * 1000:.2f}", f"{own * 1000:.2f} ({own / step:.0%})"]


def main() -> None:
    header = ["Map", "Screen", "Agent steps/s", "ms a step", "pysc2's own CPU time, ms"]
    table = markdown_table(header, [measure(*case) for case in CASES])
    note = f"Our server, one game, the median of {ROUNDS} rounds of {STEPS} steps. {machine()}."
    replace_table("docs/speed.md", "pysc2-loop", f"{table}\n\n{note}")


if __name__ == "__main__":
    main()
