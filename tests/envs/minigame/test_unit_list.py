"""The unit list, on the engine."""

import numpy as np
import pytest

from sc2bot.settings.features import PLACE_SCALE, UNIT_COLUMN, UNIT_FEATURES
from tests.envs.minigame.playing import call


def test_a_short_list_keeps_the_nearest_of_every_type(opened):
    short, whole = (
        opened("DefeatZerglingsAndBanelings", 1, unit_list=length).reset(0)["units"][0] for length in (6, 32)
    )
    for kind in range(len(UNIT_FEATURES), whole.shape[1]):
        kept, every = (np.sort(each[each[:, kind] > 0, UNIT_COLUMN.distance]) for each in (short, whole))
        np.testing.assert_allclose(kept, every[:2])


def test_a_unit_s_place_its_cell_and_its_pixels_agree(opened):
    task = opened("MoveToBeacon", 8)
    observation, height, width = task.reset(0), task.codec.height, task.codec.width
    is_own = observation["units"][..., UNIT_COLUMN.own] > 0
    rows, columns = np.divmod(observation["unit_cells"][is_own], width)
    x, y = observation["units"][is_own][:, [UNIT_COLUMN.x, UNIT_COLUMN.y]].T * PLACE_SCALE
    assert x + width / 2 == pytest.approx(columns + 0.5, abs=0.7)
    assert y + height / 2 == pytest.approx(rows + 0.5, abs=0.7)
    assert observation["screen"][range(8), rows, columns, task.spec.plane_names.index("own")].all()


def test_a_walking_unit_shows_its_speed(opened):
    task = opened("MoveToBeacon")
    task.reset(0)
    observation = call(task, "select_army").observation
    (cell,) = observation["unit_cells"][observation["units"][..., UNIT_COLUMN.own] > 0]
    heading = -1 if cell % task.codec.width > task.codec.width / 2 else 1
    call(task, "Move_screen", cell + 8 * heading)
    units = call(task, "no_op").observation["units"][0]
    speeds = units[np.argsort(-units[:, UNIT_COLUMN.own]), UNIT_COLUMN.speed_x]
    assert speeds == pytest.approx([heading * 2.25 / 2, 0], abs=0.3)
