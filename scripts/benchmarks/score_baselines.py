"""Plays the random and scripted agents on each minigame, and writes their table in docs/environments.md."""

import math

from _tables import markdown_table, replace_table

import sc2bot
from sc2bot.interface import MINIGAMES

EPISODES = 100


def score(name: str, agent: str) -> str:
    result = sc2bot.evaluate(env=name, agent=agent, episodes=EPISODES)
    return f"{result.mean:.1f} ± {1.96 * result.std / math.sqrt(EPISODES):.1f}"


def main() -> None:
    rows = [[name, score(name, "random"), score(name, "scripted")] for name in MINIGAMES]
    note = f"Means of {EPISODES} episodes with 95% intervals, on the builtin backend."
    replace_table(
        "docs/environments.md",
        "baselines",
        f"{markdown_table(['Map', 'Random', 'Scripted'], rows)}\n\n{note}",
    )


if __name__ == "__main__":
    main()
