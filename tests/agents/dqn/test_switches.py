"""A setting changes itself alone, and a seed gives one run."""

import time

import numpy as np
import pytest

import sc2bot
from sc2bot.agents.dqn.learner import DqnLearner
from sc2bot.agents.dqn.replay_buffer import ReplayBuffer
from sc2bot.runs.checkpoints import Checkpoints
from sc2bot.runs.config import from_flags, read_config, resolve
from sc2bot.runs.metrics import read_metrics

SWITCHES = {
    "double_q": (False, True),
    "dueling": (True, False),
    "prioritized": (False, True),
    "n_step": (3, 1),
    "target_update": (15, 0),
    "loss": ("squared", "huber"),
    "optimizer": ("soap", "adam"),
    "learning_rule": ("soft", "max"),
}
SMALL = {key: first for key, (first, _) in SWITCHES.items()} | {
    "env": "Acrobot-v1",
    "game_steps_per_episode": 20,
    "trunk": [{"kind": "dense", "units": 8}],
    "xla": False,
    "reward_scaling": 1,
    "learning_rate": 0.01,
    "number_steps": 200,
    "num_envs": 4,
    "training_start": 40,
    "learn_freq": 8,
    "batch_size": 12,
    "mem_size": 100,
    "explore_step": 100,
    "eval_episodes": 0,
    "quiet": True,
}


def trained(folder, **changes):
    sc2bot.train(save_dir=folder, **SMALL | changes)
    return (folder / "config.yaml").read_text().splitlines(), Checkpoints(folder / "checkpoints").newest()


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("baseline"))


@pytest.mark.parametrize("key", SWITCHES)
def test_a_switch_changes_one_line_of_the_config_and_the_learned_weights(baseline, tmp_path, key):
    lines, checkpoint = trained(tmp_path, **{key: SWITCHES[key][1]})
    assert [new.split(":")[0] for new, old in zip(lines, baseline[0], strict=True) if new != old] == [key]
    # The trunk starts alike in every run, so only learning can set it apart.
    assert np.abs(checkpoint.policy["network/0"] - baseline[1].policy["network/0"]).max() > 1e-4


@pytest.mark.parametrize("config", [None, "fullyconv", "classic"])
@pytest.mark.parametrize("key", SWITCHES)
def test_on_a_map_a_switch_changes_no_other_setting(key, config):
    def settings(**flags):
        below = [read_config(config, "dqn")] if config else []
        return resolve([*below, from_flags({"env": "DefeatRoaches", "target_update": 5} | flags)]).flat()

    before = settings(double_q=False)
    value = next(each for each in SWITCHES[key] if each != before[key])
    assert settings(**{"double_q": False, key: value}) == before | {key: value}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"double_q": True, "target_update": 0}, "double_q .* needs a target network"),
        ({"double_q": True, "target_update": 1}, "double_q .* a target_update above 1"),
        ({"network": "small", "trunk": SMALL["trunk"]}, "trunk .* without a network of your own"),
        ({"network": "small", "depth": 3}, "depth .* without a network of your own"),
        ({"learning_rule": "soft", "gap_weight": 0.37}, "gap_weight .* needs learning_rule max"),
        ({"learning_rule": "max", "temperature": 0.37}, "temperature .* needs learning_rule soft"),
        ({"learning_rule": "max", "noise_hold": 37}, "noise_hold .* needs learning_rule soft"),
        ({"prioritized": False, "priority_exponent": 0.37}, "priority_exponent .* needs prioritized"),
        ({"n_step": 1, "td_lambda": 0.37}, "td_lambda .* needs an n_step above 1"),
        ({"dueling": False, "value_head": SMALL["trunk"]}, "value_head .* needs dueling"),
        ({"trunk": SMALL["trunk"], "filters": 37}, "filters .* needs the default network"),
        ({"env": "CartPole-v1", "width": 37}, "width .* needs the default network"),
    ],
    ids=lambda each: each.split()[0] if isinstance(each, str) else "",
)
def test_a_setting_that_would_have_no_effect_is_refused(flags, message):
    with pytest.raises(sc2bot.UserError, match=message):
        resolve([from_flags({"env": "DefeatRoaches"} | flags)])


@pytest.mark.parametrize("rule", ["max", "soft"])
def test_a_seed_gives_one_run_however_slow_the_updates_and_whoever_looks_in(tmp_path, monkeypatch, rule):
    settings = {"learning_rule": rule, "prioritized": True, "normalize_returns": True}
    expected = trained(tmp_path / "alone", **settings)[1]
    update = DqnLearner.update

    def slow(*arguments):
        time.sleep(0.02)
        return update(*arguments)

    monkeypatch.setattr(DqnLearner, "update", slow)
    looking = {"save_steps": 28, "log_steps": 12, "eval_steps": 44, "eval_episodes": 2}
    watched = trained(tmp_path / "watched", **settings, **looking)[1]
    assert sum("eval_score" in row for row in read_metrics(tmp_path / "watched")) > 3
    assert watched.header.agent["updates"] == 20
    np.testing.assert_equal(
        *((each.policy, each.training, each.header.agent) for each in (watched, expected))
    )


def test_with_fresh_share_fewer_steps_leave_the_buffer_without_a_replay(tmp_path, monkeypatch):
    sample, drawn = ReplayBuffer.sample, []

    def noting(*arguments):
        serials, batch = sample(*arguments)
        drawn[-1].update(serials[serials >= 0].tolist())
        return serials, batch

    monkeypatch.setattr(ReplayBuffer, "sample", noting)
    for share in (0, 0.75):
        drawn.append(set())
        trained(tmp_path / str(share), fresh_share=share, learn_freq=12, number_steps=1200)
    uniform, fresh = (len(each) / 1200 for each in drawn)
    assert uniform < 0.67 and fresh > 0.72


def test_another_seed_gives_another_run(baseline, tmp_path):
    assert not np.allclose(trained(tmp_path, seed=5)[1].policy["network/0"], baseline[1].policy["network/0"])


def test_the_flags_keep_their_meaning_and_a_run_resumes(tmp_path):
    flags = {"training_start": 100, "learn_freq": 20, "explore_step": 800, "final_epsilon": 0.01}
    trained(tmp_path, number_steps=400, mem_size=50, **flags)
    row = read_metrics(tmp_path)[-1]
    assert (row["updates"], row["epsilon"]) == (15, pytest.approx(0.505))
    before = Checkpoints(tmp_path / "checkpoints").newest(resuming=True)
    assert len(before.memory["action"]) == 50
    sc2bot.train(save_dir=tmp_path, number_steps=420, quiet=True)
    after = Checkpoints(tmp_path / "checkpoints").newest(resuming=True)
    assert after.header.agent["updates"] == 16
    assert 0 < np.abs(after.policy["network/0"] - before.policy["network/0"]).max() < 0.02
    # Update 15 was the last to be copied to the target network.
    np.testing.assert_array_equal(after.training["target"], before.training["target"])
