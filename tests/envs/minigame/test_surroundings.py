"""The unit list, the polar planes and the choices, on the engine."""

import contextlib

import numpy as np
import pytest
from sc2bot.envs.minigame.polar import PolarPlanes

from sc2bot import cores
from sc2bot.agents.random_agent import RandomPolicy
from sc2bot.envs.opening import open_task
from sc2bot.interface import MINIGAMES
from sc2bot.runs.config import from_flags, resolve
from sc2bot.settings.features import BEARINGS, UNIT_FEATURES

COLUMN = {name: index for index, name in enumerate(UNIT_FEATURES)}


@pytest.fixture
def opened():
    with contextlib.ExitStack() as stack:

        def make(env, games=4, **flags):
            config = resolve([from_flags({"env": env} | flags)])
            return stack.enter_context(contextlib.closing(open_task(config.env, config.env_settings, games)))

        yield make


def played(task, steps):
    policy, observation = RandomPolicy(task.spec, 0), task.reset(0)
    for _ in range(steps):
        yield observation
        observation = task.step(policy.act(observation, np.zeros(task.num_envs, bool)).actions).observation


def places_of(task, name):
    return np.flatnonzero(task.spec.choices.slots == task.codec.names.index(name))


def call(task, name):
    return np.full(task.num_envs, task.codec.names.index(name))


@pytest.mark.parametrize("name", MINIGAMES)
def test_choices_are_distinct_actions_of_their_own_available_functions(opened, name):
    task = opened(name)
    for observation in played(task, 150):
        assert all(np.isfinite(each).all() for each in observation.values())
        for choices, available in zip(observation["choices"], observation["available"], strict=True):
            offered = choices[choices >= 0]
            slots = task.codec.split(offered)[0]
            assert len(set(offered)) == len(offered) > 0
            assert slots.tolist() == task.spec.choices.slots[choices >= 0].tolist()
            assert set(slots) == set(np.flatnonzero(available))


def test_a_click_singles_out_each_marine(opened):
    task = opened("DefeatRoaches", 1)
    first = task.reset(3)
    own = np.flatnonzero(first["units"][0, :, COLUMN["own"]])
    assert len(own) == 9
    for entry in own:
        task.reset(3)
        units = task.step(first["choices"][:, places_of(task, "select_point")[entry]]).observation["units"][0]
        (selected,) = units[units[:, COLUMN["selected"]] > 0]
        place = [COLUMN["x"], COLUMN["y"]]
        np.testing.assert_allclose(selected[place], first["units"][0, entry, place], atol=0.05)


def test_a_selection_is_not_offered_straight_after_one_that_it_would_undo(opened):
    task = opened(
        "DefeatRoaches",
        1,
        functions=["no_op", "select_army", "select_point", "select_point toggle", "Move_screen"],
    )
    first = task.reset(3)
    click = first["choices"][0, places_of(task, "select_point")].max()
    assert task.step(np.array([click])).observation["available"][0].tolist() == [1, 0, 0, 1, 1]
    assert task.step(call(task, "no_op")).observation["available"].all()


def test_attacks_are_offered_on_enemies_and_selections_on_own_units(opened):
    task = opened("DefeatZerglingsAndBanelings")
    for observation in played(task, 30):
        units, length = observation["units"], task.spec.choices.units
        for function, side in (("Attack_screen", "enemy"), ("select_point", "own")):
            offered = observation["choices"][:, places_of(task, function)[:length]] >= 0
            assert (units[..., COLUMN[side]][offered] == 1).all()


@pytest.mark.parametrize("walls", ["[]", "[{x: [35, 36], y: [24, 33]}]"])
def test_every_site_on_offer_takes_a_building(opened, tmp_path, walls):
    (tmp_path / "rich.yaml").write_text(f"based_on: BuildMarines\nminerals: 1000\nwalls: {walls}\n")
    task = opened(tmp_path / "rich.yaml", 48, randomize=False)
    first = task.reset_each(np.zeros(48, np.int64))
    workers = np.flatnonzero(first["units"][0, :, COLUMN["working"]])
    ready = task.step(first["choices"][:, places_of(task, "select_point")[workers[0]]]).observation
    sites = ready["choices"][0, places_of(task, "Build_SupplyDepot_screen")]
    assert 20 < (sites >= 0).sum() < len(sites)  # the base and the fields are in the way of some
    task.step(np.maximum(sites, 0))
    for _ in range(36):
        units = task.step(call(task, "no_op")).observation["units"]
    depot = len(UNIT_FEATURES) + task._settings.unit_types.index("SupplyDepot")
    assert units[..., depot].any(axis=1).tolist() == (sites >= 0).tolist()


def test_a_builder_is_offered_no_other_work_until_it_has_finished(opened, tmp_path):
    (tmp_path / "rich.yaml").write_text("based_on: BuildMarines\nminerals: 1000\n")
    task = opened(tmp_path / "rich.yaml", 1, randomize=False)
    first = task.reset(0)
    worker = np.flatnonzero(first["units"][0, :, COLUMN["working"]])[0]
    ready = task.step(first["choices"][:, places_of(task, "select_point")[worker]]).observation
    work = [task.codec.names.index(name) for name in ("Build_SupplyDepot_screen", "Harvest_Gather_screen")]
    site = ready["choices"][:, places_of(task, "Build_SupplyDepot_screen")].max(axis=1)
    seen = [ready, task.step(site).observation]
    seen += [task.step(call(task, "no_op")).observation for _ in range(110)]
    supply = task.spec.vector_names.index("food_left")
    finished = [each["vector"][0, supply] > ready["vector"][0, supply] for each in seen]
    assert finished[-1]
    assert [each["available"][0, work].tolist() for each in seen] == [[x, x] for x in [True, *finished[1:]]]


def test_a_short_list_keeps_the_nearest_of_every_type(opened):
    short, whole = (
        opened("DefeatZerglingsAndBanelings", 1, unit_list=length).reset(0)["units"][0] for length in (6, 32)
    )
    for kind in range(len(UNIT_FEATURES), whole.shape[1]):
        kept, every = (np.sort(each[each[:, kind] > 0, COLUMN["distance"]]) for each in (short, whole))
        np.testing.assert_allclose(kept, every[:2])


def test_a_walking_unit_shows_its_speed(opened):
    task = opened("MoveToBeacon", 1)
    task.reset(0)
    observation = task.step(call(task, "select_army")).observation
    (marine,) = observation["units"][0, observation["units"][0, :, COLUMN["own"]] > 0]
    heading = -1 if marine[COLUMN["x"]] > 0 else 1
    far = task.spec.choices.ground_start + (1 if heading > 0 else BEARINGS + 1)
    task.step(observation["choices"][:, far])
    units = task.step(call(task, "no_op")).observation["units"][0]
    speeds = units[np.argsort(-units[:, COLUMN["own"]]), COLUMN["speed_x"]]
    assert speeds == pytest.approx([heading * 2.25 / 2, 0], abs=0.3)


def test_turning_the_image_turns_the_polar_planes():
    image = np.zeros((1, 33, 33, 1), np.uint8)
    image[0, 16, 28] = image[0, 11, 19] = 255
    planes, centre = (
        PolarPlanes(image.shape[1:], ["own"], (2.0, 2.0), (2.0, 4.5)),
        np.full((1, 2), 16, np.float32),
    )
    straight, turned = np.empty((2, 1, BEARINGS, planes.size), np.float32)
    planes.encode(image, centre, straight)
    planes.encode(np.rot90(image, -1, (1, 2)).copy(), centre, turned)
    assert np.argwhere(straight[0, :, :3]).tolist() == [[0, 2], [13, 1]]
    np.testing.assert_allclose(turned, np.roll(straight, BEARINGS // 4, 1), atol=1e-4)


def test_a_wall_is_seen_as_the_edge_is():
    planes, centre = (
        PolarPlanes((33, 33, 1), ["pathable"], (2.0, 2.0), (2.0,)),
        np.full((2, 2), 16, np.float32),
    )
    images, polar = np.full((2, 33, 33, 1), 255, np.uint8), np.empty((2, BEARINGS, planes.size), np.float32)
    images[1, 15:18, 22:24] = 0
    planes.encode(images, centre, polar)
    free, walled = 1 / polar[..., -1] - 1
    assert (free[0], walled[0]) == pytest.approx((8.25, 2.75), abs=0.3)
    assert walled[1:].tolist() == free[1:].tolist()


def test_the_number_of_cores_changes_no_observation(opened, monkeypatch):
    seen = []
    for count in (1, 3):
        monkeypatch.setattr(cores, "usable_cores", lambda count=count: count)
        *_, last = played(opened("DefeatRoaches", 200), 25)
        seen.append(last)
    np.testing.assert_equal(*seen)


def test_staggered_games_end_at_different_times_and_the_cut_episodes_do_not_count(opened):
    task = opened("MoveToBeacon", game_steps_per_episode=160)
    task.reset(0)
    task.stagger()
    steps = [task.step(call(task, "no_op")) for _ in range(39)]
    assert [np.flatnonzero([step.broken[env] for step in steps]).tolist() for env in range(4)] == [
        [], [4], [9], [14],
    ]  # fmt: skip
    assert [(each.env, each.length) for step in steps for each in step.episodes] == [
        (n, 20) for n in range(4)
    ]


def test_a_click_that_is_no_choice_is_played_as_no_op(opened):
    task = opened("MoveToBeacon", invalid_cost=0.5)
    task.reset(0)
    before = task.step(call(task, "select_army")).observation
    moves = task.codec.allowed(before)[:, task.codec.other_size :]
    step = task.step(task.codec.other_size + moves.argmin(axis=1))
    assert (step.reward == -0.5).all() and (step.observation["screen"] == before["screen"]).all()


def test_a_group_may_be_set_straight_after_a_selection_but_not_recalled(opened):
    groups = ["select_control_group set 0", "select_control_group recall 0"]
    task = opened("CollectMineralShards", functions=["select_army", *groups])
    task.reset(0)
    available = task.step(call(task, "select_army")).observation["available"]
    assert available[0, -2:].tolist() == [True, False]
