"""A task that needs memory, for checking recurrent agents."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.envs.classic_control import CartPoleEnv

_POSITION_AND_ANGLE = slice(0, None, 2)


class CartPoleNoVelocity(CartPoleEnv):
    """CartPole showing only the cart's position and the pole's angle."""

    def __init__(self, render_mode: str | None = None) -> None:
        super().__init__(render_mode=render_mode)
        assert isinstance(self.observation_space, spaces.Box)
        high = self.observation_space.high[_POSITION_AND_ANGLE]
        self.observation_space = spaces.Box(-high, high, dtype=np.float32)

    def reset(self, *, seed: int | None = None, options: dict | None = None) -> tuple[np.ndarray, dict]:
        state, info = super().reset(seed=seed, options=options)
        return state[_POSITION_AND_ANGLE], info

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict]:
        state, reward, terminated, truncated, info = super().step(action)
        return state[_POSITION_AND_ANGLE], reward, terminated, truncated, info
