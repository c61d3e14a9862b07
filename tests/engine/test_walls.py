"""Chance puts things where the agent can get to them, and units find their way round a wall to their work."""

import numpy as np
import pytest

from sc2bot.engine import abilities
from sc2bot.engine.games import Games

GROUND = "seconds: 100\nplayable: {x: [22, 44], y: [20, 36]}\n"
CORNER = "walls: [{x: [38, 39], y: [30, 36]}, {x: [38, 44], y: [30, 31]}]\n"  # it seals x > 39, y > 31
DIVIDED = GROUND + "walls: [{x: [28, 30], y: [20, 27]}, {x: [28, 30], y: [29, 36]}]\n"  # with a gap of two
SHARDS = "shards: {unit: MineralShard, owner: neutral, count: 20}"
WEST_MARINE = "me: {unit: Marine, owner: own, at: [[24, 28]]}"


def starts(path, count=100):
    games = Games(path, count)
    games.reset(np.arange(count), np.arange(count))
    return games


def places(games, name=None):
    units = games.units[games.units["alive"]]
    units = units[units["unit_type"] == games.map.units[name].id] if name else units
    assert len(units)
    return units["x"], units["y"]


@pytest.mark.parametrize(
    "text",
    [
        "based_on: MoveToBeacon",
        "based_on: CollectMineralShards",
        "based_on: CollectMineralShards\ngroups: {shards: {layout: line, count: 12}}",
        "based_on: DefeatZerglingsAndBanelings\nregions: {right: {y: [25, 36]}}",
    ],
)
def test_nothing_is_placed_in_a_sealed_room(map_file, text):
    x, y = places(starts(map_file(f"{text}\n{CORNER}")))
    assert not ((x > 38) & (y > 30)).any()
    assert (x > 39).any() and (y > 31).any()


def test_a_beacon_moves_only_to_where_the_marine_can_follow(arena, map_file):
    game = arena(map_file(f"based_on: MoveToBeacon\nseconds: 2000\n{CORNER}"))
    for score in range(1, 80):
        game.order("Move", game.one("Marine"), game.place(game.one("Beacon")))
        game.until(lambda score=score: game.now["score"] == score)


@pytest.mark.parametrize(
    ("door", "is_open"),
    [
        ("{unit: SupplyDepot, owner: own, at: [[29, 28]]}", True),
        ("{unit: SupplyDepot, owner: enemy, at: [[29, 28]]}", True),
        ("{unit: MineralField, owner: neutral, at: [[29, 27.5], [29, 28.5]]}", False),
        ("{unit: SpineCrawler, owner: own, at: [[29, 28]]}", False),
    ],
)
def test_a_structure_seals_a_gap_unless_it_can_be_lowered_or_destroyed(map_file, door, is_open):
    x, _ = places(
        starts(map_file(f"{DIVIDED}groups: {{{SHARDS}, {WEST_MARINE}, door: {door}}}")), "MineralShard"
    )
    assert (x > 30).any() == is_open and not ((x > 28) & (x < 30)).any()


def test_nothing_is_placed_under_a_structure(map_file):
    base = "base: {unit: CommandCenter, owner: own, at: [[33.5, 28.5]]}"
    x, y = places(starts(map_file(f"{GROUND}groups: {{{SHARDS}, {WEST_MARINE}, {base}}}")), "MineralShard")
    assert np.maximum(abs(x - 33.5), abs(y - 28.5)).min() >= 2.5


def test_the_agent_starts_in_the_room_that_has_its_goal(map_file):
    text = f"based_on: MoveToBeacon\n{CORNER}regions: {{beacon_area: {{x: [40, 44], y: [32, 36]}}}}"
    x, y = places(starts(map_file(text)))
    assert ((x > 39) & (y > 31)).all()


def test_a_region_wholly_out_of_reach_is_kept(map_file):
    text = f"{GROUND}{CORNER}regions: {{island: {{x: [40, 44], y: [32, 36]}}}}\n"
    text += f"groups: {{{WEST_MARINE}, prey: {{unit: Roach, owner: enemy, region: island}}}}"
    x, y = places(starts(map_file(text)), "Roach")
    assert ((x > 39) & (y > 31)).all() and np.ptp(x) > 2


def test_the_shards_follow_the_coin_that_places_the_agent(map_file):
    text = f"{GROUND}walls: [{{x: [32, 34], y: [20, 36]}}]\n"
    text += f"groups: {{{SHARDS}, me: {{unit: Marine, owner: own, at: [[24, 28]], or_at: [[42, 28]]}}}}"
    is_west = places(starts(map_file(text)))[0].reshape(100, 21) < 33
    assert set(is_west.sum(axis=1)) == {0, 21}


@pytest.mark.parametrize("randomize", [False, True])
@pytest.mark.parametrize("name", ["SupplyDepot", "Barracks", "CommandCenter"])
def test_a_builder_walks_round_a_wall_to_a_site_that_touches_its_far_side(map_file, name, randomize):
    text = f"{GROUND}minerals: 400\nwalls: [{{x: [33, 34], y: [20, 33]}}, {{x: [34, 37], y: [24, 26]}}]\n"
    text += "units: {Barracks: {requires: null}}\nregions: {east: {x: [34, 44]}}\n"
    games = Games(
        map_file(text + "groups: {me: {unit: SCV, owner: own, region: east}}"), 200, randomize=randomize
    )
    games.reset(np.arange(200), np.arange(200))
    half = games.map.units[name].footprint[0] / 2
    for game, y in enumerate(np.linspace(23, 33, 200)):
        tags = games.units["tag"][game, :1]
        assert (
            games.command(game, abilities.MAKERS[name].general_id, tags, (33 - half, y)) == abilities.SUCCESS
        )
    games.advance(500)
    assert (games.units["unit_type"][:, 1] == games.map.units[name].id).all()


def test_a_miner_and_a_melee_fighter_walk_round_a_wall_too(arena, map_file):
    text = f"""{GROUND}walls: [{{x: [33, 34], y: [20, 33]}}]
groups:
  base: {{unit: CommandCenter, owner: own, at: [[40.5, 28.5]]}}
  field: {{unit: MineralField, owner: neutral, at: [[32, 28.5]]}}
  worker: {{unit: SCV, owner: own, at: [[35, 28.5]], harvest: [32, 28.5]}}
  zealot: {{unit: Zealot, owner: own, at: [[35, 22]]}}
  depot: {{unit: SupplyDepot, owner: enemy, at: [[32, 22]]}}
"""
    game = arena(map_file(text), constants={"mine_reach": 0.5})
    game.order("Attack", game.one("Zealot"), game.one("SupplyDepot"))
    game.run(400)
    assert game.now["minerals"] > 0 and game.now["damage_dealt"] > 0


def test_a_builder_gives_up_a_sealed_site_and_is_refunded(arena, map_file):
    game = arena(
        map_file(f"{GROUND}{CORNER}minerals: 100\ngroups: {{me: {{unit: SCV, owner: own, at: [[30, 33]]}}}}")
    )
    game.order("Build_SupplyDepot", game.one("SCV"), (40, 33))
    assert game.now["minerals"] == 0
    game.run(300)
    assert (game.now["minerals"], game.all("SupplyDepot")) == (100, [])
