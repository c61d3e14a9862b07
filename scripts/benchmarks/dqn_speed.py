"""Times the DQN's steps, on more cores and beside Stable-Baselines3, and rewrites docs/speed.md's tables.

Usage: python scripts/benchmarks/dqn_speed.py
Run it on two or more idle cores, with the `benchmark` extra installed. It takes about 4 minutes.

Each measurement has a fresh process. The exit status is 1 if a second core gives less than 1.6 times the
steps a second on a map, or if the same work makes less than 1.5 times Stable-Baselines3's.
"""

import math
import os
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from _sb3 import in_fresh_process, sb3_name
from _tables import machine, markdown_table, replace_table
from _training import start_dqn

CORES_GOAL, RIVAL_GOAL = 1.6, 1.5
DEFAULT_MAPS = "CollectMineralShards", "DefeatZerglingsAndBanelings", "BuildMarines"
ROLLOUT = 8192  # the default agent's
MAP, GAMES, WARM_UP_STEPS, TIMED_STEPS = "MoveToBeacon", 32, 2048, 16_384
GAME = {
    "screen_resolution": 24,
    "screen_window": (1, 1, 23, 17),
    "screen_layers": ("neutral", "selected"),
    "functions": ("select_army", "Move_screen"),
}
ONE_THREAD = "TF_NUM_INTRAOP_THREADS"
WIDTHS = 16, 32
BATCH, LEARN_FREQ = 64, 32
# The textbook DQN, which is what Stable-Baselines3 has.
SAME_WORK = GAME | {
    "trunk": [{"kind": "conv", "filters": width} for width in WIDTHS],
    "map_head": [],
    "other_head": [{"kind": "global_pool"}],
    "xla": False,
    "num_envs": GAMES,
    "batch_size": BATCH,
    "learn_freq": LEARN_FREQ,
    "n_step": 1,
    "double_q": False,
    "dueling": False,
    "prioritized": False,
    "mirror": "none",
    "explore_step": 0,  # so that both pick actions with the network at every step
    "final_epsilon": 0,
}


def seconds_for(work: Callable[[], object], repeats: int = 1) -> float:
    begun = time.monotonic()
    for _ in range(repeats):
        work()
    return (time.monotonic() - begun) / repeats


def default_speed(name: str, cores: int) -> float:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])
    _, _, train = start_dqn({"env": name})
    train(2 * ROLLOUT)
    return ROLLOUT / seconds_for(lambda: train(ROLLOUT), 12)


def sc2bot_speed(environment: dict[str, str]) -> tuple[float, int, float, float]:
    """Steps a second, weights, and the FLOP a second of an update and of a large matrix product."""
    os.environ.update(environment)
    _, agent, train = start_dqn({"env": MAP} | SAME_WORK, MAP)
    import tensorflow as tf

    train(WARM_UP_STEPS)
    rate = TIMED_STEPS / seconds_for(lambda: train(TIMED_STEPS))
    _, batch = agent.memory.sample(BATCH, 1, np.random.default_rng(0))
    height, width, planes = agent.spec.observations["screen"].shape
    first, rest = 9 * planes * WIDTHS[0], 9 * WIDTHS[0] * WIDTHS[1] + WIDTHS[1]
    # Two forward passes and the weights' gradients; and the inputs' gradients, past the first layer.
    work = 2 * BATCH * height * width * (3 * first + 4 * rest)
    update = work / seconds_for(lambda: agent.learner.update(batch, 1e-4), 100)
    matrix = tf.random.normal([2048, 2048])
    product = 2 * 2048**3 / min(seconds_for(lambda: (matrix @ matrix).numpy()) for _ in range(8))
    return rate, sum(math.prod(each.shape) for each in agent.learner.online.variables), update, product


def rival_speed() -> tuple[float, int]:
    from _sb3_on_minigames import learner, on_best_threads

    def new() -> Any:
        options = {"exploration_initial_eps": 0, "exploration_final_eps": 0}
        return learner(
            "DQN", MAP, GAME, GAMES, [(width, 3, 1) for width in WIDTHS], batch_size=BATCH, **options
        )

    model = on_best_threads(new, WARM_UP_STEPS)
    model.learn(WARM_UP_STEPS)
    rate = TIMED_STEPS / seconds_for(lambda: model.learn(TIMED_STEPS, reset_num_timesteps=False))
    return rate, sum(each.numel() for each in model.q_net.parameters())


def on_more_cores(where: str) -> bool:
    rows, gains = [], []
    for name in DEFAULT_MAPS:
        one, two = (in_fresh_process(default_speed, name, cores) for cores in (1, 2))
        rows.append([name, f"{one:,.0f}", f"{two:,.0f}", f"{two / one:.2f}"])
        gains.append(two / one)
    table = markdown_table(["Map", "Steps/s, 1 core", "Steps/s, 2 cores", "Times"], rows)
    replace_table("docs/speed.md", "cores", f"{table}\n\n{where}")
    return min(gains) >= CORES_GOAL


def beside_rival(rival: str, where: str) -> bool:
    usual, our_weights, update, product = in_fresh_process(sc2bot_speed, {})
    tuned, _, tuned_update, _ = in_fresh_process(sc2bot_speed, {ONE_THREAD: "1"})
    theirs, their_weights = in_fresh_process(rival_speed)
    ours, update = max((usual, update), (tuned, tuned_update))
    rows = [
        [name, f"{weights:,}", f"{rate:,.0f}", f"{rate / theirs:.2f}"]
        for name, weights, rate in (
            ("sc2bot", our_weights, usual),
            (f"sc2bot with `{ONE_THREAD}=1`", our_weights, tuned),
            (f"{rival}, on its faster thread count", their_weights, theirs),
        )
    ]
    share = (
        f"Our faster update runs at {update / 1e9:.0f} GFLOP/s, which is {update / product:.0%} of the "
        f"{product / 1e9:.0f} GFLOP/s at which TensorFlow multiplies two 2048 x 2048 matrices."
    )
    table = markdown_table(["Library", "Weights", "Steps/s", "Times"], rows)
    replace_table("docs/speed.md", "speed", f"{table}\n\n{share} {where}")
    return ours >= RIVAL_GOAL * theirs


def main() -> int:
    rival, where = sb3_name(), f"`builtin` backend; {machine()}."
    return 0 if all([on_more_cores(where), beside_rival(rival, where)]) else 1


if __name__ == "__main__":
    sys.exit(main())
