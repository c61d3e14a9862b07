import subprocess
import sys

import pytest

from sc2bot import datafiles
from sc2bot.engine import state
from sc2bot.engine.maps import find_map, load_map
from sc2bot.errors import UserError

BASE = "based_on: DefeatRoaches\n"
WALL = "walls: [{x: [33, 34], y: [20, 30]}]\n"
DUEL = """
seconds: 30
playable: {x: [20, 40], y: [20, 40]}
units:
  Sniper: {id: 50, based_on: Marine, weapon: {damage: 200, range: 9}}
groups:
  hero: {unit: Sniper, owner: own, at: [[22, 30]]}
  prey: {unit: Roach, owner: enemy, at: [[30, 30]]}
score: {killed: {Roach: 7}}
win_when_cleared: true
"""


def test_finding_and_loading_a_map_needs_no_numba():
    code = "import sys; from sc2bot.engine.maps import *; "
    code += "print(load_map('buildmarines').name, 'numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == [
        "BuildMarines",
        "False",
    ]
    assert find_map("CartPole-v1") is None


def test_a_base_is_merged_key_by_key(map_file):
    text = "based_on: defeatroaches\ngroups: {roaches: {count: 6}}\n"
    text += "score: {lost: null}\nunits: {Roach: {life: 1e2}}"
    game_map = load_map(map_file(text))
    assert (game_map.name, game_map.based_on, game_map.loops) == ("my map", "DefeatRoaches", 1920)
    assert (game_map.groups["roaches"].size, game_map.groups["roaches"].refill) == (6, 6)
    assert (game_map.score.killed, game_map.score.lost) == ({"Roach": 10}, {})
    assert (game_map.units["Roach"].life, game_map.units["Roach"].armor) == (100, 1)
    assert load_map("DefeatRoaches").units["Roach"].life == 145


def test_a_map_from_scratch_with_a_new_unit_plays_to_its_end(arena, map_file):
    game = arena(map_file(DUEL))
    game.run(16)
    assert (game.now["score"], game.now["outcome"], game.now["timed_out"]) == (7, state.VICTORY, False)


def test_the_example_has_waves_of_its_own_unit(arena):
    game = arena(datafiles.shipped("maps") / "examples" / "DefeatHydralisks.yaml")
    game.kill(*game.all("Hydralisk"), *game.all("Zergling"))
    assert (game.now["score"], len(game.all("Hydralisk")), len(game.all("Marine"))) == (34, 3, 13)


def test_a_distance_that_cannot_be_kept_is_given_up_but_the_region_is_not(arena, map_file):
    text = "regions: {ring: {center: [33, 28], min_distance: 5, max_distance: 7}}\n"
    text += "groups: {far: {unit: Zergling, owner: enemy, count: 1, region: ring, keep_away: {own: 90}}}"
    path = map_file("based_on: MoveToBeacon\n" + text)
    for seed in range(12):
        game = arena(path, seed)
        assert 5 <= game.distance(game.one("Zergling"), {"x": 33, "y": 28}) <= 7


def test_a_wave_regroups_its_own_group_and_trained_units_but_no_others(arena, map_file):
    text = "minerals: 50\nunits: {Barracks: {provides: 20}, Marine: {build_seconds: 1}}\ngroups:\n"
    text += "  guard: {unit: Marine, owner: own, at: [[33, 35]]}\n"
    text += "  barracks: {unit: Barracks, owner: own, at: [[33.5, 23.5]]}"
    game = arena(map_file(BASE + text))
    guard = game.all("Marine")[-1]["tag"]
    game.order("Train_Marine", game.one("Barracks"))
    game.run(16)
    before = {each["tag"] for each in game.all("Marine")}
    game.kill(*game.all("Roach"))
    after = {each["tag"] for each in game.all("Marine")}
    assert (len(before), len(after), before & after) == (11, 16, {guard})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("secnds: 3", "line 2: unknown key 'secnds'. Did you mean seconds?"),
        ("seconds: 1e9", "line 2: seconds should be less than or equal to 32000"),
        (
            "groups:\n  roaches: {unit: Roch}",
            "line 3: groups.roaches.unit: unknown unit 'Roch'. Did you mean Roach?",
        ),
        ("groups:\n  roaches: {cont: 2}", "unknown key 'groups.roaches.cont'. Did you mean count?"),
        ("groups:\n  roaches: {count: 1000000}", "groups.roaches.count should be less than or equal to 256"),
        ("groups:\n  roaches: {count: 250}", "259 units is more than the limit of 256"),
        ("groups:\n  roaches: {region: rigth}", "unknown region 'rigth'. Did you mean right?"),
        ("groups:\n  roaches: {owner: neutral}", "groups.roaches.owner: expected own or enemy for Roach"),
        ("groups:\n  roaches: {refill: 0}", "give an enemy group a 'refill' too"),
        ("groups:\n  marines: null", "expected at least one unit with 'owner: own'"),
        ("groups:\n  more: {owner: own}", "the key 'groups.more.unit' is missing"),
        ("groups:\n  wall: {unit: Barracks, owner: own}", "give its exact points with 'at'"),
        ("groups:\n  one: {unit: SCV, owner: own, at: [[1, 1]]}", "[1, 1] is outside the playable area"),
        ("groups:\n  one: {unit: SCV, owner: own, at: [30, 30]}", "expected two numbers in brackets"),
        ("groups:\n  one: {unit: SCV, owner: own, at: [[30, 30]], count: 2}", "lists 1 points for 2 units"),
        ("playable: {x: [0, 200]}", "playable.x.1 should be less than or equal to 64"),
        ("playable: 20", "line 2: playable: expected keys with values"),
        ("playable: {x: [44, 22]}", "the smaller number first"),
        ("playable: {x: [22, 23]}", "at least 4 cells"),
        ("regions:\n  left: {x: [1, 2]}", "line 3: regions.left: no point of the playable area"),
        ("regions:\n  left: {center: [26, 28], min_distance: 20}", "no point of the playable area"),
        ("regions:\n  left: {min_distance: 2}", "needs a 'center'"),
        ("units:\n  Twin: {based_on: Marine}", "48 is the id of Marine"),
        ("units:\n  Twin: {id: 5, based_on: Marin}", "Did you mean Marine?"),
        ("units:\n  Marine: null", "can be changed, but not removed"),
        ("units:\n  Marine: {weapon: {period: 0}}", "units.Marine.weapon.period should be greater than"),
        ("units:\n  Marine: {role: structure}", "needs a footprint"),
        ("units: null", "leave the key out"),
        ("score: {killed: {Rouch: 1}}", "Did you mean Roach?"),
        ("score: {reached: {Roach: 1}}", "only they, score as 'reached'"),
        ("buttons: {Marine: [Atack]}", "Did you mean Attack?"),
        ("win_when_cleared: true", "never cleared"),
        ("units:\n  marine: {life: 55}", "units.marine: there is no such unit to change"),
        ("units:\n  stalker: {life: 55}", "Did you mean Stalker?"),
        ("groups:\n  Roaches: {count: 6}", "a new one needs 'unit'. Did you mean roaches?"),
        ("groups:\n  roaches: {unit: Zelot}", "Did you mean Zealot?"),
        (f"units: { ({f'U{n}': {'id': 500 + n, 'based_on': 'Roach'} for n in range(19)}) }", "33 unit types"),
        (f"groups: { ({f'g{n}': {'unit': 'SCV', 'owner': 'own'} for n in range(15)}) }", "17 groups is more"),
        (f"regions: { ({f'r{n}': {} for n in range(14)}) }", "16 regions is more than the limit of 15."),
        ("walls: [{x: [30, 30.5], y: [20, 30]}]", "walls.0: a wall covers whole cells"),
        ("walls: [{x: [1, 2], y: [20, 30]}]", "outside the playable area"),
        ("walls: [{x: [22, 30], y: [20, 36]}]", "regions.left: walls cover this whole region"),
        (WALL + "groups: {a: {unit: SupplyDepot, owner: own, at: [[32.5, 25]]}}", "a wall at [32.5, 25]"),
        ("groups:\n  marines: {order: flee}", "'order' is for enemies"),
        ("groups:\n  roaches: {order: patrol}", "a patrol needs 'to'"),
        ("groups:\n  roaches: {to: [30, 30]}", "'to' goes with"),
        ("groups:\n  roaches: {order: attack, to: [3, 30]}", "[3, 30] is outside the playable area"),
        ("groups:\n  a: {unit: SpineCrawler, owner: enemy, at: [[33, 25]], order: flee}", "cannot move"),
        ("groups:\n  roaches: {every: 10}", "give the agent's group an 'every' of its own"),
        ("groups:\n  a: {unit: Roach, owner: enemy, grow: 1}", "say with 'refill'"),
        ("lose_when_gone: marine", "Did you mean marines?"),
        ("units:\n  Barracks: {trains: [SupplyDepot]}", "SupplyDepot is not a fighter or a worker"),
        ("units:\n  SCV: {builds: [Marine]}", "Marine is not a structure"),
        ("units: {Sniper: {id: 5, based_on: Marine}, Barracks: {trains: Sniper}}", "no function to train"),
        ("groups:\n  roaches: {count: 0, refill: 4}", "give a unit that refills a 'count'"),
        (
            "groups: {roaches: null, marines: {refill: 0, regroup: false}}\nwin_when_cleared: true",
            "line 3: win_when_cleared: there is nothing to clear",
        ),
    ],
)
def test_a_fault_names_the_file_the_key_and_what_was_expected(map_file, text, message):
    path = map_file(BASE + text)
    with pytest.raises(UserError) as error:
        load_map(path)
    assert str(error.value).startswith(path) and message in str(error.value)


def test_unknown_maps_and_bases(map_file):
    with pytest.raises(UserError, match="Did you mean MoveToBeacon"):
        load_map("MoveToBacon")
    with pytest.raises(UserError, match="line 1: based_on: expected a minigame or a"):
        load_map(map_file("based_on: notes.txt"))
    with pytest.raises(UserError, match=r"line 1: based_on: there is no file .*other\.yaml"):
        load_map(map_file("based_on: ../other.yaml"))
    with pytest.raises(UserError, match="Cannot read"):
        load_map("absent.yaml")


@pytest.mark.parametrize(
    "text",
    [
        "score:\n#  killed: {Roach: 5}",
        "seconds:\nplayable:\nunits:\nwalls:\ncamera:\nfog:",
        "units:\n  Roach:\n    weapon:\n#      damage: 12",
        "units:\n  Roach:\n    weapon:\n      damage:\n  Zealot:\n  Barracks: {trains: , weapon: {range: }}",
        "groups:\n  roaches:\n  marines:\n    selected:\n  more:",
        "walls:\n  -\n#  - {x: [33, 34], y: [20, 30]}",
    ],
)
def test_a_key_left_empty_changes_nothing(map_file, capsys, text):
    assert load_map(map_file(BASE + text)) == load_map(map_file(BASE))
    assert not capsys.readouterr().err


def test_only_a_written_null_removes(map_file):
    game_map = load_map(map_file(BASE + "score: null\nunits: {Roach: {weapon: ~, life: }}"))
    assert (game_map.score.killed, game_map.units["Roach"].weapon, game_map.units["Roach"].life) == (
        {},
        None,
        145,
    )


def test_a_group_is_not_refused_for_keys_that_only_its_base_has(arena, map_file):
    points = [(25, 25), (40, 30)]
    for keys in ("count: 2, ", ""):
        text = f"based_on: CollectMineralShards\ngroups: {{shards: {{{keys}at: [[25, 25], [40, 30]]}}}}"
        game = arena(map_file(text))
        assert list(map(game.place, game.all("MineralShard"))) == points
    game = arena(map_file(BASE + "groups: {marines: {at: [[25, 25], [40, 30]]}}"))
    assert list(map(game.place, game.all("Marine"))) == points
    assert len(arena(map_file("based_on: BuildMarines\ngroups: {workers: {layout: line}}")).all("SCV")) == 12
    assert load_map(map_file("based_on: CollectMineralShards\ngroups: {shards: {layout: line}}"))


def test_a_map_gets_the_further_units_that_it_names_unless_it_defines_its_own(map_file):
    assert "Zealot" not in load_map("DefeatRoaches").units
    changed = load_map(map_file(BASE + "units: {Zealot: {life: 1}}")).units["Zealot"]
    assert (changed.life, changed.shields, changed.weapon.attacks) == (1, 50, 2)
    own = load_map(map_file(BASE + "units: {Zealot: {id: 73, life: 1, radius: 1}}")).units["Zealot"]
    assert (own.shields, own.weapon) == (0, None)


def test_what_a_map_says_of_itself():
    marines, roaches = load_map("BuildMarines"), load_map("DefeatRoaches")
    assert marines.types_of("own") == ["CommandCenter", "SCV", "SupplyDepot", "Barracks", "Marine"]
    assert (marines.makes("SCV"), marines.makes("Barracks")) == (("SupplyDepot", "Barracks"), ("Marine",))
    assert (marines.has_enemies, roaches.has_enemies, roaches.wall_grid.any()) == (False, True, False)
    assert (load_map("CollectMineralShards").most_units, roaches.most_units) == (22, state.MAX_UNITS)


@pytest.mark.parametrize(
    ("text", "start", "limits"),
    [
        (BASE + "camera: {x: [30, 30], y: [29, 31]}", (30, 29), ((30, 30), (29, 31))),
        (BASE + "camera: {start: [33, 20]}", (33, 20), ((33, 33), (20, 24))),
        ("based_on: BuildMarines\ncamera: {start: [33, 27]}", (33, 27), ((32, 34), (27, 27))),
        ("based_on: FindAndDefeatZerglings\ncamera: {start: [20, 30]}", (20, 30), ((20, 42), (16, 40))),
    ],
)
def test_the_camera_starts_within_its_limits(map_file, text, start, limits):
    camera = load_map(map_file(text)).camera
    assert (camera.start, camera.limits) == (start, limits)
