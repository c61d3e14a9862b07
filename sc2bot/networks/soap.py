"""SOAP (Vyas et al. 2024, arXiv 2409.11321): Adam, in the eigenbasis of each weight matrix's gradients."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import keras
import tensorflow as tf

_MOMENTUM, _DECAY, _EPSILON = 0.9, 0.99, 1e-6
_WARM_UP, _REFRESH_EVERY = 10, 20  # updates
_LONGEST_SIDE = 256  # a longer side of a matrix is not rotated: that would cost more than the network


class _Side(NamedTuple):
    """A weight matrix's rows or columns."""

    axis: int
    covariance: Any
    basis: Any


class Soap(keras.optimizers.Optimizer):
    """It works on the CPU: a step is many small operations, and a GPU's eigendecomposition can fail."""

    def __init__(self, learning_rate: float = 1e-3) -> None:
        super().__init__(learning_rate, name="soap")

    def build(self, variables: Sequence[Any]) -> None:
        super().build(variables)
        with tf.device("CPU:0"):
            self._slots = [self._new_slot(variable) for variable in variables]

    def update_step(self, gradient: tf.Tensor, variable: Any, learning_rate: tf.Tensor) -> None:
        momentum, square, sides = self._slots[self._get_variable_index(variable)]
        step = tf.cast(self.iterations + 1, tf.float32)
        with tf.device("CPU:0"):
            change = _change(gradient, momentum, square, sides, step)
        rate = learning_rate * tf.minimum(step / _WARM_UP, 1.0) / (1 - _MOMENTUM**step)
        variable.assign_sub(rate * tf.reshape(change, variable.shape))

    def _new_slot(self, variable: Any) -> tuple[Any, Any, list[_Side]]:
        shape = (math.prod(variable.shape[:-1]), math.prod(variable.shape[-1:]))
        sides = [
            _Side(axis, self.add_variable((size, size)), self.add_variable((size, size), "identity"))
            for axis, size in enumerate(shape)
            if len(variable.shape) > 1 and 1 < size <= _LONGEST_SIDE
        ]
        return self.add_variable(shape), self.add_variable(shape), sides


def _change(gradient: tf.Tensor, momentum: Any, square: Any, sides: Sequence[_Side], step: tf.Tensor) -> Any:
    """Updates one weight matrix's running averages, and returns its step before the learning rate."""
    gradient = tf.reshape(gradient, momentum.shape)
    for axis, covariance, _ in sides:
        _update_average(covariance, tf.matmul(gradient, gradient, axis == 1, axis == 0), _DECAY)
    if sides:
        is_due = (step < _WARM_UP) | (step % _REFRESH_EVERY == 0)
        tf.cond(is_due, lambda: _refresh(square, sides), lambda: None)
    _update_average(momentum, gradient, _MOMENTUM)
    _update_average(square, tf.square(_rotated(gradient, sides)), _DECAY)
    change = _rotated(momentum, sides) / (tf.sqrt(square / (1 - _DECAY**step)) + _EPSILON)
    return _rotated(change, sides, back=True)


def _update_average(mean: Any, sample: tf.Tensor, decay: float) -> None:
    mean.assign_add((1 - decay) * (sample - mean))


def _rotated(matrix: tf.Tensor, sides: Sequence[_Side], back: bool = False) -> tf.Tensor:
    for axis, _, basis in sides:
        matrix = _along(axis, tf.transpose(basis) if back else basis, matrix)
    return matrix


def _along(axis: int, basis: tf.Tensor, matrix: tf.Tensor) -> tf.Tensor:
    return tf.matmul(matrix, basis) if axis else tf.matmul(basis, matrix, transpose_a=True)


def _refresh(square: Any, sides: Sequence[_Side]) -> None:
    for axis, covariance, basis in sides:
        # eigh fails on NaN, and a run that diverges is reported from its loss.
        _, vectors = tf.linalg.eigh(tf.where(tf.math.is_finite(covariance), covariance, 0.0))
        square.assign(_along(axis, tf.square(tf.matmul(basis, vectors, transpose_a=True)), square))
        basis.assign(vectors)
