"""Game seeds. Training, validation and testing draw their seeds from disjoint ranges."""

from enum import IntEnum

import numpy as np

_RANGE = 2**30
_MARGIN = 2**20  # game i of a batch is seeded with seed + i


class Purpose(IntEnum):
    TRAINING = 0
    VALIDATION = 1
    TEST = 2


def game_seed(purpose: Purpose, *keys: int) -> int:
    """The first seed of a batch of games."""
    drawn = np.random.SeedSequence([len(keys), *keys]).generate_state(1)[0]
    return purpose * _RANGE + int(drawn) % (_RANGE - _MARGIN)
