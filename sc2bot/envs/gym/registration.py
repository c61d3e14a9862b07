"""Our Gymnasium ids. Registering them imports nothing but Gymnasium."""

import gymnasium

from sc2bot.interface import MINIGAME_IDS

_CARTPOLE_ID = "sc2bot/CartPoleNoVelocity-v0"


def register() -> None:
    """May be called more than once."""
    if _CARTPOLE_ID in gymnasium.registry:
        return
    gymnasium.register(_CARTPOLE_ID, "sc2bot.envs.gym.cartpole:CartPoleNoVelocity", max_episode_steps=500)
    for env_id, name in {**MINIGAME_IDS, "sc2bot/Map-v0": None}.items():
        gymnasium.register(
            env_id,
            entry_point="sc2bot.envs.gym.env:MinigameEnv",
            vector_entry_point="sc2bot.envs.gym.env:make_vector_env",
            kwargs={"minigame": name},
        )
