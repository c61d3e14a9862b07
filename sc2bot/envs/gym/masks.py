"""Puts a mask over the combined actions into an observation, where agents and their memories find it."""

import math
from typing import Any

import numpy as np

from sc2bot.envs.minigame.actions import ActionCodec, GameCodec
from sc2bot.envs.task import Observation
from sc2bot.settings.env import EnvSettings

_BITS = 8


class MaskedCodec(GameCodec):
    """For a wrapper, which may forbid any cell. The screen's last planes have a bit for each function.

    A bit is set where an available function may not click, so they are dark unless some cells are forbidden.
    """

    def __init__(self, settings: EnvSettings) -> None:
        super().__init__(settings)
        self.planes = math.ceil(self.spatial_size / _BITS)
        self.aims = dict.fromkeys(range(self.other_size, self.num_slots), ())

    def aimed_cells(self, slot: int, screen: Any) -> Any:
        plane, bit = divmod(slot - self.other_size, _BITS)
        return screen[..., plane - self.planes] // 2**bit % 2 < 1

    def forbidden_planes(self, mask: np.ndarray) -> np.ndarray:
        """bool [N, size] to uint8 [N, H, W, planes]."""
        allowed = mask[:, self.other_size :].reshape(len(mask), self.spatial_size, self.height, self.width)
        forbidden = (~allowed & allowed.any(axis=(2, 3), keepdims=True)).view(np.uint8)
        planes = np.zeros((len(mask), self.height, self.width, self.planes), np.uint8)
        for function in range(self.spatial_size):
            planes[..., function // _BITS] |= forbidden[:, function] << function % _BITS
        return planes


def with_mask(observation: Observation, codec: ActionCodec, mask: np.ndarray) -> Observation:
    """`mask` is bool [N, size]. Where it allows nothing, as after a game's last move, action 0 is offered."""
    changed = {}
    if "choices" in observation:
        choices = observation["choices"]
        changed["choices"] = np.where(np.take_along_axis(mask, choices, axis=1), choices, -1)
        changed["choices"][(changed["choices"] < 0).all(axis=1), 0] = 0
        mask = codec.allowed(changed)
    available = codec.slots_of(mask) if codec.spatial_size else mask.copy()
    available[~available.any(axis=1), 0] = True
    if isinstance(codec, MaskedCodec):
        changed["screen"] = np.concatenate([observation["screen"], codec.forbidden_planes(mask)], axis=-1)
    return observation | changed | {"available": available}
