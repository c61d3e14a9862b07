"""The terms of the losses, as pure functions. Arguments are [B] unless said otherwise.

`mask` is False for padding, and for a step on which the game crashed.
"""

import numpy as np
import tensorflow as tf

from sc2bot.networks.policy import ActionRange

KL_BETA_LIMIT = 35.0
_KL_BETA_FACTOR = 1.5
_FREE_RADII = 1.5  # a mean may lie a little past a bound, since that is how a policy chooses the bound


def masked_mean(values: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
    _assert_vectors(values, mask)
    count = tf.reduce_sum(tf.cast(mask, tf.float32))
    return tf.reduce_sum(tf.where(mask, values, 0.0)) / tf.maximum(count, 1.0)


def policy_gradient_loss(log_probability: tf.Tensor, advantage: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
    """Return the REINFORCE loss (Williams 1992)."""
    _assert_vectors(log_probability, advantage)
    return -masked_mean(log_probability * advantage, mask)


def value_loss(value: tf.Tensor, target: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
    _assert_vectors(value, target)
    return masked_mean(tf.square(target - value), mask)


def surrogate_loss(ratio: tf.Tensor, advantage: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
    """`ratio` is the action's new probability over its old. Schulman et al. 2017, equation 6."""
    _assert_vectors(ratio, advantage)
    return -masked_mean(ratio * advantage, mask)


def clipped_loss(ratio: tf.Tensor, advantage: tf.Tensor, mask: tf.Tensor, clip_range: tf.Tensor) -> tf.Tensor:
    """Return PPO's clipped surrogate loss (Schulman et al. 2017, equation 7)."""
    _assert_vectors(ratio, advantage)
    clipped = tf.clip_by_value(ratio, 1 - clip_range, 1 + clip_range)
    return -masked_mean(tf.minimum(ratio * advantage, clipped * advantage), mask)


def kl_hinge(kl: tf.Tensor, target: float) -> tf.Tensor:
    """Penalise a batch's mean KL for exceeding twice the target (Heess et al. 2017, algorithm 3)."""
    return tf.square(tf.nn.relu(kl - 2 * target))


def adapted_beta(beta: float, kl: float, target: float) -> float:
    """The KL penalty's weight for the next rollout."""
    if kl > 2 * target:
        return min(beta * _KL_BETA_FACTOR, KL_BETA_LIMIT)
    if kl < target / 2:
        return max(beta / _KL_BETA_FACTOR, 1 / KL_BETA_LIMIT)
    return beta


def bound_loss(mean: tf.Tensor, action_range: ActionRange, mask: tf.Tensor) -> tf.Tensor:
    """Penalise a `mean` [B, A] far out of bounds, where all samples clip alike and no reward corrects it."""
    excess = tf.nn.relu(tf.abs(mean - action_range.centre) / action_range.radius - _FREE_RADII)
    return masked_mean(tf.reduce_sum(tf.square(excess) * action_range.bounded.astype(np.float32), 1), mask)


def _assert_vectors(one: tf.Tensor, other: tf.Tensor) -> None:
    """Check that both shapes are [B], since [B] times [B, 1] would silently broadcast to [B, B]."""
    one.shape.assert_has_rank(1)
    one.shape.assert_is_compatible_with(other.shape)
