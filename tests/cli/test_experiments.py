"""train --seeds, and compare."""

import csv
import dataclasses
import json
import shutil

import numpy as np
import pytest
import scipy.stats

import sc2bot
from sc2bot.analysis import statistics
from sc2bot.analysis.tables import Comparison
from sc2bot.cli.main import main
from sc2bot.runs.folder import RunFolder

FLAGS = "--env=CartPole-v1 --number_steps=320 --eval_episodes=1 --noxla --max_minutes=1"


@pytest.fixture(scope="module")
def seeds(tmp_path_factory):
    folder = tmp_path_factory.mktemp("seeds") / "my runs"
    assert main(["train", *FLAGS.split(), "--seeds=0, 5", f"--save_dir={folder}"]) == 0
    return folder


@pytest.fixture(scope="module")
def row(seeds):
    [row] = sc2bot.compare(seeds, episodes=3).rows
    return row


def test_each_seed_is_a_run_that_resumes(seeds, capsys):
    assert [RunFolder(each).stored_config().data["seed"] for each in sorted(seeds.iterdir())] == [0, 5]
    assert main(["train", "--seeds=5", f"--save_dir={seeds}"]) == 0
    assert f"seed 5: The run in {seeds / 'seed5'} is at step 320" in capsys.readouterr().err


def test_a_group_is_summed_up_from_its_seeds_tests(seeds, row, capsys):
    scores = [sc2bot.evaluate(seeds / name, episodes=3).mean for name in ("seed0", "seed5")]
    assert (row.agent, row.seeds, row.steps, row.scores) == ("dqn", 2, 320, scores)
    assert (row.mean_low, row.mean, row.mean_high) == (min(scores), np.mean(scores), max(scores))
    assert main(["compare", str(seeds), "--episodes=3", "--format=json"]) == 0
    assert json.loads(capsys.readouterr().out) == [dataclasses.asdict(row)]


def test_a_copy_of_a_run_is_not_another_seed(seeds, tmp_path, capsys):
    copy = shutil.copytree(seeds / "seed0", tmp_path / "copy")
    rows = sc2bot.compare([seeds / "seed0", copy], episodes=1).rows
    assert [(row.agent, row.mean_low) for row in rows] == [("dqn, seed0", None), ("dqn, copy", None)]
    assert "the same seed" in capsys.readouterr().err


def test_names_stay_text(row):
    table = Comparison([dataclasses.replace(row, env="=1+1", agent="a|<b>\x1b", mean=-2.0)])
    [cells] = csv.DictReader(table.text("csv").splitlines())
    assert (cells["env"], cells["mean"]) == ("'=1+1", "-2.0")
    assert r"a\|\<b\>" in table.text("markdown") and "a|&lt;b&gt;" in table._repr_html_()
    assert "a|<b> " in str(table) and "-2.0 [" in str(table)


def test_the_statistics_agree_with_scipys():
    scores = np.random.default_rng(0).exponential(size=21)
    assert statistics.interquartile_mean(scores) == pytest.approx(scipy.stats.trim_mean(scores, 0.25))
    theirs = scipy.stats.bootstrap([scores], np.mean, method="percentile", random_state=0).confidence_interval
    assert statistics.bootstrap_interval(scores, statistics.mean) == pytest.approx(theirs, rel=0.04)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train --env=CartPole-v1 --seeds=0-2", "whole numbers, such as 0,1,2"),
        ("train --env=CartPole-v1 --seeds=0,1 --seed=2", "either --seed or --seeds"),
        ("train --env=CartPole-v1 --seeds=0,1 --gamma=2", "--gamma"),
        ("compare", "Name at least one run"),
        ("compare . --format=cvs", "Did you mean csv"),
    ],
)
def test_a_mistake_gets_one_message(tmp_path, monkeypatch, capsys, command, message):
    monkeypatch.chdir(tmp_path)
    assert main(command.split()) == 2
    assert capsys.readouterr().err.count(message) == 1
