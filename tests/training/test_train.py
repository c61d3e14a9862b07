"""What a run folder does with a real learner. test_run_folder.py has the rest, with a NumPy agent."""

import os
import re
import shutil
from types import SimpleNamespace

import gymnasium
import numpy as np
import psutil
import pytest
import tensorflow as tf
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import sc2bot
from sc2bot.agents.dqn.agent import Dqn
from sc2bot.agents.registry import AGENTS
from sc2bot.errors import UserError
from sc2bot.runs.checkpoints import Checkpoints
from sc2bot.runs.metrics import read_metrics
from tests.training.default_learner import runs_the_default_learner
from tests.training.test_run_folder import files, newest, same

SMALL = {
    "quiet": True,
    "num_envs": 4,
    "game_steps_per_episode": 80,
    "functions": ["no_op", "select_army", "Move_screen"],
    "trunk": [{"kind": "conv", "filters": 2, "kernel": 1}],
    "unit_list": 0,
    "n_step": 4,
    "xla": False,
    "batch_size": 8,
    "learn_freq": 6,
    "training_start": 20,
    "mem_size": 200,
    "explore_step": 1000,
    "target_update": 7,
    "number_steps": 280,
    "save_steps": 40,
    "log_steps": 20,
    "eval_steps": 140,
    "eval_episodes": 2,
}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    return sc2bot.train(
        "MoveToBeacon", save_dir=tmp_path_factory.mktemp("run") / "ma course", **SMALL
    ).save_dir


@pytest.fixture
def run(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "run")


def test_metrics_go_to_a_plain_file_and_to_tensorboard(run):
    rows = read_metrics(run)
    assert [row["step"] for row in rows] == list(range(20, 281, 20))
    logged = {
        "loss",
        "q_max",
        "q_min",
        "q/no_op",
        "share/Move_screen",
        "epsilon",
        "score",
        "length",
        "eval_score",
    }
    assert logged | {"steps_per_second"} <= rows[-1].keys()
    assert rows[-1]["updates"] == (280 - 20) // 6
    events = EventAccumulator(str(run / "tensorboard")).Reload().Scalars("epsilon")
    assert [event.value for event in events] == pytest.approx([row["epsilon"] for row in rows])


def test_one_seed_gives_one_run(run, tmp_path):
    sc2bot.train("MoveToBeacon", save_dir=tmp_path / "again", **SMALL)
    assert same(newest(run).policy, newest(tmp_path / "again").policy)


def test_a_resumed_run_goes_on_with_the_same_epsilon_optimiser_target_and_memory(run, monkeypatch):
    saved, begin, found = newest(run), Dqn.begin, {}

    def look_then_begin(agent, observation):
        memory = {name: each.copy() for name, each in agent.memory_state().items()}
        found.update(
            epsilon=agent.epsilon, policy=agent.policy_state(), state=agent.training_state(), memory=memory
        )
        begin(agent, observation)

    monkeypatch.setattr(Dqn, "begin", look_then_begin)
    assert sc2bot.train(save_dir=run, number_steps=320, quiet=True).steps == 320
    assert found["epsilon"] == pytest.approx(read_metrics(run)[13]["epsilon"])
    assert found["state"][0] == saved.header.agent
    assert same(found["state"][1], saved.training)
    assert same(found["policy"], saved.policy)
    assert same(found["memory"], saved.memory)
    assert len(saved.memory["screen"]) == 200
    assert newest(run).header.agent["updates"] == (320 - 20) // 6
    assert not np.array_equal(newest(run).training["target"], saved.training["target"])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"grid_resolution": 8}, "does not fit these settings: it has observations of shape"),
        ({"screen_layers": "own,enemy,selected"}, "it has screen_layers"),
        ({"trunk": []}, "it has trunk"),
        ({"optimizer": "sgd"}, "optimizer does not fit"),
        ({"env": "CollectMineralShards"}, "is on MoveToBeacon, not CollectMineralShards"),
        ({"agent": "ppo"}, "uses the agent dqn, not ppo"),
        ({"mem_size": 10**11}, "would grow to about"),
        ({"backend": "sc2"}, "SC2PATH"),
    ],
)
def test_settings_that_do_not_fit_are_refused_and_nothing_is_lost(
    run, monkeypatch, tmp_path, settings, message
):
    monkeypatch.setenv("SC2PATH", str(tmp_path / "no game"))
    before = files(run)
    with pytest.raises(UserError, match=message):
        sc2bot.train(save_dir=run, number_steps=320, **settings)
    assert files(run) == before


def test_a_loss_that_turns_nan_stops_the_run_and_keeps_its_checkpoints(run):
    before = files(run / "checkpoints")
    with pytest.raises(UserError, match="NaN"):
        sc2bot.train(save_dir=run, number_steps=400, learning_rate=1e38, loss="squared", quiet=True)
    assert files(run / "checkpoints") == before


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"mem_size": 10**6}, "would grow to about .* Lower --mem_size"),
        ({"agent": "a2c", "n_step": 2000, "num_envs": 32}, "Lower --n_step or --num_envs"),
    ],
)
def test_a_memory_too_large_for_the_machine_is_refused_at_the_start(tmp_path, monkeypatch, settings, message):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=2**25))
    short = {"trunk": SMALL["trunk"], "num_envs": 4, "number_steps": 4, "eval_episodes": 0}
    with pytest.raises(UserError, match=message):
        sc2bot.train("MoveToBeacon", save_dir=tmp_path / "new" / "run", **short | settings)
    assert not list(tmp_path.iterdir())


def test_an_allocation_that_tensorflow_cannot_make_is_explained(run, monkeypatch):
    monkeypatch.setattr(Dqn, "act", lambda *_: tf.ones([2**25, 2**25]))
    with pytest.raises(UserError, match=r"run out of memory\. Use a smaller batch"):
        sc2bot.train(save_dir=run, number_steps=320, quiet=True)


def test_init_from_says_when_it_is_unused_or_does_not_fit(run, tmp_path, capsys):
    sc2bot.train(save_dir=run, init_from="pretrained", quiet=True)
    assert "--init_from is not used" in capsys.readouterr().err
    with pytest.raises(UserError, match=r"it has trunk .* With --init_from"):
        sc2bot.train("MoveToBeacon", save_dir=tmp_path / "new", init_from=run, **SMALL | {"trunk": []})


def test_a_loaded_agent_plays_its_gymnasium_environment(run):
    player = sc2bot.load(run)
    with player.make_env() as env:
        observation, info = env.reset(seed=0)
        for _ in range(9):
            action = player.act(observation, info["action_mask"])
            assert info["action_mask"][action]
            observation, _, _, _, info = env.step(action)
    with gymnasium.make("sc2bot/MoveToBeacon-v0") as other, pytest.raises(UserError, match="make_env"):
        observation, info = other.reset(seed=0)
        player.act(observation, info["action_mask"])


@pytest.mark.parametrize("agent", AGENTS)
def test_each_agent_resumes_after_a_kill_that_damaged_its_newest_checkpoint(agent, tmp_path, capsys):
    short = {
        "num_envs": 2,
        "save_steps": 40,
        "log_steps": 40,
        "eval_episodes": 0,
        "xla": False,
        "quiet": True,
    }
    if agent == "dqn":
        short |= {"training_start": 8, "batch_size": 16, "learn_freq": 8}
    sc2bot.train("CartPole-v1", agent=agent, save_dir=tmp_path, number_steps=200, **short)
    checkpoints = Checkpoints(tmp_path / "checkpoints")
    *_, whole, damaged = checkpoints.steps()
    os.truncate(tmp_path / f"checkpoints/{damaged:012}.npz", 300)
    with (tmp_path / "metrics.jsonl").open("a") as metrics:
        metrics.write('{"step": 300, "sec')
    result = sc2bot.train(save_dir=tmp_path, number_steps=400)
    said = capsys.readouterr().err
    assert f"Resuming from step {whole}" in said and re.search(r"^Device: [CG]PU ", said, re.MULTILINE)
    steps = [row["step"] for row in read_metrics(tmp_path)]
    assert steps == sorted(set(steps)) and steps[-1] == result.steps == newest(tmp_path).header.step >= 400
    if agent == "dqn":
        assert all(row["updates"] == (row["step"] - 8) // 8 for row in read_metrics(tmp_path))
        resumed = newest(tmp_path)
        assert runs_the_default_learner(resumed.header.settings)
        assert (resumed.memory["priority"] > 0).sum() == 400  # the steps from before the kill too
