import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sc2bot.agents.dqn.replay_buffer import ReplayBuffer
from sc2bot.agents.policy import Decision
from sc2bot.envs.task import ArraySpec, EpisodeResult, Step, TaskSpec
from sc2bot.settings.dqn import DqnSettings
from sc2bot.training.parallel.experience import pack_experience

GAMES, SIDE, PLANES = 3, 16, 2


def random_steps(rng, count, frames):
    """The first observation, and steps among which all three kinds of ending are common."""

    def observe():
        screen = rng.integers(256, size=(GAMES, SIDE, SIDE, PLANES * frames), dtype=np.uint8)
        return {"screen": screen, "available": rng.random((GAMES, 2)) < 0.5}

    steps = []
    for t in range(count):
        kind, next_observation, fresh = rng.integers(10, size=GAMES), observe(), observe()
        for name in fresh:
            fresh[name][kind > 2] = next_observation[name][kind > 2]
        reward, episodes = rng.random(GAMES, np.float32), [EpisodeResult(0, t, t)] * int(kind[0] < 2)
        steps.append(
            Step(fresh, next_observation, reward, kind == 0, (kind == 1) | (kind == 2), kind == 2, episodes)
        )
    return observe(), steps


@settings(max_examples=25, derandomize=True, deadline=None)
@given(seed=st.integers(0, 2**32), count=st.integers(1, 12), frames=st.integers(1, 3))
def test_a_message_fills_the_memory_as_the_steps_themselves_do(seed, count, frames):
    rng = np.random.default_rng(seed)
    start, steps = random_steps(rng, count, frames)
    decisions = [Decision(rng.integers(2, size=GAMES), explored=rng.random(GAMES) < 0.5) for _ in steps]
    arrays = {name: ArraySpec(each.shape[1:], each.dtype) for name, each in start.items()}
    direct, sent = (
        ReplayBuffer(TaskSpec(arrays, None, frames=frames), DqnSettings(mem_size=64)) for _ in range(2)
    )
    message = pack_experience(start, decisions, steps, frames, {})

    for memory, first, rows in (
        (direct, start, zip(decisions, steps, strict=True)),
        (sent, message.start, message.steps()),
    ):
        tails = memory.start(first)
        for row in rows:
            tails = memory.add(tails, *row)
    np.testing.assert_equal(sent.state(), direct.state())
    assert [step.episodes for _, step in message.steps()] == [step.episodes for step in steps]


def test_each_frame_is_sent_once():
    _, steps = random_steps(np.random.default_rng(0), 50, frames=4)
    decision = Decision(np.zeros(GAMES, int), explored=np.zeros(GAMES, bool))
    message = pack_experience(None, [decision] * 50, steps, 4, {})
    frames = sum(GAMES + (step.terminated | step.truncated).sum() for step in steps)
    assert len(pickle.dumps(message)) == pytest.approx(frames * SIDE * SIDE * PLANES, rel=0.05)
