import sys

import pytest

import sc2bot
from sc2bot.runs.metrics import read_metrics

SMALL = {
    "quiet": True,
    "num_envs": 4,
    "game_steps_per_episode": 400,
    "screen_layers": ["own", "neutral", "selected"],
    "functions": ["no_op", "select_army", "Move_screen"],
    "training_start": 10**6,
    "demonstration_steps": 400,
    "log_steps": 200,
    "eval_episodes": 0,
    "xla": False,
}


def test_the_script_plays_the_first_steps_and_only_those_across_a_resume(tmp_path):
    for steps in (200, 800):
        sc2bot.train("MoveToBeacon", save_dir=tmp_path, number_steps=steps, save_replay=True, **SMALL)
    scores = [row["score"] for row in read_metrics(tmp_path)]
    assert len(scores) == 4
    assert min(scores[:2]) >= 4
    assert max(scores[2:]) <= 2


def test_demonstrations_cannot_follow_steps_that_the_dqn_played_itself(tmp_path):
    sc2bot.train("MoveToBeacon", save_dir=tmp_path, number_steps=40, **SMALL | {"demonstration_steps": 20})
    stored = (tmp_path / "config.yaml").read_text()
    with pytest.raises(sc2bot.UserError, match="Resume with --demonstration_steps=20"):
        sc2bot.train(save_dir=tmp_path, number_steps=80, demonstration_steps=60)
    assert (tmp_path / "config.yaml").read_text() == stored


@pytest.mark.parametrize(
    ("env", "settings", "message"),
    [
        (
            "DefeatRoaches",
            {"config": "DefeatRoaches", "functions": ["Attack_screen"]},
            "needs Move_screen in functions",
        ),
        ("DefeatRoaches", {"demonstration_steps": 9, "actors": 2}, "--actors cannot play"),
        ("CartPole-v1", {"demonstration_steps": 9}, "no scripted agent for CartPole-v1"),
    ],
)
def test_demonstrations_that_cannot_be_played_are_refused(tmp_path, monkeypatch, env, settings, message):
    # This is no namespace, so should the check be missing, Ray must still not start.
    monkeypatch.setitem(sys.modules, "sc2bot.training.parallel.pool", None)
    with pytest.raises(sc2bot.UserError, match=f"{message}.*--demonstration_steps=0"):
        sc2bot.train(env, save_dir=tmp_path / "run", number_steps=9, **settings)
    assert not any(tmp_path.iterdir())
