"""The combined action space inside a graph: which actions are available, and their softmax weights."""

import math
from typing import Any

import tensorflow as tf

from sc2bot.envs.minigame.actions import ActionCodec
from sc2bot.networks.distributions import IMPOSSIBLE
from sc2bot.settings.features import GROUND, UNIT


def log_prior(codec: ActionCodec, observation: dict[str, Any]) -> tf.Tensor:
    """Return [B, actions], to add to the logits. An unavailable action gets IMPOSSIBLE.

    A function's clicks on the ground together weigh as much as one
    non-spatial action, and so do its clicks on units. Otherwise hundreds of cells would outvote no_op.
    """
    available = tf.where(observation["available"], 0.0, IMPOSSIBLE)
    if not codec.spatial_size:
        return available
    cells = codec.height * codec.width
    shares = float(codec.clicks_share_weight)
    if "click_masks" in observation:
        masks = tf.cast(tf.reshape(observation["click_masks"], [-1, codec.spatial_size, cells]), tf.float32)
        counts = (tf.reduce_sum(tf.cast(masks == kind, tf.float32), 2, True) for kind in (GROUND, UNIT))
        on_ground, on_unit = (-shares * tf.math.log(tf.maximum(each, 1.0)) for each in counts)
        clicks = tf.where(masks == UNIT, on_unit, tf.where(masks == GROUND, on_ground, IMPOSSIBLE))
    else:
        clicks = tf.fill([cells], -shares * math.log(cells))
    clicks = tf.reshape(clicks + available[:, codec.other_size :, None], [-1, codec.spatial_size * cells])
    return tf.concat([available[:, : codec.other_size], clicks], 1)


def is_offered(log_prior: tf.Tensor) -> tf.Tensor:
    return log_prior > IMPOSSIBLE / 2
