"""train --seeds and --sweep, and compare."""

import csv
import dataclasses
import json
import shutil

import numpy as np
import pytest

import sc2bot
from sc2bot.analysis import statistics
from sc2bot.analysis.tables import Comparison
from sc2bot.cli.main import main
from sc2bot.cli.sweep import plan_sweep
from sc2bot.datafiles import parse_value
from sc2bot.runs.folder import RunFolder
from sc2bot.runs.loading import from_run

FLAGS = "--env=CartPole-v1 --agent=Tiny --number_steps=320 --eval_episodes=1 --max_minutes=1"

pytestmark = pytest.mark.usefixtures("tiny_agent")


@pytest.fixture(scope="module")
def seeds(tmp_path_factory, tiny_agent):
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
    assert (row.agent, row.seeds, row.steps, row.scores) == ("Tiny", 2, 320, scores)
    assert (row.mean_low, row.mean, row.mean_high) == (min(scores), np.mean(scores), max(scores))
    assert main(["compare", str(seeds), "--episodes=3", "--format=json"]) == 0
    assert json.loads(capsys.readouterr().out) == [dataclasses.asdict(row)]


def test_an_earlier_checkpoint_is_listed_with_its_own_steps(tmp_path):
    sc2bot.train("CartPole-v1", agent="Tiny", save_dir=tmp_path, number_steps=320, save_steps=160, quiet=True)
    assert sc2bot.compare(tmp_path, episodes=1, checkpoint=160).rows[0].steps == 160


def test_a_copy_of_a_run_is_not_another_seed(seeds, tmp_path, capsys):
    copy = shutil.copytree(seeds / "seed0", tmp_path / "copy")
    rows = sc2bot.compare([seeds / "seed0", copy], episodes=1).rows
    assert [(row.agent, row.mean_low) for row in rows] == [("Tiny, my runs", None), ("Tiny, copy", None)]
    assert "the same seed" in capsys.readouterr().err


def test_a_sweep_trains_resumes_and_labels_every_combination(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    line = ["train", "--env=CartPole-v1", "--agent=Tiny", "--eval_episodes=1", "--seed=3"]
    sweeps = ["--sweep=time_cost=0,1e-5", "--sweep=gain=2,3,3"]
    assert main([*line, *sweeps, "--number_steps=4"]) == 0
    assert capsys.readouterr().err.endswith(" model/CartPole-v1-Tiny-sweep\n")
    root = tmp_path / "model/CartPole-v1-Tiny-sweep"
    labels = [f"Tiny, gain={gain}, time_cost={cost}" for gain in (2.0, 3.0) for cost in (0.0, 1e-5)]
    assert [row.agent for row in sc2bot.compare(root, episodes=1).rows] == labels
    legend = sc2bot.plot(root).figure.axes[1].get_legend().get_texts()
    assert [text.get_text() for text in legend[:4]] == labels

    assert main([*line, "--sweep=gain=3", "--sweep=time_cost=0", "--number_steps=6"]) == 0
    assert "gain=3,time_cost=0 seed 3: Resuming from step 4" in capsys.readouterr().err
    assert from_run(root / "gain=3,time_cost=0/seed3", "last").checkpoint.policy["weight"] == 18
    assert main([*line, *sweeps, "--test", "--episodes=1", "--json"]) == 0
    tested = {json.loads(each)["save_dir"] for each in capsys.readouterr().out.splitlines()}
    assert {tmp_path / each for each in tested} == set(root.glob("*/seed3"))


def test_lists_can_be_swept_and_each_gets_its_own_folder(tmp_path):
    common = "no_op,select_army,Move_screen"
    settings = {"env": "MoveToBeacon", "agent": "Tiny", "save_dir": tmp_path, "seeds": "0,1"}
    runs = plan_sweep(settings | {"sweep": [f"functions=[{common}],[{common},Stop_quick]"]}, ["functions"])
    assert [len(run.plan.config.env_settings.functions) for run in runs] == [3, 3, 4, 4]
    assert len({run.plan.folder.path for run in runs}) == 4
    assert parse_value(runs[0].flags[0].removeprefix("--functions="), "") == common.split(",")


def test_seeds_that_differ_in_what_is_not_stored_are_grouped_by_folder(seeds, tmp_path):
    copy = shutil.copytree(seeds, tmp_path / "curriculum")
    rows = sc2bot.compare(seeds, copy, episodes=1).rows
    assert [(row.agent, row.seeds) for row in rows] == [("Tiny, my runs", 2), ("Tiny, curriculum", 2)]


def test_a_run_with_no_finished_episode_is_compared(tmp_path):
    run = sc2bot.train(
        "CartPole-v1", agent="Tiny", save_dir=tmp_path, number_steps=2, eval_episodes=0, num_envs=1
    )
    [row] = sc2bot.compare(run, episodes=2).rows
    assert (row.steps, row.mean) == (2, sc2bot.evaluate(tmp_path, episodes=2).mean)


def test_names_stay_text(row):
    table = Comparison([dataclasses.replace(row, env="=1+1", agent="a|<b>\x1b", mean=-2.0)])
    [cells] = csv.DictReader(table.text("csv").splitlines())
    assert (cells["env"], cells["mean"]) == ("'=1+1", "-2.0")
    assert r"a\|\<b\>" in table.text("markdown") and "a|&lt;b&gt;" in table._repr_html_()
    assert "a|<b> " in str(table) and "-2.0 [" in str(table)
    assert "[bold]:smile:" in str(Comparison([dataclasses.replace(row, agent="[bold]:smile:")]))
    assert [line.count("|") for line in Comparison([row]).text("markdown").splitlines()] == [9, 9, 9]


def test_the_interquartile_mean_and_its_interval_ignore_an_outlier():
    scores = np.array([*range(20), 10_000.0])
    assert statistics.interquartile_mean(scores) == 10
    low, high = statistics.bootstrap_interval(scores, statistics.interquartile_mean)
    assert 5 < low < 10 < high < 15 < statistics.bootstrap_interval(scores, np.mean)[1]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train --env=CartPole-v1 --seeds=0-2", "whole numbers, such as 0,1,2"),
        ("train --env=CartPole-v1 --seeds=0,1 --seed=2", "either --seed or --seeds"),
        ("train --env=CartPole-v1 --seeds=0,1 --gamma=2", "--gamma"),
        ("train --env=CartPole-v1 --sweep=gamma=0.9,2", "--gamma"),
        ("train --env=CartPole-v1 --sweep=gama=0.9", "Did you mean gamma"),
        ("train --env=CartPole-v1 --sweep=gamma", "needs values"),
        ("train --env=CartPole-v1 --sweep=gamma=[1", "not valid YAML"),
        ("train --env=CartPole-v1 --sweep=gamma=0.9 --gamma=0.5", "given twice"),
        ("train --env=CartPole-v1 --sweep=seed=0,1", "Write --seeds=0,1"),
        ("train --env=CartPole-v1 --agent=Tiny --sweep=frames=1,2", "are not images"),
        pytest.param(f"train --sweep=gamma={','.join(map(str, range(501)))}", "the limit is 500", id="large"),
        ("compare", "Name at least one run"),
        ("compare . --format=cvs", "Did you mean csv"),
    ],
)
def test_a_mistake_gets_one_message(tmp_path, monkeypatch, capsys, command, message):
    monkeypatch.chdir(tmp_path)
    assert main(command.split()) == 2
    assert capsys.readouterr().err.count(message) == 1
    assert not list(tmp_path.iterdir())
