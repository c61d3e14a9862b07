"""The default task on a user's map: its shaping, its view and its functions."""

import itertools

import numpy as np
import pytest

from sc2bot.backends.functions import parse_function
from sc2bot.datafiles import shipped
from sc2bot.engine.games import Games
from sc2bot.engine.maps import load_map
from sc2bot.envs.minigame.defaults import FOR_ANY_MAP, default_settings
from sc2bot.interface import CALL, MINIGAMES
from sc2bot.settings.env import EnvSettings

ROACHES, MARINES, BEACON = (
    f"based_on: {name}\n" for name in ("DefeatRoaches", "BuildMarines", "MoveToBeacon")
)
MINING = "based_on: CollectMineralsAndGas\n"
GUARD = "groups: {guard: {unit: Zealot, owner: enemy}}\n"
GATE = """seconds: 60
playable: {x: [22, 44], y: [20, 36]}
walls: [{x: [32, 34], y: [20, 27]}, {x: [32, 34], y: [29, 36]}]
groups:
  depot: {unit: SupplyDepot, owner: own, at: [[33, 28]]}
  marine: {unit: Marine, owner: own, at: [[28, 28]]}
  shard: {unit: MineralShard, owner: neutral, at: [[40, 28]]}
score: {reached: {MineralShard: 1}}
"""


@pytest.fixture
def load(tmp_path):
    def from_text(text):
        (tmp_path / "mine.yaml").write_text(text)
        return load_map(str(tmp_path / "mine.yaml"))

    return from_text


def shaping(game_map):
    settings = default_settings(game_map)
    return settings["damage_reward"], settings["mining_reward"]


def test_the_minigames_are_paid_for_their_fights_and_their_mining():
    assert [shaping(load_map(name)) for name in MINIGAMES] == [(0, 0)] * 2 + [(0.03, 0)] * 3 + [(0, 0.01)] * 2


def test_unscored_guards_and_unknown_maps_are_not_paid_for():
    assert shaping(load_map(str(shipped("maps") / "examples/ShardMaze.yaml"))) == (0, 0)
    assert FOR_ANY_MAP["damage_reward"] == FOR_ANY_MAP["mining_reward"] == 0


@pytest.mark.parametrize(
    ("text", "reward"),
    [
        (BEACON + GUARD, 0),
        (BEACON + GUARD + "score: {damage_dealt: -0.01}", 0),
        (BEACON + GUARD + "score: {damage_dealt: 0.1}", 0.03),
        (BEACON + GUARD + "score: {victory: 10}\nwin_when_cleared: true", 0.03),
        (BEACON + GUARD + "score: {killed: {Zealot: 10}}\nlose_when_gone: guard", 0),
        (ROACHES + GUARD, 0),
        (ROACHES + GUARD + "score: {killed: {Zealot: -5}}", 0),
        (ROACHES + GUARD + "score: {killed: {Zealot: 5}}", 0.03),
        (ROACHES + "score: {damage_dealt: -0.001}", 0),
        (ROACHES + "units: {Roach: {life: 12500}}", 0.001),
    ],
)
def test_damage_is_paid_only_if_all_of_it_scores_and_by_little_more_than_it_scores(load, text, reward):
    assert shaping(load(text))[0] == reward


@pytest.mark.parametrize(
    ("text", "reward"),
    [
        (MINING + "score: {mined: -1, made: {Marine: 1}}", 0),
        (MINING + "score: {mined: 0, second: 1}", 0),
        (MINING + "score: {mined: 0, made: {Marine: 1}}", 0.01),
        (MARINES + "score: {made: {Marine: -1}}", 0),
        (MARINES + "units: {Marine: {minerals: 1250}}", 0.001),
        (MARINES + GUARD + "score: {made: null, killed: {Zealot: 1}}", 0.01),
        (MARINES + GUARD + "score: {made: null, killed: {Zealot: -1}}", 0),
        (MARINES + "groups: {gas: {unit: Refinery, owner: own, at: [[39.5, 34.5]]}}", 0),
    ],
)
def test_mining_is_paid_only_if_all_of_it_leads_to_points(load, text, reward):
    assert shaping(load(text))[1] == reward


@pytest.mark.parametrize(
    ("text", "offered", "left_out"),
    [
        (GATE, {"select_point", "Morph_SupplyDepot_Lower_quick", "Move_screen"}, {"Attack_screen"}),
        (GATE + "buttons: {SupplyDepot: []}", set(), {"Morph_SupplyDepot_Lower_quick"}),
        (
            BEACON + GUARD + "buttons: {Marine: [Move, Stop]}",
            {"Move_screen"},
            {"Attack_screen", "Smart_screen"},
        ),
        (BEACON + GUARD + "units: {Marine: {weapon: null}}", {"Move_screen"}, {"Attack_screen"}),
        (BEACON + "buttons: {Marine: []}", {"Smart_screen"}, {"Move_screen"}),
        (ROACHES + "buttons: {Marine: [Move]}", {"Smart_screen"}, {"Attack_screen"}),
        (ROACHES + "units: {Marine: {speed: 0}}", {"Attack_screen"}, {"Move_screen"}),
        (MINING + GUARD, {"Effect_Repair_screen", "Morph_SupplyDepot_Raise_quick"}, set()),
        (MINING + "buttons: {SCV: []}", {"Smart_screen"}, {"Harvest_Gather_screen"}),
        (MINING + "score: {mined: 0, made: {Marine: 1}}", {"Train_Marine_quick"}, {"Build_Refinery_screen"}),
        (MINING + "score: {mined: 0, made: {Refinery: 1}}", {"Build_Refinery_screen"}, set()),
    ],
)
def test_the_functions_are_those_that_the_units_have_and_the_score_may_need(load, text, offered, left_out):
    functions = set(EnvSettings(**default_settings(load(text))).functions)
    assert offered <= functions and not left_out & functions


def test_a_lowered_depot_is_a_type_that_the_agent_knows(load):
    assert "SupplyDepotLowered" in default_settings(load(GATE))["unit_types"]


@pytest.mark.parametrize(
    ("base", "x", "y", "fits"),
    [
        (BEACON, [22, 44], [20, 42], True),
        (BEACON, [20.3, 44.3], [20.1, 44.1], True),
        (BEACON, [18, 46], [20, 36], False),
        (BEACON, [22, 44], [20, 45], False),
        (BEACON, [0, 64], [0, 64], False),
        (MINING, [20, 46], [18, 44], False),
        ("based_on: FindAndDefeatZerglings\n", [2, 62], [2, 62], False),
    ],
)
def test_every_corner_of_the_playable_area_can_be_brought_into_the_window(load, base, x, y, fits):
    game_map = load(f"{base}playable: {{x: {x}, y: {y}}}")
    settings = EnvSettings(**default_settings(game_map))
    assert ("move_camera" not in settings.functions) == fits
    games = Games(game_map, minimap_size=settings.minimap_size, disable_fog=True)
    left, top, right, bottom = settings.window_pixels
    first_column, first_row, end_column, end_row = settings.minimap_pixels
    across = ((x[0] + 0.2, first_column), (x[1] - 0.2, end_column - 1))
    up = ((y[0] + 0.2, end_row - 1), (y[1] - 0.2, first_row))
    for (corner_x, column), (corner_y, row) in itertools.product(across, up):
        games.reset([0], [0])
        games.clear(0)
        games.spawn(0, "Marine", 1, corner_x, corner_y)
        if not fits:
            games.call(np.array([(1, 0, column, row, 0, 0, 0)], CALL))
        assert games.screen(0, ["player_relative"])[0, top:bottom, left:right].any()


@pytest.mark.parametrize(
    "text",
    [
        BEACON + "camera: {x: [33, 33], y: [22, 22]}",
        MINING + "groups: {beacon: {unit: Beacon, owner: neutral}}",
    ],
)
def test_what_a_locked_camera_misses_is_seen_and_clicked_on_the_minimap(load, text):
    settings = EnvSettings(**default_settings(load(text)))
    assert "Move_minimap" in settings.functions and "neutral" in settings.minimap_layers
    assert settings.minimap_size == (64, 64)


def test_the_offered_functions_open_the_gate_and_take_the_shard(load):
    game_map = load(GATE)
    offered = {name: parse_function(name).id for name in default_settings(game_map)["functions"]}
    games = Games(game_map, screen_size=(24, 24))
    games.reset([0], [0])
    for name, x in (("select_army", 0), ("Move_screen", 19), ("select_point", 12)):
        games.call(np.array([(offered[name], 0, x, 9, 0, 0, 0)], CALL))
        games.advance(100)
    assert games.state["score"][0] == 0
    for name, x in (("Morph_SupplyDepot_Lower_quick", 0), ("select_army", 0), ("Move_screen", 19)):
        games.call(np.array([(offered[name], 0, x, 9, 0, 0, 0)], CALL))
        games.advance(100)
    assert games.state["score"][0] == 1
