"""The examples of docs/new-agent.md, from a user's own file, and the mistakes that one can make with them."""

import importlib
import os
import re
import subprocess
import sys
from pathlib import Path

import keras
import numpy as np
import pytest

import sc2bot
from sc2bot.agents.policy import Decision
from sc2bot.cli.main import main
from sc2bot.runs.checkpoints import Checkpoints
from sc2bot.runs.metrics import read_metrics
from sc2bot.runs.user_code import IMPORTS_VARIABLE

PAGE = (Path(__file__).parents[2] / "docs/new-agent.md").read_text("utf-8")
SHORT = {"number_steps": 40, "num_envs": 4, "game_steps_per_episode": 40, "eval_episodes": 1, "xla": False}
FLAGS = [f"--{key}={value}" for key, value in SHORT.items()]


@pytest.fixture(autouse=True)
def mine(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text("\n".join(re.findall(r"```python\n(.*?)```", PAGE, re.S)))
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv(IMPORTS_VARIABLE, "")
    yield importlib.import_module("mine")
    del sys.modules["mine"]


def test_the_commands_of_the_page_and_what_they_say_without_the_code(capsys):
    for line in re.findall(r"^sc2bot (.*)", PAGE, re.M):
        assert main([*line.split(), *(FLAGS if line.startswith("train") else ["--episodes=1"])]) == 0
    bandit, roaches = "model/MoveToBeacon-Bandit", "model/small"
    assert main(["train", "--import", "mine", f"--save_dir={bandit}", "--number_steps=60"]) == 0
    assert "Resuming from step 40" in capsys.readouterr().err
    assert main(["watch", "--import=mine.py", bandit, "--out=page.html"]) == 0

    os.environ[IMPORTS_VARIABLE] = ""
    for command, missing in (
        (f"test --save_dir={bandit}", "agent 'Bandit'"),
        (f"test --save_dir={roaches}", "network 'small'"),
        (f"train --save_dir={roaches}", "network 'small'"),
    ):
        assert main(command.split()) == 2
        assert f"The {missing} is your own code" in capsys.readouterr().err
    assert main(["plot", bandit]) == 0


@pytest.mark.parametrize("agent", ["dqn", "ppo"])
def test_a_network_learns_resumes_and_plays(mine, agent):
    # SOAP would take seconds to decompose the wide dense layer's statistics.
    fast = {"n_step": 4, "optimizer": "adam"}
    fast |= {"training_start": 8, "learn_freq": 8, "batch_size": 8} if agent == "dqn" else {}
    own = {"agent": agent, "network": mine.small}
    run = sc2bot.train("MoveToBeacon", config=SHORT | fast, quiet=True, **own).save_dir
    before = Checkpoints(run / "checkpoints").newest().policy
    assert sc2bot.train(save_dir=run, number_steps=80, quiet=True, **own).steps >= 80
    after = Checkpoints(run / "checkpoints").newest().policy
    assert after["network/0"].shape[:2] == (3, 3) and not np.array_equal(
        before["network/0"], after["network/0"]
    )
    assert sc2bot.compare(run, episodes=1, network=[mine.small]).rows[0].steps >= 80
    assert sc2bot.watch(run, network=mine.small, out="page.html").path.exists()
    player = sc2bot.load(run, network=mine.small)
    with player.make_env() as env:
        assert player.values(env.reset(seed=0)[0]).shape == (env.action_space.n,)


def dense(outputs, dtype="float32"):
    return keras.Sequential([keras.Input((4,)), keras.layers.Dense(outputs, dtype=dtype)])


class WithValue(keras.Model):
    def __init__(self, spec):
        super().__init__()
        self.actions, self.value = keras.layers.Dense(2), keras.layers.Dense(1)

    def call(self, observation):
        return self.actions(observation["vector"]), self.value(observation["vector"])


@pytest.mark.parametrize(
    ("network", "settings"),
    [
        (lambda spec: dense(2), {"training_start": 8, "learn_freq": 8, "batch_size": 8}),
        (WithValue, {"agent": "ppo", "n_step": 4, "separate_networks": True}),  # each has an unused head
    ],
)
def test_a_sequential_or_subclassed_model_learns(network, settings):
    run = sc2bot.train("CartPole-v1", network=network, save_steps=20, **SHORT | settings).save_dir
    before, after = (Checkpoints(run / "checkpoints").choose(step).policy for step in (20, "last"))
    assert not np.array_equal(before["network/0"], after["network/0"])


@pytest.mark.parametrize(
    ("network", "message"),
    [
        (lambda: lambda spec: dense(3), r"shape \(batch, 2\); for a batch of 2 it gave shape \(2, 3\)"),
        (lambda: lambda spec: dense(2, "float64"), "float32"),
        (lambda: dense(2), "a function that builds the model"),
    ],
)
def test_a_faulty_network_is_named(network, message):
    with pytest.raises(sc2bot.UserError, match=message):
        sc2bot.train("CartPole-v1", network=network(), **SHORT)


def test_one_model_for_both_actor_and_critic_is_refused():
    model = WithValue(None)
    with pytest.raises(sc2bot.UserError, match="a new model at each call"):
        sc2bot.train("CartPole-v1", agent="ppo", network=lambda spec: model, separate_networks=True, **SHORT)


def test_the_agent_learns_from_the_reward_and_the_scores_stay_the_games(mine):
    seen = []

    def constant(observation, next_observation, reward):
        seen.append((observation["screen"], next_observation["screen"]))
        return np.full(len(reward), 1000)

    run = sc2bot.train("MoveToBeacon", agent=mine.Bandit, reward=constant, **SHORT).save_dir
    assert Checkpoints(run / "checkpoints").newest().policy["means"].max() >= 100
    assert read_metrics(run)[-1]["score"] < 3 and sc2bot.evaluate(run, agent=mine.Bandit, episodes=1).mean < 3
    assert "<iframe" in sc2bot.watch(run, agent=mine.Bandit, out="page.html")._repr_html_()
    assert np.array_equal(seen[-2][1], seen[-1][0])
    with pytest.raises(sc2bot.UserError, match="The reward 'constant' is your own code"):
        sc2bot.train(save_dir=run, agent=mine.Bandit, number_steps=80)


def test_a_callback_sees_each_row_and_false_saves_and_stops(mine):
    rows = []
    callbacks = [rows.append, mine.good_enough, lambda metrics: metrics["step"] < 16]
    run = sc2bot.train("MoveToBeacon", agent=mine.Bandit, callbacks=callbacks, log_steps=8, **SHORT)
    assert rows == read_metrics(run.save_dir) and [row["step"] for row in rows] == [8, 16]
    assert Checkpoints(run.save_dir / "checkpoints").steps() == [16]
    with pytest.raises(KeyError):
        sc2bot.train(save_dir=run.save_dir, agent=mine.Bandit, callbacks=[lambda metrics: metrics["typo"]])
    assert Checkpoints(run.save_dir / "checkpoints").steps() == [16, 24]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"config": ["gamma"]}, "config should be a file, a name or a dict"),
        ({"config": {"gama": 0.9}}, "config: unknown key 'gama'. Did you mean gamma"),
        ({"reward": 3}, "reward should be a function that takes"),
        ({"reward": lambda reward: reward}, r"takes \(observation, next_observation, reward\)"),
        ({"reward": lambda a, b, reward: reward[:, None]}, r"of shape \(4,\); got float32 of shape \(4, 1\)"),
        ({"reward": lambda a, b, reward: [1, [2], 3, 4]}, "one number for each game"),
        ({"reward": lambda a, b, reward: None}, "one number for each game"),
        ({"reward": lambda a, b, reward: reward + np.nan}, "NaN"),
        ({"reward": lambda a, b, reward: reward, "actors": 1}, "--actors cannot run your own reward"),
        ({"network": lambda spec: 3}, "must give a Keras model"),
        ({"callbacks": print}, "list of functions"),
        ({"callbacks": ["print"]}, "callback should be a function"),
        ({"agent": dict}, "a subclass of sc2bot.Agent"),
        ({"agent": type("Ppo", (sc2bot.Agent,), {})}, "Give your class another name"),
        ({"agent": "Bandit"}, "Unknown agent 'Bandit'.* --import"),
    ],
)
def test_a_wrong_type_or_shape_is_named_and_leaves_no_run(arguments, message):
    with pytest.raises(sc2bot.UserError, match=message):
        sc2bot.train("MoveToBeacon", **SHORT, **arguments)
    assert not Path("model").exists()


@pytest.mark.parametrize(
    ("method", "replacement", "message"),
    [
        ("learn", lambda *_: None, "should add the number of games to self.steps"),
        ("learn", sc2bot.Agent.learn, "lacks learn"),
        ("act", lambda *_: np.zeros(4, int), "should give a Decision"),
        ("act", lambda *_: Decision(np.zeros(3, int)), "Expected 4 whole-number actions"),
        ("policy_state", lambda _: {"model": object()}, "policy_state should give numbers"),
        ("training_state", lambda _: {}, "training_state should give a dict"),
    ],
)
def test_a_faulty_agent_is_named_before_it_trains(mine, method, replacement, message):
    with pytest.raises(sc2bot.UserError, match=message):
        sc2bot.train("MoveToBeacon", agent=type("Faulty", (mine.Bandit,), {method: replacement}), **SHORT)


def test_keras_in_an_imported_file_runs_on_tensorflow_whatever_the_user_s_default(monkeypatch):
    monkeypatch.setenv("KERAS_BACKEND", "jax")
    Path("backend.py").write_text("import keras\nprint(keras.backend.backend())")
    command = [sys.executable, "-m", "sc2bot", "maps", "--import=backend.py"]
    assert subprocess.check_output(command, text=True).startswith("tensorflow\n")


def test_a_config_imports_nothing_and_names_only_what_the_module_defines(capsys):
    Path("trap.py").write_text("open('sprung', 'w')")
    for text in ("import: trap", "reward: trap.f", "agent: trap", "network: Decision"):
        Path("config.yaml").write_text(text)
        assert main(["train", "--import=mine", "--env=MoveToBeacon", "--config=config.yaml"]) == 2
    assert "'Decision' is your own code, and is not loaded" in capsys.readouterr().err
    assert not Path("sprung").exists()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("absent", "no module"),
        ("absent.py", "no file"),
        ("", "needs the name"),
        ("json.py", "another module"),
    ],
)
def test_an_import_that_cannot_work_is_named(capsys, name, message):
    Path("json.py").touch()
    assert main(["maps", f"--import={name}"]) == 2
    assert message in capsys.readouterr().err


def test_building_a_network_leaves_the_callers_random_streams_alone(mine):
    np.random.seed(1)
    expected = np.random.random()
    np.random.seed(1)
    sc2bot.train("MoveToBeacon", config=SHORT, network=mine.small, quiet=True)
    assert np.random.random() == expected
