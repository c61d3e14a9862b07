"""Puts a mask over the combined actions into an observation, where agents and their memories find it."""

import numpy as np

from sc2bot.envs.task import Observation, TaskSpec
from sc2bot.settings.features import GROUND


def with_mask(observation: Observation, spec: TaskSpec, mask: np.ndarray) -> Observation:
    """`mask` is bool [N, size]. Where it allows nothing, as after a game's last move, action 0 is offered."""
    codec = spec.codec
    assert codec is not None
    masks = {"available": codec.slots_of(mask) if codec.spatial_size else mask.copy()}
    if "click_masks" in spec.observations:
        clicks = mask[:, codec.other_size :].reshape(len(mask), *spec.observations["click_masks"].shape)
        masks["click_masks"] = clicks * observation.get("click_masks", np.uint8(GROUND))
        masks["available"][:, codec.other_size :] = masks["click_masks"].any(axis=(2, 3))
    masks["available"][~masks["available"].any(axis=1), 0] = True
    return observation | masks
