"""The learner with a table for its network: a linear layer on one-hot states."""

import numpy as np
import pytest
import tensorflow as tf

from sc2bot import cores
from sc2bot.agents.dqn.learner import DqnLearner
from sc2bot.agents.dqn.replay_buffer import Transitions
from sc2bot.envs.minigame.actions import ActionCodec, GameCodec
from sc2bot.envs.task import ArraySpec, TaskSpec
from sc2bot.runs.config import from_flags, resolve
from sc2bot.settings.dqn import DqnSettings
from sc2bot.settings.env import EnvSettings

STATES, ACTIONS = 5, 3
FLOATS, FLAGS = np.dtype(np.float32), np.dtype(bool)
SPEC = TaskSpec(
    {"vector": ArraySpec((STATES,), FLOATS), "available": ArraySpec((ACTIONS,), FLAGS)}, ActionCodec("abc")
)
PLAIN = {
    "learning_rule": "max",
    "dueling": False,
    "double_q": False,
    "target_update": 10,
    "optimizer": "sgd",
    "loss": "squared",
    "max_gradient_norm": 0,
    "n_step": 1,
    "td_lambda": 1,
    "batch_size": 1,
    "xla": False,
}


def tabular(online, target, **settings):
    learner = DqnLearner(SPEC, DqnSettings(**PLAIN | settings), 0)
    table, _ = learner.network.variables
    table.assign(np.float32(target))
    learner.target_weights = learner.network.joined()
    table.assign(np.float32(online))
    learner.weights = learner.network.joined()
    return learner


def table_of(weights):
    return np.asarray(weights)[: STATES * ACTIONS].reshape(STATES, ACTIONS)


def batch_of(states, action, reward, discount, continues, weight, available=True):
    """Each argument has a row for each step, and a column for each run."""
    states = np.array(states)
    observation = {
        "vector": np.eye(STATES, dtype=np.float32)[states],
        "available": np.broadcast_to(available, (*states.shape, ACTIONS)).astype(bool),
    }
    fields = action, reward, discount, continues, weight
    dtypes = np.int32, np.float32, np.float32, bool, np.float32
    shaped = (
        np.broadcast_to(x, states[1:].shape).astype(kind) for x, kind in zip(fields, dtypes, strict=True)
    )
    return Transitions(observation, *shaped)


def random_batch(steps, runs):
    rng, shape = np.random.default_rng(0), (steps, runs)
    actions = rng.integers(ACTIONS, size=(steps + 1, runs))
    return batch_of(
        rng.integers(STATES, size=actions.shape),
        actions[:-1],
        rng.normal(size=shape),
        0.9 * (rng.random(shape) < 0.8),
        rng.random(shape) < 0.7,
        rng.random(shape) * (rng.random(shape) < 0.8),
        (rng.random((*actions.shape, ACTIONS)) < 0.6) | np.eye(ACTIONS, dtype=bool)[actions],
    )


def test_targets_by_hand():
    """The online Q is 0, so each error is its target. The target network values state s at 10 x s."""
    learner = tabular(np.zeros((STATES, ACTIONS)), np.outer(range(STATES), [1, 10, 5]), n_step=3)
    # The runs: nothing special; a time-out in step 0; a termination in step 1; a random action in step 1.
    batch = batch_of(
        states=[[1] * 4, [2] * 4, [3] * 4, [4] * 4],
        action=0,
        reward=[[1], [2], [4]],
        discount=[[0.5] * 4, [0.5, 0.5, 0, 0.5], [0.5] * 4],
        continues=[[1, 0, 1, 0], [1, 1, 0, 1], [0] * 4],
        weight=[[1] * 4, [1, 0, 1, 1], [1, 1, 0, 1]],
    )
    assert learner.compute_gradient(batch, 0.0, 1.0)[1].errors.T.tolist() == [
        [1 + 0.5 * 14, 2 + 0.5 * 24, 4 + 0.5 * 40],
        [1 + 0.5 * 20, 0, 24],
        [1 + 0.5 * 2, 2, 0],
        [1 + 0.5 * 20, 14, 24],
    ]


def expected_errors(online, target, batch, settings, alpha):
    is_soft, tau = settings.learning_rule == "soft", settings.munchausen_tau
    online, target = (each * (tau if is_soft else 1) for each in (online, target))
    target = target if settings.target_update else online
    states, available = batch.observation["vector"].argmax(-1), batch.observation["available"]

    def gaps(table, t, run):
        q = table[states[t, run]]
        on_offer = q[available[t, run]]
        return q - (tau * np.log(np.exp(on_offer / tau).sum()) if is_soft else on_offer.max())

    def value(t, run):
        offered = available[t, run]
        q, chosen = (
            target[states[t, run], offered],
            gaps(online if settings.double_q else target, t, run)[offered],
        )
        return np.exp(chosen / tau) @ (q - alpha * chosen) if is_soft else q[chosen.argmax()]

    errors = np.zeros(batch.action.shape)
    for run in range(errors.shape[1]):
        later = value(len(errors), run)
        for t in reversed(range(len(errors))):
            share, action = settings.td_lambda * batch.continues[t, run], batch.action[t, run]
            later = batch.reward[t, run] + batch.discount[t, run] * (
                (1 - share) * value(t + 1, run) + share * later
            )
            errors[t, run] = later + alpha * gaps(target, t, run)[action] - online[states[t, run], action]
    return errors * (batch.weight > 0)


@pytest.mark.parametrize(
    ("switches", "alpha"),
    [
        ({}, 0.0),
        ({"double_q": True}, 0.0),
        ({"target_update": 0}, 0.0),
        ({"gap_weight": 0.8}, 0.8),
        ({"learning_rule": "soft"}, 0.9),
        ({"learning_rule": "soft", "double_q": True}, 0.9),
    ],
    ids=str,
)
def test_errors_equal_a_plain_loop_s(switches, alpha):
    switches = switches | {"n_step": 4, "td_lambda": 0.7}
    online, target = np.random.default_rng(1).normal(size=(2, STATES, ACTIONS))
    batch = random_batch(4, 12)
    errors = tabular(online, target, **switches).compute_gradient(batch, alpha, 1.0)[1].errors
    expected = expected_errors(online, target, batch, DqnSettings(**PLAIN | switches), alpha)
    np.testing.assert_allclose(errors, expected, atol=1e-5)


@pytest.mark.parametrize("loss", ["squared", "huber"])
def test_the_gradient_is_the_weighted_error_at_each_action_played_and_none_flows_through_the_target(loss):
    table, batch = np.random.default_rng(1).normal(size=(STATES, ACTIONS)), random_batch(2, 8)
    learner = tabular(table, table, n_step=2, batch_size=16, target_update=0, loss=loss)
    gradient, (_, errors) = learner.compute_gradient(batch, 0.0, 0.5)
    slopes, expected = errors / 0.5, np.zeros((STATES, ACTIONS))
    assert np.abs(slopes).max() > 2
    slopes = slopes.clip(-1, 1) if loss == "huber" else slopes
    np.add.at(
        expected, (batch.observation["vector"][:-1].argmax(-1), batch.action), -batch.weight * slopes / 16
    )
    np.testing.assert_allclose(table_of(gradient), expected, atol=1e-5)


@pytest.mark.parametrize(("norm", "step"), [(0, 0.3), (1, 0.1 / 2**0.5)])
def test_an_update_takes_one_clipped_step_and_leaves_the_target_until_it_is_synced(norm, step):
    zeros = np.zeros((STATES, ACTIONS))
    learner, expected = tabular(zeros, zeros, max_gradient_norm=norm), zeros.copy()
    assert learner.update(batch_of([[3], [0]], 1, 3, 0, 0, 1), 0.0, 1.0, 0.1).loss == 4.5
    expected[3, 1] = step
    np.testing.assert_allclose(table_of(learner.weights), expected, rtol=1e-5)
    assert not table_of(learner.target_weights).any()
    learner.sync_target()
    np.testing.assert_allclose(table_of(learner.target_weights), expected, rtol=1e-5)


def test_threads_do_not_change_the_gradient_and_shards_change_only_its_rounding(monkeypatch):
    online, target = np.random.default_rng(1).normal(size=(2, STATES, ACTIONS))
    learner, batch = tabular(online, target, n_step=4, batch_size=1000), random_batch(4, 250)
    results = []
    for count in (1, 3):
        monkeypatch.setattr(cores, "usable_cores", lambda count=count: count)
        results.append(learner.compute_gradient(batch, 0.0, 1.0))
    np.testing.assert_equal(*results)
    learner.devices = ["CPU:0"]  # a device takes the batch whole
    for whole, sharded in zip(
        *map(tf.nest.flatten, (learner.compute_gradient(batch, 0.0, 1.0), results[0])), strict=True
    ):
        np.testing.assert_allclose(sharded, whole, rtol=1e-4, atol=1e-6)


@pytest.mark.parametrize(
    ("usable", "learning", "acting"), [(1, 2, 2), (2, 2, 2), (6, 4, 4), (8, 8, 4), (64, 8, 4)]
)
def test_a_maps_default_batches_are_cut_into_shards_for_up_to_8_cores(monkeypatch, usable, learning, acting):
    default = resolve([from_flags({"env": "CollectMineralShards"})])
    settings, games = default.agent_settings, default.run.num_envs
    learner, shards = tabular(*np.zeros((2, STATES, ACTIONS))), []
    monkeypatch.setattr(cores, "usable_cores", lambda: usable)
    assert len(learner.shards_of(random_batch(settings.n_step, settings.sequences_in_batch))) == learning

    forward = learner._compiled_forward
    learner._compiled_forward = lambda *arguments: shards.append(arguments) or forward(*arguments)
    learner.predict(learner.weights, {name: x[0] for name, x in random_batch(1, games).observation.items()})
    assert len(shards) == acting


@pytest.mark.parametrize(("width", "height"), [(8, 8), (12, 8), (8, 12)])
def test_the_best_cell_of_a_lopsided_map_is_the_spot_clicked_and_the_cell_trained(width, height):
    functions = ["no_op", "select_army", "Attack_screen", "Move_screen"]
    codec = GameCodec(EnvSettings(screen_resolution=f"{width}x{height}", functions=functions))
    arrays = {"screen": ArraySpec((height, width, 1), np.dtype("u1")), "available": ArraySpec((4,), FLAGS)}
    settings = DqnSettings(**PLAIN, trunk=[{"kind": "pool", "stride": 1}])
    learner = DqnLearner(TaskSpec(arrays, codec), settings, 0)
    # Q is the screen's brightness for Move, half of it for Attack, and otherwise 0.
    other_kernel, _, map_kernel, _ = learner.network.variables
    other_kernel.assign(np.zeros(other_kernel.shape))
    map_kernel.assign([[0.5, 1.0]])
    learner.weights = learner.network.joined()
    screen = np.zeros((2, height, width, 1), np.uint8)
    screen[:, 1, 6], screen[:, 6, 1] = 255, 51
    observation = {"screen": screen, "available": np.array([[1, 1, 1, 1], [1, 1, 1, 0]], bool)}
    actions = learner.predict(learner.weights, observation).gaps.argmax(1)
    assert codec.calls(actions)[["function", "x", "y"]].tolist() == [(331, 6, 1), (12, 6, 1)]

    # Q there is 1 and the target 3. At the mirror image, Q would be 0.2.
    run = {name: each[:, None] for name, each in observation.items()}
    batch = batch_of([[0], [0]], actions[0], 3, 0, 0, 1)._replace(observation=run)
    assert learner.compute_gradient(batch, 0.0, 1.0)[1].errors.item() == pytest.approx(2)
