import contextlib
from dataclasses import replace

import keras
import numpy as np
import pytest

from sc2bot.agents.dqn.replay_buffer import ReplayBuffer, memory_bytes
from sc2bot.agents.dqn.sum_tree import SumTree
from sc2bot.agents.policy import Decision
from sc2bot.envs.factory import open_task
from sc2bot.envs.minigame.actions import ActionCodec
from sc2bot.envs.task import ArraySpec, Step, TaskSpec
from sc2bot.errors import UserError
from sc2bot.runs.config import from_flags, resolve
from sc2bot.runs.loading import new_agent
from sc2bot.settings.dqn import DqnSettings


def spec_of(frames):
    arrays = {
        "screen": ArraySpec((1, 1, frames), np.dtype(np.int32)),
        "available": ArraySpec((2,), np.dtype(bool)),
    }
    return TaskSpec(arrays, ActionCodec("ab"), frames=frames)


def memory_of(frames=1, size=100, n_step=1, runs=2000, **settings):
    """Its batches are larger than the settings allow, so that one sample shows all that it holds."""
    settings = DqnSettings(**{"gamma": 0.5, "prioritized": False} | settings, n_step=n_step)
    sizes = {"mem_size": size, "batch_size": round(n_step * runs)}
    return ReplayBuffer(spec_of(frames), settings.model_copy(update=sizes))


def seen(frames):
    screen = np.array(frames, np.int32).reshape(-1, 1, 1, 1)
    return {"screen": screen, "available": np.ones((len(screen), 2), bool)}


def add(memory, tails, shown, rewards, events):
    """One step of games that count up from `shown`. An event is "random", or how the episode ended."""
    events, rewards = np.array(events, object), np.float32(rewards)
    terminated, broken = events == "lost", events == "crash"
    truncated = broken | (events == "time")
    following = shown + 1 + (terminated | truncated)
    step = Step(seen(following), seen(shown + 1), rewards, terminated, truncated, broken, [])
    return memory.add(tails, Decision(np.int64(rewards) % 2, None, events == "random"), step), following


def feed(memory, moves):
    """One game that shows 1, 2, 3, ... A move is its reward and its event."""
    tails, shown = memory.start(seen([1])), np.array([1])
    for reward, event in moves:
        tails, shown = add(memory, tails, shown, [reward], [event])
    return memory


def sample(memory, importance=1.0):
    return memory.sample(importance, np.random.default_rng(0))


def runs_in(memory):
    """Each step as (frame, reward, discount, next frame, continues), or None where it is no transition."""
    batch = sample(memory)[1]
    frames = batch.observation["screen"][..., 0, 0, -1]
    fields = frames[:-1], batch.reward, batch.discount, frames[1:], batch.continues, batch.weight
    runs = np.stack(fields, -1).swapaxes(0, 1).tolist()
    return {run[0][0]: [tuple(step[:-1]) if step[-1] else None for step in run] for run in runs}


def stacks_in(memory):
    screens = sample(memory)[1].observation["screen"][:, :, 0, 0].swapaxes(0, 1)
    return sorted({tuple(map(tuple, run)) for run in screens.tolist()})


def test_sequences_stop_at_a_termination_bootstrap_from_a_time_out_and_go_on_into_the_next_episode():
    moves = [(1, None), (2, "lost"), (4, None), (8, "time"), (16, None)]
    assert runs_in(feed(memory_of(n_step=3), moves)) == {
        1: [(1, 1, 0.5, 2, True), (2, 2, 0, 3, False), None],
        2: [(2, 2, 0, 3, False), None, (4, 4, 0.5, 5, False)],
        4: [(4, 4, 0.5, 5, True), (5, 8, 0.5, 6, False), None],
        5: [(5, 8, 0.5, 6, False), None, (7, 16, 0.5, 8, False)],
        7: [(7, 16, 0.5, 8, False), None, None],
    }


def reading(*names):
    def network(spec):
        inputs = {name: keras.Input(spec.observations[name].shape, name=name) for name in names}
        joined = keras.layers.Concatenate()([keras.layers.Flatten()(each) for each in inputs.values()])
        return keras.Model(inputs, [keras.layers.Dense(size)(joined) for size in (spec.codec.size, 1)])

    return network


@pytest.mark.parametrize(
    ("settings", "network", "discount"),
    [
        ({}, None, 0),
        ({"history": False}, None, 0.5),
        ({"trunk": [{"kind": "dense", "units": 2}]}, None, 0.5),
        ({}, reading("screen", "history"), 0),
        ({}, reading("screen", "units"), 0.5),
    ],
)
def test_a_time_out_is_terminal_only_for_an_agent_that_sees_the_clock(settings, network, discount):
    flags = {"env": "MoveToBeacon", "game_steps_per_episode": 16, "gamma": 0.5, "n_step": 2}
    config = resolve([from_flags(flags | settings)])
    with contextlib.closing(open_task(config.env, config.env_settings, 1)) as task:
        memory, no_op = new_agent(config, replace(task.spec, network=network)).memory, np.zeros(1, np.int64)
        tails = memory.start(task.reset(0))
        for _ in range(2):
            tails = memory.add(tails, Decision(no_op, None, None), step := task.step(no_op))
    serials, batch = sample(memory)
    assert step.truncated[0] and not step.terminated[0]
    assert set(batch.discount[serials == 0]) == {0.5} and set(batch.discount[serials == 1]) == {discount}


def test_a_random_action_is_learned_but_cuts_the_return_of_the_step_before_it():
    runs = runs_in(feed(memory_of(n_step=3), [(1, None), (2, "random"), (4, None)]))
    assert runs[1] == [(1, 1, 0.5, 2, False), (2, 2, 0.5, 3, True), (3, 4, 0.5, 4, False)]


def test_the_step_in_which_a_game_crashed_is_not_learned():
    assert runs_in(feed(memory_of(n_step=3), [(1, None), (100, "crash"), (2, None)])) == {
        1: [(1, 1, 0.5, 2, False), None, None],
        4: [(4, 2, 0.5, 5, False), None, None],
    }


def test_a_batch_holds_no_more_than_batch_size_transitions():
    memory = feed(memory_of(n_step=4, size=2000, runs=2.5), [(0, None)] * 1000)
    serials, batch = sample(memory)
    assert (batch.weight > 0).sum(axis=0).tolist() == (serials >= 0).sum(axis=0).tolist() == [4, 4, 2]


def test_a_transition_is_replayed_many_times_and_as_often_as_any_other():
    memory, rng = feed(memory_of(runs=4), [(0, None)] * 10), np.random.default_rng(0)
    drawn = np.concatenate([memory.sample(1.0, rng)[0].ravel() for _ in range(500)])
    assert np.bincount(drawn) == pytest.approx([200] * 10, rel=0.2)


def test_each_fresh_sequence_is_drawn_once_and_the_rest_of_a_batch_is_any_sequence():
    memory = feed(memory_of(n_step=2, runs=4, fresh_share=0.75), [(0, None)] * 60)
    memory.mark_fresh(np.arange(0, 12, 2))
    rng = np.random.default_rng(0)
    firsts = np.array([memory.sample(1.0, rng)[0][0] for _ in range(200)])
    assert sorted(firsts[:2, :3].ravel()) == [0, 2, 4, 6, 8, 10] != firsts[:2, :3].ravel().tolist()
    assert set(firsts[2:].ravel()) == set(range(60))


def test_a_fresh_sequence_that_was_overwritten_or_begins_with_a_crash_is_not_drawn():
    memory = feed(memory_of(size=8, runs=4, fresh_share=0.75), [(0, None)] * 9 + [(0, "crash"), (0, None)])
    memory.mark_fresh(np.array([0, 9, 11]))
    serials = sample(memory)[0][0]
    assert serials[0] == 11 and set(serials) <= {5, 6, 7, 8, 11}


def test_a_small_batch_keeps_a_place_for_a_sequence_that_is_not_fresh():
    memory = feed(memory_of(runs=4, fresh_share=0.875, prioritized=True), [(0, None)] * 5)
    memory.set_errors(np.arange(5), np.array([1e9, 0, 0, 0, 0]))
    memory.mark_fresh(np.arange(1, 5))
    assert 0 in sample(memory)[0][0]


def test_a_fresh_sequence_has_a_full_weight_whatever_its_priority():
    memory = feed(memory_of(runs=50, fresh_share=0.02, prioritized=True), [(0, None)] * 3)
    memory.set_errors(np.array([0, 1, 2]), np.array([1.0, 1.0, 9.0]))
    memory.mark_fresh(np.array([2]))
    serials, batch = sample(memory)
    fresh, *drawn = batch.weight[serials == 2]
    assert serials[0, 0] == 2 and fresh == 1 and drawn == pytest.approx([9**-0.6] * len(drawn), abs=1e-3)


def test_frames_are_stored_once_and_do_not_leak_across_a_reset():
    memory = feed(memory_of(frames=3), [(0, None), (0, "time"), (0, None)])
    assert stacks_in(memory) == [((1, 1, 1), (1, 1, 2)), ((1, 1, 2), (1, 2, 3)), ((4, 4, 4), (4, 4, 5))]
    assert memory_bytes(spec_of(3), 100) == memory_bytes(spec_of(1), 100)


def test_a_full_ring_gives_only_whole_stacks():
    memory = feed(memory_of(frames=3, size=8), [(0, None)] * 30)
    assert len(memory) == 8
    assert [first for first, _ in stacks_in(memory)] == [(n - 2, n - 1, n) for n in range(26, 31)]


@pytest.mark.parametrize("frames", [1, 3])
@pytest.mark.parametrize("prioritized", [False, True])
def test_whatever_is_sampled_from_a_ring_of_two_batches_of_games_really_happened(frames, prioritized):
    rng, memory = np.random.default_rng(0), memory_of(frames, 61, 4, runs=20, prioritized=prioritized)
    streams = [(memory.start(seen(shown)), shown) for shown in np.arange(6).reshape(2, 3) * 1000]
    stacks = {frame: (frame,) * frames for _, shown in streams for frame in shown}
    happened, checked, earlier = {}, 0, None
    for _ in range(150):
        stream = int(rng.random() < 0.2)  # the second is slow, so its tails are sometimes overwritten
        tails, shown = streams[stream]
        events = rng.choice(np.array([None] * 6 + ["random", "lost", "time", "crash"], object), 3)
        rewards = rng.integers(100, size=3)
        streams[stream] = add(memory, tails, shown, rewards, events)
        for frame, reward, event in zip(shown, rewards, events, strict=True):
            stacks[frame + 1], stacks[frame + 2] = (*stacks[frame][1:], frame + 1), (frame + 2,) * frames
            happened[frame] = reward, event
        serials, batch = memory.sample(1.0, rng)
        if earlier is not None:  # as in the agent, errors come back after more steps have been stored
            memory.set_errors(earlier, rng.normal(size=earlier.shape))
        earlier, screens = serials, batch.observation["screen"][:, :, 0, 0]
        for t, run in np.argwhere(batch.weight > 0):
            frame = screens[t, run, -1]
            reward, event = happened[frame]
            assert event != "crash"
            assert (tuple(screens[t, run]), tuple(screens[t + 1, run])) == (stacks[frame], stacks[frame + 1])
            assert (batch.reward[t, run], batch.action[t, run]) == (reward, reward % 2)
            assert batch.discount[t, run] == 0.5 * (event != "lost")
            if batch.continues[t, run]:
                assert event in (None, "random") and happened[frame + 1][1] not in ("random", "crash")
            checked += 1
    assert checked > 5000


@pytest.mark.parametrize(("size", "first_kept"), [(8, 25), (50, 25), (5, 28)])
def test_a_stored_memory_loads_into_one_of_any_size(size, first_kept):
    loaded = memory_of(frames=2, size=size)
    loaded.load(feed(memory_of(frames=2, size=8), [(0, None)] * 30).state())
    assert [first for first, _ in stacks_in(loaded)] == [(n - 1, n) for n in range(first_kept, 31)]


def test_a_loaded_memory_gives_the_same_samples_and_the_same_priority_to_new_steps():
    moves = [(1, None), (2, "random"), (3, "lost"), (4, None), (5, "time"), (6, None)] * 4
    memory, loaded = (memory_of(frames=2, size=20, n_step=3, prioritized=True) for _ in range(2))
    serials = sample(feed(memory, moves))[0]
    memory.set_errors(serials, serials * 1.0)
    loaded.load(memory.state())
    np.testing.assert_equal(*(sample(feed(each, moves[:2])) for each in (loaded, memory)))


def test_a_memory_that_loads_without_priorities_is_uniform_and_one_of_another_task_is_refused():
    memory, uniform = feed(memory_of(prioritized=True), [(0, None), (1, None)]), memory_of()
    memory.set_errors(np.array([0, 1]), np.array([1.0, 100.0]))
    uniform.load(memory.state())
    assert sample(uniform)[1].action.mean() == pytest.approx(0.5, abs=0.03)
    with pytest.raises(UserError, match="memory's available does not fit"):
        uniform.load(memory.state() | {"available": np.ones((3, 5), bool)})


@pytest.mark.parametrize(
    ("prioritized", "importance", "share", "weight"),
    [(True, 1.0, 0.8, 0.25), (True, 0.5, 0.8, 0.5), (False, 1.0, 0.5, 1.0)],
)
def test_errors_set_how_often_a_transition_is_drawn_and_weights_undo_it(
    prioritized, importance, share, weight
):
    memory = feed(memory_of(prioritized=prioritized, priority_exponent=0.5), [(0, None), (1, None)])
    memory.set_errors(np.array([0, 1, -1]), np.array([1.0, -16.0, 1e6]))
    batch = sample(memory, importance)[1]
    assert batch.action.mean() == pytest.approx(share, abs=0.03)
    assert batch.weight[batch.action == 1] == pytest.approx(weight, abs=1e-3)


def test_a_new_transition_has_the_highest_priority_and_an_overwritten_one_s_error_is_dropped():
    memory = feed(memory_of(size=4, prioritized=True, priority_exponent=1), [(0, None)] * 5)
    memory.set_errors(np.array([0, 3, 4]), np.array([1e6, 1.0, 3.0]))
    add(memory, np.array([5]), np.array([6]), [0], [None])
    drawn = np.bincount(sample(memory)[0].ravel()) / 2000
    assert drawn == pytest.approx(np.array([0, 0, 0, 1, 3, 3]) / 7, abs=0.03)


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
