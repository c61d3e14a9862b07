"""Refuses a run that would not fit in RAM, since the system would kill it without a message."""

import contextlib
from collections.abc import Iterator

from sc2bot.agents.base import Agent
from sc2bot.errors import UserError


def check_memory(agent: Agent, free: int) -> None:
    if (stored := agent.memory_bytes()) > free:
        raise UserError(
            f"The agent's memory would grow to about {stored / 2**30:,.1f} GB, and this machine has "
            f"{free / 2**30:.1f} GB free. Lower {agent.memory_flags}."
        )


@contextlib.contextmanager
def explaining_exhaustion() -> Iterator[None]:
    """Turn TensorFlow's out-of-memory error into advice. `check_memory` cannot foresee it on a GPU."""
    import tensorflow as tf

    try:
        yield
    except tf.errors.ResourceExhaustedError:
        raise UserError(
            "TensorFlow has run out of memory. Use a smaller batch or fewer --num_envs."
        ) from None
