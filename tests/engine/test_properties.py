"""Arbitrary calls on every map. The engine's bounds checks are always on, so a bad index raises."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from sc2bot import datafiles
from sc2bot.engine import rules, state
from sc2bot.engine.games import Games, layer_codes
from sc2bot.interface import CALL, MINIGAMES, NUM_FUNCTIONS, OWN, SCREEN_LAYERS

MAPS = [*MINIGAMES, *map(str, sorted((datafiles.shipped("maps") / "examples").glob("*.yaml")))]
SIZE = (37, 29)

EVERYTHING = """
based_on: CollectMineralsAndGas
playable: {x: [0, 64], y: [0, 64]}
fog: true
camera: {x: [0, 64], y: [0, 64]}
minerals: 20000
units:
  Turret:
    {id: 23, life: 90, radius: 1, weapon: {damage: 9, range: 7, period: 1, missile_speed: 0.5, splash: 2}}
  Giant: {id: 109, life: 500, radius: 4, speed: 8, sight: 100, weapon: {damage: 1, range: 1, period: 0.125}}
regions:
  corner: {x: [0, 1], y: [63, 64]}
groups:
  bombs: {unit: Baneling, owner: own, count: 20, refill: 60, regroup: true, selected: true, layout: line}
  giant: {unit: Giant, owner: own, region: corner}
  turrets: {unit: Turret, owner: enemy, count: 3}
  swarm: {unit: Baneling, owner: enemy, count: 60, refill: true, layout: cluster}
  outpost: {unit: Barracks, owner: enemy, at: [[0, 0], [64, 64]]}
  beacon: {unit: Beacon, owner: neutral, keep_away: {own: 100}}
  shards: {unit: MineralShard, owner: neutral, count: 60}
"""
SIEGE = """
based_on: CollectMineralsAndGas
minerals: 20000
gas: 20000
walls:
  [{x: [37, 38], y: [18, 30]}, {x: [34, 35], y: [32, 33]},
   {x: [35, 36], y: [33, 36]}, {x: [20, 21], y: [0, 64]}]
units:
  SCV: {builds: [SupplyDepot, Barracks, SpineCrawler]}
  CommandCenter: {trains: [SCV, Stalker, Zergling], shields: 100}
  Gnat: {id: 500, life: 9, shields: 9, radius: 0.125, speed: 8,
         weapon: {damage: 1, attacks: 16, range: 0, period: 1}}
  Giant: {id: 109, life: 90, radius: 2, speed: 8}
groups:
  right_fields: null
  gnats: {unit: Gnat, owner: enemy, every: 1, grow: 1, order: attack}
  giants: {unit: Giant, owner: enemy, count: 2, order: flee}
  guards: {unit: Zealot, owner: enemy, count: 3, layout: line, order: patrol, to: [45, 19]}
  raid: {unit: Hydralisk, owner: enemy, count: 0, refill: 2, every: 7,
         layout: cluster, order: attack, to: [30, 27]}
  help: {unit: Marauder, owner: own, count: 30, every: 5, regroup: true, refill: 3,
         layout: cluster, selected: true}
  shards: {unit: MineralShard, owner: neutral, count: 9, layout: line}
score: {damage_dealt: 0.3, damage_taken: -0.7, second: 0.01}
lose_when_gone: command_center
"""


def arbitrary_calls(random, available):
    """Mostly available functions on the screen; now and then any integers at all."""
    calls = np.zeros(len(available), CALL)
    calls["function"] = (random.random(available.shape) * available).argmax(axis=1)
    for name, limit in (("mode", 5), ("x", 37), ("y", 29), ("x2", 37), ("y2", 29), ("index", 10)):
        calls[name] = random.integers(limit, size=len(calls))
    calls["mode"] *= random.random(len(calls)) < 0.6
    for name in CALL.names:
        wild = random.random(len(calls)) < 0.02
        calls[name][wild] = random.choice([-(2**31), -1, 11, 79, 221, 572, 573, 2**31 - 1], wild.sum())
    return calls


def play(name, seeds, steps, check=None, script=None):
    """The games after `steps`, and the calls made."""
    count, random = len(seeds), np.random.default_rng(7)
    games = Games(name, count, screen_size=SIZE, minimap_size=SIZE)
    available, player = np.zeros((count, NUM_FUNCTIONS), bool), np.zeros((count, 11), np.int32)
    # Rich enough that a random player builds and trains.
    games.rules["minerals"] += 3000 * (games.map.minerals > 0)
    games.reset(range(count), seeds)
    made = []
    for step in range(steps):
        games.observe(available, player)
        made.append(arbitrary_calls(random, available) if script is None else script[step])
        games.call(made[-1])
        games.advance(8)
        if check and step % 10 == 0:
            check(games)
        games.reset(np.flatnonzero(games.state["outcome"]))
    return games, np.array(made)


def check_invariants(games):
    images = np.empty((len(games.state), len(SCREEN_LAYERS), *SIZE[::-1]), np.int16)
    games.draw(images, layer_codes(SCREEN_LAYERS), False)
    assert images.min() >= 0
    x0, y0, x1, y1 = games.map.bounds
    types, walls = games.rules["types"][0], games.map.wall_grid
    for now in games.state:
        units = now["units"][now["units"]["alive"]]
        kinds, own = types[units["kind"]], units["alliance"] == OWN
        assert ((x0 <= units["x"]) & (units["x"] <= x1) & (y0 <= units["y"]) & (units["y"] <= y1)).all()
        assert ((units["life"] > 0) & (units["life"] <= kinds["life"])).all()
        assert ((units["shields"] >= 0) & (units["shields"] <= kinds["shields"])).all()
        assert not walls[units["y"].astype(int).clip(0, 63), units["x"].astype(int).clip(0, 63)].any()
        assert len(set(units["tag"])) == len(units) and (units["tag"] > 2**32).all()
        assert now["queued_count"] == units["queued"].sum()
        assert now["minerals"] >= 0 and now["gas"] >= 0
        training = (units["training"] > 0) & (units["progress"] > 0)
        assert (
            now["food_used"]
            == kinds["supply"][own].sum() + types["supply"][units["products"][training, 0]].sum()
        )
        assert now["food_cap"] == kinds["provides"][own & units["finished"]].sum()


def check_resources(games):
    check_invariants(games)
    types, start = games.rules["types"][0], games.rules["minerals"][0]
    fields, geysers = (16, 4) if games.map.name == "CollectMineralsAndGas" else (8, 0)
    for now in games.state:
        units = now["units"][now["units"]["alive"]]
        in_ground = units["contents"][units["role"] == rules.MINERAL_FIELD].sum()
        carried = units["load"][units["carrying"] == state.MINERALS].sum()
        # A worker that is killed takes its load with it.
        missing = fields * 1500 - in_ground - carried - now["collected_minerals"]
        assert 0 <= missing <= 5 * now["lost"].sum()
        gas = units["contents"].sum() - in_ground + units["load"].sum() - carried + now["gas"]
        assert 0 <= geysers * 2000 - gas <= 4 * now["lost"].sum()
        assert now["minerals"] == start + now["collected_minerals"] - now["spent_minerals"]

        # What was spent is in units, sites, queues and orders; cancelled sites and repairs waste some.
        own, queue = units[units["alliance"] == OWN], now["queue"][: now["queued_count"]]
        price = types["minerals"]
        held = price[own["kind"]].sum() + now["lost"] @ price - (400 + 12 * 50)
        held += 50 * own["training"].astype(int).sum()
        held += price[own["order_product"][own["order"] == state.BUILD]].sum()
        held += price[queue["product"][queue["order"] == state.BUILD]].sum()
        assert held <= now["spent_minerals"]
        assert held == now["spent_minerals"] or games.map.name != "BuildMarines"


@pytest.mark.parametrize("name", MAPS)
def test_arbitrary_calls_keep_the_invariants(name):
    is_economy = name in ("CollectMineralsAndGas", "BuildMarines")
    games, _ = play(
        name, range(12), 800 if is_economy else 300, check_resources if is_economy else check_invariants
    )
    if is_economy:
        assert games.state["spent_minerals"].any() and games.state["collected_minerals"].any()


def test_a_map_that_pushes_every_limit_keeps_the_invariants(map_file):
    games, _ = play(map_file(EVERYTHING), range(3), 200, check_invariants)
    assert games.state["killed"].any()


def test_a_map_with_walls_orders_timers_and_shields_keeps_the_invariants(map_file):
    def check(games):
        check_invariants(games)
        now = games.state
        dealt, taken = (now[f"damage_{way}"] + now[f"shield_damage_{way}"] for way in ("dealt", "taken"))
        earned = (
            now["collected_minerals"] + now["collected_gas"] + 0.3 * dealt - 0.7 * taken + now["loop"] / 1600
        )
        assert (abs(now["score"] - earned) < 1.01).all()
        seen.append((now["shield_damage_dealt"].any(), now["spent_gas"].any()))

    seen = []
    play(map_file(SIEGE), range(8), 200, check)
    assert np.array(seen).any(axis=0).all()


@pytest.mark.parametrize("seed", range(6))
def test_no_walker_of_any_size_or_speed_gets_out_of_a_walled_pen(map_file, seed):
    """The pen's walls touch only at their corners."""
    radius, speed = np.random.default_rng(seed).uniform((0.125, 2), (1.2, 8)) if seed else (0.125, 8)
    text = f"""
seconds: 600
playable: {{x: [22, 44], y: [20, 36]}}
walls: [{{x: [29, 30], y: [25, 31]}}, {{x: [36, 37], y: [25, 31]}},
        {{x: [30, 36], y: [24, 25]}}, {{x: [30, 36], y: [31, 32]}}]
units: {{Marine: {{radius: {radius}, speed: {speed}}}}}
regions: {{pen: {{x: [31, 35], y: [26, 30]}}}}
groups: {{crowd: {{unit: Marine, owner: own, count: 40, region: pen, selected: true}}}}
"""

    def check(games):
        units = games.units[games.units["alive"]]
        assert (abs(units["x"] - 33) < 3).all() and (abs(units["y"] - 28) < 3).all()

    play(map_file(text), range(4), 150, check)


@pytest.mark.parametrize("name", MAPS)
def test_a_game_depends_on_its_seed_and_calls_alone(name):
    batch, calls = play(name, [5, 6, 7], 260)
    with ThreadPoolExecutor(2) as pool:
        same, other = pool.map(lambda seed: play(name, [seed], 260, script=calls[:, 1:2])[0], [6, 8])
    assert np.array_equal(same.units[0], batch.units[1]) and same.state["score"][0] == batch.state["score"][1]
    assert other.state["random"][0] != same.state["random"][0]


@pytest.mark.parametrize("name", MAPS)
def test_a_seed_erases_the_past_and_the_size_of_a_step_does_not_matter(name):
    used, _ = play(name, [1], 100)
    fresh, _ = play(name, [1], 0)
    used.reset([0], [1])
    used.advance(96)
    for _ in range(96):
        fresh.advance(1)
    assert np.array_equal(used.units, fresh.units)
    assert np.array_equal(used.screen(0, SCREEN_LAYERS), fresh.screen(0, SCREEN_LAYERS))


def test_a_full_game_makes_no_more_units(arena):
    game = arena("BuildMarines")
    tags = [game.games.spawn(0, "MineralShard", 3, 45, 19) for _ in range(state.MAX_UNITS)]
    assert np.count_nonzero(tags) == state.MAX_UNITS - 21
    game.order("Train_SCV", game.one("CommandCenter"))
    game.run(300)
    assert len(game.all("SCV")) == 12
    game.games.remove(0, tags[0])
    game.run(1)
    assert len(game.all("SCV")) == 13


def test_the_bounds_checks_are_on(arena):
    game = arena("MoveToBeacon")
    game.one("Marine")["kind"] = state.MAX_TYPES
    with pytest.raises(IndexError):
        game.run(1)
