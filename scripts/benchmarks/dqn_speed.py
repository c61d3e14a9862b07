"""Times the DQN on MoveToBeacon beside Stable-Baselines3, and rewrites the tables in docs/speed.md.

Usage: python scripts/benchmarks/dqn_speed.py
Run it on idle cores, with the `benchmark` extra installed. It takes about 5 minutes.

Each contender trains in a fresh process, one after the other. The exit status is 1 if sc2bot makes less
than 1.5 times Stable-Baselines3's steps a second, or needs over a fifth of its time to reach 25.
"""

import math
import os
import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from _sb3 import in_fresh_process, sb3_name
from _tables import machine, markdown_table, replace_table

MAP, GOAL, EPISODES = "MoveToBeacon", 25, 100
SPEED_GOAL, TIME_GOAL, CUT_OFF = 1.5, 1 / 5, 10
GAMES, WARM_UP_STEPS, TIMED_STEPS, SLICE_STEPS = 32, 2048, 16_384, 2048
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
# The filters of one 5 x 5 convolution, and the algorithm's settings.
ATTEMPTS: list[tuple[str, int, dict[str, Any]]] = [
    ("DQN", 4, {"learning_rate": 3e-3, "gamma": 0.9, "n_steps": 3}),
    ("DQN", 16, {"learning_rate": 1e-3, "gamma": 0.8, "n_steps": 5}),
    ("PPO", 4, {"learning_rate": 5e-3, "gamma": 0.9, "n_epochs": 2}),
    ("PPO", 16, {"learning_rate": 2e-3, "gamma": 0.9, "n_epochs": 4}),
]


class Race(NamedTuple):
    seconds: float  # of training, without the evaluations
    steps: int
    score: float  # the best evaluation's


def race(train: Callable[[], int], evaluate: Callable[[], float], limit: float) -> Race:
    """Trains in slices until an evaluation reaches the goal. `train` returns the steps so far."""
    seconds, steps, best, evaluated_at = 0.0, 0, -math.inf, 0.0
    while best < GOAL and seconds < limit:
        begun = time.monotonic()
        steps = train()
        seconds += time.monotonic() - begun
        if seconds >= min(1.15 * evaluated_at, limit):
            best, evaluated_at = max(best, evaluate()), seconds
    return Race(seconds, steps, best)


def score(settings: Any, policy: Any) -> float:
    from sc2bot.agents.episodes import play
    from sc2bot.envs.catalog import find_env, open_task
    from sc2bot.runs.seeds import Purpose, game_seed

    task = open_task(find_env(MAP), settings, EPISODES)
    return float(np.mean(play(task, policy, EPISODES, game_seed(Purpose.TEST, 0))))


def start_sc2bot(settings: dict[str, Any]) -> tuple[Any, Any, Callable[[int], int]]:
    """The config, the agent, and a function that trains it for some more steps."""
    from sc2bot.agents.registry import build_agent
    from sc2bot.envs.catalog import open_task
    from sc2bot.runs.config import from_flags, read_config, resolve
    from sc2bot.training.loop import LocalDriver

    config = resolve([read_config(MAP, "dqn"), from_flags({"env": MAP} | settings)])
    task = open_task(config.env, config.env_settings, config.run.num_envs)
    agent = build_agent("dqn", task.spec, config.agent_settings, config.run)
    driver = LocalDriver(agent, task, 0)

    def train(steps: int) -> int:
        end = agent.steps + steps
        while agent.steps < end:
            driver.advance()
        return agent.steps

    return config, agent, train


def seconds_for(work: Callable[[], object], repeats: int = 1) -> float:
    begun = time.monotonic()
    for _ in range(repeats):
        work()
    return (time.monotonic() - begun) / repeats


def sc2bot_speed(environment: dict[str, str]) -> tuple[float, int, float, float]:
    """Steps a second, weights, and the FLOP a second of an update and of a large matrix product."""
    os.environ.update(environment)
    _, agent, train = start_sc2bot(SAME_WORK)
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


def sc2bot_race() -> Race:
    config, agent, train = start_sc2bot({})
    return race(
        lambda: train(SLICE_STEPS), lambda: score(config.env_settings, agent.policy(EPISODES, 0, 0)), 600
    )


def rival_speed() -> tuple[float, int]:
    from _sb3_on_minigames import learner, on_best_threads

    def new() -> Any:
        options = {"exploration_initial_eps": 0, "exploration_final_eps": 0}
        return learner("DQN", MAP, GAME, GAMES, WIDTHS, 3, batch_size=BATCH, **options)

    model = on_best_threads(new, WARM_UP_STEPS)
    model.learn(WARM_UP_STEPS)
    rate = TIMED_STEPS / seconds_for(lambda: model.learn(TIMED_STEPS, reset_num_timesteps=False))
    return rate, sum(each.numel() for each in model.q_net.parameters())


def rival_race(algorithm: str, filters: int, options: dict[str, Any], limit: float) -> Race:
    from _sb3_on_minigames import Greedy, learner, on_best_threads

    from sc2bot.settings.env import EnvSettings

    model = on_best_threads(
        lambda: learner(algorithm, MAP, GAME, GAMES, (filters,), 5, **options), SLICE_STEPS
    )
    return race(
        lambda: model.learn(SLICE_STEPS, reset_num_timesteps=False).num_timesteps,
        lambda: score(EnvSettings(**GAME), Greedy(model)),
        limit,
    )


def main() -> int:
    rival, where = sb3_name(), f"`builtin` backend; {machine()}."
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

    races = {("sc2bot's DQN", f"`--config={MAP}`"): (first := in_fresh_process(sc2bot_race))}
    for algorithm, filters, options in ATTEMPTS:
        settings = ", ".join([f"{filters} filters", *(f"{key} {each}" for key, each in options.items())])
        races[f"{rival}, {algorithm}", settings] = in_fresh_process(
            rival_race, algorithm, filters, options, CUT_OFF * first.seconds
        )
    rows = [
        [
            *names,
            f"{each.seconds:.1f}{', cut off' * (each.score < GOAL)}",
            f"{each.steps:,}",
            f"{each.score:.1f}",
        ]
        for names, each in races.items()
    ]
    table = markdown_table(["Agent", "Settings", "Seconds to 25", "Steps", "Best score"], rows)
    replace_table("docs/speed.md", "race", f"{table}\n\n{where}")
    fastest_rival = min(each.seconds for each in list(races.values())[1:])
    won = first.score >= GOAL and first.seconds <= TIME_GOAL * fastest_rival
    return 0 if won and ours >= SPEED_GOAL * theirs else 1


if __name__ == "__main__":
    sys.exit(main())
