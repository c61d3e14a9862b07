from collections import Counter

import numpy as np
import pytest

from sc2bot.errors import UserError
from sc2bot.fidelity import reconstruct
from sc2bot.fidelity.reconstruction import record
from sc2bot.fidelity.reenactment import ALLIANCES
from sc2bot.interface import ENEMY, OWN
from sc2bot.recording.format import load_recording
from sc2bot.sc2replay.archive import is_real_replay
from sc2bot.sc2replay.scores import real_score
from tests.sc2replay.synthetic import Script, start_base, start_roaches


def assert_in_step(real, shown):
    """Each frame shows the units that the replay says were alive. A worker may be inside a Refinery."""
    for frame in range(shown.steps + 1):
        snapshot = shown.snapshot(frame)
        expected = Counter(unit.kind for unit in real.units.values() if unit.alive_at(snapshot.loop))
        found = Counter(snapshot.type_names[number] for number in snapshot.units["unit_type"].tolist())
        del expected["Beacon"], found["Beacon"]
        assert found == expected, f"at loop {snapshot.loop}"
        killed = [unit for unit in real.units.values() if unit.killed and unit.owner in ALLIANCES]
        dead = Counter(snapshot.type_names[number] for number in snapshot.deaths["unit_type"].tolist())
        assert dead == Counter(unit.kind for unit in killed if unit.gone <= snapshot.loop)
    assert snapshot.loop == real.loops


@pytest.fixture
def lost_fight(tmp_path):
    """A fight that the engine's Marines would lose long before the recorded death."""
    script = Script("DefeatRoaches")
    marines, _ = start_roaches(script)
    script.command(8, (42, 0), (39, 28))
    script.died(1000, marines[3], 39, 28, killer=2)
    script.loops = 1200
    return script


def test_units_last_until_their_recorded_deaths(lost_fight, read, tmp_path):
    path = lost_fight.save(tmp_path / "fight.SC2Replay")
    assert is_real_replay(path)
    reconstruct(path).save(tmp_path / "fight.npz")
    (shown,) = load_recording(tmp_path / "fight.npz").episodes
    assert_in_step(read(lost_fight).episodes[0], shown)
    assert (shown.about.origin.reconstruction, shown.about.complete, shown.score) == (True, False, -1)
    assert shown.commands(1) == [("Move", (39, 28), None)]
    first, last = shown.snapshot(0).units, shown.snapshot(shown.steps).units
    assert set(first["health"]) == set(first["health_max"]) == {45, 145}
    assert last["health"][last["alliance"] == OWN].min() == 1


def test_a_builder_stays_at_its_site_and_then_obeys(read):
    script = Script("CollectMineralsAndGas")
    _, geysers, _, scvs = start_base(script, resources="all")
    script.select(8, [scvs[0]])
    script.command(8, (129, 2), (26.5, 34.5), geysers[0])
    script.done(520, script.born(40, "Refinery", 1, 26, 34, event="UnitInit"))
    script.command(48, (42, 0), (36, 33))
    script.loops = 800
    (shown,) = record(read(script), [0]).episodes
    halfway, last = shown.snapshot(280 // 8).units, shown.snapshot(shown.steps).units
    assert halfway["build_progress"].min() == pytest.approx(0.5, abs=0.01)
    assert last["build_progress"].min() == 1
    assert halfway["x"][halfway["selected"]] < 29
    assert last["x"][last["selected"]] == pytest.approx(36, abs=0.1)


def test_an_episode_that_the_file_lacks(lost_fight, tmp_path):
    with pytest.raises(UserError, match="holds 1 episode: there is no episode 2"):
        reconstruct(lost_fight.save(tmp_path / "fight.SC2Replay"), [1])


@pytest.mark.parametrize(
    ("part", "place"),
    [
        ("MoveToBeacon", 1),
        ("CollectMineralShards", 1),
        ("FindAndDefeat", 0),
        ("DefeatRoaches_2017", 18),
        ("DefeatRoaches_2026", 0),
        ("Banelings", 0),
        ("Gas_2019-05-20-18-50", 0),
        ("BuildMarines", 0),
    ],
)
def test_real_replays_stay_in_step(sample, part, place):
    replay = sample(part)
    (shown,) = record(replay, [place]).episodes
    assert_in_step(replay.episodes[place], shown)
    assert shown.score == (real_score(replay.map, replay.episodes[place]) or 0)


def test_a_real_fight_s_deaths_account_for_its_score(sample):
    (shown,) = record(sample("DefeatRoaches_2017"), [18]).episodes
    points = np.where(shown.arrays["death_alliance"] == OWN, -1, 10)
    gains = np.bincount(shown.arrays["death_frame"], points, shown.steps + 1)
    assert np.array_equal(gains.cumsum(), shown.arrays["score"])
    assert (len(points), shown.score) == (19, 36)


def test_a_structure_trains_until_its_unit_is_born(read):
    script = Script("CollectMineralsAndGas")
    *_, base, _ = start_base(script, resources="all")
    script.born(400, "SCV", 1, 30, 25, producer=base)
    script.loops = 480
    (shown,) = record(read(script), [0]).episodes
    before, during, after = (shown.snapshot(loop // 8).units for loop in (120, 264, 400))
    assert not before["product"].any()
    assert not after["product"].any()
    [producer] = during[during["product"] > 0]
    assert (producer["unit_type"], producer["product"]) == (18, 45)
    assert producer["product_progress"] == pytest.approx(0.5, abs=0.01)


def test_later_waves_face_each_other(sample):
    (shown,) = record(sample("DefeatRoaches_2026"), [0]).episodes
    for loop in (352, 672, 1016, 1400):
        units = shown.snapshot(loop // 8).units
        own, enemy = (units["x"][units["alliance"] == side].mean() for side in (OWN, ENEMY))
        assert abs(own - enemy) > 9
