"""Each shipped map starts, scores, refills and ends as its script in the real game does."""

import itertools

import numpy as np
import pytest

from sc2bot.engine import state
from sc2bot.engine.games import Games
from sc2bot.interface import MINIGAMES, NEUTRAL

SEEDS = range(12)


@pytest.mark.parametrize(
    ("name", "loops"), list(zip(MINIGAMES, [1920, 1920, 2880, 1920, 1920, 6720, 14400], strict=True))
)
def test_time_runs_out_with_a_victory(arena, name, loops):
    game = arena(name)
    game.now["scripted"] = True
    game.run(loops - 1)
    assert game.now["outcome"] == state.PLAYING
    game.run(8)
    assert (game.now["loop"], game.now["outcome"], game.now["timed_out"]) == (loops, state.VICTORY, True)


def test_beacons_avoid_the_centre_the_edge_and_the_marine():
    games = Games("MoveToBeacon", 300)
    games.reset(range(300), range(300))
    marine, beacon = games.units[:, 0], games.units[:, 1]
    assert np.hypot(beacon["x"] - marine["x"], beacon["y"] - marine["y"]).min() >= 5
    assert 4 <= np.hypot(beacon["x"] - 33, beacon["y"] - 28).min() < 4.2
    assert 23.5 <= beacon["x"].min() < 24 and 42 < beacon["x"].max() <= 42.5
    assert 21.5 <= beacon["y"].min() < 22 and 34 < beacon["y"].max() <= 34.5


def test_the_same_beacon_moves_when_the_marines_centre_is_near(arena):
    game = arena("MoveToBeacon")
    marine, beacon = game.one("Marine"), game.one("Beacon")
    tag = beacon["tag"]
    beacon["x"], beacon["y"], marine["x"], marine["y"] = 30, 30, 31.26, 30
    game.run(4)
    assert game.now["score"] == 0
    marine["x"] = 31.24
    game.run(1)
    assert game.now["score"] == 1
    assert game.one("Beacon")["tag"] == tag
    assert game.distance(marine, beacon) >= 5


@pytest.mark.parametrize("phase", range(8))
def test_a_shard_pays_once_and_vanishes_in_its_phase(arena, phase):
    game = arena("CollectMineralShards", empty=True)
    game.add("Marine", 30, 30)
    game.add("Marine", 30, 31)
    near, far = game.add("MineralShard", 31.87, 30, NEUTRAL), game.add("MineralShard", 28.12, 30, NEUTRAL)
    near["phase"] = phase
    assert (game.until(lambda: not near["alive"], 12) - phase) % 8 == 1
    game.run(32)
    assert (game.now["score"], game.now["minerals"], far["alive"]) == (1, 100, True)


def test_shards_refill_in_the_loop_that_the_last_one_goes(arena):
    for seed in SEEDS:
        game = arena("CollectMineralShards", seed)
        *others, last = game.all("MineralShard")
        game.kill(*others)
        assert len(game.all("MineralShard")) == 1
        game.kill(last)
        shards = game.all("MineralShard")
        assert len(shards) == 20
        assert all(23 <= each["x"] <= 43 and 21 <= each["y"] <= 35 for each in shards)
        assert min(game.distance(*pair) for pair in itertools.product(shards, game.all("Marine"))) >= 2


def test_zerglings_are_spread_out_at_the_start_and_at_a_refill(arena):
    centre = {"x": 32, "y": 28}
    for seed in SEEDS:
        game = arena("FindAndDefeatZerglings", seed)
        first, second, *others = zerglings = game.all("Zergling")
        assert 8 <= game.distance(first, centre) <= 9 and 7.5 <= game.distance(second, centre) <= 9.5
        assert len(others) == 23 and min(game.distance(each, centre) for each in others) >= 10.5
        assert min(game.distance(*pair) for pair in itertools.combinations(zerglings, 2)) >= 5
        game.kill(*zerglings)
        zerglings, marines = game.all("Zergling"), game.all("Marine")
        assert (game.now["score"], len(zerglings), len(marines)) == (25, 25, 3)
        assert min(game.distance(*pair) for pair in itertools.product(zerglings, marines)) >= 9


def test_the_lines_face_each_other_on_either_side(arena):
    sides = set()
    for seed in SEEDS:
        game = arena("DefeatRoaches", seed)
        marines, roaches = game.all("Marine"), game.all("Roach")
        assert [each["y"] - marines[0]["y"] for each in marines] == pytest.approx(
            [0, 1, -1, 2, -2, 3, -3, 4, -4]
        )
        assert np.diff([each["y"] for each in roaches]) == pytest.approx([1, 1, 1])
        assert len({each["x"] for each in marines}) == len({each["x"] for each in roaches}) == 1
        assert all(each["selected"] for each in marines)
        assert abs(marines[0]["x"] - roaches[0]["x"]) > 10
        sides.add(marines[0]["x"] < 33)
    assert sides == {True, False}


def test_the_zerg_start_on_a_square_lattice(arena):
    steps = [(0, 0), (0, -1), (1, 0), (0, 1), (-1, 0), (1, -1), (1, 1), (-1, 1), (-1, -1), (0, -2)]
    for seed in SEEDS:
        game = arena("DefeatZerglingsAndBanelings", seed)
        places = np.array([game.place(each) for each in game.all("Zergling") + game.all("Baneling")])
        assert places - places[0] == pytest.approx(0.75 * np.array(steps))


@pytest.mark.parametrize(
    ("name", "enemies", "reward", "reinforcements"),
    [("DefeatRoaches", ["Roach"], 40, 5), ("DefeatZerglingsAndBanelings", ["Zergling", "Baneling"], 50, 4)],
)
def test_a_new_wave_makes_the_survivors_anew(arena, name, enemies, reward, reinforcements):
    game = arena(name)
    marines = game.all("Marine")
    old_tags = {each["tag"] for each in marines}
    game.call(4, mode=1, index=3)
    game.order("HoldPosition", marines)
    marines[1]["life"] = 7
    game.kill(marines[0])
    game.kill(*(each for kind in enemies for each in game.all(kind)))
    marines = game.all("Marine")
    assert game.now["score"] == reward - 1
    assert [each["life"] for each in marines] == [7] + [45] * (7 + reinforcements)
    assert not old_tags & {each["tag"] for each in marines}
    assert all(each["selected"] and not each["groups"] and each["order"] == state.IDLE for each in marines)
    assert sum(len(game.all(kind)) for kind in enemies) == (4 if reward == 40 else 10)


def test_a_line_too_long_for_the_map_finds_room(arena):
    game = arena("DefeatRoaches")
    for _ in range(5):
        game.kill(*game.all("Roach"))
    marines = game.all("Marine")
    assert len(marines) == 34 and all(20 <= each["y"] <= 36 for each in marines)
    assert min(game.distance(*pair) for pair in itertools.combinations(marines, 2)) > 0.74


def test_losing_the_last_marine_ends_the_game_with_the_step(arena):
    game = arena("DefeatRoaches")
    for marine in game.all("Marine"):
        marine["life"] = 0
    game.now["has_deaths"] = True
    game.run(8)
    game.run(8)
    assert (game.now["outcome"], game.now["timed_out"]) == (state.DEFEAT, False)
    assert (game.now["score"], game.now["loop"]) == (-9, 8)


def test_the_economy_maps_start_whole_in_every_episode(arena):
    game = arena("CollectMineralsAndGas")
    game.kill(game.all("MineralField")[0])
    game.games.reset([0])
    assert [each["contents"] for each in game.all("MineralField")] == [1500] * 16
    assert [each["contents"] for each in game.all("VespeneGeyser")] == [2000] * 4
    assert game.games.status(0)[1].tolist() == [1, 50, 0, 12, 15, 0, 12, 12, 0, 0, 0]
    game.run(200)
    assert game.now["score"] == 0


def test_build_marines_starts_mining_and_scores_only_marines(arena):
    game = arena("BuildMarines")
    game.run(400)
    assert game.now["minerals"] > 150 and game.now["score"] == 0
    game.order("Train_Marine", game.add("Barracks", 40.5, 27.5))
    game.run(400)
    game.kill(game.one("Marine"))
    assert game.now["score"] == 1
