import contextlib
import dataclasses

import numpy as np
import pytest

from sc2bot.backends.base import Ending, GameSpec
from sc2bot.backends.builtin import BuiltinBackend
from sc2bot.cores import parts_for_cores
from sc2bot.interface import CALL, View

VIEW = View((32, 24), ("player_relative", "unit_hit_points"), (16, 16), ("camera",))


def start(name, count=1, **options):
    backend = BuiltinBackend(GameSpec(name, VIEW, count, **options))
    return backend, backend.reset(np.arange(count), np.arange(count))


def calls(count, function=0, x=0, y=0):
    return np.array([(function, 0, x, y, 0, 0, 0)] * count, CALL)


def test_the_first_step_has_no_reward_and_later_ones_have_the_scores_change():
    backend, frames = start("BuildMarines", step_mul=200)
    backend._games.rules["score_mined"] = 1
    first = backend.step(calls(1)).score[0]
    assert first > 0 and frames.reward[0] == 0
    backend.step(calls(1))
    assert frames.reward[0] == frames.score[0] - first > 0


@pytest.mark.parametrize(("limit", "step_mul", "loop"), [(0, 8, 1920), (0, 1000, 1920), (20, 8, 24)])
def test_time_limits(limit, step_mul, loop):
    backend, frames = start("MoveToBeacon", game_steps_per_episode=limit, step_mul=step_mul)
    while not frames.ending[0]:
        backend.step(calls(1))
    assert (frames.ending[0], frames.loop[0]) == (Ending.TIME_UP, loop)


def test_losing_the_army_finishes_a_game_and_its_reset_leaves_the_others():
    backend, frames = start("DefeatRoaches", 2)
    while not frames.ending[0]:
        x, y = np.argwhere(frames.screen[0, 0] == 4)[0][::-1]
        backend.step(np.concatenate([calls(1, 331, x, y), calls(1)]))
    assert frames.ending.tolist() == [Ending.FINISHED, Ending.NONE]
    assert frames.score[0] == backend.spectate(0).score < 0
    other, loop = frames.screen[1].copy(), frames.loop[1]
    backend.reset(np.array([0]))
    assert frames.loop.tolist() == [0, loop] and np.array_equal(frames.screen[1], other)
    assert (frames.ending[0], frames.score[0], frames.player[0, 8]) == (Ending.NONE, 0, 9)


def test_threads_change_nothing(monkeypatch):
    results = []
    for cores in (1, 3):
        monkeypatch.setattr("sc2bot.cores.usable_cores", lambda cores=cores: cores)
        backend, frames = start("DefeatZerglingsAndBanelings", 200)
        with contextlib.closing(backend):
            assert len(parts_for_cores(backend.spec.num_games)) == cores
            for _ in range(15):
                backend.step(calls(200, 12, 16, 8))
        results.append(dataclasses.astuple(frames))
    assert frames.score.any()
    assert all(np.array_equal(*pair) for pair in zip(*results, strict=True))


def test_a_map_that_pays_past_32_bits_wraps_neither_its_score_nor_its_minerals(tmp_path):
    path = tmp_path / "rich.yaml"
    path.write_text(
        "based_on: CollectMineralShards\nunits: {MineralShard: {contents: 1e6, reach: 100}}\n"
        "score: {reached: {MineralShard: 1000}}"
    )
    backend, frames = start(str(path))
    backend._games.state["score"] = 2**31 - 1
    backend.step(calls(1))
    while not frames.ending[0]:
        backend.step(calls(1))
        assert 0 <= frames.reward[0] <= 40_000
    assert frames.score[0] == backend.spectate(0).score > 2**31
    assert backend._games.state["minerals"][0] > frames.player[0, 1] == 2**31 - 1
