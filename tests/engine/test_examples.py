"""On each example map, a few lines of raw commands do clearly better than random calls and than none."""

import numpy as np
import pytest

from sc2bot.datafiles import shipped
from sc2bot.engine import state
from sc2bot.interface import CALL

EPISODES = 10


def hold_the_ramp(game, random):
    """Wait behind the gap, where the enemy comes a few at a time."""
    if idle := [each for each in game.all("Marine") if each["order"] == state.IDLE and not each["foe"]]:
        game.order("Attack", idle, (30, 31))


def kite_zealots(game, random):
    """Shoot when the weapon is ready, and otherwise run round the middle."""
    stalker, zealot = game.one("Stalker"), game.one("Zealot")
    if stalker["cooldown"] < 4 and game.distance(stalker, zealot) > 2.5:
        game.order("Attack", stalker, zealot)
    else:
        points = [
            {"x": 33 + 9 * np.cos(turn), "y": 28 + 7 * np.sin(turn)} for turn in np.arange(12) * np.pi / 6
        ]
        goal = max(
            points, key=lambda point: game.distance(point, zealot) - 0.8 * game.distance(point, stalker)
        )
        game.order("Move", stalker, (goal["x"], goal["y"]))


def shard_maze(game, random):
    marine = game.one("Marine")
    if marine["order"] != state.FOLLOW:
        game.order(
            "Move", marine, min(game.all("MineralShard"), key=lambda each: game.distance(marine, each))
        )


def build_marauders(game, random):
    workers, player = game.all("SCV"), game.games.status(0)[1]
    place = tuple(random.uniform((34, 20), (45, 35)))
    if game.now["loop"] == 8:
        game.order("Harvest_Gather", workers[1:4], game.one("Refinery"))
    if workers[0]["order"] not in (state.BUILD, state.CONSTRUCT):
        if not game.all("Armory"):
            game.order("Build_Armory", workers[0], place)
        elif player[4] - player[3] < 6:
            game.order("Build_SupplyDepot", workers[0], place)
        elif len(game.all("Barracks")) < 2:
            game.order("Build_Barracks", workers[0], place)
    game.order("Train_Marauder", [each for each in game.all("Barracks") if each["training"] < 2])


def at_random(game, random):
    function, (x, y, x2, y2) = random.choice(sorted(game.available)), random.integers(64, size=4)
    game.games.call(np.array([(function, random.integers(2), x, y, x2, y2, 0)], CALL))


def scores(game, policy):
    found = []
    for seed in range(EPISODES):
        game.games.reset([0], [seed])
        random = np.random.default_rng(seed)
        while not game.now["outcome"]:
            policy(game, random)
            game.run(8)
        found.append(int(game.now["score"]))
    return found


@pytest.mark.parametrize("script", [hold_the_ramp, kite_zealots, shard_maze, build_marauders])
def test_a_script_beats_random_play_and_none(arena, script):
    game = arena(shipped("maps") / "examples" / f"{script.__name__.title().replace('_', '')}.yaml")
    scripted, *others = (scores(game, policy) for policy in (script, at_random, lambda *_: None))
    assert np.mean(scripted) > max(map(max, others))
