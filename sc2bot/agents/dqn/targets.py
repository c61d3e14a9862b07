"""The DQN's Q values, targets and loss, as pure functions.

A is the combined action space. A batch is S sequences of T consecutive steps, and its arrays are [T, S].
"""

from typing import NamedTuple

import tensorflow as tf

from sc2bot.networks.action_space import is_offered
from sc2bot.networks.distributions import IMPOSSIBLE


class QValues(NamedTuple):
    """Q(s, a) = value + gaps[a]. Both learning rules are written in these terms."""

    value: tf.Tensor  # [B]: the maximum of Q over the actions on offer, hard or soft
    gaps: tf.Tensor  # [B, A]: Q less that maximum. Under the soft rule, tau x log(policy / prior)
    log_prior: tf.Tensor  # [B, A]: see `action_space.log_prior`


def hard_q(outputs: tf.Tensor, value: tf.Tensor | None, log_prior: tf.Tensor) -> QValues:
    """Q is the outputs. Given a `value`, it is dueling: value + outputs - their mean (Wang et al. 2016)."""
    best = tf.stop_gradient(tf.reduce_max(tf.where(is_offered(log_prior), outputs, outputs.dtype.min), 1))
    shift = 0.0 if value is None else value - tf.reduce_mean(outputs, 1)
    return QValues(best + shift, outputs - best[:, None], log_prior)


def soft_q(outputs: tf.Tensor, value: tf.Tensor | None, log_prior: tf.Tensor, tau: float) -> QValues:
    """Q is tau x the outputs. Given a `value`, it is dueling: Q is shifted to have that soft maximum."""
    soft_max = tf.reduce_logsumexp(outputs + log_prior, 1)
    return QValues(tau * soft_max if value is None else value, tau * (outputs - soft_max[:, None]), log_prior)


def hard_state_value(target: QValues, online: QValues | None) -> tf.Tensor:
    """[B]: the target network's Q of the best action. Given `online`, that one chooses it: double Q."""
    if online is None:
        return target.value
    best = tf.argmax(tf.where(is_offered(online.log_prior), online.gaps, IMPOSSIBLE), 1, tf.int32)
    return target.value + at_action(target.gaps, best)


def soft_state_value(target: QValues, online: QValues | None, tau: float, alpha: tf.Tensor) -> tf.Tensor:
    """[B]: the softmax policy's mean of Q - alpha x gap, from the target network.

    With `online`, the policy is the online network's: double Q. Subtracting alpha x gap removes Munchausen's
    term from Q. No entropy bonus is added, because it would pay an agent just for staying alive.
    """
    chooser = online or target
    policy = tf.exp(chooser.gaps / tau + chooser.log_prior)
    return target.value + tf.reduce_sum(policy * (target.gaps - alpha * chooser.gaps), 1)


def lambda_returns(
    rewards: tf.Tensor, discounts: tf.Tensor, next_values: tf.Tensor, lambdas: tf.Tensor
) -> tf.Tensor:
    """All are [T, S]. G[t] = reward + discount x ((1 - lambda) x next value + lambda x G[t + 1]).

    The last step of a sequence bootstraps from its next value alone. With lambda 1 this is the n-step return.
    """
    for each in (discounts, next_values, lambdas):
        each.shape.assert_is_compatible_with(rewards.shape)
    # The recursion as one sum, which compiles in the same time for any T.
    terms = rewards + discounts * (1 - lambdas) * next_values
    terms = tf.concat([terms[:-1], (rewards + discounts * next_values)[-1:]], 0)
    steps = tf.range(rewards.shape[0])
    is_later = (steps[None, :] >= steps[:, None])[..., None]  # [t, k, 1]: k is t or after it
    reach = tf.math.cumprod(tf.where(is_later, discounts * lambdas, 1.0), axis=1, exclusive=True)
    return tf.reduce_sum(tf.where(is_later, reach * terms, 0.0), 1)


def td_loss(errors: tf.Tensor, huber: bool) -> tf.Tensor:
    """Half the squared error. With `huber`, it goes on straight beyond an error of 1."""
    size = tf.abs(errors)
    curved = tf.minimum(size, 1.0) if huber else size
    return 0.5 * curved**2 + size - curved


def at_action(values: tf.Tensor, actions: tf.Tensor) -> tf.Tensor:
    """[B, A] and [B] to [B]."""
    return tf.gather(values, tf.ensure_shape(actions, [None]), batch_dims=1)
