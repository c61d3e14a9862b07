"""A network that is given as a Keras model, checked against its task."""

import contextlib
import random
import weakref
from collections.abc import Callable, Iterator
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from sc2bot.envs.task import TaskSpec
from sc2bot.errors import UserError
from sc2bot.networks.network import Network

_TRIAL_BATCH = 2
_IN_USE: weakref.WeakSet[keras.Model] = weakref.WeakSet()


def from_keras_model(
    spec: TaskSpec, build: Callable[[TaskSpec], Any], seed: int, with_value: bool
) -> Network:
    """Wrap a model to return [B, actions], and a value [B] if `with_value` is set and the model has one."""
    with _seeded(seed):
        model, heads, inputs = _build_model(spec, build)
        has_value = _trial_call(heads, spec)[1] is not None
    if model.non_trainable_weights:
        raise UserError(
            "network must have only trainable weights, and so no frozen layer or BatchNormalization."
        )

    def call(observation: dict[str, Any]) -> tuple[tf.Tensor, tf.Tensor | None]:
        actions, value = heads(observation)
        return actions, value if with_value else None

    network = Network(model, model.trainable_weights, call, with_value and has_value)
    network.sees_clock = "history" in inputs
    return network


@contextlib.contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """Seed the global generators that Keras draws initial weights from, and restore them afterwards."""
    python_state, numpy_state = random.getstate(), np.random.get_state()
    keras.utils.set_random_seed(seed % 2**32)
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


def _build_model(
    spec: TaskSpec, build: Callable[[TaskSpec], Any]
) -> tuple[keras.Model, Callable[..., Any], list[str]]:
    """The model, a function that calls it on an observation, and the names of the arrays that it is given."""
    if isinstance(build, keras.Model):
        raise UserError("network should be a function that builds the model from a spec; got a model.")
    model = build(spec)
    if not isinstance(model, keras.Model):
        raise UserError(f"network must give a Keras model; it gave {type(model).__name__}.")
    if model in _IN_USE:  # otherwise the target network would be the online network itself
        raise UserError("network must build a new model at each call; it gave the same one again.")
    _IN_USE.add(model)
    names = [name for name in spec.observations if name != "available"]
    # A functional model takes only the inputs that it declares.
    declared = getattr(model, "input", None)
    if isinstance(declared, dict) and declared.keys() <= set(names):
        names = list(declared)
    takes_array = isinstance(model, keras.Sequential) or isinstance(declared, keras.KerasTensor)
    first = declared.name if declared is not None and getattr(declared, "name", "") in names else names[0]

    def heads(observation: dict[str, Any]) -> tuple[tf.Tensor, tf.Tensor | None]:
        outputs = model(observation[first] if takes_array else {name: observation[name] for name in names})
        is_pair = isinstance(outputs, list | tuple) and len(outputs) == 2
        return (outputs[0], tf.reshape(outputs[1], [-1])) if is_pair else (outputs, None)

    return model, heads, [first] if takes_array else names


def _trial_call(heads: Callable[..., Any], spec: TaskSpec) -> tuple[tf.Tensor, tf.Tensor | None]:
    shapes = {name: each for name, each in spec.observations.items() if name != "available"}
    try:
        actions, value = heads(
            {name: np.zeros((_TRIAL_BATCH, *shape), dtype) for name, (shape, dtype) in shapes.items()}
        )
    except (ValueError, TypeError, KeyError, tf.errors.InvalidArgumentError) as error:
        offered = ", ".join(f"{name} {each.shape}" for name, each in shapes.items())
        raise UserError(f"network's model must take a dict of {offered}. It said: {error!s:.400}") from None
    size = spec.action_size
    if not tf.is_tensor(actions) or tuple(actions.shape) != (_TRIAL_BATCH, size):
        got = f"shape {tuple(actions.shape)}" if tf.is_tensor(actions) else f"a {type(actions).__name__}"
        raise UserError(
            f"network's model must give the shape (batch, {size}); "
            f"for a batch of {_TRIAL_BATCH} it gave {got}."
        )
    if any(each is not None and each.dtype != tf.float32 for each in (actions, value)):
        raise UserError("network's model must give float32 outputs.")
    if value is not None and value.shape != (_TRIAL_BATCH,):
        raise UserError("network's model must give one value for each state, as its second output.")
    return actions, value
