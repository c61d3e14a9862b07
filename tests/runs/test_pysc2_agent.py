"""A trained policy in pysc2's own loop and program, against `sc2bot test`."""

import copy
import os
import re
import shlex
import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import sc2bot
from sc2bot.children import module_command
from sc2bot.runs.loading import StoredPolicy
from sc2bot.runs.seeds import Purpose, game_seed

# pysc2.bin.agent has no flag for the game's seed.
SEEDED_PROGRAM = f"""
import functools
from pysc2.bin import agent
agent.sc2_env.SC2Env = functools.partial(agent.sc2_env.SC2Env, random_seed={game_seed(Purpose.TEST, 0)})
agent.entry_point()
"""
BRIEFLY = {"number_steps": 64, "num_envs": 2, "eval_episodes": 0, "xla": False, "quiet": True}


@pytest.fixture
def decisions(monkeypatch):
    """What a loaded policy sees and does. It acts half at random, since an untrained one may stand still."""
    seen, load = [], StoredPolicy.agent

    def load_watched(source, spec):
        agent = load(source, spec)
        make_policy = agent.policy

        def watched(games, epsilon, seed):
            policy = make_policy(games, 0.5, seed)

            def act(observation, first):
                decision = policy.act(observation, first)
                seen.append(copy.deepcopy({**observation, "first": first, "action": decision.actions}))
                return decision

            return SimpleNamespace(act=act)

        agent.policy = watched
        return agent

    monkeypatch.setattr(StoredPolicy, "agent", load_watched)
    return seen


def sc2bot_pysc2(folder, *program):
    command = [*module_command("sc2bot"), "pysc2"]
    # Not the program's own folder, where the data's "sc2bot" would hide an editable install.
    environment = {**os.environ, "XDG_DATA_HOME": str(folder / "data")}
    result = subprocess.run([*command, *program], capture_output=True, text=True, cwd=folder, env=environment)
    return result.stdout + result.stderr


def pysc2_interface(**options):
    from pysc2.env import sc2_env

    return sc2_env.parse_agent_interface_format(**options)


def play(agent, episodes, frames=0, **options):
    from pysc2.env import run_loop

    scores, step = [], agent.step

    def noting_scores(time_step):
        if time_step.last():
            scores.append(time_step.observation.score_cumulative.score)
        return step(time_step)

    agent.step = noting_scores
    with agent.make_env(**options) as env:
        run_loop.run_loop([agent], env, frames, episodes)
    return scores


@pytest.mark.slow
@pytest.mark.parametrize("name", ["DefeatZerglingsAndBanelings", "FindAndDefeatZerglings"])
def test_a_shipped_policy_scores_as_in_a_test(stand_in, name):
    tested = sc2bot.evaluate(env=name, pretrained=True, episodes=2, num_envs=1, seed=3)
    assert play(sc2bot.Pysc2Agent(name, pretrained=True, seed=3), 2) == tested.scores
    assert tested.max > 10


@pytest.mark.parametrize("settings", [{}, {"agent": "ppo"}, {"unit_list": 0, "frames": 2}], ids=str)
def test_a_run_on_a_map_file_sees_and_acts_as_in_a_test(stand_in, tmp_path, decisions, settings):
    (tmp_path / "Short.yaml").write_text("based_on: FindAndDefeatZerglings\nseconds: 15")
    sc2bot.train(tmp_path / "Short.yaml", save_dir=tmp_path / "run", **BRIEFLY, **settings)
    sc2bot.evaluate(tmp_path / "run", episodes=2, num_envs=1)
    play(agent := sc2bot.Pysc2Agent(tmp_path / "run"), 2)
    half = len(decisions) // 2
    assert half > 20 and len({each["action"][0] for each in decisions}) > 5
    np.testing.assert_equal(decisions[half:], decisions[:half])

    if not settings:
        assert {"units", "minimap"} <= decisions[0].keys()
        bare = pysc2_interface(feature_screen=77, feature_minimap=13)
        with pytest.raises(sc2bot.UserError, match=r"minimap of .* and feature units\..*--use_feature_units"):
            play(agent, 1, agent_interface_format=bare)


@pytest.mark.slow
def test_pysc2s_program_is_told_its_flags_and_then_scores_as_in_a_test(tmp_path):
    (tmp_path / "seeded.py").write_text(SEEDED_PROGRAM)
    fixed = ["--agent=sc2bot.Pysc2Agent", "--map=MoveToBeacon", "--max_episodes=1", "--norender"]
    refusal = sc2bot_pysc2(tmp_path, "-m", "pysc2.bin.agent", *fixed, "--feature_screen_size=77")
    (flags,) = re.findall(r"needs a feature screen of .* give: (.*)", refusal)
    log = sc2bot_pysc2(tmp_path, "seeded.py", *fixed, *shlex.split(flags))
    scores = re.findall(r"score: \[(?:np.int32\()?(\d+)", log)
    assert list(map(int, scores)) == sc2bot.evaluate(env="MoveToBeacon", pretrained=True, episodes=1).scores


def test_an_interface_that_does_not_fit_is_named(stand_in, capsys):
    agent = sc2bot.Pysc2Agent("DefeatRoaches", pretrained=True)
    play(agent, 1, frames=4, step_mul=3)
    assert len(re.findall(r"8 loops a step, not 3\..*--step_mul=8", capsys.readouterr().err)) == 1

    raw = pysc2_interface(use_raw_units=True, use_raw_actions=True)
    with pytest.raises(sc2bot.UserError, match=r"needs a feature screen .* the action space FEATURES"):
        play(agent, 1, agent_interface_format=raw)


def test_the_variable_names_the_run_and_a_gymnasium_run_is_refused(tmp_path, monkeypatch):
    sc2bot.train("CartPole-v1", save_dir=tmp_path / "run", **BRIEFLY)
    with pytest.raises(sc2bot.UserError, match="make_env needs an agent made with a run"):
        sc2bot.Pysc2Agent().make_env()
    monkeypatch.setenv("SC2BOT_RUN", str(tmp_path / "run"))
    with pytest.raises(sc2bot.UserError, match="CartPole-v1, is a Gymnasium task"):
        sc2bot.Pysc2Agent()


def test_the_manuals_example_plays(tmp_path):
    page = (Path(__file__).parents[2] / "docs/real-game.md").read_text("utf-8")
    (tmp_path / "example.py").write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    assert "for 482 steps" in sc2bot_pysc2(tmp_path, "example.py")
