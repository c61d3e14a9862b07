"""The rules that only users' maps have: orders, timers, endings, points, walls, shields and production."""

import numpy as np
import pytest

from sc2bot.backends.functions import parse_function
from sc2bot.compat import enable_pysc2
from sc2bot.engine import abilities, queries, state
from sc2bot.interface import ENEMY

GROUND = "seconds: 100\nplayable: {x: [22, 44], y: [20, 36]}\n"
DUMMY = "{unit: SupplyDepot, owner: own, at: [[23, 21]]}"
WALL = "walls: [{x: [33, 34], y: [20, 33]}]\n"


@pytest.fixture
def play(arena, map_file):
    def start(keys="", seed=0, **groups):
        listed = "".join(f"  {name}: {group}\n" for name, group in ({"me": DUMMY} | groups).items())
        return arena(map_file(f"{GROUND}{keys}\ngroups:\n{listed}"), seed)

    return start


def enemy(keys, unit="Zergling", at=(42, 34)):
    return f"{{unit: {unit}, owner: enemy, at: [{list(at)}], {keys}}}"


def test_an_enemy_attack_moves_to_a_point_and_fights_on_the_way(play):
    game = play(zerg=enemy("order: attack, to: [30, 34]"))
    victim = game.add("SCV", 36, 32)
    victim["life"] = 5
    game.run(200)
    assert not victim["alive"] and game.place(game.one("Zergling")) == pytest.approx((30, 34))


def test_an_enemy_with_no_point_hunts_the_nearest_unit_and_then_the_next(play):
    game = play(WALL, zerg=enemy("order: attack"))
    nearest, depot = game.add("SupplyDepot", 42, 21), game.all("SupplyDepot")[0]
    nearest["life"] = 20
    game.until(lambda: not nearest["alive"], 200)
    assert depot["life"] == 400
    game.until(lambda: depot["life"] < 400, 300)


def test_a_patrol_goes_to_and_fro(play):
    game, places = play(zerg=enemy("order: patrol, to: [36, 34]")), []
    for _ in range(140):
        game.run(1)
        places.append(game.one("Zergling")["x"])
    assert (min(places), max(places[40:]), min(places[80:])) == pytest.approx((36, 42, 36))


def test_a_fleeing_enemy_runs_from_what_it_sees_and_never_strikes(play):
    game = play(zerg=enemy("order: flee", "Roach", (36, 30)))
    game.run(32)
    roach = game.one("Roach")
    assert game.place(roach) == (36, 30)
    marine = game.add("Marine", 33, 30)
    game.order("HoldPosition", marine)
    game.run(100)
    assert roach["life"] < 145 and game.distance(marine, roach) > 9 and marine["life"] == 45


@pytest.mark.parametrize(
    ("keys", "sizes"),
    [
        ("count: 2", [2, 2, 2, 2]),
        ("count: 2, grow: 3", [2, 5, 8, 11]),
        ("count: 0, refill: 1, grow: 1", [0, 1, 2, 3]),
    ],
)
def test_waves_come_on_a_timer_whether_or_not_the_last_is_dead(play, keys, sizes):
    game = play(
        "regions: {far: {x: [40, 44]}}",
        zerg=f"{{unit: Zergling, owner: enemy, region: far, every: 10, {keys}}}",
    )
    game.run(500)
    assert game.births("Zergling")["loop"].tolist() == np.repeat([0, 160, 320, 480], sizes).tolist()
    game.kill(*game.all("Zergling"))
    assert not game.all("Zergling")
    game.games.reset([0])
    game.run(160)
    assert len(game.all("Zergling")) == sizes[0] + sizes[1]


def test_waves_that_come_when_cleared_grow_too(arena, map_file):
    game = arena(map_file("based_on: DefeatRoaches\ngroups: {roaches: {grow: 2}}"))
    for size in (6, 8):
        game.kill(*game.all("Roach"))
        assert len(game.all("Roach")) == size


def test_the_agents_reinforcements_leave_room_for_the_next_wave(arena, map_file):
    game = arena(map_file("based_on: DefeatRoaches\ngroups: {marines: {count: 240}}"))
    for _ in range(5):
        game.kill(*game.all("Roach"))
    assert (len(game.all("Marine")), len(game.all("Roach"))) == (252, 4)


def test_the_game_is_lost_when_a_named_group_is_gone(play):
    keys = "lose_when_gone: [me]\nminerals: 100"
    game = play(keys, others="{unit: SCV, owner: own, at: [[30, 30], [32, 30]]}")
    vital = game.one("SupplyDepot")
    game.kill(game.all("SCV")[1])
    game.order("Build_SupplyDepot", game.one("SCV"), (32, 30))
    game.run(100)
    assert game.now["outcome"] == state.PLAYING and len(game.all("SupplyDepot")) == 2
    game.kill(vital)
    assert game.now["outcome"] == state.DEFEAT


@pytest.mark.parametrize(
    ("keys", "ending"),
    [
        ("", (1600, 25, state.VICTORY, True)),
        ("win_by_lasting: true", (1600, 125, state.VICTORY, False)),
        ("win_at_score: 3", (192, 103, state.VICTORY, False)),
        ("win_at_score: 26", (1600, 25, state.TIE, True)),
    ],
)
def test_points_for_time_and_the_ways_to_win(play, keys, ending):
    game = play(f"score: {{second: 0.25, victory: 100}}\n{keys}")
    while not game.now["outcome"]:
        game.run(8)
    assert game.now[["loop", "score", "outcome", "timed_out"]].item() == ending


def test_points_for_damage_count_shields_and_no_overkill(play):
    game = play(
        "score: {damage_dealt: 0.5, damage_taken: -0.1}",
        zealot=enemy("", "Zealot"),
        tower="{unit: SpineCrawler, owner: own, at: [[38, 34]]}",
    )
    game.until(lambda: not game.all("Zealot"))
    assert game.now["damage_taken"] > 20 and game.now["score"] == int(75 - game.now["damage_taken"] / 10)


def test_a_beacon_that_cannot_get_away_pays_once_until_it_is_left(play):
    game = play(
        "regions: {goal: {center: [40, 28], max_distance: 0.5}}\nscore: {reached: {Beacon: 1}}",
        me="{unit: Marine, owner: own, at: [[40, 28]]}",
        beacon="{unit: Beacon, owner: neutral, region: goal, keep_away: {own: 5}}",
    )
    game.run(100)
    assert game.now["score"] == 1
    game.order("Move", game.one("Marine"), (35, 28))
    game.run(100)
    game.one("Marine")["x"] = 40
    game.run(100)
    assert game.now["score"] == 2


@pytest.mark.parametrize("name", ["Marine", "Stalker"])
def test_a_walker_takes_the_short_way_round_a_wall_and_through_a_gap_of_one_cell(play, name):
    walls = "walls: [{x: [33, 34], y: [20, 33]}, {x: [33, 34], y: [34, 36]}]"
    game = play(walls, me=f"{{unit: {name}, owner: own, at: [[28, 22]]}}")
    unit = game.one(name)
    game.order("Move", unit, (39, 22))
    walked = game.until(lambda: unit["order"] == state.IDLE) * game.games.map.units[name].speed / 16
    assert game.place(unit) == pytest.approx((39, 22)) and 25 < walked < 27.5


def test_a_wall_shows_in_the_layers_and_takes_no_building(play):
    game = play(WALL + "minerals: 500", me="{unit: SCV, owner: own, at: [[28, 22]]}")
    on, beside = (game.pixel({"x": x, "y": 25})[::-1] for x in (33.5, 34.5))
    for image in game.games.screen(0, ["pathable", "buildable"]):
        assert (image[on], image[beside]) == (0, 1)
    assert game.games.screen(0, ["visibility_map"])[0][on] == 2
    assert game.games.minimap(0, ["pathable"])[0, 31:44, 33].tolist() == [0] * 13
    results = [game.order("Build_SupplyDepot", game.one("SCV"), (x, 25)) for x in (32, 33, 34, 35)]
    assert results == [abilities.SUCCESS, abilities.BAD_LOCATION, abilities.BAD_LOCATION, abilities.SUCCESS]


def test_a_group_sent_along_a_wall_stays_on_the_side_that_was_clicked(play):
    game = play(WALL, me="{unit: Marine, owner: own, at: [[24, 22], [30, 22]]}")
    game.order("Move", game.all("Marine"), (32, 28))
    assert all(each["order_x"] < 33 for each in game.all("Marine"))


def test_shields_take_a_blow_first_with_no_armour_and_come_back_after_ten_seconds(play):
    game = play(zealot=enemy("", "Zealot", (30, 28)), me="{unit: Stalker, owner: own, at: [[31.2, 28]]}")
    stalker, zealot = game.one("Stalker"), game.one("Zealot")
    stalker["shields"] = 19
    states, loops = [], []
    for _ in range(4):
        game.until(lambda: stalker["hurt_at"] == game.now["loop"] > 0)
        states.append((stalker["shields"], stalker["life"]))
        loops.append(int(game.now["loop"]))
        game.run(1)
    assert states == [(11, 80), (3, 80), (0, 80 - 4), (0, 80 - 4 - 7)]
    assert loops[1] - loops[0] == loops[3] - loops[2] == 4  # a Zealot's blows are 0.28 s apart
    game.kill(zealot)
    game.run(158)
    assert stalker["shields"] == 0
    game.run(80)
    assert (stalker["shields"], stalker["life"]) == (10, 69)
    x, y = game.pixel(stalker)
    assert game.games.screen(0, ["unit_shields", "unit_shields_ratio"])[:, y, x].tolist() == [10, 31]
    assert queries.score_details(game.games, 0)["total_damage_taken"] == {"life": 11, "shields": 19}


def test_a_dead_zealot_lands_no_second_blow(play):
    game = play(zealot=enemy("", "Zealot", (30, 28)), me="{unit: Marine, owner: own, at: [[30.9, 28]]}")
    marine = game.one("Marine")
    game.until(lambda: marine["life"] < 45)
    game.kill(game.one("Zealot"))
    game.run(20)
    assert marine["life"] == 45 - 8


def test_blows_with_no_interval_land_together(play):
    keys = "units: {Zealot: {weapon: {attack_interval: 0}}}"
    game = play(keys, zealot=enemy("", "Zealot", (30, 28)), me="{unit: Marine, owner: own, at: [[30.9, 28]]}")
    game.until(lambda: game.one("Marine")["life"] < 45)
    assert game.one("Marine")["life"] == 45 - 16


def test_a_structure_trains_what_it_lists_in_the_order_asked(play):
    game = play(
        "minerals: 300\ngas: 75\nunits: {Barracks: {provides: 20, trains: [Marine, Marauder, Stalker]}}",
        me="{unit: Barracks, owner: own, at: [[30.5, 28.5]], selected: true}",
    )
    functions = {name: parse_function(f"Train_{name}_quick").id for name in ("Marauder", "Stalker", "Marine")}
    game.run(1)
    assert (
        set(functions.values()) <= game.available
        and parse_function("Train_SCV_quick").id not in game.available
    )
    assert [game.call(function) for function in functions.values()] == [abilities.SUCCESS] * 3
    assert not set(functions.values()) & game.available
    assert [unit_type for unit_type, _ in queries.production(game.games, 0)] == [51, 74, 48]
    game.call(abilities.BUILD_QUEUE, index=1)
    assert (game.now["minerals"], game.now["gas"]) == (150, 50)
    game.run(1000)
    assert game.games.take_events(0)[["unit_type", "loop"]][1:].tolist() == [(51, 481), (48, 880)]
    assert game.now["food_used"] == 3


def test_a_worker_builds_what_it_lists_and_an_armed_structure_shoots_once_finished(play):
    game = play(
        "minerals: 400\nunits: {SCV: {builds: SpineCrawler}}",
        me="{unit: SCV, owner: own, at: [[26, 28]], selected: true}",
    )
    game.run(1)
    assert parse_function("Build_SupplyDepot_screen").id not in game.available
    game.call(parse_function("Build_SpineCrawler_screen").id, at=game.pixel({"x": 29, "y": 28}))
    near, far = (game.add("SupplyDepot", x, 28, ENEMY) for x in (35, 37))
    game.until(lambda: any(each["finished"] for each in game.all("SpineCrawler")))
    assert near["life"] == 400
    game.run(16)
    game.order("Attack", game.one("SpineCrawler"), far)
    game.run(32)
    assert (near["life"], far["life"]) == (371, 371)


def test_each_ability_has_the_ids_that_pysc2_gives_it():
    enable_pysc2()
    from pysc2.lib.actions import FUNCTIONS

    for ability in abilities.ABILITIES:
        function = FUNCTIONS[parse_function(ability.function_name).id]
        assert (function.id, function.ability_id) == (ability.functions[0], ability.general_id)


def test_a_worker_starts_mining_though_its_field_is_listed_after_it(play):
    game = play(
        base="{unit: CommandCenter, owner: own, at: [[30.5, 27.5]]}",
        worker="{unit: SCV, owner: own, at: [[34, 27]], harvest: [38, 27.5]}",
        field="{unit: MineralField, owner: neutral, at: [[38, 27.5]]}",
    )
    assert game.one("SCV")["order"] == state.GATHER
