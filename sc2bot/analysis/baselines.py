"""Baseline scores: our random and scripted agents', and published ones from the real game."""

import contextlib

import numpy as np

from sc2bot.agents.episodes import games_for, play
from sc2bot.envs.catalog import EnvName, find_env
from sc2bot.envs.factory import open_task
from sc2bot.interface import MINIGAMES
from sc2bot.runs.changes import EPISODE_KEYS
from sc2bot.runs.seeds import Purpose, game_seed
from sc2bot.settings.env import EnvSettings
from sc2bot.training.baseline_agents import baseline_policy, baseline_settings

# Mean scores on the real game: Vinyals et al. 2017, arXiv 1708.04782, Table 1, in the order of MINIGAMES.
_TABLE = {
    "DeepMind's best agent": (26, 104, 49, 101, 96, 3978, 8),
    "GrandMaster": (28, 177, 61, 215, 727, 7566, 133),
}
PUBLISHED_PROTOCOL = {"step_mul": 8, "game_steps_per_episode": 0}
PUBLISHED: dict[str, dict[str, float]] = {
    name: {player: scores[column] for player, scores in _TABLE.items()}
    for column, name in enumerate(MINIGAMES)
}


def baseline_scores(
    env: EnvName | str, game: EnvSettings | None = None, episodes: int = 100, seed: int = 0
) -> dict[str, float]:
    """The mean scores of the random and scripted agents, on tasks that need no real game.

    Both take their step_mul, episode length and rules from `game`. The random agent also takes its actions.
    """
    env = env if isinstance(env, EnvName) else find_env(env)
    if env.kind == "installed_map":
        return {}
    shared = game.model_dump(exclude={"backend"}) if game else {}
    asked = {"random": shared}
    if env.kind == "minigame":
        asked["scripted"] = {key: shared[key] for key in (*EPISODE_KEYS, "randomize") if key in shared}
    means, seed = {}, game_seed(Purpose.TEST, seed)
    for agent, given in asked.items():
        settings = baseline_settings(agent, env, given)
        with contextlib.closing(open_task(env, settings, games_for(episodes, settings))) as task:
            means[agent] = float(np.mean(play(task, baseline_policy(agent, env, task, seed), episodes, seed)))
    return means
