"""Both backends show the same, given the same calls. The sc2 backend runs the real pysc2 client."""

import contextlib
import dataclasses
from pathlib import Path

import numpy as np
import pytest

from sc2bot.backends import base, open_backend
from sc2bot.backends.base import UNIT_COLUMNS, UNIT_TYPE, Ending, GameSpec, X, Y
from sc2bot.envs.catalog import default_task, find_env
from sc2bot.envs.factory import open_task
from sc2bot.interface import CALL, MINIGAMES, MINIMAP_LAYERS, SCREEN_LAYERS, View
from sc2bot.settings.env import EnvSettings

EXAMPLES = Path(__file__).parents[2] / "maps/examples"
FIRST = np.array([0])
NO_OP, MOVE_CAMERA, SELECT_POINT, ATTACK_SCREEN, BUILD_REFINERY, MOVE_SCREEN = 0, 1, 2, 12, 79, 331
REFINERY, SCV, MINERAL_FIELD, GEYSER = 20, 45, 341, 342
COMMAND_CENTER, TRAIN_SCV = 18, 490
ZEALOT, STALKER, SPINE_CRAWLER, HYDRALISK = 73, 74, 98, 107
NUM_MODES = {2: 4, 4: 5, 5: 4, 6: 4}  # by function; the others have two
FOG_MAP = """
seconds: 120
playable: {x: [20, 44], y: [20, 36]}
fog: true
groups:
  marine: {unit: Marine, owner: own, at: [[33, 28]], selected: true}
  field: {unit: MineralField, owner: neutral, at: [[39, 28.5]]}
"""


def random_calls(frames, rng, view):
    calls = np.zeros(len(frames.available), CALL)
    for game, available in enumerate(frames.available):
        function = rng.choice(np.flatnonzero(available)) if rng.random() < 0.9 else ATTACK_SCREEN
        x, y, x2, y2 = rng.integers((view.minimap_size if function == MOVE_CAMERA else view.screen_size) * 2)
        if frames.unit_count[game] and function != MOVE_CAMERA and rng.random() < 0.5:
            x, y = frames.units[game, rng.integers(frames.unit_count[game]), [X, Y]]
        calls[game] = function, rng.integers(NUM_MODES.get(function, 2)), x, y, x2, y2, rng.integers(5)
    return calls


def assert_same_frames(ours, theirs):
    for name in (field.name for field in dataclasses.fields(ours) if field.name != "units"):
        np.testing.assert_array_equal(getattr(ours, name), getattr(theirs, name), name)
    for game, count in enumerate(ours.unit_count):
        np.testing.assert_array_equal(ours.units[game, :count], theirs.units[game, :count])


@pytest.mark.parametrize("map_name", MINIGAMES)
def test_both_backends_give_identical_tensors_masks_and_rewards(stand_in, map_name):
    # A long step, so that the map's own ending and the next episode come within a few steps.
    step_mul = 250 if map_name in MINIGAMES[-2:] else 50
    settings = {
        **default_task(find_env(map_name)).data,
        "step_mul": step_mul,
        "minimap_layers": ["own", "camera"],
    }
    if map_name in ("CollectMineralShards", "FindAndDefeatZerglings", "BuildMarines"):
        settings |= {"frames": 2, "action_cost": 0.01, "screen_resolution": "32x24"}
    rng = np.random.default_rng(0)
    with contextlib.ExitStack() as stack:
        builtin, real = (
            stack.enter_context(
                contextlib.closing(open_task(map_name, EnvSettings(**settings, backend=name), 1))
            )
            for name in ("builtin", "sc2")
        )
        assert (real.backend, real.game, real.build) == ("sc2", "engine", builtin.build)
        observation = builtin.reset(11)
        np.testing.assert_equal(real.reset(11), observation)
        episodes, screens = [], set()
        for _ in range(70):
            allowed = builtin.spec.codec.allowed(observation)[0]
            slots = builtin.spec.codec.split(np.arange(len(allowed)))[0]
            slot = rng.choice(np.flatnonzero(observation["available"][0]))
            action = rng.choice(np.flatnonzero(allowed & (slots == slot)), 1)
            step = builtin.step(action)
            np.testing.assert_equal(real.step(action)._asdict(), step._asdict())
            observation = step.observation
            episodes += step.episodes
            screens.add(observation["screen"].tobytes())
        assert real.game_replay(0) and builtin.game_replay(0) is None
    assert episodes and len(screens) > 5


def play_both(spec, steps, choose=random_calls):
    """Returns the rows of feature_units that each step showed."""
    rng, seen = np.random.default_rng(0), []
    with (
        contextlib.closing(open_backend("builtin", spec)) as builtin,
        contextlib.closing(open_backend("sc2", spec)) as real,
    ):
        frames = builtin.reset(FIRST, FIRST + 5)
        assert_same_frames(frames, real.reset(FIRST, FIRST + 5))
        for _ in range(steps):
            calls = choose(frames, rng, spec.view)
            assert_same_frames(builtin.step(calls), real.step(calls))
            seen.append(frames.units[0, : frames.unit_count[0]].copy())
            if frames.ending[0]:
                assert_same_frames(builtin.reset(FIRST), real.reset(FIRST))
    return seen


def varying(seen):
    return {name for name, column in zip(UNIT_COLUMNS, np.concatenate(seen).T, strict=True) if np.ptp(column)}


FIGHT = {"health", "health_ratio", "weapon_cooldown"}


@pytest.mark.parametrize(
    ("map_name", "size", "step_mul", "columns"),
    [
        ("MoveToBeacon", (24, 24), 8, set()),
        ("CollectMineralShards", (84, 64), 8, set()),
        ("FindAndDefeatZerglings", (64, 64), 20, FIGHT),
        ("DefeatRoaches", (64, 64), 5, FIGHT),
        ("DefeatZerglingsAndBanelings", (37, 51), 5, FIGHT),
        ("CollectMineralsAndGas", (84, 84), 40, set()),
        ("BuildMarines", (48, 48), 40, {"assigned_harvesters"}),
    ],
)
def test_feature_units_agree(stand_in, map_name, size, step_mul, columns):
    spec = GameSpec(map_name, View(size, ("player_relative",)), step_mul=step_mul, feature_units=True)
    seen = play_both(spec, 200)
    assert varying(seen) >= columns | {"x", "y", "is_selected", "order", "order_length"}
    if map_name == "FindAndDefeatZerglings":
        # The camera has left the Marines, and the fog has hidden most Zerglings.
        assert min(map(len, seen)) == 0 and max(map(len, seen)) < 12


@pytest.mark.parametrize(
    ("name", "step_mul", "columns", "types"),
    [
        ("HoldTheRamp", 16, FIGHT, {HYDRALISK}),
        ("KiteZealots", 8, FIGHT | {"shield"}, {ZEALOT, STALKER}),
        ("ShardMaze", 16, {"shield"}, {ZEALOT, SPINE_CRAWLER}),
        ("BuildMarauders", 30, {"assigned_harvesters"}, {REFINERY}),
    ],
)
def test_the_examples_agree_in_every_layer_and_unit(stand_in, name, step_mul, columns, types):
    view = View((32, 32), SCREEN_LAYERS, (32, 32), MINIMAP_LAYERS[:7] + MINIMAP_LAYERS[8:])
    spec = GameSpec(str(EXAMPLES / f"{name}.yaml"), view, step_mul=step_mul, feature_units=True)
    seen = play_both(spec, 170)
    assert varying(seen) >= columns and set(np.concatenate(seen)[:, UNIT_TYPE]) >= types


@pytest.mark.parametrize(
    ("rule", "ending"),
    [
        ("win_by_lasting: true", Ending.FINISHED),
        ("win_at_score: 99", Ending.TIME_UP),
        ("win_at_score: 4", Ending.FINISHED),
    ],
)
def test_a_maps_own_endings_agree(stand_in, tmp_path, rule, ending):
    (tmp_path / "End.yaml").write_text(f"based_on: MoveToBeacon\nseconds: 5\nscore: {{second: 1}}\n{rule}")
    spec = GameSpec(str(tmp_path / "End.yaml"), View((8, 8), ()), step_mul=100)
    for name in ("builtin", "sc2"):
        with contextlib.closing(open_backend(name, spec)) as backend:
            backend.reset(FIRST, FIRST)
            assert backend.step(np.zeros(1, CALL)).ending[0] == ending, name


def test_feature_units_agree_on_a_working_refinery(stand_in, tmp_path):
    (tmp_path / "Gas.yaml").write_text("based_on: CollectMineralsAndGas\nminerals: 100")
    spec = GameSpec(str(tmp_path / "Gas.yaml"), View((84, 84), ()), step_mul=50, feature_units=True)
    script = [(NO_OP, None), (SELECT_POINT, SCV), (BUILD_REFINERY, GEYSER), *[(NO_OP, None)] * 16]

    def scripted(frames, rng, view):
        function, target = script.pop(0)
        units = frames.units[0, : frames.unit_count[0]]
        x, y = units[np.argmax(units[:, UNIT_TYPE] == target), [X, Y]]
        return np.array([(function, 0, x, y, 0, 0, 0)], CALL)

    steps = play_both(spec, len(script), scripted)
    seen = np.concatenate(steps)
    assert [np.sum(steps[-1][:, UNIT_TYPE] == each) for each in (REFINERY, GEYSER)] == [1, 4]
    assert set(seen[seen[:, UNIT_TYPE] == REFINERY, base.ASSIGNED_HARVESTERS]) == {0, 1}
    assert len(set(seen[:, base.BUILD_PROGRESS])) > 5
    assert set(seen[:, base.ORDER]) == {base.NO_ORDER, base.BUILDS, base.HARVESTS}


def test_feature_units_leave_out_what_the_fog_has_covered_again(stand_in, tmp_path):
    (tmp_path / "Fog.yaml").write_text(FOG_MAP)
    spec = GameSpec(str(tmp_path / "Fog.yaml"), View((48, 48), ()), step_mul=200, feature_units=True)
    away = np.array([(MOVE_SCREEN, 0, 2, 24, 0, 0, 0)], CALL)
    for name in ("builtin", "sc2"):
        with contextlib.closing(open_backend(name, spec)) as backend:
            assert backend.reset(FIRST, FIRST).unit_count[0] == 2
            backend.step(np.zeros(1, CALL))
            assert backend.step(away).unit_count[0] == 1
            assert backend.spectate(0).units["visible"].tolist() == [True, True]


@pytest.mark.parametrize("size", [(64, 64), (96, 48), (48, 96)])
def test_a_listed_unit_is_drawn_at_its_x_and_y(size):
    spec = GameSpec("DefeatRoaches", View(size, ("unit_type",)), num_games=4, feature_units=True)
    frames = open_backend("builtin", spec).reset(np.arange(4), np.arange(4))
    for screen, units, count in zip(frames.screen, frames.units, frames.unit_count, strict=True):
        assert count >= 9
        assert screen[0, units[:count, Y], units[:count, X]].tolist() == units[:count, UNIT_TYPE].tolist()


def test_a_spectator_sees_the_same_production(stand_in):
    spec, seen = GameSpec("BuildMarines", View((64, 64), ()), step_mul=34, feature_units=True), []
    for name in ("builtin", "sc2"):
        with contextlib.closing(open_backend(name, spec)) as backend:
            units = backend.reset(FIRST, FIRST).units[0]
            x, y = units[units[:, UNIT_TYPE] == COMMAND_CENTER][0, [X, Y]]
            for function in (SELECT_POINT, TRAIN_SCV, NO_OP):
                backend.step(np.array([(function, 0, x, y, 0, 0, 0)], CALL))
            units = backend.spectate(0).units
            seen += units[units["product"] > 0][["product", "product_progress", "queue_length"]].tolist()
    assert seen == [(SCV, pytest.approx(0.25, abs=0.01), 1)] * 2


def test_every_function_and_layer_agrees_in_two_games_at_once(stand_in):
    view = View((40, 28), SCREEN_LAYERS, (40, 28), MINIMAP_LAYERS[:7] + MINIMAP_LAYERS[8:])
    spec = GameSpec(
        "CollectMineralsAndGas",
        view,
        num_games=2,
        step_mul=30,
        game_steps_per_episode=4000,
        feature_units=True,
    )
    rng, both = np.random.default_rng(1), np.arange(2)
    with (
        contextlib.closing(open_backend("builtin", spec)) as builtin,
        contextlib.closing(open_backend("sc2", spec)) as real,
    ):
        frames = builtin.reset(both, both + 2**32 - 2)
        assert_same_frames(frames, real.reset(both, both + 2**32 - 2))
        functions, endings = set(), []
        for _ in range(200):
            calls = random_calls(frames, rng, view)
            functions.update(calls["function"].tolist())
            assert_same_frames(builtin.step(calls), real.step(calls))
            if len(ended := frames.ending.nonzero()[0]):
                endings += frames.ending[ended].tolist()
                assert_same_frames(builtin.reset(ended), real.reset(ended))
        assert endings == [Ending.TIME_UP] * 2 and len(functions) > 18

        ours, theirs = builtin.spectate(1), real.spectate(1)
        for name in ours.units.dtype.names:
            np.testing.assert_allclose(theirs.units[name], ours.units[name], rtol=1e-6, err_msg=name)
        assert ours.walls is theirs.walls is None
        assert (theirs.loop, theirs.score, theirs.playable) == (ours.loop, ours.score, ours.playable)
        assert theirs.type_names[MINERAL_FIELD] == "MineralField" and theirs.visibility is None
        assert real.game_replay(1).startswith(b"PK")


def test_damage_counts_from_each_episodes_start(stand_in):
    spec = GameSpec(
        "DefeatRoaches", View((32, 32), ()), step_mul=24, game_steps_per_episode=240, feature_units=True
    )
    at_start = []

    def attack(frames, rng, view):
        units = frames.units[0, : frames.unit_count[0]]
        x, y = units[np.argmax(units[:, base.ALLIANCE]), [X, Y]]
        at_start.append((int(frames.loop[0]), float(frames.damage_dealt[0])))
        return np.array([(ATTACK_SCREEN, 0, x, y, 0, 0, 0)], CALL)

    play_both(spec, 40, attack)
    assert [damage for loop, damage in at_start if loop == 0] == [0] * 4
    assert min(damage for loop, damage in at_start if loop == 216) > 100


def test_a_spectator_sees_no_geyser_under_a_refinery(stand_in):
    spec = GameSpec(str(EXAMPLES / "BuildMarauders.yaml"), View((32, 32), ()), feature_units=True)
    for name in ("builtin", "sc2"):
        with contextlib.closing(open_backend(name, spec)) as backend:
            assert GEYSER in backend.reset(FIRST, FIRST).units[0, :, UNIT_TYPE]
            assert {REFINERY, GEYSER} & set(backend.spectate(0).units["unit_type"]) == {REFINERY}
