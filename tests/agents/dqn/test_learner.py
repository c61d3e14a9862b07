import numpy as np
import pytest
from sc2bot.agents.dqn.mirror import mirrored

from sc2bot.agents.dqn.learner import Learner
from sc2bot.agents.dqn.replay_buffer import Batch
from sc2bot.envs.minigame.actions import GameCodec
from sc2bot.envs.task import ArraySpec, TaskSpec
from sc2bot.settings.dqn import DqnSettings
from sc2bot.settings.env import EnvSettings

PLAIN = {"dueling": False, "optimizer": "sgd", "loss": "squared", "max_gradient_norm": 0, "xla": False}


def spec_of(width, height):
    functions = ["no_op", "select_army", "Attack_screen", "Move_screen"]
    codec = GameCodec(EnvSettings(screen_resolution=f"{width}x{height}", functions=functions))
    arrays = {
        "screen": ArraySpec((height, width, 1), np.dtype("u1")),
        "available": ArraySpec((4,), np.dtype(bool)),
    }
    return TaskSpec(arrays, codec)


def mirror_of_the_screen(spec, **settings):
    """A learner whose Q is the screen's brightness for Move, half of it for Attack, and otherwise 0."""
    learner = Learner(spec, DqnSettings(**PLAIN | settings), 0)
    other_kernel, _, map_kernel, _ = learner.online.variables
    other_kernel.assign(np.zeros(other_kernel.shape))
    map_kernel.assign([[0.5, 1.0]])
    learner.sync_target()
    return learner


def lit(spec, pixels, available=(1, 1, 1, 1)):
    screen = np.zeros((1, *spec.observations["screen"].shape), np.uint8)
    for (x, y), value in pixels.items():
        screen[0, y, x] = value
    return {"screen": screen, "available": np.array([available], bool)}


def transition(observation, action, reward, discount=0.0, demonstrated=0):
    return Batch(
        observation,
        np.int32([action]),
        np.float32([reward]),
        np.float32([discount]),
        observation,
        np.float32([1]),
        np.float32([demonstrated]),
    )


@pytest.mark.parametrize(("width", "height"), [(8, 8), (12, 8), (8, 12)])
def test_the_best_cell_of_a_lopsided_map_is_the_spot_clicked_and_the_cell_trained(width, height):
    spec = spec_of(width, height)
    learner = mirror_of_the_screen(spec)
    observation = lit(spec, {(6, 1): 255, (1, 6): 51})
    actions = np.flatnonzero(learner.act(observation)[0])
    call = spec.codec.calls(actions)[0]
    assert (call["function"], call["x"], call["y"]) == (331, 6, 1)

    # Q there is 1 and the target 3. At the mirror image, Q would be 0.2.
    gradients, update = learner.compute_gradients(transition(observation, actions[0], 3))
    assert update.errors.numpy() == pytest.approx([2])
    assert float(update.loss) == pytest.approx(2)
    np.testing.assert_allclose(gradients[2], [[0, -2]], atol=1e-6)
    assert not gradients[0].numpy().any()


@pytest.mark.parametrize(("slot", "error"), [(3, 3 - 1), (2, 3 - 0.5 - 0.8 * (1 - 0.5))])
def test_advantage_learning_lowers_the_target_of_all_but_the_best_action(slot, error):
    spec = spec_of(8, 8)
    learner = mirror_of_the_screen(spec, gap_weight=0.8)
    batch = transition(lit(spec, {(6, 1): 255}), spec.codec.join(slot, 1, 6), 3)
    assert learner.compute_gradients(batch)[1].errors.numpy() == pytest.approx([error])


@pytest.mark.parametrize("demonstrated", [0, 1])
def test_a_demonstrated_action_adds_its_cross_entropy_among_the_available_ones(demonstrated):
    spec = spec_of(8, 8)
    learner = mirror_of_the_screen(spec, demonstration_steps=1, imitation_temperature=0.5)
    observation = lit(spec, {(6, 1): 255}, available=(1, 0, 1, 0))
    batch = transition(observation, spec.codec.join(2, 1, 6), 0.5, demonstrated=demonstrated)
    # Q is 0.5 there, as is the target. It is 0 for no_op and the 63 other cells.
    expected = demonstrated * 0.5 * -np.log(np.e / (np.e + 64))
    assert float(learner.compute_gradients(batch)[1].loss) == pytest.approx(expected, abs=1e-5)


def test_an_unavailable_function_is_neither_chosen_nor_a_target():
    spec = spec_of(8, 8)
    learner = mirror_of_the_screen(spec)
    observation = lit(spec, {(6, 1): 255}, available=(1, 1, 1, 0))
    assert spec.codec.calls(np.flatnonzero(learner.act(observation)[0]))["function"].tolist() == [12]
    _, update = learner.compute_gradients(transition(observation, 0, 1, 0.5))
    assert update.errors.numpy() == pytest.approx([1 + 0.5 * 0.5])


@pytest.mark.parametrize(("norm", "step"), [(0, 0.2), (1, 0.1 / 2**0.5)])
def test_an_update_takes_one_clipped_step_and_leaves_the_target_until_it_is_synced(norm, step):
    spec = spec_of(8, 8)
    learner = mirror_of_the_screen(spec, max_gradient_norm=norm)
    learner.update(transition(lit(spec, {(6, 1): 255}), spec.codec.join(3, 1, 6), 3), 0.1)
    np.testing.assert_allclose(learner.online.variables[2].numpy(), [[0.5, 1 + step]], rtol=1e-5)
    np.testing.assert_allclose(learner.target.variables[2].numpy(), [[0.5, 1]])
    learner.sync_target()
    np.testing.assert_allclose(learner.target.variables[2].numpy(), [[0.5, 1 + step]], rtol=1e-5)


@pytest.mark.parametrize(
    ("settings", "next_value"), [({}, 1.0), ({"double_q": False}, 1.5), ({"target_update": 0}, 2.0)]
)
def test_the_switches_decide_which_network_chooses_and_which_values(settings, next_value):
    spec = spec_of(8, 8)
    learner = mirror_of_the_screen(spec, **settings)
    learner.target.variables[2].assign([[1.5, 1.0]])
    learner.online.variables[2].assign([[0.5, 2.0]])
    _, update = learner.compute_gradients(transition(lit(spec, {(6, 1): 255}), 0, 0, 1))
    assert update.errors.numpy() == pytest.approx([next_value])


def test_a_mirrored_click_stays_on_what_it_clicked():
    spec = spec_of(12, 8)

    def copies():
        return {name: each.repeat(4, 0) for name, each in lit(spec, {(9, 1): 255}).items()}

    ones = np.ones(4, np.float32)
    batch = mirrored(
        Batch(copies(), spec.codec.join([3] * 4, 1, 9), ones, ones, copies(), ones, ones), spec.codec, "xy"
    )
    _, y, x = spec.codec.split(batch.action)
    assert set(zip(x, y, strict=True)) == {(9, 1), (2, 1), (9, 6), (2, 6)}
    for observation in (batch.observation, batch.next_observation):
        assert (observation["screen"][np.arange(4), y, x] == 255).all()
