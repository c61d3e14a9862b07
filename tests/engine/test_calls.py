"""pysc2's functions: their ids, when they are available, and selecting."""

import pytest

from sc2bot.compat import enable_pysc2
from sc2bot.engine import abilities, queries, state
from sc2bot.interface import ENEMY, NEUTRAL

ALWAYS = {0, 1, 2, 3, 4}
WALKING = {12, 13, 274, 331, 332, 333, 334, 451, 452, 453}


@pytest.fixture
def squad(field):
    """Three Marines, a worker and a depot in slots 0 to 4."""
    field.units = [field.add("Marine", x, 30) for x in (25, 28, 31)]
    field.units += [field.add("SCV", 34, 30), field.add("SupplyDepot", 38, 30)]
    field.run(1)
    return field


def test_the_table_of_abilities_agrees_with_pysc2():
    enable_pysc2()
    from pysc2.lib.actions import ABILITY_IDS, FUNCTIONS

    for ability in abilities.ABILITIES:
        kinds = ("screen", "minimap") if ability.requires_point else ("quick",)
        for function, kind in zip(ability.functions, kinds, strict=False):
            assert FUNCTIONS[function].name == f"{ability.name}_{kind}"
            assert FUNCTIONS[function].ability_id == ability.general_id
        for listed in ability.listed_ids:
            assert ability.general_id in {each.general_id or each.ability_id for each in ABILITY_IDS[listed]}


def test_the_first_observation_lists_no_unit_commands(arena):
    game = arena("DefeatRoaches")
    assert game.available == ALWAYS | {5, 7}
    assert game.call(331) == abilities.NOT_SUPPORTED
    game.run(1)
    assert game.available == ALWAYS | {5, 7} | WALKING


def test_a_worker_lists_only_what_it_can_afford_and_build_marines_hides_the_rest(arena):
    extras = {"CollectMineralsAndGas": WALKING | {79, 220, 221}, "BuildMarines": {451, 452}}
    for name, extra in extras.items():
        game = arena(name)
        game.run(1)
        game.call(2, at=game.pixel(game.all("SCV")[0]))
        assert not game.available & {42, 44, 79, 91}
        game.now["minerals"] = 399
        assert game.available - {6} == ALWAYS | {91, 264} | extra


def test_a_screen_command_goes_to_the_centre_of_its_pixel(arena):
    game = arena("MoveToBeacon", screen_size=(48, 32), minimap_size=(32, 32))
    game.call(7)
    game.run(1)
    marine = game.one("Marine")
    game.call(331, at=(10, 3))
    assert (marine["order_x"], marine["order_y"]) == (33 + (10.5 - 24) / 2, 25 - (3.5 - 16) / 2)
    game.call(332, at=(15, 17))
    assert (marine["order_x"], marine["order_y"]) == (31, 29)


def test_a_command_on_a_units_pixel_targets_it_but_not_on_the_minimap(squad):
    roach = squad.add("Roach", 30, 22, ENEMY)
    squad.call(7)
    squad.call(12, at=squad.pixel(roach))
    assert (squad.units[0]["order"], squad.units[0]["order_target"]) == (state.ATTACK, roach["tag"])
    squad.call(13, at=(30, 42))
    assert squad.units[0]["order"] == state.ATTACK_MOVE


def test_clicks(squad):
    for mode, slot, expected in [
        (0, 1, [1]),
        (1, 3, [1, 3]),
        (1, 1, [3]),
        (3, 0, [0, 1, 2, 3]),
        (2, 2, [0, 1, 2]),
    ]:
        squad.call(2, mode, squad.pixel(squad.units[slot]))
        assert squad.selected == expected
    squad.call(2, at=(0, 63))
    assert squad.selected == [0, 1, 2]


@pytest.mark.parametrize(
    ("offset", "is_hit"), [((0.39, 0), True), ((0.41, 0), False), ((0.28, 0.28), True), ((0.29, 0.29), False)]
)
def test_a_click_hits_a_shard_if_its_pixel_touches_a_disc_smaller_than_the_drawn_one(arena, offset, is_hit):
    game = arena("CollectMineralShards", empty=True)
    # The screen's centre is the top left corner of pixel (32, 32).
    marine, shard = (
        game.add("Marine", 24, 34),
        game.add("MineralShard", 33 - offset[0], 25 + offset[1], NEUTRAL),
    )
    game.run(1)
    game.call(7)
    game.call(331, at=(32, 32))
    assert marine["order_target"] == shard["tag"] * is_hit


def test_of_two_units_under_a_click_the_nearer_wins_unless_the_game_is_randomized(arena):
    def winners(**options):
        found = set()
        for seed in range(30):
            game = arena("DefeatRoaches", seed, empty=True, screen_size=(24, 24), **options)
            game.add("Marine", 34.1, 24.5), game.add("Marine", 33.3, 24.5)
            game.call(2, at=(12, 12))
            found.update(game.selected)
        return found

    assert winners() == {1}
    assert winners(randomize=True) == {0, 1}


def test_an_enemy_is_selected_alone_and_takes_no_commands(squad):
    roach = squad.add("Roach", 30, 22, ENEMY)
    squad.call(7)
    squad.call(2, 1, squad.pixel(roach))
    assert squad.selected == [5] and not squad.available & WALKING
    squad.call(7, mode=1)
    assert squad.selected == [0, 1, 2]


def test_a_box_prefers_walkers_and_takes_its_corners_in_any_order(squad):
    squad.call(3, at=(63, 63), to=(25, 0))
    assert squad.selected == [2, 3]
    squad.call(3, mode=1, at=(42, 0), to=(63, 63))
    assert squad.selected == [2, 3, 4]


@pytest.mark.parametrize(
    ("mode", "index", "expected"),
    [(0, 1, [1]), (1, 1, [0, 2, 3]), (2, 1, [0, 1, 2]), (3, 1, [3]), (0, 499, [0, 1, 2, 3])],
)
def test_the_panel(squad, mode, index, expected):
    squad.call(3, to=(63, 63))
    squad.call(5, mode, index=index)
    assert squad.selected == expected


def test_control_groups_set_append_steal_and_forget_the_dead(squad):
    squad.call(7)
    squad.call(4, mode=1, index=2)
    squad.call(6)
    squad.call(4, mode=2, index=2)
    assert queries.control_groups(squad.games, 0) == [(2, 48, 4)]
    squad.call(4, mode=3, index=9)
    squad.kill(squad.units[0])
    assert queries.control_groups(squad.games, 0) == [(2, 48, 2), (9, 45, 1)]
    squad.call(4, index=2)
    assert squad.selected == [1, 2]


def test_idle_workers_come_in_turn(arena):
    game = arena("CollectMineralsAndGas")
    seen = set()
    for _ in range(12):
        game.call(6)
        seen |= set(game.selected)
    game.call(6, mode=2)
    assert len(seen) == 12 and seen == set(game.selected)


def test_the_production_panel_cancels_a_slot(arena):
    game = arena("CollectMineralsAndGas")
    game.run(1)
    game.call(2, at=game.pixel(game.one("CommandCenter")))
    assert queries.listed_abilities(game.games, 0) == [(1, True), (203, True), (524, False)]
    game.call(490)
    game.run(68)
    assert queries.production(game.games, 0) == [(45, 0.25)] and game.now["food_used"] == 13
    game.call(11)
    assert (game.now["minerals"], game.now["food_used"], 11 in game.available) == (50, 12, False)


@pytest.mark.parametrize(
    ("name", "camera"), [("MoveToBeacon", (33, 25)), ("FindAndDefeatZerglings", (22, 33.5))]
)
def test_the_camera_moves_only_within_the_maps_limits(arena, name, camera):
    game = arena(name)
    game.call(1, at=(0, 30))
    assert (game.now["camera_x"], game.now["camera_y"]) == camera


def test_a_click_on_the_beacons_rim_goes_to_that_pixel_and_can_miss(arena):
    game = arena("MoveToBeacon", screen_size=(48, 48))
    marine, beacon = game.one("Marine"), game.one("Beacon")
    marine["x"], marine["y"], beacon["x"], beacon["y"] = 40, 30.25, 30, 30
    rim = game.pixel({"x": 31.75, "y": 30.25})
    assert game.games.screen(0, ["unit_type"])[0, rim[1], rim[0]] == beacon["unit_type"]
    game.run(1)
    game.call(7)
    game.call(331, at=rim)
    game.run(100)
    assert game.place(marine) == pytest.approx((31.75, 30.25))
    assert game.now["score"] == 0
    assert game.order("Move", marine, beacon) == abilities.ERROR
