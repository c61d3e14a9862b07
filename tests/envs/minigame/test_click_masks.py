"""What the default task offers to click, checked against what the engine then does."""

import itertools

import numpy as np
import pytest

from sc2bot.interface import CAMERA_WIDTH, MINIGAMES
from sc2bot.settings.features import GROUND, UNIT, UNIT_COLUMN, UNIT_FEATURES
from tests.envs.minigame.playing import call, is_available, mask_of, played
from tests.envs.minigame.test_defaults_of_own_maps import GATE

RICH = "based_on: CollectMineralsAndGas\nminerals: 2000\n"
WALLED = """based_on: BuildMarines
minerals: 2000
walls: [{x: [38, 39], y: [24, 33]}]
groups: {depot: {unit: SupplyDepot, owner: own, at: [[42, 22]]}}
"""


def cells_of(task, observation, unit_type):
    """Of the listed units of one type, in game 0."""
    column = len(UNIT_FEATURES) + task.settings.unit_types.index(unit_type)
    return observation["unit_cells"][0, observation["units"][0, :, column] > 0]


def units_of(task, game, name):
    snapshot = task.spectate(game)
    return snapshot.units[[snapshot.type_names[each] == name for each in snapshot.units["unit_type"]]]


def same_games(task):
    return task.reset_each(np.full(task.num_envs, 3))


@pytest.mark.parametrize("name", MINIGAMES)
def test_a_function_is_available_just_where_it_has_a_cell_and_each_listed_unit_has_its_own(opened, name):
    task = opened(name, 4)
    for observation in played(task, 150):
        assert all(np.isfinite(each).all() for each in observation.values())
        available = observation["available"]
        assert available.any(axis=1).all()
        assert (observation["click_masks"].any(axis=(2, 3)) == available[:, task.codec.other_size :]).all()
        for cells, units in zip(observation["unit_cells"], observation["units"], strict=True):
            listed = cells[units[:, UNIT_COLUMN.present] > 0]
            assert len(set(listed)) == len(listed) == (cells >= 0).sum()


@pytest.mark.parametrize("name", ["DefeatRoaches", "FindAndDefeatZerglings", "BuildMarines"])
def test_the_wrapper_accepts_exactly_what_the_mask_offers(opened, name):
    task, rng = opened(name, 16, invalid_cost=1000), np.random.default_rng(0)
    observation, codec, outcomes = task.reset(0), task.codec, set()
    for _ in range(100):
        # Half of the clicks ignore the mask, and so does every choice of a function.
        slots, mask = rng.integers(codec.num_slots, size=16), codec.allowed(observation)
        odds = rng.random(mask.shape) + mask * (rng.random((16, 1)) < 0.5)
        actions = np.where(codec.split(np.arange(codec.size))[0] == slots[:, None], odds, -1).argmax(1)
        offered, step = mask[range(16), actions], task.step(actions)
        assert ((step.reward > -500) == offered).all()
        # The history names the function that was really played.
        assert (step.next_observation["history"][:, -codec.num_slots :].argmax(1) == slots * offered).all()
        outcomes |= set(zip(offered, observation["available"][range(16), slots], strict=True))
        observation = step.observation
    assert outcomes == {(True, True), (False, True), (False, False)}


def test_a_click_that_is_not_offered_does_nothing(opened):
    task = opened("CollectMineralShards")
    before = task.reset(0)
    step = call(task, "select_point", mask_of(task, before, "select_point").argmin(1))
    assert (step.observation["screen"] == before["screen"]).all()


@pytest.mark.parametrize(
    ("name", "unit_type", "count"), [("DefeatRoaches", "Marine", 9), ("BuildMarines", "SCV", 12)]
)
def test_a_click_on_a_unit_s_cell_selects_that_very_unit(opened, name, unit_type, count):
    task = opened(name, count, step_mul=1)
    first = same_games(task)
    cells = cells_of(task, first, unit_type)
    assert (mask_of(task, first, "select_point")[range(count), cells] == UNIT).all()
    after = call(task, "select_point", cells).observation
    place = [UNIT_COLUMN.x, UNIT_COLUMN.y]
    for units, cell in zip(after["units"], cells, strict=True):
        (selected,) = units[units[:, UNIT_COLUMN.selected] > 0]
        (clicked,) = first["units"][0, first["unit_cells"][0] == cell]
        np.testing.assert_allclose(selected[place], clicked[place], atol=0.01)


def crowd(owner, unit):
    """Four that are closer together than the cells of a grid of 8 across."""
    return f"{{unit: {unit}, owner: {owner}, at: [[32.2, 28.2], [33.2, 28.2], [32.2, 29.2], [33.2, 29.2]]}}"


def test_units_that_share_a_cell_can_each_be_selected_and_each_be_attacked(opened):
    area = "seconds: 60\nplayable: {x: [22, 44], y: [20, 36]}\nunits: {Zergling: {speed: 0}}\n"
    task = opened(
        f"{area}groups: {{own: {crowd('own', 'Marine')}}}",
        4,
        grid_resolution=8,
        functions="select_point, Move_screen",
    )
    call(task, "select_point", cells_of(task, same_games(task), "Marine"))
    selected = [
        units[units["selected"]]["tag"].item() for units in (task.spectate(n).units for n in range(4))
    ]
    assert len(set(selected)) == 4

    marine = "{unit: Marine, owner: own, at: [[25, 28]], selected: true}"
    task = opened(
        f"{area}groups: {{own: {marine}, foes: {crowd('enemy', 'Zergling')}}}", 4, grid_resolution=8
    )
    first = same_games(task)
    cells = cells_of(task, first, "Zergling")
    call(task, "no_op")
    call(task, "Attack_screen", cells)
    for _ in range(5):
        units = call(task, "no_op").observation["units"]
    for game, cell in enumerate(cells):
        (hurt,) = units[game, units[game, :, UNIT_COLUMN.life_lost] > 0]
        (clicked,) = first["units"][0, first["unit_cells"][0] == cell]
        assert (hurt[[UNIT_COLUMN.x, UNIT_COLUMN.y]] == clicked[[UNIT_COLUMN.x, UNIT_COLUMN.y]]).all()


def test_attacks_and_moves_are_offered_on_every_cell_and_selections_on_own_units(opened):
    task, fights = opened("DefeatZerglingsAndBanelings", 4, unit_list=64), 0
    for observation in played(task, 40):
        attack, move, select = (
            mask_of(task, observation, name) for name in ("Attack_screen", "Move_screen", "select_point")
        )
        for game, (cells, units) in enumerate(
            zip(observation["unit_cells"], observation["units"], strict=True)
        ):
            own, enemies = (set(cells[units[:, side] > 0]) for side in (UNIT_COLUMN.own, UNIT_COLUMN.enemy))
            assert set(np.flatnonzero(select[game])) <= own
            if attack[game].any():
                fights += 1
                assert attack[game].all() and (move[game] == GROUND).all()
                assert set(np.flatnonzero(attack[game] == UNIT)) == enemies
    assert fights > 100
    assert (task.codec.height, task.codec.width) == (16, 22)  # the playable area, in world cells


def built_at(task, building, there_before):
    """Waits, and gives each game's new building as its place, or None."""
    for _ in range(45):
        call(task, "no_op")
    places = (set(units_of(task, game, building)[["x", "y"]].tolist()) for game in range(task.num_envs))
    return [next(iter(each - there_before), None) for each in places]


@pytest.mark.parametrize(
    ("text", "building", "side"),
    [(WALLED, "SupplyDepot", 2), (WALLED, "Barracks", 3), (RICH, "CommandCenter", 5)],
    ids=["depot", "barracks", "base"],
)
def test_every_cell_on_offer_builds_and_every_site_that_the_engine_takes_is_on_offer(
    opened, text, building, side
):
    function, probe = f"Build_{building}_screen", opened(text)
    worker = cells_of(probe, same_games(probe), "SCV")[0]
    there_before = set(units_of(probe, 0, building)[["x", "y"]].tolist())
    cells = np.flatnonzero(mask_of(probe, call(probe, "select_point", worker).observation, function))
    task = opened(text, len(cells))
    same_games(task)
    call(task, "select_point", worker)
    call(task, function, cells)
    offered = built_at(task, building, there_before)
    assert None not in offered and len(set(offered)) == len(cells) > 0

    # With no masks and a cell for each pixel, the engine is asked about each site on the screen.
    snapshot, scale = probe.spectate(0), 64 / CAMERA_WIDTH
    (camera_x, camera_y), (x0, y0, x1, y1) = snapshot.camera, snapshot.playable

    def pixel(x, y):
        return int(32 + (camera_y - y) * scale) * 64 + int(32 + (x - camera_x) * scale)

    sites = itertools.product(np.arange(x0, x1) + side / 2, np.arange(y0, y1) + side / 2)
    reach = CAMERA_WIDTH / 2 - 0.5
    sites = [pixel(x, y) for x, y in sites if max(abs(x - camera_x), abs(y - camera_y)) < reach]
    free = opened(text, len(sites), click_masks=False, grid_resolution=None, screen_window=None, unit_list=0)
    same_games(free)
    call(free, "select_point", pixel(*units_of(free, 0, "SCV")[["x", "y"]][0].tolist()))
    call(free, function, np.array(sites))
    taken = set(built_at(free, building, there_before)) - {None}
    assert taken == {(x, y) for x, y in offered if abs(x - camera_x) < reach}


def test_a_geyser_under_its_refinery_is_not_offered_and_the_refinery_can_be_mined(opened):
    task = opened(RICH, unit_list=48)
    observation = call(task, "select_point", cells_of(task, task.reset(0), "SCV")[0]).observation
    geysers = np.flatnonzero(mask_of(task, observation, "Build_Refinery_screen"))
    assert set(geysers) == set(cells_of(task, observation, "VespeneGeyser")) and len(geysers) == 4
    call(task, "Build_Refinery_screen", geysers[0])
    for _ in range(10):
        observation = call(task, "no_op").observation
    # Another worker, since the builder is offered no other work.
    workers = set(np.flatnonzero(mask_of(task, observation, "select_point")))
    call(task, "select_point", max(workers.intersection(cells_of(task, observation, "SCV"))))
    for wait, can_be_mined in ((10, False), (70, True)):
        for _ in range(wait):
            observation = call(task, "no_op").observation
        (refinery,) = cells_of(task, observation, "Refinery")
        assert set(np.flatnonzero(mask_of(task, observation, "Build_Refinery_screen"))) == set(geysers[1:])
        assert bool(mask_of(task, observation, "Harvest_Gather_screen")[0, refinery]) == can_be_mined


def test_a_builder_is_offered_no_other_work_until_it_has_finished(opened):
    task = opened("based_on: BuildMarines\nminerals: 1000")
    ready = call(task, "select_point", cells_of(task, task.reset(0), "SCV")[0]).observation
    work = "Build_SupplyDepot_screen", "Harvest_Gather_screen"
    sites = np.flatnonzero(mask_of(task, ready, work[0]))
    seen = [ready, call(task, work[0], sites[len(sites) // 2]).observation]
    seen += [call(task, "no_op").observation for _ in range(110)]
    supply = task.spec.vector_names.index("food_left")
    finished = [each["vector"][0, supply] > ready["vector"][0, supply] for each in seen]
    assert finished[-1]
    for name in work:
        assert [is_available(task, each, name) for each in seen] == [True, *finished[1:]]


def test_the_depot_in_a_gate_can_be_selected_and_lowered(opened):
    task = opened(GATE, invalid_cost=100)
    first = task.reset(0)
    (depot,), (shard,) = (cells_of(task, first, name) for name in ("SupplyDepot", "MineralShard"))
    walk = [("select_army", 0), ("Move_screen", shard), *[("no_op", 0)] * 20]
    assert sum(call(task, *each).reward.item() for each in walk) == 0
    lowering = [("select_point", depot), ("Morph_SupplyDepot_Lower_quick", 0)]
    assert sum(call(task, *each).reward.item() for each in [*lowering, *walk]) == 1


def test_a_selection_is_not_offered_straight_after_one_that_it_would_undo(opened):
    functions = ["no_op", "select_army", "select_point", "select_point toggle", "Move_screen"]
    task = opened("DefeatRoaches", functions=functions)
    step = call(task, "select_point", cells_of(task, task.reset(3), "Marine")[0])
    assert step.observation["available"][0].tolist() == [1, 0, 0, 1, 1]
    assert call(task, "no_op").observation["available"].all()


def test_a_group_may_be_set_straight_after_a_selection_but_not_recalled(opened):
    groups = ["select_control_group set 0", "select_control_group recall 0"]
    task = opened("CollectMineralShards", functions=["select_army", *groups])
    task.reset(0)
    assert call(task, "select_army").observation["available"][0, -2:].tolist() == [True, False]


def test_the_masks_do_not_depend_on_the_unit_list(opened):
    listed, unlisted = (played(opened("BuildMarines", 2, unit_list=length), 60) for length in (20, 0))
    for one, other in zip(listed, unlisted, strict=True):
        np.testing.assert_equal({key: one[key] for key in other}, other)
