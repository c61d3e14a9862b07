"""A resumed run says what changed, and never keeps a best score that no longer compares."""

import json
import re
import shutil
from types import SimpleNamespace

import pytest

import sc2bot
from sc2bot.engine import RULES_VERSION
from sc2bot.runs.changes import changed_settings
from sc2bot.runs.checkpoints import Checkpoints
from sc2bot.runs.config import from_flags
from sc2bot.runs.folder import RunFolder
from sc2bot.runs.loading import from_package, from_run
from sc2bot.training.resuming import reset_best_checkpoint
from tests.training.test_run_folder import TINY

pytestmark = pytest.mark.usefixtures("tiny_agent")

MAP = "based_on: MoveToBeacon\nscore: {reached: {Beacon: %d}}\n"
UNTRAINED = TINY | {"number_steps": 8, "screen_resolution": 24, "screen_window": [1, 1, 23, 17]}


@pytest.fixture(scope="module")
def unbeatable(tmp_path_factory, tiny_agent):
    """A run on a map file, with a best score that no later evaluation reaches."""
    folder = tmp_path_factory.mktemp("resuming")
    (folder / "mine.yaml").write_text(MAP % 100)
    run = sc2bot.train(folder / "mine.yaml", save_dir=folder / "run", **UNTRAINED).save_dir
    rewrite_best(run, eval_score=1e6)
    return run


@pytest.fixture
def run(unbeatable, tmp_path):
    return shutil.copytree(unbeatable, tmp_path / "run")


def rewrite_best(run, **fields):
    checkpoints = Checkpoints(run / "checkpoints")
    best = checkpoints.best()
    best.header = best.header.model_copy(update=fields)
    checkpoints.save_best(best)


def resume(run, *env, **settings):
    sc2bot.train(*env, save_dir=run, number_steps=12, quiet=True, **settings)
    return from_run(run).checkpoint.header.step


def test_lower_rewards_in_the_map_retire_the_best(run, capsys):
    (run / "map/mine.yaml").write_text(MAP % 1)
    assert resume(run) == 12
    assert "change of the map" in capsys.readouterr().err
    assert (run / "checkpoints/best.1.npz").exists()


def test_a_comment_in_the_map_or_a_setting_of_the_agent_does_not(run, capsys):
    (run / "map/mine.yaml").write_text("# mine\ndescription: new\n" + MAP % 100)
    assert resume(run, gain=0.125) == 8
    [said] = capsys.readouterr().err.splitlines()
    assert "resumes with these changes: gain from" in said and "to 0.125" in said


@pytest.mark.parametrize(("reward", "best_step"), [(100, 8), (1, 12)])
def test_a_first_release_checkpoint_is_judged_by_the_runs_copy_of_the_map(run, tmp_path, reward, best_step):
    rewrite_best(run, map_digest=None)
    record = json.loads((run / "run.json").read_text())
    del record["origin"]
    (run / "run.json").write_text(json.dumps(record))
    (tmp_path / "mine.yaml").write_text(MAP % reward)
    assert resume(run, tmp_path / "mine.yaml") == best_step


def test_new_rules_of_the_engine_retire_the_best(run, monkeypatch, capsys):
    monkeypatch.setattr("sc2bot.runs.folder.RULES_VERSION", RULES_VERSION + 1)
    assert resume(run) == 12
    assert "version of the engine's rules" in capsys.readouterr().err
    assert RunFolder(run).rules_versions() == [RULES_VERSION, RULES_VERSION + 1]


def test_a_shifted_window_is_named(run, capsys):
    assert resume(run, screen_window=[0, 1, 22, 17]) == 12
    assert "Changing screen_window alters the observations" in capsys.readouterr().err


def test_a_test_or_a_new_run_under_a_shifted_window_is_named_too(run, tmp_path, capsys):
    shifted = {"screen_window": [0, 1, 22, 17]}
    sc2bot.evaluate(run, episodes=1)
    sc2bot.evaluate(run, episodes=1, **shifted)
    sc2bot.train(run / "map/mine.yaml", save_dir=tmp_path / "new", init_from=run, **UNTRAINED | shifted)
    assert capsys.readouterr().err.count("Changing screen_window alters the observations") == 2


def test_a_setting_that_is_newer_than_the_run_had_its_default(run):
    stored = from_run(run)
    older = {key: each for key, each in stored.checkpoint.header.settings.items() if key != "randomize"}
    randomized = from_run(run, given=[from_flags({"randomize": True})]).config
    assert not changed_settings(older, stored.config)
    assert changed_settings(older, randomized) == {"randomize": "randomize from False to True"}


@pytest.mark.parametrize(("build", "kept"), [("4.10.0", True), ("5.0.0", False)])
def test_another_build_of_the_real_game_retires_the_best(run, build, kept):
    folder, config = RunFolder(run), from_run(run).config
    folder.describe(
        config, SimpleNamespace(backend="sc2", game="blizzard", build="4.10.0"), 8, folder.origin()
    )
    rewrite_best(run, game="blizzard")
    reset_best_checkpoint(folder, config, 8, "blizzard", build)
    assert (run / "checkpoints/best.npz").exists() == kept


def test_a_finished_run_keeps_the_settings_that_it_was_trained_with(run, capsys):
    before = (run / "config.yaml").read_bytes()
    (run / "map/mine.yaml").write_text(MAP % 1)
    sc2bot.train(save_dir=run, gain=0.125, quiet=True)
    assert re.search("is finished, so it ignores these changes: gain .*; its map", capsys.readouterr().err)
    assert (run / "config.yaml").read_bytes() == before


def test_a_map_based_on_a_minigame_starts_from_its_shipped_policy(tmp_path):
    (tmp_path / "mine.yaml").write_text(MAP.replace("MoveToBeacon", "movetobeacon") % 2)
    short = {"number_steps": 1, "num_envs": 1, "eval_episodes": 0, "mem_size": 1000, "xla": False}
    run = sc2bot.train(tmp_path / "mine.yaml", save_dir=tmp_path / "run", init_from="pretrained", **short)
    started = from_run(run.save_dir)
    shipped = from_package(started.config.env).checkpoint.policy
    weights = [name for name in shipped if name.startswith("network/")]
    assert weights and all((started.checkpoint.policy[name] == shipped[name]).all() for name in weights)
    assert sc2bot.evaluate(run.save_dir, episodes=2).mean > 40
