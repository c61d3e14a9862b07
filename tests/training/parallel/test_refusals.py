"""What cannot work is refused before Ray starts."""

import sys

import pytest

from sc2bot.cli.main import main


@pytest.fixture
def refusal(tmp_path, capsys, monkeypatch):
    # This is no namespace, so should a check be missing, Ray must still not start.
    monkeypatch.setitem(sys.modules, "sc2bot.training.parallel.pool", None)

    def run(*flags):
        assert main(["train", "--env=MoveToBeacon", f"--save_dir={tmp_path / 'run'}", *flags]) == 2
        assert not (tmp_path / "run").exists()
        [line] = capsys.readouterr().err.splitlines()
        return line

    return run


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--actors=-1", "--actors"),
        ("--actors=1025", "1024"),
        ("--devices=0", "--devices"),
        ("--actors=2 --agent=ppo", "for the DQN, and the agent is ppo"),
        ("--devices=2 --agent=a2c", "for the DQN, and the agent is a2c"),
        ("--actors=2 --save_replay", "sc2bot test"),
        ("--actors=2 --render", "sc2bot test"),
        ("--ray_address=127.0.0.1:6379", "needs --actors"),
        ("--actors=2 --ray_address=127.0.0.1", "HOST:PORT"),
        ("--actors=2 --ray_address=ray://127.0.0.1:10001", "HOST:PORT"),
    ],
)
def test_flags_that_do_not_go_together(refusal, flags, cause):
    assert cause in refusal(*flags.split())


def test_ray_is_not_installed(refusal, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    assert "needs Ray, which is not installed" in refusal("--actors=2")


def test_more_actors_than_the_machine_holds(refusal, monkeypatch):
    monkeypatch.setattr("sc2bot.training.parallel.launch._LEAST_ACTOR_BYTES", 2**40)
    assert "2 actors need at least 2,048.0 GB" in refusal("--actors=2")


def test_a_learner_without_the_game_cannot_evaluate(refusal, monkeypatch, tmp_path):
    monkeypatch.setenv("SC2PATH", str(tmp_path / "nowhere"))
    assert "--eval_episodes=0" in refusal("--actors=2", "--ray_address=127.0.0.1:6379", "--backend=sc2")
