"""What a pysc2 agent sees, after pysc2's own decoding."""

import numpy as np
import pytest
from pysc2.lib import features
from pysc2.lib.actions import FUNCTIONS as F

from sc2bot.engine.games import Games
from sc2bot.interface import MINIGAMES, MINIMAP_LAYERS, SCREEN_LAYERS
from sc2bot.recording.format import load_recording

MARINE, SCV, COMMAND_CENTER, ZERGLING, MINERAL_FIELD, GEYSER = 48, 45, 18, 105, 341, 342


def of_type(units, unit_type):
    return [unit for unit in units if unit.unit_type == unit_type]


@pytest.mark.parametrize("map_name", MINIGAMES)
def test_every_layer_arrives_as_the_engine_drew_it(player, map_name):
    # Neither size is square, nor fills a whole number of bytes at one bit a pixel.
    player.start(map_name, seed=3, screen=(51, 37), minimap=(29, 23), allow_cheating_layers=True)
    seen = player.play(loops=200)
    games = Games(map_name, screen_size=(51, 37), minimap_size=(29, 23))
    games.reset([0], [3])
    games.advance(200)

    np.testing.assert_array_equal(seen.feature_screen, games.screen(0, SCREEN_LAYERS))
    np.testing.assert_array_equal(seen.feature_minimap, games.minimap(0, MINIMAP_LAYERS))
    assert seen.feature_screen.player_relative.any()
    assert sorted(seen.available_actions) == np.flatnonzero(games.status(0)[0]).tolist()
    for layer in (*features.SCREEN_FEATURES, *features.MINIMAP_FEATURES):
        assert layer.unpack(player.response.observation) is not None, layer.full_name


def test_the_minimap_names_unit_types_only_when_cheating(player):
    assert not player.start("MoveToBeacon").feature_minimap.unit_type.any()


@pytest.mark.parametrize(
    "options", [{}, {"width": 40}, {"raw_crop": True, "crop_to_playable_area": True}], ids=str
)
def test_feature_units_and_raw_units_lie_on_their_pixels(player, options):
    player.start("DefeatRoaches", **options)
    seen = player.play()
    assert len(seen.feature_units) == len(seen.raw_units) == 13
    for unit in seen.feature_units:
        assert seen.feature_screen.unit_type[unit.y, unit.x] == unit.unit_type
        assert seen.feature_screen.selected[unit.y, unit.x] == unit.is_selected == (unit.owner == 1)
    size = player.features.map_size.x
    assert size == (22 if "raw_crop" in options else 64)
    for unit in player.response.observation.raw_data.units:
        row, column = int((player.features.map_size.y - unit.pos.y) * 64 / size), int(unit.pos.x * 64 / size)
        assert seen.feature_minimap.player_relative[row, column] == unit.alliance
        assert unit.tag > 2**32


def test_the_order_of_units_changes_from_step_to_step_and_follows_the_seed(player):
    def orders():
        player.start("BuildMarines", seed=4)
        return [tuple(player.play().raw_units[:, "tag"].tolist()) for _ in range(3)]

    first = orders()
    assert len(set(first)) == 3 and len(set(map(frozenset, first))) == 1
    assert orders() == first


def test_fog_hides_raw_units_unless_it_is_disabled(player):
    assert len(of_type(player.start("FindAndDefeatZerglings").raw_units, ZERGLING)) < 6
    assert player.features.requested_races == {1: 1, 2: 2}
    clear = player.start("FindAndDefeatZerglings", disable_fog=True)
    assert len(of_type(clear.raw_units, ZERGLING)) == 25 > len(of_type(clear.feature_units, ZERGLING))


def test_selection_panels_and_control_groups(player):
    seen = player.start("DefeatRoaches")
    assert np.array(seen.multi_select)[:, :3].tolist() == [[MARINE, 1, 45]] * 9
    seen = player.play(F.select_control_group("set", 4), F.select_unit("select", 2))
    assert seen.control_groups[4].tolist() == [MARINE, 9]
    assert (len(seen.multi_select), seen.single_select[0].unit_type) == (0, MARINE)
    assert seen.last_actions.tolist() == [F.select_control_group.id, F.select_unit.id]
    assert player.play(F.no_op()).last_actions.tolist() == []


def test_production_panel_and_failed_actions(player):
    (base,) = of_type(player.start("CollectMineralsAndGas").feature_units, COMMAND_CENTER)
    train = F.Train_SCV_quick("now")
    player.play()
    seen = player.play(F.select_point("select", (base.x, base.y)), train, train, loops=136)
    assert seen.last_actions.tolist() == [F.select_point.id, F.Train_SCV_quick.id]
    assert len(seen.action_result) == 1 and player.results[:2] == [1, 1] and player.results[2] != 1
    assert [(unit.unit_type, unit.build_progress) for unit in seen.build_queue] == [(SCV, 50)]
    assert np.array(seen.production_queue).tolist() == [[524, 50]]
    assert seen.score_cumulative.spent_minerals == 50

    seen = player.play(F.build_queue(0))
    assert (len(seen.build_queue), seen.player.minerals) == (0, 50)


def test_economy_in_raw_units_and_score_details(player):
    player.start("BuildMarines")
    seen = player.play(loops=800)
    (base,) = of_type(seen.raw_units, COMMAND_CENTER)
    assert (base.assigned_harvesters, base.ideal_harvesters) == (12, 16)
    assert seen.score_cumulative.collected_minerals == seen.player.minerals - 50 > 0
    workers = of_type(seen.raw_units, SCV)
    carried = 5 * sum(worker.buff_id_0 == 271 for worker in workers)
    mined = sum(1500 - field.mineral_contents for field in of_type(seen.raw_units, MINERAL_FIELD))
    assert mined == carried + seen.score_cumulative.collected_minerals
    assert all(worker.order_length == 1 for worker in workers)
    assert seen.score_by_category.food_used.economy == 12

    geysers = of_type(player.start("CollectMineralsAndGas").raw_units, GEYSER)
    assert [geyser.vespene_contents for geyser in geysers] == [2000] * 4


def test_a_lost_army_is_a_defeat_with_its_dead_listed(player):
    player.start("DefeatRoaches")
    seen = player.play()
    marines = {unit.tag for unit in of_type(seen.raw_units, MARINE)}
    roach = of_type(seen.feature_units, 110)[0]
    seen = player.play(F.Move_screen("now", (roach.x, roach.y)), loops=1900)
    assert [(each.player_id, each.result) for each in player.response.player_result] == [(1, 2), (2, 1)]
    assert marines <= set(player.response.observation.raw_data.event.dead_units)
    assert seen.score_by_vital.total_damage_taken.life >= 9 * 45


def test_unit_data_covers_what_is_shown(player):
    player.start("BuildMarines")
    seen = player.play(F.select_rect("select", (0, 0), (83, 83)))
    data = player.controller.data()
    assert {data.units[each] for each in seen.raw_units[:, "unit_type"]} == {
        "SCV",
        "CommandCenter",
        "MineralField",
    }
    listed = {each.ability_id for each in player.response.observation.abilities}
    assert 295 in listed <= data.abilities.keys() and data.abilities[295].remaps_to_ability_id == 3666
    marine = data.unit_stats[MARINE]
    assert (marine.mineral_cost, marine.build_time, marine.weapons[0].damage) == (50, 400, 6)


def test_a_saved_replay_is_a_recording_of_every_episode(player, tmp_path):
    player.start("MoveToBeacon")
    player.play(F.select_army("select"))
    player.play(F.Move_screen("now", (10, 10)), loops=1912)
    player.controller.restart()
    player.play()
    (tmp_path / "saved.SC2Replay").write_bytes(player.controller.save_replay())

    first, second = load_recording(tmp_path / "saved.SC2Replay").episodes
    assert (first.about.complete, second.about.complete) == (True, False)
    assert (first.about.origin.title, first.about.origin.game) == ("MoveToBeacon", "engine")
    assert first.about.command_names == ("select_army", "Move")
    assert first.arrays["loop"].tolist() == [0, 8, 1920]


def test_the_first_observation_marks_no_unit_as_selected_since_it_offers_no_commands(player):
    first = player.start("DefeatRoaches")
    assert F.Attack_screen.id not in first.available_actions
    assert not any(unit.is_selected for unit in (*first.feature_units, *first.raw_units))
    second = player.play()
    assert F.Attack_screen.id in second.available_actions
    assert sum(unit.is_selected for unit in second.feature_units) == 9


def test_a_marine_that_fires_unasked_has_an_order_to_attack(player):
    player.start("DefeatRoaches")
    roach = next(unit for unit in player.play().feature_units if unit.alliance == 4)
    seen = player.play(F.Attack_screen("now", (roach.x, roach.y)))
    while not any(unit.weapon_cooldown for unit in seen.feature_units):
        seen = player.play()
    player.play(F.Stop_quick("now"))
    firing = [unit for unit in player.response.observation.raw_data.units if unit.engaged_target_tag]
    assert firing
    for unit in firing:
        assert [(each.ability_id, each.target_unit_tag) for each in unit.orders] == [
            (23, unit.engaged_target_tag)
        ]


def test_score_details_go_on_through_a_restart_but_not_into_a_new_game(player):
    player.start("DefeatRoaches")
    roach = next(unit for unit in player.play().feature_units if unit.alliance == 4)
    last = player.play(F.Attack_screen("now", (roach.x, roach.y)), loops=250)
    player.controller.restart()
    first = player.observe()
    assert last.score_cumulative.score != 0 == first.score_cumulative.score
    assert first.score_cumulative.killed_value_units == last.score_cumulative.killed_value_units > 0
    assert first.score_by_vital.total_damage_dealt.life == last.score_by_vital.total_damage_dealt.life > 0
    assert first.score_by_category.food_used.army == 9
    assert not player.start("DefeatRoaches").score_by_vital.any()
