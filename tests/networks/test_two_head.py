"""The default network, on the default tasks."""

import contextlib
import dataclasses

import keras
import numpy as np
import pytest
import tensorflow as tf

from sc2bot.agents.dqn.learner import DqnLearner
from sc2bot.agents.registry import build_agent
from sc2bot.envs.factory import open_task
from sc2bot.networks.factory import network_factory
from sc2bot.networks.network import split
from sc2bot.runs.config import from_flags, resolve
from sc2bot.settings.network import AgentSettings
from sc2bot.training.loop import LocalDriver
from tests.envs.minigame.playing import played

GAMES = 4
SMALL = {"num_envs": GAMES, "n_step": 2, "batch_size": 8, "xla": False, "optimizer": "sgd"}
DQN = {"training_start": 0, "learn_freq": 8, "mem_size": 100}


def opened(env, **flags):
    config = resolve([from_flags({"env": env} | SMALL | flags)])
    return config, contextlib.closing(open_task(config.env, config.env_settings, GAMES))


def network_on(env, seed=0, with_value=True, **flags):
    with opened(env, **flags)[1] as task:
        *_, observation = played(task, 6)
    network = network_factory(task.spec, AgentSettings(filters=8, width=8)).build(seed, with_value, 1.0)
    return network, task.spec, observation


@pytest.mark.parametrize(
    ("env", "flags"),
    [
        ("DefeatRoaches", {}),
        ("DefeatRoaches", {"unit_list": 0}),
        ("DefeatRoaches", {"frames": 3, "grid_resolution": None, "screen_resolution": "40x32"}),
        ("DefeatRoaches", {"functions": ["no_op", "select_army"]}),
        ("DefeatRoaches", {"functions": ["Attack_minimap"], "click_masks": False, "history": False}),
        ("FindAndDefeatZerglings", {}),
        ("BuildMarines", {}),
    ],
    ids=["default", "planes_only", "frames", "no_spatial", "unseen_minimap", "minimap", "counters"],
)
def test_every_input_reaches_both_heads_and_the_value_and_no_game_sees_another(env, flags):
    network, spec, observation = network_on(env, **flags)
    actions, value = map(np.asarray, network(observation))
    assert (actions.shape, value.shape) == ((GAMES, spec.codec.size), (GAMES,))
    assert np.isfinite(actions).all() and np.isfinite(value).all()
    other_size, rng = spec.codec.other_size, np.random.default_rng(0)
    for name in observation.keys() - {"available", "click_masks", "unit_cells"}:
        changed = observation[name].copy()
        is_image = changed.dtype == np.uint8
        changed[0] = rng.integers(256, size=changed.shape[1:]) if is_image else changed[0] / 2 + 0.1
        new_actions, new_value = network(observation | {name: changed})
        differs = np.abs(new_actions - actions) > 1e-6
        assert differs[0, :other_size].any() and new_value[0] != value[0], name
        assert differs[0, other_size:].any() == bool(spec.codec.spatial_size), name
        assert not differs[1:].any(), name


@pytest.mark.parametrize(
    ("env", "image", "function"),
    [("DefeatRoaches", "screen", "Attack_screen"), ("FindAndDefeatZerglings", "minimap", "Attack_minimap")],
)
def test_a_pixel_changes_the_q_map_most_near_itself(env, image, function):
    network, spec, observation = network_on(env, unit_list=0)
    codec, names = spec.codec, spec.plane_names if image == "screen" else spec.minimap_plane_names
    scale = np.divide(observation[image].shape[1:3], (codec.height, codec.width))
    first = codec.join(codec.names.index(function))

    def q_map(seen):
        return network(seen)[0].numpy()[:, first : first + codec.height * codec.width]

    for y, x in ((2, 13), (13, 2), (12, 19)):
        changed = observation[image].copy()
        row, column = ((np.array([y, x]) + 0.5) * scale).astype(int)
        changed[:, row, column, names.index("enemy")] = 255
        change = q_map(observation | {image: changed}) - q_map(observation)
        # The context also shifts all of a function's cells alike.
        change = np.abs(change - np.median(change, 1, keepdims=True)).sum(0)
        assert np.divmod(change.argmax(), codec.width) == pytest.approx((y, x), abs=4)


def test_a_listed_unit_adds_to_its_own_cell_alone():
    network, spec, observation = network_on("DefeatRoaches")
    cells = observation["unit_cells"].copy()
    cell, cells[0, 0] = cells[0, 0], -1
    differs = network(observation | {"unit_cells": cells})[0].numpy() != network(observation)[0].numpy()
    _, y, x = spec.codec.split(np.flatnonzero(differs))
    assert (y * spec.codec.width + x).tolist() == [cell] * spec.codec.spatial_size


def test_the_seed_decides_the_first_weights_whose_names_are_distinct_and_the_same_in_every_build():
    first, again, other = (network_on("FindAndDefeatZerglings", seed)[0] for seed in (0, 0, 1))
    assert np.array_equal(first.joined(), again.joined())
    assert not np.allclose(first.joined(), other.joined())
    assert first.names == again.names and len(set(first.names)) == len(first.variables)


def own_network(spec):
    return keras.Sequential(
        [
            keras.layers.Rescaling(1 / 255),
            keras.layers.GlobalAveragePooling2D(),
            keras.layers.Dense(spec.codec.size),
        ]
    )


@pytest.mark.parametrize(
    ("flags", "network"),
    [
        (DQN | {"trunk": [{"kind": "conv", "filters": 2}], "learning_rule": "max"}, None),
        (DQN | {"dueling": False, "learning_rule": "soft"}, own_network),
        ({"agent": "ppo", "trunk": [{"kind": "conv", "filters": 2}]}, None),
        ({"agent": "ppo", "filters": 2, "width": 4}, None),
    ],
    ids=["layers", "own", "ppo_layers", "ppo_default"],
)
def test_any_network_learns_and_plays_under_the_task_s_mask(flags, network):
    config, closing = opened("DefeatRoaches", invalid_cost=1000, **flags)
    with closing as task:
        spec = dataclasses.replace(task.spec, network=network)
        agent = build_agent(config.agent, spec, config.agent_settings, config.run)
        observation, first = task.reset(0), np.ones(GAMES, bool)
        agent.begin(observation)
        for _ in range(8):
            decision, allowed = agent.act(observation, first), task.codec.allowed(observation)
            greedy = agent.policy(GAMES, 0.0, 0).act(observation, first)
            assert ((greedy.values > (0 if config.agent == "ppo" else -1e4)) == allowed).all()
            assert allowed[range(GAMES), greedy.actions].all() and not allowed.all()
            step = task.step(decision.actions)
            assert step.reward.min() > -500
            agent.learn(observation, decision, step)
            observation = step.observation
    assert agent.metrics()["updates"] > 0


def test_xla_gives_the_same_update_and_it_reaches_every_weight():
    """The one test that compiles the default network."""
    config, closing = opened("DefeatRoaches", filters=4, width=8, **DQN | {"training_start": 999})
    with closing as task:
        agent = build_agent("dqn", task.spec, config.agent_settings, config.run)
        driver = LocalDriver(agent, task, 0)
        for _ in range(20):
            driver.advance()
    batch = agent.memory.sample(1.0, np.random.default_rng(0))[1]
    compiled = DqnLearner(task.spec, config.agent_settings.model_copy(update={"xla": True}), config.run.seed)
    results = [each.compute_gradient(batch, 0.5, 1.0) for each in (compiled, agent.learner)]
    for ours, expected in zip(*map(tf.nest.flatten, results), strict=True):
        np.testing.assert_allclose(ours, expected, rtol=1e-3, atol=1e-4 * np.abs(expected).max())
    network = compiled.network
    gradients = zip(network.names, split(results[0][0], network.variables), strict=True)
    assert [name for name, each in gradients if not np.any(each)] == []
