"""Refuses a run that would not fit in the machine's memory, where the system would kill it unexplained."""

import contextlib
import math
from collections.abc import Iterator

from sc2bot.agents.base import Agent
from sc2bot.envs.task import TaskSpec
from sc2bot.errors import UserError, warn
from sc2bot.runs.config import Config
from sc2bot.settings.features import BEARINGS
from sc2bot.settings.network import AgentSettings

_FLOAT_BYTES = 4
_COPIES_IN_AN_UPDATE = 2  # each layer's output, and its gradient
_DEFAULT_NETWORK_DEPTH = 8  # outputs for each unit and bearing
_WORST_CASE = 3  # real updates took from 0.8 to 2.7 times the estimate, the most under XLA


def check_memory(config: Config, agent: Agent, free: int, resuming: bool) -> None:
    stored = agent.memory_bytes()
    rows, batch_flags = _largest_batch(config)
    if config.own_code.keys() & {"agent", "network"}:  # its layers are unknown, so count only the input
        values = sum(math.prod(each.shape) for each in agent.spec.observations.values())
    else:
        values = _values_per_observation(agent.spec, config.agent_settings)
    batch = rows * _COPIES_IN_AN_UPDATE * _FLOAT_BYTES * values
    if stored + _WORST_CASE * batch <= free:
        return
    memory_flags = "--mem_size" if config.agent == "dqn" else "--n_step or --num_envs"
    sizes = (
        f"The agent's memory would grow to about {stored / 2**30:,.1f} GB, and a batch of {rows:,} would "
        f"take about {batch / 2**30:,.1f} GB. This machine has {free / 2**30:.1f} GB free."
    )
    remedy = (
        f"{batch_flags if batch > stored else memory_flags}{'' if resuming else ', or --screen_resolution'}"
    )
    if stored + batch > free:
        raise UserError(f"{sizes} Lower {remedy}.")
    warn(f"{sizes} A batch can take {_WORST_CASE} times that. If the run is killed, lower {remedy}.")


@contextlib.contextmanager
def explaining_exhaustion(config: Config) -> Iterator[None]:
    """For what the estimate cannot see, such as a GPU's memory."""
    import tensorflow as tf

    try:
        yield
    except tf.errors.ResourceExhaustedError:
        raise UserError(f"TensorFlow has run out of memory. Lower {_largest_batch(config)[1]}.") from None


def _largest_batch(config: Config) -> tuple[int, str]:
    """The most observations that go through the network at once, and the flags that set it."""
    settings, games = dict(config.agent_settings), config.run.num_envs
    rollout = games * settings.get("n_step", 1)
    if config.agent != "dqn" and rollout <= settings.get("batch_size", rollout):
        return rollout * settings.get("threads", 1), "--n_step or --num_envs"
    return max((settings["batch_size"], "--batch_size"), (games, "--num_envs"))


def _values_per_observation(spec: TaskSpec, settings: AgentSettings) -> int:
    """In the outputs of all the layers from the observation to the actions."""
    if spec.choices and not settings.has_layer_lists:
        return _DEFAULT_NETWORK_DEPTH * settings.width * (spec.choices.units + BEARINGS)
    import keras

    from sc2bot.networks.builder import NetworkBuilder

    builder = NetworkBuilder(spec, settings, seed=0)
    output = builder.actions(builder.trunk()) if spec.codec else builder.trunk()
    layers = keras.Model(keras.utils.get_source_inputs(output), output).layers
    return sum(math.prod(layer.output.shape[1:]) for layer in layers)
