"""The DQN's targets and losses, as pure functions. B is the batch and A the combined action space."""

import tensorflow as tf


def best_value(q: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
    """[B, A] and bool [B, A] to the highest available value, [B]."""
    q.shape.assert_is_compatible_with(mask.shape)
    return tf.reduce_max(tf.where(mask, q, q.dtype.min), axis=1)


def is_best(q: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
    """bool [B, A]: the available actions that no other beats. Even a row of NaN or -inf has one."""
    return mask & ~(tf.maximum(q, q.dtype.min) < best_value(q, mask)[:, None])


def dueling_q(value: tf.Tensor, advantage: tf.Tensor) -> tf.Tensor:
    """[B] and [B, A] to [B, A]. Wang et al. 2016, equation 9."""
    value.shape.assert_has_rank(1)
    return value[:, None] + advantage - tf.reduce_mean(advantage, axis=1, keepdims=True)


def chosen(q: tf.Tensor, action: tf.Tensor) -> tf.Tensor:
    """[B, A] and [B] to [B]."""
    action = tf.ensure_shape(action, [None])
    return tf.reduce_sum(q * tf.one_hot(action, q.shape[1]), axis=1)


def td_target(
    reward: tf.Tensor, discount: tf.Tensor, choosing_q: tf.Tensor, valuing_q: tf.Tensor, mask: tf.Tensor
) -> tf.Tensor:
    """[B], [B] and three of [B, A] at the state reached, to [B].

    With two different networks this is double Q-learning (van Hasselt et al. 2016).
    """
    reward.shape.assert_has_rank(1)
    discount.shape.assert_has_rank(1)
    if choosing_q is not valuing_q:
        mask = is_best(choosing_q, mask)
    return tf.stop_gradient(reward + discount * best_value(valuing_q, mask))


def imitation_loss(q: tf.Tensor, shown: tf.Tensor, mask: tf.Tensor, temperature: float) -> tf.Tensor:
    """[B, A], the shown action's Q [B] and bool [B, A], to [B]: its cross-entropy under a softmax of Q."""
    leads = (q - shown[:, None]) / temperature
    # It would have no floor where a script waits and no_op is masked.
    return temperature * tf.nn.relu(tf.reduce_logsumexp(tf.where(mask, leads, q.dtype.min), axis=1))


def td_loss(error: tf.Tensor, weight: tf.Tensor, huber: bool) -> tf.Tensor:
    """[B] and [B] to the weighted mean of error^2 / 2, which with `huber` goes on straight beyond 1."""
    error.shape.assert_has_rank(1)
    weight.shape.assert_has_rank(1)
    size = tf.abs(error)
    curved = tf.minimum(size, 1.0) if huber else size
    return tf.reduce_mean(weight * (0.5 * curved**2 + size - curved))


def soft_loss(
    target: tf.Tensor,
    advantage: tf.Tensor,
    value: tf.Tensor,
    preference: tf.Tensor,
    old_preference: tf.Tensor,
    temperature: tf.Tensor,
    td_std: tf.Tensor,
    max_change: float,
) -> tuple[tf.Tensor, tf.Tensor]:
    """Five of [B] to a loss and the TD errors [B], where Q = value + temperature * preference.

    The squared error's gradient is a regression of the value plus a policy gradient (Schulman et al. 2017,
    arXiv 1704.06440). The first follows `target`, and the second `advantage`, which is less noisy. Both are
    divided by `td_std`, so that neither drowns the other. The second is dropped where the preference has
    moved by `max_change` since the step was played, since it is then out of date.
    """
    predicted = temperature * tf.stop_gradient(preference)
    errors, advantage_errors = target - value - predicted, advantage - predicted
    unclipped = tf.cast(tf.sign(advantage_errors) * (preference - old_preference) < max_change, tf.float32)
    return tf.reduce_mean(0.25 * errors**2 - unclipped * advantage_errors * preference) / td_std, errors
