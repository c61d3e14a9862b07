"""A run of each released format, as that release wrote it. Never write these again."""

import shutil
from pathlib import Path

import pytest

import sc2bot
from sc2bot.envs.opening import open_task
from sc2bot.runs.checkpoints import Checkpoint, Checkpoints, Header
from sc2bot.runs.config import from_flags, resolve
from sc2bot.runs.folder import RUN_FORMAT
from sc2bot.runs.metrics import read_metrics


def test_every_format_has_its_run():
    assert len(list(Path(__file__).parent.glob("format_*"))) == RUN_FORMAT


def test_a_run_of_format_1_is_tested_and_resumed(tmp_path, capsys):
    run = shutil.copytree(Path(__file__).parent / "format_1", tmp_path / "run")
    assert len(sc2bot.evaluate(run, episodes=2).scores) == 2
    sc2bot.train(save_dir=run, number_steps=80, quiet=True)
    assert all(
        "engine's rules" in line for line in capsys.readouterr().err.splitlines() if "sc2bot: " in line
    )
    assert [(row["step"], row["updates"]) for row in read_metrics(run)] == [(40, 5), (80, 15)]
    resumed = Checkpoints(run / "checkpoints").newest(resuming=True)
    assert resumed.training["optimizer/0"] == 15
    assert (resumed.memory["priority"] > 0).sum() == 80


def test_a_run_of_format_2_is_tested_and_resumed(tmp_path):
    run = shutil.copytree(Path(__file__).parent / "format_2", tmp_path / "run")
    before = Checkpoints(run / "checkpoints").newest(resuming=True)
    assert len(sc2bot.evaluate(run, episodes=2).scores) == 2
    sc2bot.train(save_dir=run, number_steps=80, quiet=True)
    assert [(row["step"], row["updates"]) for row in read_metrics(run)] == [(40, 4), (80, 9)]
    assert before.memory and Checkpoints(run / "checkpoints").newest().header.step == 80


def test_a_stored_layer_without_a_newer_key_has_its_default():
    def fit(**keys):
        polar = {"kind": "polar", "sectors": 4, "rings": 2}
        config = resolve([from_flags({"env": "MoveToBeacon", "trunk": [polar | keys]})])
        header = Header(step=0, episodes=0, seconds=0, game=None, settings={"trunk": [polar]}, task={})
        Checkpoint(header, {}).check_fit(config, open_task(config.env, config.env_settings, 1).spec)

    fit()
    with pytest.raises(sc2bot.UserError, match="it has trunk"):
        fit(squash=True)
