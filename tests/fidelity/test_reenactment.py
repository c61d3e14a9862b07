"""Replays written here are played in the engine, on all seven maps."""

import math

import numpy as np
import pytest

from sc2bot.engine import spectator
from sc2bot.fidelity.agreement import compare, death_ranges
from sc2bot.fidelity.economies import play_economy
from sc2bot.fidelity.fights import play_fight, waves_of
from sc2bot.fidelity.reenactment import Reenactment
from sc2bot.fidelity.walks import play_walk
from sc2bot.interface import ENEMY, OWN
from tests.sc2replay.synthetic import Script, start_base, start_roaches

MOVE, ATTACK, GATHER, DEPOT, REFINERY, TRAIN_SCV = (42, 0), (45, 0), (119, 0), (129, 1), (129, 2), (155, 0)


def cells(game):
    units = spectator.living(game.games, 0)
    return {int(unit["tag"]): (int(unit["x"]), int(unit["y"])) for unit in units}


def test_units_start_in_their_cells_and_a_line_stays_straight(read):
    script = Script("DefeatRoaches")
    start_roaches(script, marine_x=40, roach_x=25)
    (episode,), game, places = read(script).episodes, Reenactment("DefeatRoaches"), set()
    for seed in range(10):
        game.start(episode, seed, refills=True)
        assert cells(game) == {game.cast[tag]: unit.cell for tag, unit in episode.units.items()}
        marines = game.units[game.slots(OWN)]
        assert np.diff(np.sort(marines["y"])) == pytest.approx(1)
        places.add(float(marines["x"][0]))
    assert len(places) == 10


@pytest.mark.parametrize(("goal", "agrees"), [((35.5, 30.5), 1), ((25.5, 22.5), 0)])
def test_the_marines_last_cell_is_checked(read, goal, agrees):
    script = Script("MoveToBeacon")
    marine = script.born(0, "Marine", 1, 30, 30)
    script.born(0, "Beacon_Terran", 0, 40, 24)
    script.select(8, [marine])
    script.command(16, MOVE, goal)
    script.reset(1920)
    script.died(1921, marine, 35, 30)
    script.loops = 1921
    result = compare("MoveToBeacon", read(script).episodes)
    assert (result.real_mean, result.engine_mean, result.figures["last_cell_same"]) == (None, None, agrees)


@pytest.mark.parametrize("first_loop", [0, 1921, 3842])
def test_a_shard_vanishes_in_the_loops_that_its_tag_sets(read, first_loop):
    script = Script("CollectMineralShards")
    marine = script.born(first_loop, "Marine", 1, 23, 22)
    script.born(first_loop, "Marine", 1, 43, 22)
    shards = [script.born(first_loop, "NaturalMinerals", 0, 23 + x, 34) for x in range(20)]
    script.select(first_loop, [marine])
    script.command(first_loop + 8, MOVE, (23.25, 34.75), shards[0])
    script.command(first_loop + 200, MOVE, (30.5, 34.5))
    script.loops = first_loop + 1920
    (episode,) = read(script).episodes
    walk = play_walk(Reenactment("CollectMineralShards"), episode, 0)
    assert set(walk.taken) == set(shards[:9])
    assert {(first_loop + loop - (tag >> 18)) % 8 for tag, loop in walk.taken.items()} == {1}
    figures = compare("CollectMineralShards", [episode]).figures
    assert (figures["shards_left"], figures["left_but_taken"], figures["same_loop"]) == (20, 9, None)


def test_marines_that_outlive_the_real_ones_still_take_orders(read):
    script = Script("DefeatRoaches")
    marines, _ = start_roaches(script)
    script.died(4, marines[0], killer=2)
    script.select(4, [], {"OneIndices": [0]})
    script.command(8, MOVE, (23, 21))
    script.loops = 200
    (episode,), game = read(script).episodes, Reenactment("DefeatRoaches")
    fight = play_fight(game, episode, waves_of(episode), 0)
    assert (fight.loops, fight.score) == (200, 0)
    assert (game.units["y"][game.slots(OWN)] < 25.5).all()


def test_the_engines_next_wave_stands_where_the_real_one_did(read):
    script = Script("DefeatRoaches")
    marines, roaches = start_roaches(script)
    for roach in roaches:
        script.command(8, ATTACK, (40, 28), roach, queued=True)
        script.died(1500, roach, killer=1)
    for marine in marines:
        script.died(1500, marine)
    _, later = start_roaches(script, 1500, marine_x=33, roach_x=26)
    (episode,), game, cleared = read(script).episodes, Reenactment("DefeatRoaches"), 0
    for seed in range(12):
        fight = play_fight(game, episode, waves_of(episode), seed)
        if len(fight.first_wave_deaths[ENEMY]) == 4 and fight.loops == 1920:
            cleared += 1
            assert fight.score == 40 - len(fight.first_wave_deaths[OWN])
            assert [cells(game)[game.cast[tag]] for tag in later] == [episode.units[t].cell for t in later]
            assert (game.units["x"][game.slots(OWN)] > 37).all()
    assert cleared >= 3


def test_a_range_leaves_out_a_twentieth_at_each_end(read):
    script = Script("DefeatRoaches")
    marines, roaches = start_roaches(script)
    script.died(104, marines[0], killer=2)
    script.died(150, roaches[0], killer=1)
    fights = [{OWN: [100 + n], ENEMY: [120] * (n > 9)} for n in range(100)]
    own, enemy = death_ranges(waves_of(read(script).episodes[0])[0], fights)
    assert (own, own.holds) == ((104, 105, 194), False)
    assert (enemy, enemy.holds) == ((150, 120, math.inf), True)


def test_units_made_on_the_way_take_their_own_commands(read):
    script = Script("CollectMineralsAndGas")
    fields, geysers, centre, scvs = start_base(script, resources="all")
    script.select(0, [centre])
    script.command(8, TRAIN_SCV)
    script.command(16, TRAIN_SCV)  # with an empty bank
    newcomer = script.born(280, "SCV", 1, 30, 24, producer=centre)
    script.select(288, [newcomer])
    script.command(288, GATHER, (25, 22.5), fields[7])
    script.select(3000, [scvs[0]])
    script.command(3000, REFINERY, (26.5, 34.5), geysers[0])
    refinery = script.born(3030, "Refinery", 1, 26, 34, event="UnitInit")
    script.select(3600, [scvs[1]])
    script.command(3600, GATHER, (26.5, 34.5), refinery)
    for loop in (160, 2880, 4800):
        script.totals(loop)
    (episode,) = read(script).episodes
    economy = play_economy(Reenactment("CollectMineralsAndGas"), episode, 0, 4800)
    assert [command.loop for command in economy.refused] == [16]
    assert economy.born[newcomer] == 280
    assert refinery in economy.born
    assert economy.mined[160] == (0, 0)
    assert economy.mined[2880][0] > 75
    assert economy.mined[4800][1] > 0


def test_a_purchase_waits_for_the_minerals_and_gets_none_for_free(read):
    script = Script("BuildMarines")
    *_, scvs = start_base(script)
    script.select(8, [scvs[0]])
    script.command(120, DEPOT, (36, 33))
    depot = script.born(200, "SupplyDepot", 1, 36, 33, event="UnitInit")
    script.totals(480)
    (episode,), game = read(script).episodes, Reenactment("BuildMarines")
    assert depot not in play_economy(game, episode, 0, 480, patience=0).born
    economy = play_economy(game, episode, 0, 480)
    assert depot in economy.born
    assert economy.bank[480] == 50 + economy.mined[480][0] - 100


def test_a_later_episode_lacks_the_fields_that_were_mined_out(read):
    script = Script("BuildMarines")
    fields, *_ = start_base(script)
    script.died(9000, fields[0])
    script.reset(14400)
    start_base(script, 14401, resources="none")
    script.loops = 15000
    game, contents = Reenactment("BuildMarines"), []
    for episode in read(script).episodes:
        game.start(episode, 0, refills=True)
        contents.append([int(amount) for amount in spectator.living(game.games, 0)["contents"] if amount])
    assert contents == [[1800] * 8, [1500] * 7]
