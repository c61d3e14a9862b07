import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from sc2bot import storage
from sc2bot.errors import UserError
from sc2bot.interface import DEATH, ENEMY, OWN, SPECTATED_UNIT, Snapshot
from sc2bot.recording import format as recording
from sc2bot.recording import heat, recorder
from sc2bot.recording.description import Origin
from sc2bot.recording.format import RecordedCall, is_recording, load_recording
from sc2bot.recording.recorder import Recorder, minimap_area, pixel_centre, screen_area
from tests.recording.sample_games import (
    FORMAT_1,
    FORMAT_2,
    FORMAT_3,
    Noise,
    agent_settings,
    play,
    saved_episodes,
    scripted_episode,
)

SEEDED = settings(derandomize=True, deadline=None, max_examples=60)


def moment(loop, score=0):
    units = np.zeros(2, SPECTATED_UNIT)
    marine = (2**40, 48, OWN, 30.3 + loop / 100, 28.7, 0.375, -1.0, 33.5, 45, 1, True, True, 7, 9.25, 0, 0)
    units[0] = (*marine, 12.25, 50, 48, 0.4, 3, False)
    units[1] = (7, 341, 3, 24, 31.5, 1.125, 0, 10_000, 10_000, 1, False, False, 0, 0, 1500, *[0] * 6, True)
    deaths = np.array([(3, 48, OWN, 25.5, 30), (8, 48, ENEMY, 26, 31), (9, 48, OWN, 27, 32)], DEATH)
    fog = np.arange(12, dtype=np.uint8).reshape(3, 4) % 3
    names = {48: "Marine", 341: "MineralField"}
    player, so_far = np.arange(11, dtype=np.int32), deaths[deaths["loop"] <= loop]
    return Snapshot(loop, score, (33, 25), (22, 20, 44, 36), player, units, names, fog, so_far, fog == 1)


def reloaded(made, tmp_path):
    path = tmp_path / "saved.SC2Replay"
    path.write_bytes(made.recording().to_bytes())
    assert is_recording(path)
    return load_recording(path).episodes


def test_what_was_recorded_comes_back(tmp_path):
    commands = [
        RecordedCall("Attack", (30.5, 22.25)),
        RecordedCall("select_rect", (1, 2), (3, 4)),
        RecordedCall("Stop"),
    ]
    made = Recorder(Origin(title="Café"))
    made.begin(moment(0))
    made.step(moment(8, score=2))
    made.step(moment(16, score=5), commands)
    made.end()
    made.begin(moment(0), "second")
    made.step(moment(8))
    first, second = reloaded(made, tmp_path)

    assert (first.about.origin.title, first.about.complete, first.score) == ("Café", True, 5)
    assert (second.about.label, second.about.complete) == ("second", False)
    assert first.arrays["reward"].tolist() == [2, 3]
    assert [first.commands(step) for step in range(3)] == [[], commands, []]
    seen, original = first.snapshot(2), moment(16, score=5)
    assert (seen.loop, seen.camera, seen.type_names) == (16, original.camera, original.type_names)
    assert np.array_equal(seen.visibility, original.visibility)
    assert np.array_equal(seen.walls, original.walls)
    assert seen.deaths.tolist() == [(8, 48, OWN, 25.5, 30), (8, 48, ENEMY, 26, 31), (16, 48, OWN, 27, 32)]
    assert [len(first.snapshot(frame).deaths) for frame in range(2)] == [0, 2]
    assert seen.units["target_tag"].tolist() == [seen.units["tag"][1], 0]
    assert seen.units["facing"][0] == pytest.approx(2 * np.pi - 1, abs=0.02)
    for name in set(SPECTATED_UNIT.names) - {"tag", "target_tag", "facing"}:
        assert seen.units[name].astype(float) == pytest.approx(original.units[name].astype(float), abs=0.01)


def test_a_site_that_is_nearly_built_stays_a_site(tmp_path):
    made, first = Recorder(Origin(title="map")), moment(0)
    first.units["build_progress"] = 0.9999, 1
    made.begin(first)
    assert (reloaded(made, tmp_path)[0].snapshot(0).units["build_progress"] < 1).tolist() == [True, False]


@pytest.mark.parametrize("step_mul", [1, 8, 64])
@pytest.mark.parametrize(("name", "kill"), [("DefeatZerglingsAndBanelings", 5), ("DefeatRoaches", 10)])
def test_the_deaths_account_for_the_score_at_every_step(tmp_path, name, kill, step_mul):
    episode = scripted_episode(name, tmp_path, {"step_mul": step_mul, "game_steps_per_episode": 640})
    points = np.where(episode.arrays["death_alliance"] == OWN, -1, kill)
    assert set(points) == {-1, kill}
    gains = np.bincount(episode.arrays["death_frame"], points, episode.steps + 1)
    assert np.array_equal(gains.cumsum(), episode.arrays["score"])


def test_an_episode_without_a_step_is_still_a_recording(tmp_path):
    made = Recorder(Origin(title="map"))
    made.begin(moment(0))
    [episode] = reloaded(made, tmp_path)
    assert (episode.steps, len(episode.snapshot(0).units)) == (0, 2)


def test_the_recorder_keeps_within_the_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(recorder, "MAX_STEPS", 3)
    monkeypatch.setattr(recorder, "MAX_EPISODES", 2)
    made = Recorder(Origin(title="map"))
    for steps in (1, 3, 5):
        made.begin(moment(0))
        for step in range(steps):
            made.step(moment(step + 1))
        made.end()
    kept = [(each.about.label, each.steps, each.about.complete) for each in reloaded(made, tmp_path)]
    assert kept == [("Episode 2", 3, True), ("Episode 3", 3, False)]


def test_pixels_fall_where_the_game_puts_them():
    assert pixel_centre(screen_area((48, 48)), (48, 48), (33, 25), 0, 47) == (21.25, 13.25)
    assert pixel_centre(screen_area((48, 48), (4, 2, 10, 20)), (10, 20), (33, 25), 0, 0) == (23.25, 35.75)
    assert pixel_centre(minimap_area(), (32, 32), (33, 25), 1, 0) == (3, 63)


@SEEDED
@given(arrays(np.float32, (2, 5, 7), elements=st.floats(-1e6, 1e6, width=32)), arrays(bool, (2, 5, 7)))
def test_only_the_highest_allowed_value_is_the_hottest(values, allowed):
    levels, ranges = heat.quantise(np.where(allowed, values, np.nan), allowed)
    assert np.array_equal(levels > 0, allowed)
    for index in np.flatnonzero(allowed.any(axis=(1, 2))):
        each, level, (low, high) = values[index][allowed[index]], levels[index][allowed[index]], ranges[index]
        assert np.array_equal(level == 255, (each == each.max()) & (low < high))
        assert abs(low + (level - 1) / 254 * (high - low) - each).max() <= (high - low) / 253


@pytest.mark.parametrize("resolution", [32, 84])
def test_240_steps_take_under_a_megabyte_even_with_values_of_noise(tmp_path, resolution):
    functions = ("select_army", "select_point", "Move_screen", "Attack_screen")
    play(
        "CollectMineralShards",
        {"screen_resolution": resolution, "functions": functions},
        Noise,
        replay_dir=tmp_path,
    )
    [path] = tmp_path.iterdir()
    [episode] = load_recording(path).episodes
    assert episode.steps == 240
    assert path.stat().st_size < 1_000_000
    steps = np.flatnonzero(episode.arrays["slot"] >= 2)
    rows, columns = (episode.arrays["cell"][steps] // episode.about.heat_pool).T
    assert len(steps) > 200
    assert (episode.arrays["heat"][steps, episode.arrays["slot"][steps] - 2, rows, columns] == 255).all()


def test_a_recording_of_format_1_loads():
    beacon, zerglings, cart = load_recording(FORMAT_1).episodes
    assert [each.about.origin.title for each in (beacon, zerglings, cart)] == [
        "MoveToBeacon", "FindAndDefeatZerglings", "CartPole-v1",
    ]  # fmt: skip
    assert sorted(beacon.snapshot(0).units["unit_type"]) == [48, 317]
    assert [beacon.commands(step)[0].name for step in (0, 1)] == ["select_army", "Move_screen"]
    assert zerglings.snapshot(0).visibility.shape == (64, 64)
    assert cart.png(cart.steps).startswith(b"\x89PNG")
    _, stored = storage.read_archive(FORMAT_1, "recording", 1, 2**24)
    assert all(np.array_equal(stored[f"0/{name}"], beacon.arrays[name]) for name in ("units.x", "heat_range"))
    assert np.array_equal(beacon.arrays["heat"][1:] == 255, stored["0/heat"][1:] == 255)
    assert beacon.arrays["heat"][1:].all()


def test_a_recording_of_format_2_loads():
    fight, base, walled = load_recording(FORMAT_2).episodes
    deaths = fight.snapshot(fight.steps).deaths
    assert np.where(deaths["alliance"] == OWN, -1, 5).sum() == fight.score > 0
    assert 0 < np.count_nonzero(fight.arrays["heat"][1]) < 50
    assert base.snapshot(base.steps).units["product"].max() == 45
    last = walled.snapshot(walled.steps)
    assert np.argwhere(last.walls).tolist() == [[y, x] for y in (20, 21, 22) for x in (24, 25)]
    assert (last.units["shields"] < last.units["shields_max"]).any()
    assert sorted(last.units["unit_type"][last.units["is_structure"]]) == [30, 98]


def test_a_recording_of_format_3_loads():
    lost, search = load_recording(FORMAT_3).episodes
    assert (lost.about.outcome.result, lost.about.time_limit) == ("Defeat", 96)
    assert lost.about.outcome.cause == "the group 'depot' (SupplyDepot) was lost"
    assert search.about.agent.grid == (24, 24)
    assert {area.pixels for area in search.about.agent.areas} == {None, (16, 22)}


def test_format_2_takes_the_minimap_s_size_from_its_planes(tmp_path):
    header, stored = storage.read_archive(FORMAT_3, "recording", 3, 2**24)
    for about in header["episodes"]:
        del about["outcome"], about["time_limit"]
        for area in about["agent"]["areas"]:
            del area["pixels"]
    storage.write_archive(tmp_path / "old.npz", "recording", 2, {"episodes": header["episodes"]}, stored)
    old, new = (load_recording(path).episodes[1] for path in (tmp_path / "old.npz", FORMAT_3))
    assert old.about.agent == new.about.agent


def test_a_click_on_a_unit_s_cell_is_recorded_on_that_unit(tmp_path):
    name = "DefeatZerglingsAndBanelings"
    play(name, agent_settings(name, functions=["Attack_screen"]), Noise, max_steps=12, replay_dir=tmp_path)
    [episode] = saved_episodes(tmp_path)
    for step in range(1, episode.steps):
        units, click = episode.snapshot(step).units, episode.commands(step)[0].point
        enemies = units[units["alliance"] == ENEMY]
        offsets = np.maximum(abs(enemies["x"] - click[0]), abs(enemies["y"] - click[1]))
        assert offsets.min() <= 24 / 64 / 2 + 0.02, "within the unit's own pixel"


def rewritten(tmp_path, change, version=1):
    header, stored = storage.read_archive(FORMAT_2 if version > 1 else FORMAT_1, "recording", 2, 2**24)
    change(header["episodes"], stored)
    storage.write_archive(
        tmp_path / "changed.npz", "recording", version, {"episodes": header["episodes"]}, stored
    )
    return tmp_path / "changed.npz"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda about, stored: stored.pop("0/units.x"), "it lacks units.x"),
        (
            lambda about, stored: stored.update({"0/heat": stored["0/heat"][:, :, 1:]}),
            "heat has the wrong shape",
        ),
        (lambda about, stored: stored.update({"0/loop": stored["0/loop"] * 1.0}), "loop has the wrong type"),
        (lambda about, stored: stored["0/score"].fill(np.nan), "score is not finite"),
        (lambda about, stored: stored["0/unit_count"].fill(3), "units are cut short"),
        (lambda about, stored: stored["0/slot"].fill(9), "an action has no function"),
        (lambda about, stored: stored["0/cell"].fill(500), "a click is off the grid"),
        (lambda about, stored: stored["0/command_name"].fill(9), "a command has no name"),
        (lambda about, stored: stored["0/command_step"].fill(-1), "out of order"),
        (lambda about, stored: stored["0/command_place"].fill(np.inf), "off the map"),
        (lambda about, stored: stored["2/png"].put(17, 1), "wider than the limit of 1024"),
        (lambda about, stored: stored["2/png"].put(0, 1), "not a PNG"),
        (lambda about, stored: about[0].update(playable=[5, 5, 5, 5]), "playable area is empty"),
        (lambda about, stored: about[0]["origin"].update(title="x" * 501), "title: .* at most 500"),
        (lambda about, stored: about.clear(), "at least 1"),
    ],
)
def test_a_fault_is_named(tmp_path, change, cause):
    with pytest.raises(storage.DamagedFileError, match=f"changed.npz is a damaged recording .*{cause}"):
        load_recording(rewritten(tmp_path, change))


@pytest.mark.parametrize(
    ("name", "value", "cause"), [("death_frame", 999, "out of order"), ("death_place", 1e9, "off the map")]
)
def test_a_faulty_death_is_named(tmp_path, name, value, cause):
    with pytest.raises(storage.DamagedFileError, match=cause):
        load_recording(rewritten(tmp_path, lambda about, stored: stored[f"0/{name}"].fill(value), version=2))


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    with pytest.raises(UserError, match=r"format 4, from a newer sc2bot"):
        load_recording(rewritten(tmp_path, lambda about, stored: None, version=4))


def test_a_file_that_unpacks_too_far_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(recording, "MAX_UNPACKED_BYTES", 2**20)
    path = rewritten(tmp_path, lambda about, stored: stored.update({"0/planes": np.zeros(2**21, np.uint8)}))
    with pytest.raises(UserError, match="more than the limit of 1 MB"):
        load_recording(path)


def test_a_pickle_is_never_loaded(tmp_path):
    path = rewritten(tmp_path, lambda about, stored: stored.pop("0/score"))
    with zipfile.ZipFile(path, "a") as archive, archive.open("0/score.npy", "w") as member:
        np.save(member, np.array([{}]), allow_pickle=True)
    with pytest.raises(UserError, match="not a plain array"):
        load_recording(path)


@SEEDED
@given(st.floats(0, 0.999))
def test_a_file_cut_anywhere_gets_a_message(tmp_path_factory, share):
    path, whole = tmp_path_factory.getbasetemp() / "cut.npz", FORMAT_1.read_bytes()
    path.write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(UserError, match="damaged"):
        load_recording(path)
