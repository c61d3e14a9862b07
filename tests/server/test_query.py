"""`query` and the catalog, through pysc2's own controller."""

import math

import pytest
from pysc2.lib.protocol import ProtocolError
from s2clientprotocol import data_pb2, query_pb2
from s2clientprotocol import sc2api_pb2 as api

from sc2bot.engine.abilities import BAD_LOCATION, ERROR, NOT_ENOUGH_MINERALS, NOT_SUPPORTED, SUCCESS

SCV, COMMAND_CENTER, MINERAL_FIELD, GEYSER = 45, 18, 341, 342
BUILD_DEPOT, BUILD_REFINERY, BUILD_BARRACKS, TRAIN_SCV, MOVE, GATHER = 319, 320, 321, 524, 16, 295
# Depots from the bottom edge to y = 32, and a corner shut off by three more.
BARRIER = b"""
seconds: 60
playable: {x: [22, 44], y: [20, 36]}
groups:
  marine: {unit: Marine, owner: own, at: [[28, 22]]}
  wall: {unit: SupplyDepot, owner: own, at: [[33, 21], [33, 23], [33, 25], [33, 27], [33, 29], [33, 31]]}
  pen: {unit: SupplyDepot, owner: own, at: [[41, 35], [41, 33], [43, 33]]}
"""


def query(player, **fields):
    return player.controller.query(query_pb2.RequestQuery(**fields))


def first(player, unit_type):
    return next(unit for unit in player.response.observation.raw_data.units if unit.unit_type == unit_type)


def at(x, y):
    return {"x": x, "y": y}


def test_each_unit_lists_what_it_can_do_now(player):
    player.start("BuildMarines")
    tags = [*(first(player, each).tag for each in (SCV, COMMAND_CENTER, MINERAL_FIELD)), 2**64 - 1]
    before = player.response.observation

    def listed(**fields):
        answers = query(player, abilities=[{"unit_tag": tag} for tag in tags], **fields).abilities
        assert [answer.unit_tag for answer in answers] == tags
        return [{each.ability_id for each in answer.abilities} for answer in answers]

    worker, base, field, nobody = listed()
    assert GATHER in worker and BUILD_DEPOT not in worker and TRAIN_SCV in base and field == nobody == set()
    rich_worker = listed(ignore_resource_requirements=True)[0]
    assert BUILD_DEPOT in rich_worker and BUILD_BARRACKS not in rich_worker
    player.play(loops=1)
    assert player.response.observation.player_common == before.player_common
    assert player.response.observation.ui_data == before.ui_data


def test_placements_are_judged_one_by_one(player):
    player.start("CollectMineralsAndGas")
    base, geyser = first(player, COMMAND_CENTER).pos, first(player, GEYSER).pos
    free = at(base.x + 5, base.y)
    cases = [
        (BUILD_DEPOT, free, SUCCESS),
        (BUILD_DEPOT, free, SUCCESS),
        (BUILD_DEPOT, at(base.x, base.y), BAD_LOCATION),
        (BUILD_DEPOT, at(-5, 1e30), BAD_LOCATION),
        (BUILD_DEPOT, at(math.nan, 0), ERROR),
        (BUILD_REFINERY, at(geyser.x, geyser.y), SUCCESS),
        (BUILD_REFINERY, free, BAD_LOCATION),
        (MOVE, free, NOT_SUPPORTED),
    ]
    asked = [{"ability_id": ability_id, "target_pos": point} for ability_id, point, _ in cases]
    answers = query(player, placements=asked, ignore_resource_requirements=True).placements
    assert [answer.result for answer in answers] == [result for *_, result in cases]
    assert query(player, placements=asked[:1]).placements[0].result == NOT_ENOUGH_MINERALS
    with pytest.raises(ProtocolError, match="10001 entries under placements; the limit is 10000"):
        query(player, placements=[{}] * 10_001)


def test_a_paths_length_is_what_a_unit_walks(player):
    sent = {"map_path": "barrier.yaml", "map_data": BARRIER}
    player.controller.create_game(
        api.RequestCreateGame(local_map=sent, player_setup=[{"type": api.Participant}])
    )
    player.join()
    marine = first(player, 48).tag
    ends = [at(28, 27), at(38, 22), at(33, 25), at(43, 35), at(50, 22)]
    asked = [{"unit_tag": marine, "end_pos": end} for end in ends]
    asked += [{"start_pos": at(33, 25), "end_pos": at(28, 25)}, {"unit_tag": 5, "end_pos": ends[0]}]
    straight, around, *no_way, from_inside, of_nobody = (
        each.distance for each in query(player, pathing=asked).pathing
    )
    assert (straight, no_way, from_inside, of_nobody) == (5, [0, 0, 0], 5, 0)

    move = {"ability_id": MOVE, "unit_tags": [marine], "target_world_space_pos": ends[1]}
    player.controller.act(api.Action(action_raw={"unit_command": move}))
    loops = 0
    while loops < 400 and (not loops or first(player, 48).orders):
        loops = player.play(loops=4).game_loop[0]
    assert around > 20 and around == pytest.approx(loops * 2.25 / 16, rel=0.06)


def test_the_catalog_says_how_each_unit_is_made(player):
    player.start("BuildMarines")
    catalog = player.controller.data_raw()
    units = {unit.name: unit for unit in catalog.units}
    abilities = {ability.ability_id: ability for ability in catalog.abilities}
    barracks = units["Barracks"]
    assert (barracks.ability_id, barracks.tech_requirement, barracks.race) == (BUILD_BARRACKS, 19, 1)
    assert data_pb2.Structure in barracks.attributes and data_pb2.Structure not in units["SCV"].attributes
    assert abilities[BUILD_BARRACKS].footprint_radius == 1.5 and units["SCV"].ability_id == TRAIN_SCV
    assert abilities[BUILD_REFINERY].target == data_pb2.AbilityData.Unit
    assert units["SupplyDepotLowered"].unit_alias == 19 and units["Roach"].race == 2
    assert units["MineralField"].has_minerals and units["Refinery"].has_vespene
