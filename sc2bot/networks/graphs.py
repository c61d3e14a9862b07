"""Compiles a function once, and calls it with little overhead."""

from collections.abc import Callable, Sequence
from typing import Any

import tensorflow as tf

from sc2bot.envs.task import TaskSpec
from sc2bot.networks.devices import has_xla


def input_signature(spec: TaskSpec, batch: tuple[int | None, ...] = (None,)) -> dict[str, tf.TensorSpec]:
    """Return the TensorSpecs of an Observation whose arrays begin with the axes `batch`."""
    return {
        name: tf.TensorSpec((*batch, *each.shape), each.dtype) for name, each in spec.observations.items()
    }


def graph_function(function: Callable[..., Any], signature: Sequence[Any], xla: bool) -> Callable[..., Any]:
    """`signature` has a nest of TensorSpecs for each argument.

    tf.function matches every leaf of nested arguments against the signature on each call, which takes
    longer than a small network does, and holds the GIL. Calling the traced function itself skips that.
    """
    signature = list(signature)

    def flat(*leaves: tf.Tensor) -> Any:
        return function(*tf.nest.pack_sequence_as(signature, leaves))

    specs = tf.nest.flatten(signature)
    concrete = tf.function(flat, jit_compile=xla and has_xla(), autograph=False).get_concrete_function(*specs)
    captured, outputs = concrete.captured_inputs, concrete.structured_outputs

    def call(*arguments: Any) -> Any:
        leaves = zip(tf.nest.flatten(arguments), specs, strict=True)
        results = concrete.inference_fn.call_flat(
            *(tf.constant(x, spec.dtype) for x, spec in leaves), *captured
        )
        return tf.nest.pack_sequence_as(outputs, results)

    return call


def gradients_of(tape: tf.GradientTape, loss: tf.Tensor, variables: Sequence[Any]) -> list[tf.Tensor]:
    """Return gradients, with zeros for unused variables: `unconnected_gradients` fails on Keras's."""
    pairs = zip(tape.gradient(loss, variables), variables, strict=True)
    return [tf.zeros(variable.shape) if gradient is None else gradient for gradient, variable in pairs]
