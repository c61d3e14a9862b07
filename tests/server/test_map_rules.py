"""Shields, walls, ties and a map's own production, as a client sees them."""

from pathlib import Path

import numpy as np
import pytest
from pysc2.lib.actions import FUNCTIONS as F
from pysc2.lib.features import Feature
from s2clientprotocol import query_pb2
from s2clientprotocol import sc2api_pb2 as api

EXAMPLES = Path(__file__).parents[2] / "maps/examples"
BARRACKS, ARMORY, SCV, MARINE, MARAUDER, ZEALOT, STALKER = 21, 29, 45, 48, 51, 73, 74
BUILD_DEPOT, BUILD_FACTORY, BUILD_ARMORY, TRAIN_MARINE, TRAIN_MARAUDER = 319, 328, 331, 560, 563
SUCCESS, BAD_LOCATION = 1, 44


def start(player, name, addition=""):
    sent = {
        "map_path": f"{name}.yaml",
        "map_data": (EXAMPLES / f"{name}.yaml").read_bytes() + addition.encode(),
    }
    request = api.RequestCreateGame(local_map=sent, player_setup=[{"type": api.Participant}], random_seed=0)
    player.controller.create_game(request)
    return player.join()


def one(seen, unit_type):
    return next(unit for unit in seen.raw_units if unit.unit_type == unit_type)


def query(player, **fields):
    return player.controller.query(query_pb2.RequestQuery(**fields))


def test_shields_are_in_the_units_the_panel_and_the_score(player):
    seen = start(player, "KiteZealots")
    assert (one(seen, ZEALOT).shield, one(seen, STALKER).shield, seen.single_select[0].shields) == (
        50,
        80,
        80,
    )
    assert player.features.requested_races == {1: 1, 2: 3}
    for _ in range(50):
        if (stalker := one(seen := player.play(), STALKER)).shield < 80:
            break
    assert 0 < stalker.shield == seen.single_select[0].shields < 80 == stalker.health
    assert stalker.shield_ratio == int(stalker.shield / 80 * 255)
    assert seen.score_by_vital.total_damage_taken.shields == 80 - stalker.shield
    assert player.controller.data().unit_stats[ZEALOT].weapons[0].attacks == 2


def test_walls_are_in_the_grids_and_in_the_answers(player):
    start(player, "BuildMarauders", "walls: [{x: [42, 43], y: [18, 33]}]")
    grids = player.controller.game_info().start_raw
    for grid in (grids.pathing_grid, grids.placement_grid):
        cells = Feature.unpack_layer(grid)
        assert not cells[18:33, 42].any() and cells[33:36, 42].all() and cells[18:36, 41].all()
        assert np.flatnonzero(cells.any(axis=0))[[0, -1]].tolist() == [20, 45]

    sites = [{"ability_id": BUILD_DEPOT, "target_pos": {"x": x, "y": 21}} for x in (41, 42, 43, 44)]
    way = {"start_pos": {"x": 41, "y": 20}, "end_pos": {"x": 44, "y": 20}}
    answer = query(player, placements=sites, pathing=[way])
    assert [each.result for each in answer.placements] == [SUCCESS, BAD_LOCATION, BAD_LOCATION, SUCCESS]
    assert answer.pathing[0].distance == pytest.approx(2 * 13.5 + 2, abs=1)


def test_a_maps_own_structure_is_built_and_unlocks_a_unit(player):
    seen = start(player, "BuildMarauders")
    data = player.controller.data()
    assert (data.unit_stats[ARMORY].ability_id, data.abilities[BUILD_ARMORY].footprint_radius) == (331, 1.5)
    assert data.unit_stats[MARAUDER].tech_requirement == ARMORY and BUILD_FACTORY not in data.abilities
    barracks = one(seen, BARRACKS).tag

    def offered():
        (answer,) = query(player, abilities=[{"unit_tag": barracks}]).abilities
        return {each.ability_id for each in answer.abilities} & {TRAIN_MARINE, TRAIN_MARAUDER}

    assert offered() == {TRAIN_MARINE}
    build = {"ability_id": BUILD_ARMORY, "unit_tags": [one(seen, SCV).tag]}
    build["target_world_space_pos"] = {"x": 38.5, "y": 32.5}
    seen = player.play(api.Action(action_raw={"unit_command": build}), loops=600)
    assert one(seen, ARMORY).build_progress == 100 and offered() == {TRAIN_MARINE, TRAIN_MARAUDER}

    (site,) = (unit for unit in seen.feature_units if unit.unit_type == BARRACKS)
    assert (
        F.Train_Marauder_quick.id in player.play(F.select_point("select", (site.x, site.y))).available_actions
    )
    seen = player.play(F.Train_Marauder_quick("now"), F.Train_Marine_quick("now"))
    assert [unit.unit_type for unit in seen.build_queue] == [MARAUDER, MARINE]
    assert np.array(seen.production_queue)[:, 0].tolist() == [TRAIN_MARAUDER, TRAIN_MARINE]
    assert one(player.play(loops=480), MARAUDER).health == 125


def test_time_running_out_before_the_winning_score_is_a_tie_for_both(player):
    start(player, "ShardMaze")
    player.play(loops=1440)
    assert [each.result for each in player.response.player_result] == [api.Tie, api.Tie]
