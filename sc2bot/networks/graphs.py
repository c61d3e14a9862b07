"""Compiles a function once, and calls it with little overhead."""

from collections.abc import Callable, Sequence
from typing import Any

import tensorflow as tf


def graph_function(function: Callable[..., Any], signature: Sequence[Any], xla: bool) -> Callable[..., Any]:
    """`signature` has a nest of TensorSpecs for each argument.

    tf.function matches every leaf of nested arguments against the signature on each call, which takes
    longer than a small network does. A flat concrete function skips most of that.
    """
    signature = list(signature)

    def flat(*leaves: tf.Tensor) -> Any:
        return function(*tf.nest.pack_sequence_as(signature, leaves))

    specs = tf.nest.flatten(signature)
    concrete = tf.function(flat, jit_compile=xla, autograph=False).get_concrete_function(*specs)

    def call(*arguments: Any) -> Any:
        leaves = zip(tf.nest.flatten(arguments), specs, strict=True)
        return concrete(*(tf.constant(leaf, spec.dtype) for leaf, spec in leaves))

    return call
