"""A run of each released format, as that release wrote it. Never write these again."""

import shutil
from pathlib import Path

import numpy as np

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


def test_a_run_of_format_3_is_tested_and_resumed(tmp_path, capsys):
    run = shutil.copytree(Path(__file__).parent / "format_3", tmp_path / "run")
    player = sc2bot.load(run)
    with player.make_env() as env:
        env.reset(seed=0)
        observation = env.step(1)[0]
    recorded = np.load(run / "values.npz")
    values = player.values({key: recorded[key] for key in observation}, recorded["action_mask"])
    np.testing.assert_allclose(
        values, recorded["values"], rtol=0, atol=1e-3 * np.ptp(values[values > -np.inf])
    )
    sc2bot.train(save_dir=run, number_steps=80, quiet=True)
    assert "memory" not in capsys.readouterr().err
    assert [(row["step"], row["updates"]) for row in read_metrics(run)] == [(40, 4), (80, 9)]
