"""Turns the layer lists of a config into Keras layers."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from sc2bot.envs.task import MASKS, TaskSpec
from sc2bot.errors import UserError
from sc2bot.settings.network import AgentSettings, Layer

MAX_PARAMETERS = 50_000_000
MAX_FEATURES = 2**22  # in one layer's output for one observation

Symbol = Any  # a KerasTensor: an image [B, H, W, C] or a vector [B, D]


class _Apply(keras.layers.Layer):
    """A TensorFlow function as a layer. Models are always built from settings, never loaded."""

    def __init__(self, function: Callable[..., tf.Tensor]) -> None:
        super().__init__()
        self._function = function

    def call(self, inputs: Sequence[tf.Tensor]) -> tf.Tensor:
        return self._function(*inputs)


def apply(function: Callable[..., tf.Tensor], *inputs: Symbol) -> Symbol:
    return _Apply(function)(list(inputs))


class LayerBuilder:
    """Applies lists of layers to an observation, and keeps their weights in order."""

    _TAKE_VECTORS: tuple[str, ...] = ("dense",)

    def __init__(self, spec: TaskSpec, settings: AgentSettings, seed: int) -> None:
        self._spec, self._settings = spec, settings
        self._seeds = np.random.default_rng(seed)
        self._weighted: list[keras.layers.Layer] = []
        self._parameters = 0
        self._shared: tuple[Symbol, Symbol] | None = None  # the latest shared layer's image and vector
        self._inputs = {
            name: keras.Input(each.shape, dtype=each.dtype.name, name=name)
            for name, each in spec.observations.items()
            if name not in MASKS
        }

    def output(self, x: Symbol, size: int, scale: float = 1.0) -> Symbol:
        """A linear layer, [B, size]."""
        return self._linear(self.vector(x), size, scale)

    def block(self, name: str, layers: Sequence[Layer], x: Symbol) -> Symbol:
        for position, layer in enumerate(layers, 1):
            try:
                if layer.kind not in self._TAKE_VECTORS and len(x.shape) != 4:
                    raise UserError("it needs an image, and its input is a vector")
                y = getattr(self, f"_{layer.kind}_layer")(layer, x)
                if not 0 < math.prod(y.shape[1:]) <= MAX_FEATURES:
                    raise UserError(f"its output {y.shape[1:]} must hold from 1 to {MAX_FEATURES:,} values")
                if layer.residual and y.shape != x.shape:
                    raise UserError(f"a residual layer must keep its input's shape, {x.shape[1:]}")
            except UserError as error:
                raise UserError(f"Layer {position} of {name} ({layer.kind}) does not fit: {error}.") from None
            x = x + y if layer.residual else y
        return x

    def vector(self, x: Symbol) -> Symbol:
        """`x` if it is a vector. An image is flattened, and the counters join it there."""
        if self._shared and x is self._shared[0]:
            return self._shared[1]
        return x if len(x.shape) == 2 else self._with_counters(keras.layers.Flatten()(x))

    def _conv_layer(self, layer: Layer, x: Symbol) -> Symbol:
        if layer.padding == "valid" and (layer.kernel - 1) * layer.dilation >= min(x.shape[1:3]):
            raise UserError(f"its kernel is larger than its input, {x.shape[1:3]}")
        if layer.kernel == layer.stride == 1:
            return self._add_weights(keras.layers.Dense(layer.filters, **self._options(layer)), x)
        conv = keras.layers.Conv2D(
            layer.filters,
            layer.kernel,
            layer.stride,
            layer.padding,
            dilation_rate=layer.dilation,
            **self._options(layer),
        )
        return self._add_weights(conv, x, layer.kernel**2)

    def _dense_layer(self, layer: Layer, x: Symbol) -> Symbol:
        return self._add_weights(keras.layers.Dense(layer.units, **self._options(layer)), self.vector(x))

    def _pool_layer(self, layer: Layer, x: Symbol) -> Symbol:
        return keras.layers.MaxPooling2D(layer.stride, padding="same")(x)

    def _global_pool_layer(self, layer: Layer, x: Symbol) -> Symbol:
        pooled = apply(lambda y: tf.concat([tf.reduce_mean(y, [1, 2]), tf.reduce_max(y, [1, 2])], 1), x)
        return self._with_counters(pooled)

    def _shared_layer(self, layer: Layer, x: Symbol) -> Symbol:
        self._shared = x, self._dense_layer(layer, x)
        return x

    @cached_property
    def _planes(self) -> Symbol:
        """The screen from 0 to 1, with the minimap stretched over it as more planes."""
        planes = [
            apply(lambda image: tf.cast(image, tf.float32) * (1 / 255), self._inputs[name])
            for name in ("screen", "minimap")
            if name in self._inputs
        ]
        if len(planes) == 1:
            return planes[0]
        return keras.layers.Concatenate()([planes[0], _resized(planes[1], *planes[0].shape[1:3])])

    def _to_grid(self, x: Symbol) -> Symbol:
        return _resized(x, *self._planes.shape[1:3])

    def _with_counters(self, x: Symbol) -> Symbol:
        return keras.layers.Concatenate()([x, self._inputs["vector"]]) if "vector" in self._inputs else x

    def _linear(self, x: Symbol, size: int, scale: float) -> Symbol:
        """A head's last layer, over a vector or over each cell of an image."""
        try:
            return self._add_weights(keras.layers.Dense(size, kernel_initializer=self._small(scale)), x)
        except UserError as error:
            raise UserError(f"The output layer does not fit: {error}.") from None

    def _add_weights(self, layer: keras.layers.Layer, x: Symbol, taps: int = 1) -> Symbol:
        self._parameters += x.shape[-1] * taps * (getattr(layer, "units", None) or layer.filters)
        if self._parameters > MAX_PARAMETERS:
            raise UserError(f"the network has more than the limit of {MAX_PARAMETERS:,} weights")
        self._weighted.append(layer)
        return layer(x)

    def _options(self, layer: Layer) -> dict[str, Any]:
        return {"activation": layer.activation, "kernel_initializer": self._initializer(layer)}

    def _initializer(self, layer: Layer) -> keras.Initializer:
        config = {"seed": self._seed()} | (
            {"gain": math.sqrt(2)} if layer.initializer == "orthogonal" else {}
        )
        return type(keras.initializers.get(layer.initializer))(**config)

    def _small(self, scale: float) -> keras.Initializer:
        return keras.initializers.VarianceScaling(scale**2, distribution="uniform", seed=self._seed())

    def _seed(self) -> int:
        return int(self._seeds.integers(1, 2**31 - 1))


def _resized(image: Symbol, height: int, width: int) -> Symbol:
    """Resize the image by nearest-neighbour sampling."""
    _, rows, columns, _ = image.shape
    if (rows, columns) == (height, width):
        return image
    ys = (2 * np.arange(height) + 1) * rows // (2 * height)
    xs = (2 * np.arange(width) + 1) * columns // (2 * width)
    return apply(lambda x: tf.gather(tf.gather(x, ys, axis=1), xs, axis=2), image)
