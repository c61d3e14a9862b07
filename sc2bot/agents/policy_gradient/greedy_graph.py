"""How a policy plays a test, as a TensorFlow function for `sc2bot export`."""

from collections.abc import Callable
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from sc2bot.agents.normalizers import LIMIT, RunningMoments
from sc2bot.envs.task import TaskSpec
from sc2bot.errors import UserError
from sc2bot.networks.policy import PolicyNetwork


def greedy_graph(
    spec: TaskSpec, network: PolicyNetwork, observed: RunningMoments | None
) -> Callable[[dict[str, Any]], dict[str, Any]]:
    if network.state_size:
        raise UserError("A policy with lstm_units cannot be exported.")
    weights, codec = [(each, each.numpy()) for each in network.variables], spec.codec

    def play(observation: dict[str, Any]) -> dict[str, Any]:
        if observed:
            vector = (observation["vector"] - observed.mean) / observed.deviation
            observation = observation | {"vector": tf.clip_by_value(vector, -LIMIT, LIMIT)}
        constants = [(each, tf.constant(value)) for each, value in weights]
        with keras.StatelessScope(constants):
            parameters = network(observation).distribution.parameters
        if codec is None:
            assert spec.action_bounds is not None
            return {"action": tf.clip_by_value(tf.split(parameters, 2, 1)[0], *spec.action_bounds)}
        probabilities = tf.exp(parameters)
        if (
            codec.spatial_size and codec.clicks_share_weight
        ):  # the likeliest function, then its likeliest click
            slots = np.repeat(np.arange(codec.num_slots), codec.slot_sizes)
            likeliest = tf.argmax(probabilities @ tf.one_hot(slots, codec.num_slots), 1)
            parameters = tf.where(likeliest[:, None] == slots, parameters, -np.inf)
        return {"action": tf.argmax(parameters, 1), "values": probabilities}

    return play
