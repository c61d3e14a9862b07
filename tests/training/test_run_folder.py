"""Saving, resuming and testing a run, with an agent that needs no TensorFlow."""

import errno
import json
import os
import shutil
import signal
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator

import sc2bot
from sc2bot.datafiles import shipped
from sc2bot.errors import UserError
from sc2bot.runs.checkpoints import Checkpoints
from sc2bot.runs.folder import RunFolder
from sc2bot.runs.loading import from_run
from sc2bot.runs.metrics import MetricsWriter, read_metrics
from sc2bot.runs.seeds import Purpose, game_seed
from tests.tiny_agent import Tiny

pytestmark = pytest.mark.usefixtures("tiny_agent")

TINY = {
    "agent": "Tiny",
    "quiet": True,
    "num_envs": 4,
    "game_steps_per_episode": 80,
    "number_steps": 280,
    "save_steps": 40,
    "log_steps": 20,
    "eval_steps": 140,
    "eval_episodes": 2,
}


@pytest.fixture(scope="module")
def finished(tmp_path_factory, tiny_agent):
    return sc2bot.train(
        "MoveToBeacon", save_dir=tmp_path_factory.mktemp("run") / "ma course", **TINY
    ).save_dir


@pytest.fixture
def run(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "run")


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != ".lock"}


def newest(run):
    return Checkpoints(run / "checkpoints").newest(resuming=True)


def same(one, other):
    return one.keys() == other.keys() and all(np.array_equal(one[name], other[name]) for name in one)


def test_a_run_keeps_five_checkpoints_two_memories_and_the_best(run):
    kept = {f"{step:012}.npz" for step in (120, 160, 200, 240, 280)}
    memories = {f"{step:012}.memory.npz" for step in (240, 280)}
    assert {each.name for each in (run / "checkpoints").iterdir()} == kept | memories | {"best.npz"}
    (stage,) = json.loads((run / "run.json").read_text())["stages"]
    assert (stage["backend"], stage["game"], stage["versions"]["sc2bot"]) == (
        "builtin",
        "engine",
        sc2bot.__version__,
    )


def test_a_damaged_checkpoint_gives_way_to_the_one_before_and_no_row_repeats(run, capsys):
    os.truncate(run / "checkpoints/000000000280.npz", 300)
    with (run / "metrics.jsonl").open("a") as metrics:
        metrics.write('{"step": 300, "sec')
    sc2bot.train(save_dir=run, number_steps=320, quiet=True)
    assert "Falling back to step 240" in capsys.readouterr().err
    lines = (run / "metrics.jsonl").read_text().splitlines()
    assert [json.loads(line)["step"] for line in lines] == list(range(20, 321, 20))


def test_a_full_disk_is_named_and_the_checkpoints_stay_whole(run, monkeypatch):
    before, fsync = files(run / "checkpoints"), os.fsync

    def full_for_checkpoints(descriptor):
        if list(run.glob("checkpoints/.*.partial")):
            raise OSError(errno.ENOSPC, "No space left on device")
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", full_for_checkpoints)
    with pytest.raises(UserError, match=r"Cannot write .* No space left"):
        sc2bot.train(save_dir=run, number_steps=400, quiet=True)
    assert files(run / "checkpoints") == before


def test_a_kill_between_any_two_file_operations_leaves_a_run_that_resumes(run, tmp_path, monkeypatch):
    moments = []

    def copying_first(operation):
        def operate(*arguments, **options):
            moments.append(shutil.copytree(run, tmp_path / f"moment{len(moments)}"))
            return operation(*arguments, **options)

        return operate

    with monkeypatch.context() as patch:
        for name in ("replace", "unlink", "truncate"):
            patch.setattr(os, name, copying_first(getattr(os, name)))
        sc2bot.train(save_dir=run, number_steps=320, quiet=True)
    assert any(list(each.glob("checkpoints/.*.partial")) for each in moments)

    steps = set()
    for moment in moments:
        with RunFolder(moment).claimed():
            checkpoint = newest(moment)
            MetricsWriter(moment, checkpoint.header.step)
        assert RunFolder(moment).stored_config() and not list(moment.rglob("*.partial"))
        assert checkpoint.memory["steps"].max() == checkpoint.header.step
        assert [row["step"] for row in read_metrics(moment)] == list(
            range(20, checkpoint.header.step + 1, 20)
        )
        steps.add(checkpoint.header.step)
    assert steps == {280, 320}


def test_a_run_with_only_its_best_checkpoint_resumes_from_that(run):
    for path in run.glob("checkpoints/0*"):
        path.unlink()
    step = from_run(run).checkpoint.header.step
    before = [row for row in read_metrics(run) if row["step"] <= step]
    sc2bot.train("MoveToBeacon", save_dir=run, number_steps=300, quiet=True)
    assert read_metrics(run)[: len(before)] == before and newest(run).header.step == 300


def test_a_checkpoint_outlives_its_damaged_memory(run, capsys):
    os.truncate(run / "checkpoints/000000000280.memory.npz", 300)
    checkpoint = newest(run)
    assert (checkpoint.header.step, checkpoint.memory) == (280, {})
    assert "The memory starts empty" in capsys.readouterr().err


def test_games_that_fail_to_start_for_an_evaluation_cost_no_training(run, monkeypatch):
    def fail(*_):
        raise UserError("The game did not start.")

    monkeypatch.setattr("sc2bot.training.monitor.open_task", fail)
    with pytest.raises(UserError, match="did not start"):
        sc2bot.train(save_dir=run, number_steps=284, quiet=True)
    assert newest(run).header.step == 284


def test_ctrl_c_during_start_up_leaves_no_run(tmp_path, monkeypatch):
    monkeypatch.setattr(Tiny, "memory_bytes", lambda _: signal.raise_signal(signal.SIGINT) or 0)
    with pytest.raises(KeyboardInterrupt):
        sc2bot.train("MoveToBeacon", save_dir=tmp_path / "run", **TINY)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("settings", "kept"), [({}, True), ({"game_steps_per_episode": 40}, False), ({"eval_episodes": 1}, False)]
)
def test_the_best_score_is_a_bar_only_for_episodes_like_its_own(run, settings, kept):
    checkpoints = Checkpoints(run / "checkpoints")
    best = checkpoints.best()
    best.header.eval_score = 1000
    checkpoints.save_best(best)
    sc2bot.train(save_dir=run, number_steps=284, quiet=True, **settings)
    assert checkpoints.best().header.step == (best.header.step if kept else 284)


def test_without_evaluations_the_best_is_the_last(run):
    result = sc2bot.train(save_dir=run, number_steps=284, eval_episodes=0, quiet=True)
    assert (result.best_score, from_run(run).checkpoint.header.step) == (None, 284)


def test_a_memory_that_fits_only_once_is_resumed_from_the_disk(run, monkeypatch):
    whole = newest(run).memory
    size = sum(each.nbytes for each in whole.values())
    with monkeypatch.context() as patch:
        patch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=size * 3 // 2))
        mapped = newest(run).memory
    assert isinstance(mapped["steps"], np.memmap) and same(mapped, whole)


def test_a_map_file_named_like_the_runs_minigame_is_told_apart(run, tmp_path):
    own_map = shutil.copy(shipped("maps") / "MoveToBeacon.yaml", tmp_path)
    with pytest.raises(UserError, match=r"is on MoveToBeacon, not /.*MoveToBeacon\.yaml"):
        sc2bot.train(own_map, save_dir=run)


def test_a_second_trainer_is_refused_while_a_test_works(run):
    with RunFolder(run).claimed():
        with pytest.raises(UserError, match="Another process is training"):
            sc2bot.train(save_dir=run)
        assert sc2bot.evaluate(run, episodes=2).episodes == 2


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "config.yaml").write_text("mine")
    with pytest.raises(UserError, match="holds other files and no run"):
        sc2bot.train("MoveToBeacon", save_dir=tmp_path)
    assert [each.name for each in tmp_path.iterdir()] == ["config.yaml"]


def test_a_run_of_a_newer_format_is_refused(run):
    (run / "run.json").write_text('{"format": 99}')
    with pytest.raises(UserError, match="from a newer sc2bot"):
        sc2bot.evaluate(run)


def test_test_mode_repeats_itself_and_changes_nothing(run):
    before = files(run)
    result = sc2bot.evaluate(run, episodes=7, num_envs=3, checkpoint=200, game_steps_per_episode=0)
    assert (result.backend, result.game, result.epsilon, len(result.scores)) == ("builtin", "engine", 0, 7)
    assert sc2bot.evaluate(run, episodes=7, num_envs=3, checkpoint=200, game_steps_per_episode=0) == result
    assert files(run) == before


def test_no_checkpoint_is_an_error(run, tmp_path):
    with pytest.raises(UserError, match=r"no checkpoint of step 7\. Its steps: 120, 160"):
        sc2bot.evaluate(run, checkpoint=7)
    shutil.rmtree(run / "checkpoints")
    with pytest.raises(UserError, match="There is no checkpoint"):
        sc2bot.evaluate(run)
    with pytest.raises(UserError, match="There is no run"):
        sc2bot.evaluate(tmp_path / "nowhere")


def test_training_validation_and_test_seeds_never_meet():
    for purpose in Purpose:
        seeds = np.array([game_seed(purpose, seed) for seed in range(200)])
        assert (seeds // 2**30 == purpose).all()
        assert ((seeds + 4096) // 2**30 == purpose).all()


def test_a_new_run_starts_from_anothers_weights_and_keeps_its_own_map(run, tmp_path):
    own_map = shutil.copy(shipped("maps") / "MoveToBeacon.yaml", tmp_path / "mine.yaml")
    settings = TINY | {"number_steps": 8, "gain": 0}
    new = sc2bot.train(own_map, save_dir=tmp_path / "new", init_from=run, **settings).save_dir
    assert same(newest(new).policy, Checkpoints(run / "checkpoints").best().policy)
    own_map.unlink()
    assert sc2bot.evaluate(new.rename(tmp_path / "moved"), episodes=1).env == "mine"


def test_tensorboard_shows_a_resumed_run_as_one_line(run):
    (run / "checkpoints/000000000280.npz").unlink()
    sc2bot.train(save_dir=run, number_steps=320, quiet=True)
    events = EventAccumulator(str(run / "tensorboard"), {"tensors": 0}).Reload()
    for tag in ("weight", "memory"):  # a scalar and a histogram
        assert [event.step for event in events.Tensors(tag)] == list(range(20, 321, 20))
