"""The sc2 backend, with the real pysc2 client and our server."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest

import sc2bot
from sc2bot.backends import open_backend, sc2
from sc2bot.backends.base import Ending, GameSpec
from sc2bot.envs.factory import open_task
from sc2bot.errors import UserError
from sc2bot.interface import CALL, View
from sc2bot.runs.metrics import read_metrics
from sc2bot.settings.env import EnvSettings

SMALL_VIEW = View((32, 32), ("player_relative",))
FIRST = np.array([0])
MINERAL_FIELD = 341
EASY_MAP = """
seconds: 120
playable: {x: [22, 44], y: [20, 36]}
win_when_cleared: true
groups:
  marines: {unit: Marine, owner: own, at: [[30, 27], [30, 28], [30, 29], [30, 30]]}
  zergling: {unit: Zergling, owner: enemy, at: [[35, 28]]}
score:
  killed: {Zergling: 1}
"""


def running(module):
    """The processes below this one that run one of sc2bot's modules."""
    found = []
    for child in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            found += [child] if f"'{module}'" in " ".join(child.cmdline()) else []
    return found


@pytest.fixture
def processes():
    """Lists a module's processes, without the server that other tests keep."""
    others = running("sc2bot.server")
    return lambda module: [each for each in running(module) if each not in others]


def has_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_dead_worker_breaks_one_step_and_restarts_are_bounded(stand_in, processes, monkeypatch):
    monkeypatch.setattr(sc2, "MAX_RESTARTS", 2)
    spec, no_op = GameSpec("FindAndDefeatZerglings", SMALL_VIEW), np.zeros(1, CALL)
    with contextlib.closing(open_backend("sc2", spec)) as backend:
        backend.reset(FIRST, FIRST)
        first_layout = backend.spectate(0)
        assert first_layout.visibility[28, 32] == 2 and first_layout.visibility[14, 12] == 0
        (worker,), (game,) = processes("sc2bot.backends.sc2_worker"), processes("sc2bot.server")
        assert not any("tensorflow" in each.path for each in worker.memory_maps())

        os.kill(game.pid, signal.SIGSTOP)  # so that it cannot leave by itself
        worker.kill()
        assert backend.step(no_op).ending[0] == Ending.BROKEN
        assert len(backend.spectate(0).units) == 0 and backend.game_replay(0) is None
        assert has_gone(game)

        assert backend.reset(FIRST).ending[0] == Ending.NONE
        assert backend.spectate(0).units["x"].tolist() != first_layout.units["x"].tolist()
        assert backend.step(no_op).loop[0] == 8

        processes("sc2bot.server")[0].kill()
        for executable in stand_in.glob("Versions/*/SC2_x64"):
            executable.write_text("#!/bin/sh\necho 'out of memory' >&2\nexit 1\n")
        assert backend.step(no_op).ending[0] == Ending.BROKEN
        with pytest.raises(UserError, match=r"(?s)after 2 restarts.*out of memory"):
            backend.reset(FIRST)
        assert not processes("sc2bot.server") + processes("sc2bot.backends.sc2_worker")


def test_a_game_that_dies_is_dropped_and_never_terminated(stand_in, processes):
    settings = EnvSettings(backend="sc2", time_cost=1, game_steps_per_episode=24)
    with contextlib.closing(open_task("MoveToBeacon", settings, 1, spectated=True)) as task:
        task.reset(0)
        task.step(FIRST)
        (game,) = processes("sc2bot.server")
        game.kill()

        step = task.step(FIRST)
        assert (step.broken[0], step.truncated[0], step.terminated[0]) == (True, True, False)
        assert (step.episodes, step.reward[0]) == ([], 0)
        steps = [task.step(FIRST) for _ in range(3)]
        assert [episode.length for step in steps for episode in step.episodes] == [3]


def test_training_moves_to_the_game_and_survives_a_kill_and_a_freeze(
    stand_in, processes, tmp_path, monkeypatch
):
    run = {"save_dir": tmp_path / "run", "quiet": True, "num_envs": 1}
    small = {
        "screen_resolution": 16,
        "trunk": [{"kind": "conv", "filters": 2}],
        "xla": False,
        "optimizer": "sgd",
        "learn_freq": 8,
        "mem_size": 200,
        "batch_size": 4,
        "training_start": 8,
        "eval_episodes": 0,
    }
    sc2bot.train("MoveToBeacon", **run, **small, game_steps_per_episode=80, number_steps=10, log_steps=1)

    step, endings, victims = sc2.Sc2Backend.step, [], []

    def step_with_faults(backend, calls):
        if fault := {4: signal.SIGKILL, 20: signal.SIGSTOP}.get(len(endings)):
            victims.extend(processes("sc2bot.server"))
            victims[-1].send_signal(fault)
        frames = step(backend, calls)
        endings.append(Ending(frames.ending[0]))
        return frames

    monkeypatch.setattr(sc2.Sc2Backend, "step", step_with_faults)
    trained = sc2bot.train(**run, backend="sc2", game_timeout=4, number_steps=50)

    assert trained.steps == 50
    ended = {index: ending for index, ending in enumerate(endings) if ending}
    assert ended == {4: Ending.BROKEN, 14: Ending.TIME_UP, 20: Ending.BROKEN, 30: Ending.TIME_UP}
    rows = [row for row in read_metrics(run["save_dir"]) if "length" in row]
    assert [(row["step"], row["length"]) for row in rows] == [(10, 10), (25, 10), (41, 10)]
    stages = json.loads((run["save_dir"] / "run.json").read_text())["stages"]
    assert [(each["backend"], each["game"]) for each in stages] == [("builtin", "engine"), ("sc2", "engine")]
    assert len(victims) == 2 and all(map(has_gone, victims))
    assert not processes("sc2bot.server") + processes("sc2bot.backends.sc2_worker")


def test_a_killed_trainer_leaves_no_game_behind(stand_in):
    trainer = (
        "from sc2bot.backends import *; from sc2bot.interface import View\n"
        "backend = open_backend('sc2', GameSpec('MoveToBeacon', View((8, 8), ())))\n"
        "print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", trainer], cwd=Path(__file__).parents[2], **pipes) as process:
        process.stdout.readline()
        worker_and_game = psutil.Process(process.pid).children(recursive=True)
        process.kill()
    deadline = time.monotonic() + 60
    while not all(map(has_gone, worker_and_game)) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert [has_gone(each) for each in worker_and_game] == [True, True]


def test_a_map_file_with_a_base_won_early_is_a_termination(stand_in, tmp_path):
    (tmp_path / "bases").mkdir()
    (tmp_path / "bases/Easy.yaml").write_text(EASY_MAP)
    (tmp_path / "Easy.yaml").write_text("based_on: bases/Easy.yaml")
    spec = GameSpec(str(tmp_path / "Easy.yaml"), SMALL_VIEW, step_mul=500)
    with contextlib.closing(open_backend("sc2", spec)) as backend:
        backend.reset(FIRST, FIRST)
        frames = backend.step(np.zeros(1, CALL))
    assert (frames.ending[0], frames.player[0, 8]) == (Ending.FINISHED, 4)


def test_games_load_their_maps_one_at_a_time(quirky_game, caplog):
    spec, both = GameSpec("MoveToBeacon", SMALL_VIEW, num_games=2), np.arange(2)
    with contextlib.closing(open_backend("sc2", spec, game_version="4.1.2")) as backend:
        assert backend.reset(both, both).screen.any(axis=(1, 2, 3)).all()
    assert "failed" not in caplog.text


def test_a_layer_that_the_game_does_not_send_is_an_error(quirky_game, processes):
    view = View((32, 32), ("player_relative", "active"), (32, 32), ("camera", "unit_type"))
    with pytest.raises(
        UserError, match=r"4\.1\.2.*send the screen layer active or the minimap layer unit_type,"
    ):
        open_backend("sc2", GameSpec("BuildMarines", view), game_version="4.1.2")
    assert not processes("sc2bot.backends.sc2_worker")


def test_the_real_games_quirks(quirky_game, capsys):
    sc2._warn_once.cache_clear()
    spec = GameSpec("BuildMarines", SMALL_VIEW, step_mul=7200)
    with contextlib.closing(open_backend("sc2", spec, game_version="4.1.2")) as backend:
        assert (backend.game, backend.build) == ("blizzard", "4.1.2.60321")
        assert "older than 4.10: it probably ignores pysc2's Move" in capsys.readouterr().err
        frames = backend.reset(FIRST, FIRST)
        assert not frames.available[0, 12:].any()

        gather = np.zeros(1, CALL)
        gather["function"] = 264
        assert backend.step(gather).available[0, 264] and frames.ending[0] == Ending.NONE
        assert backend.step(np.zeros(1, CALL)).ending[0] == Ending.TIME_UP

        backend.reset(FIRST)
        assert (backend.spectate(0).units["unit_type"] == MINERAL_FIELD).sum() == 8


def test_a_map_that_the_game_refuses_is_one_message(stand_in):
    with pytest.raises(UserError, match=r"did not start Simple64\.SC2Map.*no ladder"):
        open_backend("sc2", GameSpec("Simple64", SMALL_VIEW))


def test_randomize_is_refused_before_any_game_is_looked_for():
    with pytest.raises(UserError, match=r"needs --backend=builtin.*--norandomize"):
        open_task("DefeatRoaches", EnvSettings(backend="sc2", randomize=True), 1)
