"""A run trains under --randomize. Whatever plays it does so only when given the flag too."""

import pytest

import sc2bot
from sc2bot.cli.main import main
from sc2bot.envs.minigame.wrapper import MinigameTask
from sc2bot.runs.config import from_flags, resolve
from sc2bot.runs.folder import RunFolder
from tests.training.test_run_folder import TINY

pytestmark = pytest.mark.usefixtures("tiny_agent")


@pytest.fixture
def randomized(monkeypatch):
    """For each batch of games that has been opened, whether it is randomized."""
    opened, start = [], MinigameTask.__init__

    def note(task, name, settings, *others):
        opened.append(settings.randomize)
        start(task, name, settings, *others)

    monkeypatch.setattr(MinigameTask, "__init__", note)
    return opened


def test_only_the_training_games_are_randomized_unless_asked(tmp_path, randomized, capsys):
    run = tmp_path / "run"
    sc2bot.train("MoveToBeacon", save_dir=run, randomize=True, **TINY | {"number_steps": 40})
    assert randomized[-2:] == [True, False]  # training, then its evaluation

    commands = [f"test --save_dir={run} --episodes=1", f"watch {run} --out={tmp_path}/page.html"]
    randomized.clear()
    for command in (*commands, f"compare {run} --episodes=1", f"plot {run}"):
        assert main(command.split()) == 0
    player = sc2bot.load(run)
    player.make_env().close()
    assert set(randomized) == {False} and ", randomized" not in capsys.readouterr().out

    randomized.clear()
    for command in commands:
        assert main([*command.split(), "--randomize"]) == 0
    player.make_env(randomize=True).close()
    assert set(randomized) == {True} and ", randomized), 1 episodes" in capsys.readouterr().out
    assert sc2bot.evaluate(run, episodes=1, randomize=True).randomize

    on_the_real_game = resolve([from_flags({"backend": "sc2"})], RunFolder(run).stored_config())
    assert not on_the_real_game.env_settings.randomize
