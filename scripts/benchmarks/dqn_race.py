"""Races the default DQN to 100 on CollectMineralShards, and rewrites the table in docs/speed.md.

Usage: python scripts/benchmarks/dqn_race.py
Run it on idle cores, with the `benchmark` extra installed. It takes about 15 minutes.

Each contender trains in a fresh process, one after the other. The exit status is 1 if sc2bot needs over
a tenth of the time of the fastest of the others.
"""

import math
import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from _sb3 import in_fresh_process, sb3_name
from _tables import machine, markdown_table, replace_table
from _training import start_dqn

MAP, GOAL, EPISODES, LEAD = "CollectMineralShards", 100, 100, 10
GAMES, SLICE_STEPS = 32, 8192
SCREEN = {
    "screen_resolution": 24,
    "screen_window": (1, 1, 23, 17),
    "screen_layers": ("neutral", "own", "selected"),
}
TASKS = {
    "DQN": SCREEN | {"functions": ("select_army", "Move_screen")},
    "MaskablePPO": SCREEN | {"functions": ("select_point", "Move_screen"), "click_masks": True},
}
CONVS = (8, 5, 1), (8, 3, 2), (8, 3, 4)
ATTEMPTS: list[tuple[str, dict[str, Any]]] = [
    ("DQN", {"learning_rate": 1e-3, "gamma": 0.8, "n_steps": 2}),
    ("MaskablePPO", {"learning_rate": 3e-3, "gamma": 0.85, "n_epochs": 1}),
]


class Race(NamedTuple):
    seconds: float  # of training, without the evaluations
    steps: int
    score: float  # the best evaluation's


def race(train: Callable[[], int], settings: Any, policy_for: Callable[[Any], Any], limit: float) -> Race:
    """Trains in slices until an evaluation reaches the goal. `train` returns the steps so far."""
    from sc2bot.agents.episodes import play
    from sc2bot.envs.catalog import find_env
    from sc2bot.envs.factory import open_task
    from sc2bot.runs.seeds import Purpose, game_seed

    task = open_task(find_env(MAP), settings.model_copy(update={"randomize": False}), EPISODES)
    seconds, steps, best, evaluated_at = 0.0, 0, -math.inf, 0.0
    while best < GOAL and seconds < limit:
        begun = time.monotonic()
        steps = train()
        seconds += time.monotonic() - begun
        if seconds >= min(1.1 * evaluated_at, limit):
            scores = play(task, policy_for(task.spec.codec), EPISODES, game_seed(Purpose.TEST, 0))
            best, evaluated_at = max(best, float(np.mean(scores))), seconds
    return Race(seconds, steps, best)


def our_race() -> Race:
    config, agent, train = start_dqn({"env": MAP})
    return race(lambda: train(SLICE_STEPS), config.env_settings, lambda _: agent.policy(EPISODES, 0, 0), 600)


def rival_race(algorithm: str, options: dict[str, Any], limit: float) -> Race:
    from _sb3_on_minigames import Greedy, learner, on_best_threads

    from sc2bot.settings.env import EnvSettings

    task = TASKS[algorithm]
    model = on_best_threads(lambda: learner(algorithm, MAP, task, GAMES, CONVS, **options), 2048)
    return race(
        lambda: model.learn(SLICE_STEPS, reset_num_timesteps=False).num_timesteps,
        EnvSettings(**task),
        lambda codec: Greedy(model, codec),
        limit,
    )


def main() -> int:
    rival, ours = sb3_name(), in_fresh_process(our_race)
    races = {("sc2bot's DQN", "The default"): ours}
    for algorithm, options in ATTEMPTS:
        settings = ", ".join(f"{key} {each}" for key, each in options.items())
        races[algorithm, settings] = in_fresh_process(rival_race, algorithm, options, LEAD * ours.seconds)
    rows = [
        [*names, f"{seconds:.0f}{', cut off' * (score < GOAL)}", f"{steps:,}", f"{score:.1f}"]
        for names, (seconds, steps, score) in races.items()
    ]
    table = markdown_table(["Agent", "Settings", f"Seconds to {GOAL}", "Steps", "Best score"], rows)
    replace_table("docs/speed.md", "race", f"{table}\n\n{rival}; `builtin` backend; {machine()}.")
    fastest_rival = min(each.seconds for each in list(races.values())[1:])
    return 0 if ours.score >= GOAL and LEAD * ours.seconds <= fastest_rival else 1


if __name__ == "__main__":
    sys.exit(main())
