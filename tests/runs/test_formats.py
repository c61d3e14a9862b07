"""A run of each released format, as that release wrote it. Never write these again."""

import shutil
from pathlib import Path

import sc2bot
from sc2bot.runs.checkpoints import Checkpoints
from sc2bot.runs.folder import RUN_FORMAT
from sc2bot.runs.metrics import read_metrics


def test_every_format_has_its_run():
    assert len(list(Path(__file__).parent.glob("format_*"))) == RUN_FORMAT


def test_a_run_of_format_1_is_tested_and_resumed(tmp_path, capsys):
    run = shutil.copytree(Path(__file__).parent / "format_1", tmp_path / "run")
    assert len(sc2bot.evaluate(run, episodes=2).scores) == 2
    sc2bot.train(save_dir=run, number_steps=80, quiet=True)
    warnings = [line for line in capsys.readouterr().err.splitlines() if "sc2bot: " in line]
    assert all("engine's rules" in line or "no longer exists" in line for line in warnings)
    assert [(row["step"], row["updates"]) for row in read_metrics(run)] == [(40, 5), (80, 15)]
    resumed = Checkpoints(run / "checkpoints").newest(resuming=True)
    assert resumed.training["optimizer/0"] == 15
    # Each of the two games may lose the step at which it is cut short, to stagger them.
    assert 78 <= (resumed.memory["priority"] > 0).sum() <= 80


def test_a_run_of_format_2_is_tested_and_resumed(tmp_path):
    run = shutil.copytree(Path(__file__).parent / "format_2", tmp_path / "run")
    before = Checkpoints(run / "checkpoints").newest(resuming=True)
    assert len(sc2bot.evaluate(run, episodes=2).scores) == 2
    sc2bot.train(save_dir=run, number_steps=80, quiet=True)
    assert [(row["step"], row["updates"]) for row in read_metrics(run)] == [(40, 4), (80, 9)]
    assert before.memory and Checkpoints(run / "checkpoints").newest().header.step == 80
