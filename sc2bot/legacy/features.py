"""The layout of release 0.2's unit list and choices. Stored weights depend on these orders."""

from typing import NamedTuple

import numpy as np

BEARINGS = 16  # of the polar planes, and of clicks on the ground
# Of each listed unit. One more for each of the settings' unit_types follows them.
UNIT_FEATURES = (
    "present", "own", "enemy", "neutral", "selected", "bearing", "x", "y", "dx", "dy", "distance",
    "ring_0", "ring_1", "ring_2", "ring_3", "life", "frailty", "wounds", "cooldown", "orders", "working",
    "building", "harvesters", "speed_x", "speed_y", "speed_away", "to_friend", "to_stranger",
    "to_unselected_stranger", "friends_near", "strangers_near",
)  # fmt: skip


class ChoiceLayout(NamedTuple):
    """The order of "choices": the non-spatial actions, each listed unit's clicks, then each bearing's."""

    other_size: int
    units: int
    on_units: tuple[int, ...]  # the slot of each click that a unit has
    on_ground: tuple[int, ...]  # the slot of each click that a bearing has

    @property
    def ground_start(self) -> int:
        return self.other_size + self.units * len(self.on_units)

    @property
    def size(self) -> int:
        return self.ground_start + BEARINGS * len(self.on_ground)

    @property
    def slots(self) -> np.ndarray:
        return np.array([*range(self.other_size), *self.on_units * self.units, *self.on_ground * BEARINGS])
