"""Distributions over actions. Each is one array of parameters [B, P], which a rollout can store."""

import math

import numpy as np
import tensorflow as tf

# The logit of an unavailable action. Its probability is exactly 0, and 0 times minus infinity would be NaN.
IMPOSSIBLE = -1e9
_HALF_LOG_TAU = 0.5 * math.log(math.tau)


class Categorical:
    """The parameters are the log-probabilities."""

    def __init__(self, parameters: tf.Tensor) -> None:
        self.parameters = parameters

    def log_probability(self, actions: tf.Tensor) -> tf.Tensor:
        """int [B] to [B]."""
        return tf.reduce_sum(self.parameters * tf.one_hot(actions, self.parameters.shape[1]), 1)

    def entropy(self) -> tf.Tensor:
        return -tf.reduce_sum(tf.exp(self.parameters) * self.parameters, 1)

    def kl_from(self, old: tf.Tensor) -> tf.Tensor:
        """KL(old || self), [B]."""
        return tf.reduce_sum(tf.exp(old) * (old - self.parameters), 1)

    @staticmethod
    def sample(parameters: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        totals = np.exp(parameters).cumsum(1)
        return (totals > rng.random((len(totals), 1)) * totals[:, -1:]).argmax(1)

    @staticmethod
    def mode(parameters: np.ndarray) -> np.ndarray:
        return parameters.argmax(1)


class Gaussian:
    """A diagonal Gaussian. The parameters are the means, then the logs of the standard deviations."""

    def __init__(self, parameters: tf.Tensor) -> None:
        self.parameters = parameters
        self.mean, self._log_std = tf.split(parameters, 2, 1)

    def log_probability(self, actions: tf.Tensor) -> tf.Tensor:
        """[B, A] to [B]."""
        deviations = (actions - self.mean) * tf.exp(-self._log_std)
        return -tf.reduce_sum(0.5 * tf.square(deviations) + self._log_std + _HALF_LOG_TAU, 1)

    def entropy(self) -> tf.Tensor:
        return tf.reduce_sum(self._log_std + 0.5 + _HALF_LOG_TAU, 1)

    def kl_from(self, old: tf.Tensor) -> tf.Tensor:
        """KL(old || self), [B]."""
        old_mean, old_log_std = tf.split(old, 2, 1)
        log_std_ratio = old_log_std - self._log_std
        shift = (old_mean - self.mean) * tf.exp(-self._log_std)
        return tf.reduce_sum(0.5 * (tf.exp(2 * log_std_ratio) + tf.square(shift) - 1) - log_std_ratio, 1)

    @staticmethod
    def sample(parameters: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        size = parameters.shape[1] // 2
        noise = rng.standard_normal((len(parameters), size), np.float32)
        return parameters[:, :size] + np.exp(parameters[:, size:]) * noise

    @staticmethod
    def mode(parameters: np.ndarray) -> np.ndarray:
        return parameters[:, : parameters.shape[1] // 2]


Distribution = Categorical | Gaussian
