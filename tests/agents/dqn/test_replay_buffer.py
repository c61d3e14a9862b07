import numpy as np
import pytest

from sc2bot.agents.dqn.replay_buffer import ReplayBuffer, memory_bytes
from sc2bot.agents.dqn.sum_tree import SumTree
from sc2bot.envs.minigame.actions import ActionCodec
from sc2bot.envs.task import ArraySpec, Step, TaskSpec
from sc2bot.settings.dqn import DqnSettings


def spec_of(frames):
    arrays = {
        "screen": ArraySpec((1, 1, frames), np.dtype("u1")),
        "available": ArraySpec((2,), np.dtype(bool)),
    }
    return TaskSpec(arrays, ActionCodec("ab"), frames=frames)


def memory_of(frames=1, size=100, **settings):
    return ReplayBuffer(
        spec_of(frames), DqnSettings(**{"mem_size": size, "batch_size": 1, "gamma": 0.5} | settings)
    )


def seen(*frames):
    return {"screen": np.array(frames, np.uint8).reshape(1, 1, 1, -1), "available": np.ones((1, 2), bool)}


def feed(memory, moves):
    """One game that shows 1, 2, 3, ... A move is its reward, and how the episode ended if it did."""
    shown = 1
    tails = memory.start(seen(shown))
    for reward, ending in moves:
        next_observation = seen(shown + 1)
        shown += 2 if ending else 1
        flags = [ending == "lost"], [ending in ("time", "crash")], [ending == "crash"]
        step = Step(seen(shown), next_observation, np.float32([reward]), *map(np.array, flags), [])
        tails = memory.add(tails, np.array([reward % 2]), step)


def contents(memory):
    _, batch = memory.sample(3000, 1.0, np.random.default_rng(0))
    screens = [
        map(tuple, each["screen"][:, 0, 0].tolist()) for each in (batch.observation, batch.next_observation)
    ]
    return sorted(
        set(zip(screens[0], batch.reward.tolist(), batch.discount.tolist(), screens[1], strict=True))
    )


def test_n_step_returns_stop_at_a_termination_and_bootstrap_from_a_time_out():
    memory = memory_of(n_step=2)
    feed(memory, [(1, None), (2, None), (4, "lost"), (8, None), (16, "time"), (32, None)])
    assert contents(memory) == [
        ((1,), 1 + 0.5 * 2, 0.25, (3,)),
        ((2,), 2 + 0.5 * 4, 0.0, (4,)),
        ((3,), 4, 0.0, (4,)),
        ((5,), 8 + 0.5 * 16, 0.25, (7,)),
        ((6,), 16, 0.5, (7,)),
        ((8,), 32, 0.5, (9,)),
    ]


def test_the_step_in_which_a_game_crashed_is_not_learned():
    memory = memory_of(n_step=3)
    feed(memory, [(1, None), (100, "crash"), (2, None)])
    assert contents(memory) == [((1,), 1, 0.5, (2,)), ((4,), 2, 0.5, (5,))]


def test_frames_are_stored_once_and_do_not_leak_across_a_reset():
    memory = memory_of(frames=3, n_step=1)
    feed(memory, [(0, None), (0, "time"), (0, None)])
    stacks = [(first, next_observation) for first, _, _, next_observation in contents(memory)]
    assert stacks == [((1, 1, 1), (1, 1, 2)), ((1, 1, 2), (1, 2, 3)), ((4, 4, 4), (4, 4, 5))]
    assert memory_bytes(spec_of(3), 100) == memory_bytes(spec_of(1), 100)


def test_a_full_ring_gives_only_whole_stacks():
    memory = memory_of(frames=3, size=8, n_step=1)
    feed(memory, [(0, None)] * 30)
    assert len(memory) == 8
    assert [row[0] for row in contents(memory)] == [(n - 2, n - 1, n) for n in range(26, 31)]


@pytest.mark.parametrize(("size", "first_kept"), [(8, 25), (50, 25), (5, 28)])
def test_a_stored_memory_loads_into_one_of_any_size(size, first_kept):
    memory = memory_of(frames=2, size=8, n_step=1)
    feed(memory, [(0, None)] * 30)
    loaded = memory_of(frames=2, size=size, n_step=1)
    loaded.load(memory.state())
    assert [row[0] for row in contents(loaded)] == [(n - 1, n) for n in range(first_kept, 31)]


@pytest.mark.parametrize(("prioritized", "share", "weight"), [(True, 0.8, 0.25), (False, 0.5, 1.0)])
def test_errors_set_how_often_a_transition_is_drawn_and_weights_undo_it(prioritized, share, weight):
    memory = memory_of(prioritized=prioritized, priority_exponent=0.5)
    feed(memory, [(0, None), (1, None)])
    memory.set_errors(np.array([0, 1]), np.array([1.0, -16.0]))
    _, batch = memory.sample(4000, 1.0, np.random.default_rng(0))
    assert batch.action.mean() == pytest.approx(share, abs=0.03)
    assert batch.weight[batch.action == 1] == pytest.approx(weight, abs=1e-3)


@pytest.mark.parametrize("size", [2, 32, 33, 5000])
def test_the_tree_draws_in_proportion_at_any_depth(size):
    tree = SumTree(size)
    tree.set(np.arange(size), 7.0)
    tree.set(np.arange(size), 0.0)
    tree.set(np.array([0, size - 1]), np.array([1.0, 3.0]))
    rows = tree.sample(4000, np.random.default_rng(0))
    assert tree.total == 4
    assert set(rows) == {0, size - 1}
    assert (rows == 0).mean() == pytest.approx(0.25, abs=0.03)


def test_demonstrated_rows_are_told_apart_after_a_reload_and_until_they_are_overwritten():
    def demonstrated(memory):
        _, batch = memory.sample(500, 1.0, np.random.default_rng(0))
        return set(batch.observation["screen"].ravel()[batch.demonstrated > 0].tolist())

    memory, never = memory_of(size=6), np.array([False])
    tails, found = memory.start(seen(1)), []
    for frame in range(2, 10):
        if frame < 5:
            memory.mark_demonstrated()
        step = Step(seen(frame), seen(frame), np.float32([0]), never, never, never, [])
        tails = memory.add(tails, np.array([0]), step)
        reloaded = memory_of(size=9)
        reloaded.load(memory.state())
        assert demonstrated(reloaded) == demonstrated(memory)
        found.append(demonstrated(memory))
    assert found == [{1}, {1, 2}, {1, 2, 3}, {1, 2, 3}, {1, 2, 3}, {2, 3}, {3}, set()]
