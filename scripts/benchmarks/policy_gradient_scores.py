"""Trains and tests every row of the scores table in docs/policy-gradients.md, and rewrites the table.

Usage: python scripts/benchmarks/policy_gradient_scores.py [WORD...]

With words, it runs only the rows whose agent or task has one of them. Runs and their results are kept in
benchmarks/policy-gradients/, under a digest of their settings. So a stopped script goes on where it was, and
a changed config is run anew. After a change of code, delete that folder to measure again.
The table is written once every row has its results.
The exit status is 1 if a run misses its goal.
"""

import hashlib
import json
import sys
from pathlib import Path
from typing import Any, NamedTuple

from _tables import ROOT, machine, markdown_table, replace_table

import sc2bot
from sc2bot.runs.config import from_flags, read_config, resolve
from sc2bot.runs.metrics import read_metrics
from sc2bot.storage import atomic_write

SEEDS = (0, 1, 2)
EPISODES = 100
RUNS = ROOT / "benchmarks" / "policy-gradients"
NO_VELOCITY = "sc2bot/CartPoleNoVelocity-v0"


class Row(NamedTuple):
    title: str
    agent: str
    env: str
    goal: float | None
    max_steps: int | None = None
    max_minutes: float | None = None
    config: str | None = None
    lstm_units: int | None = None

    def flags(self, seed: int) -> dict[str, Any]:
        memory = {} if self.lstm_units is None else {"lstm_units": self.lstm_units}
        return {"env": self.env, "agent": self.agent, "seed": seed, **memory}


ROWS = [
    Row("REINFORCE", "reinforce", "CartPole-v1", 475, 500_000),
    Row("A2C", "a2c", "CartPole-v1", 475, 500_000),
    Row("A3C, 4 threads", "a3c", "CartPole-v1", 475, 500_000),
    Row("A2C", "a2c", "Acrobot-v1", -100, 500_000),
    Row("PPO clipped", "ppo", "CartPole-v1", 495, 100_000),
    Row("PPO KL", "ppo", "CartPole-v1", 495, 100_000, config="kl"),
    Row("PPO clipped", "ppo", "Pendulum-v1", -200, 300_000),
    Row("PPO KL", "ppo", "Pendulum-v1", -200, 300_000, config="kl"),
    Row("PPO clipped", "ppo", "LunarLander-v3", 200, 1_000_000),
    Row("PPO recurrent", "ppo", NO_VELOCITY, 450, 200_000),
    Row("PPO without memory", "ppo", NO_VELOCITY, None, lstm_units=0),
    Row("DQN", "dqn", "CartPole-v1", 475, 100_000),
    Row("DQN", "dqn", "Acrobot-v1", -100, 100_000),
    Row("PPO clipped", "ppo", "MoveToBeacon", 25, max_minutes=10),
]


def folder_of(row: Row, seed: int) -> Path:
    named = [read_config(row.config, row.agent)] if row.config else []
    config = resolve([*named, from_flags(row.flags(seed))])
    digest = hashlib.sha256(json.dumps(config.flat(), sort_keys=True).encode()).hexdigest()[:8]
    return RUNS / f"{config.env.label}-{row.agent}-seed{seed}-{digest}"


def stored_result(row: Row, seed: int) -> dict[str, Any] | None:
    path = folder_of(row, seed) / "result.json"
    return json.loads(path.read_text()) if path.exists() else None


def run(row: Row, seed: int) -> dict[str, Any]:
    folder, minutes = folder_of(row, seed), row.max_minutes
    if minutes and (earlier := read_metrics(folder)):
        minutes = max(minutes - earlier[-1]["seconds"] / 60, 1e-3)
    trained = sc2bot.train(
        save_dir=folder, config=row.config, max_minutes=minutes, quiet=True, **row.flags(seed)
    )
    tested = sc2bot.evaluate(folder, episodes=EPISODES)
    result = {
        "score": tested.mean,
        "backend": tested.backend,
        "steps": trained.steps,
        "seconds": trained.seconds,
    }
    with atomic_write(folder / "result.json") as file:
        file.write(json.dumps(result).encode())
    return result


def meets_goal(row: Row, result: dict[str, Any]) -> bool:
    in_steps = row.max_steps is None or result["steps"] <= row.max_steps
    return row.goal is None or (result["score"] >= row.goal and in_steps)


def cells(row: Row, results: list[Any]) -> list[str]:
    within = f"{row.max_steps:,} steps" if row.max_steps else f"{row.max_minutes} minutes"
    steps = max(each["steps"] for each in results)
    return [
        row.title,
        row.env,
        results[0]["backend"],
        "none" if row.goal is None else f"{row.goal} within {within}",
        f"{steps:,}",
        *(f"{each['score']:.1f}" + ("" if meets_goal(row, each) else " (missed)") for each in results),
    ]


def main(words: list[str]) -> int:
    chosen = [
        row for row in ROWS if not words or any(w.lower() in f"{row.agent} {row.env}".lower() for w in words)
    ]
    if not chosen:
        raise SystemExit(__doc__)
    all_met = True
    for row in chosen:
        for seed in SEEDS:
            result = stored_result(row, seed) or run(row, seed)
            all_met &= meets_goal(row, result)
            print(f"{row.title} on {row.env}, seed {seed}: {result}", flush=True)

    results = [[stored_result(row, seed) for seed in SEEDS] for row in ROWS]
    if all(map(all, results)):
        header = ["Agent", "Task", "Backend", "Goal", "Steps", *(f"Seed {seed}" for seed in SEEDS)]
        table = markdown_table(header, map(cells, ROWS, results))
        replace_table("docs/policy-gradients.md", "scores", f"{table}\n\nMeasured on {machine()}.")
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
