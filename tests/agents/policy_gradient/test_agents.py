import json

import numpy as np
import pytest
import tensorflow as tf

import sc2bot
from sc2bot.agents.base import DivergedError
from sc2bot.agents.policy_gradient.acting import likeliest_function_first
from sc2bot.agents.registry import AGENTS, build_agent
from sc2bot.datafiles import shipped
from sc2bot.envs.factory import open_task
from sc2bot.envs.minigame.actions import ActionCodec
from sc2bot.runs.checkpoints import Checkpoints
from sc2bot.runs.config import from_flags, read_config, resolve
from sc2bot.runs.metrics import read_metrics
from sc2bot.training.loop import LocalDriver

NAMES = ["reinforce", "a2c", "a3c", "ppo"]
SMALL = {"trunk": [], "num_envs": 16, "learning_rate": 0.05, "eval_episodes": 0, "xla": False, "quiet": True}
ONE_NETWORK = {"separate_networks": False, "n_step": 4}


def play(agent, task, steps):
    driver = LocalDriver(agent, task, 0)
    for _ in range(steps):
        driver.advance()


def everything(agent):
    values, arrays = agent.training_state()
    return json.dumps(values), {name: each.tolist() for name, each in (agent.policy_state() | arrays).items()}


@pytest.mark.parametrize(
    ("agent", "env", "settings"),
    [
        ("reinforce", "probe/Match-v0", {}),
        ("a2c", "probe/Match-v0", ONE_NETWORK | {"eps_decay": 5}),
        ("a3c", "probe/Match-v0", ONE_NETWORK),
        ("ppo", "probe/Match-v0", ONE_NETWORK),
        ("ppo", "probe/Aim-v0", ONE_NETWORK | {"config": "kl", "learning_rate": 0.02}),
        ("ppo", "probe/Recall-v0", ONE_NETWORK | {"lstm_units": 8, "epochs": 4, "xla": True}),
    ],
    ids=[*NAMES, "ppo-kl-continuous", "ppo-recurrent"],
)
def test_learns_a_probe_task(tmp_path, agent, env, settings):
    sc2bot.train(env, agent=agent, save_dir=tmp_path, number_steps=3000, **SMALL | settings)
    assert sc2bot.evaluate(tmp_path, episodes=50).mean > 0.9
    logged = read_metrics(tmp_path)[-1]
    assert {"loss", "policy_loss", "entropy", "score", "length"} <= logged.keys()
    if agent == "ppo":
        assert {"kl", "hinge", "value_loss", "clipped_share", "explained_variance"} <= logged.keys()


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("reinforce", {"batch_episodes": 2, "optimizer": "rmsprop"}),
        ("a2c", {"n_step": 5, "reward_transform": "scaled", "eps_decay": 10}),
        ("ppo", {"n_step": 5, "reward_transform": "floored", "use_kl_loss": True, "batch_size": 8}),
    ],
)
def test_one_seed_gives_one_result_and_a_restored_agent_goes_on_alike(build, name, settings):
    def new(seed):
        return build(name, "CartPole-v1", 4, seed, normalize_observations=True, **settings)

    (agent, task), (twin, _), (other, _) = new(0), new(0), new(1)
    assert everything(other)[1] != everything(agent)[1]
    play(agent, task, 42)
    play(twin, task, 42)
    assert agent.updates > 2
    assert everything(twin) == everything(agent)

    values, arrays = agent.training_state()
    other.steps = agent.steps
    other.load_policy_state(agent.policy_state())
    other.load_training_state(json.loads(json.dumps(values)), arrays)
    # Testing in between must change nothing.
    agent.policy(4, 0.5, 0).act(task.reset(1), np.ones(4, bool))
    play(agent, task, 42)
    play(other, task, 42)
    assert everything(other) == everything(agent) != everything(twin)


def test_a3c_resumes_from_its_folder(tmp_path):
    first = sc2bot.train(
        "CartPole-v1", agent="a3c", save_dir=tmp_path, number_steps=600, **SMALL | ONE_NETWORK
    )
    before = Checkpoints(tmp_path / "checkpoints").newest(resuming=True)
    sc2bot.train(save_dir=tmp_path, number_steps=first.steps + 600, quiet=True)
    after = Checkpoints(tmp_path / "checkpoints").newest(resuming=True)
    assert after.header.agent["updates"] > before.header.agent["updates"] > 0
    assert after.policy["observations/count"] == pytest.approx(after.header.step, abs=200)


@pytest.mark.parametrize(("kl_target", "epochs"), [(1e-6, 1), (0, 5)])
def test_ppo_leaves_its_epochs_far_above_the_kl_target(build, kl_target, epochs):
    settings = {"n_step": 8, "batch_size": 8, "epochs": 5, "learning_rate": 0.05, "histograms": True}
    agent, task = build("ppo", "CartPole-v1", 4, kl_target=kl_target, **settings)
    play(agent, task, 8)
    metrics = agent.metrics()
    assert metrics["epochs"] == epochs
    assert agent.learner.optimizers[0].iterations.numpy() == 4 * epochs
    assert metrics["weights"].shape == metrics["gradients"].shape == (5 * 2 + 5,)
    assert metrics["values"].shape == (32,)


def test_separate_networks_have_their_own_rates_which_fall(build):
    rates = {"learning_rate": 0.1, "value_learning_rate": 0.4, "final_rate_share": 0.5}
    agent, task = build("a2c", "CartPole-v1", 100, n_step=5, separate_networks=True, eps_decay=3, **rates)
    play(agent, task, 5)
    assert [float(each.learning_rate) for each in agent.learner.optimizers] == pytest.approx([0.075, 0.3])
    assert agent.metrics()["epsilon"] == 1 / (1 + 1 / 3)

    agent.learner.network.variables[0].assign(np.full((4, 2), np.nan))
    with pytest.raises(DivergedError):
        play(agent, task, 5)


def test_on_a_minigame_an_unavailable_action_has_probability_zero(build):
    network = {"trunk": [{"kind": "pool", "stride": 8}], "lstm_units": 2, "sequence_length": 1}
    agent, task = build("ppo", "MoveToBeacon", 2, n_step=3, epochs=1, **network)
    play(agent, task, 6)
    assert agent.updates == 2
    observation = task.reset(0)
    mask = task.spec.codec.allowed(observation)
    probabilities = agent.policy(2, 0, 0).act(observation, np.ones(2, bool)).values
    assert not mask.all()
    assert ((probabilities > 0) == mask).all()
    assert probabilities.sum(1) == pytest.approx([1, 1], abs=1e-4)


def test_random_actions_on_top_need_discrete_actions(build):
    with pytest.raises(sc2bot.UserError, match="eps_decay needs discrete actions"):
        build("a2c", "Pendulum-v1", eps_decay=10)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"use_kl_loss": True, "kl_target": 0}, "use_kl_loss needs a kl_target"),
        ({"value_learning_rate": 0.1, "separate_networks": False}, "needs separate_networks"),
        ({"agent": "reinforce", "returns": "episode", "batch_episodes": 1}, "must be at least 2"),
    ],
)
def test_settings_that_contradict_each_other_are_refused(settings, message):
    with pytest.raises(sc2bot.UserError, match=message):
        resolve([from_flags({"env": "CartPole-v1", "agent": "ppo", **settings})])


@pytest.mark.parametrize("env", ["CartPole-v1", "DefeatRoaches"])
@pytest.mark.parametrize("agent", NAMES)
def test_every_shipped_config_is_valid(agent, env):
    flags = from_flags({"env": env, "agent": agent})
    config = resolve([flags])
    task = open_task(config.env, config.env_settings, 1)
    built = build_agent(agent, task.spec, config.agent_settings, config.run)
    assert len(built.learner.network.variables) > 4
    for path in (shipped("configs") / agent).glob("*.yaml"):
        if path.stem != "fullyconv" or config.env.kind == "minigame":
            given = [read_config(path, agent), flags]
            assert isinstance(resolve(given).agent_settings, AGENTS[agent].settings)


def test_a_function_whose_clicks_share_its_probability_beats_a_likelier_single_action():
    codec = ActionCodec("a", "b", 1, 3)
    probabilities = np.array([[0.3, 0.2, 0.28, 0.22], [0.6, 0.1, 0.2, 0.1]])
    assert likeliest_function_first(np.log(probabilities), codec).tolist() == [2, 0]


def test_games_of_one_length_do_not_all_end_in_the_same_rollout(build):
    agent, task = build("ppo", "MoveToBeacon", num_envs=4, n_step=256)
    driver = LocalDriver(agent, task, 0)
    ends = [len(driver.advance()) for _ in range(250)]
    assert sum(ends) == 1  # the other three games were cut short, and are in their second episode


@pytest.mark.parametrize(("optimizer", "compiled_whole"), [("adam", True), ("soap", False)])
def test_a_step_on_a_gpu_is_not_compiled_whole_if_soap_is_on_the_cpu(
    build, monkeypatch, optimizer, compiled_whole
):
    listed = tf.config.list_logical_devices
    monkeypatch.setattr(tf.config, "list_logical_devices", lambda _=None: listed("CPU"))
    agent, _ = build("ppo", "probe/Match-v0", optimizer=optimizer, xla=True)
    assert agent.learner._xla == compiled_whole
