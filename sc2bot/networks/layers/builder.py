"""Turns the layer lists of a config into Keras layers."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from sc2bot.envs.task import TaskSpec
from sc2bot.errors import UserError
from sc2bot.networks.layers.points import PointList, with_places
from sc2bot.networks.layers.polar import CircularConv, PolarGrid, selection_centre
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

    def __init__(self, spec: TaskSpec, settings: AgentSettings, seed: int) -> None:
        self._spec, self._settings = spec, settings
        self._seeds = np.random.default_rng(seed)
        self._weighted: list[keras.layers.Layer] = []
        self._parameters = 0
        self._polar: tuple[PolarGrid, Symbol] | None = None  # the latest polar layer's grid and bins
        self._points: tuple[PointList, Symbol] | None = None  # the latest points layer, and its cells
        self._shared: tuple[Symbol, Symbol] | None = None  # the latest shared layer's image and vector
        self._inputs = {
            name: keras.Input(each.shape, dtype=each.dtype.name, name=name)
            for name, each in spec.observations.items()
            if name != "available"
        }

    def output(self, x: Symbol, size: int, scale: float = 1.0) -> Symbol:
        """A linear layer, [B, size]."""
        return self._add_weights(
            keras.layers.Dense(size, kernel_initializer=self._small(scale)), self.vector(x)
        )

    def block(self, name: str, layers: Sequence[Layer], x: Symbol) -> Symbol:
        for position, layer in enumerate(layers, 1):
            try:
                if layer.kind not in ("dense", "planes") and len(x.shape) != 4:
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
        if layer.padding == "circular":
            if x.shape[1] != 1 or layer.stride != 1:
                raise UserError("circular padding needs a polar image and a stride of 1")
            around = CircularConv(layer.filters, layer.kernel, layer.dilation, **self._options(layer))
            return self._add_weights(around, x, layer.kernel)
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

    def _upsample_layer(self, layer: Layer, x: Symbol) -> Symbol:
        assert layer.filters
        blocks = self._add_weights(
            keras.layers.Dense(layer.filters * layer.stride**2, **self._options(layer)), x
        )
        return blocks if layer.stride == 1 else apply(lambda y: tf.nn.depth_to_space(y, layer.stride), blocks)

    def _pool_layer(self, layer: Layer, x: Symbol) -> Symbol:
        return keras.layers.MaxPooling2D(layer.stride, padding="same")(x)

    def _blur_layer(self, layer: Layer, x: Symbol) -> Symbol:
        def along(image: tf.Tensor, axis: int) -> tf.Tensor:
            padding = [(0, 0)] * 4
            padding[axis] = ((layer.kernel - 1) // 2, layer.kernel // 2)
            padded, size = tf.pad(image, padding), image.shape[axis]
            shifts = [(slice(None),) * axis + (slice(at, at + size),) for at in range(layer.kernel)]
            return tf.add_n([padded[shift] for shift in shifts]) / layer.kernel

        # A pooling layer would leave the padding out of its mean, and so brighten the edges.
        return apply(lambda image: along(along(image, 1), 2), x)

    def _global_pool_layer(self, layer: Layer, x: Symbol) -> Symbol:
        pooled = apply(lambda y: tf.concat([tf.reduce_mean(y, [1, 2]), tf.reduce_max(y, [1, 2])], 1), x)
        return self._with_counters(pooled)

    def _shared_layer(self, layer: Layer, x: Symbol) -> Symbol:
        self._shared = x, self._dense_layer(layer, x)
        return x

    def _context_layer(self, layer: Layer, x: Symbol) -> Symbol:
        summary = self._dense_layer(layer, self._global_pool_layer(layer, x))
        shift = self._add_weights(
            keras.layers.Dense(x.shape[-1], kernel_initializer=self._small(0.1)), summary
        )
        return apply(lambda image, row: image + row[:, None, None], x, shift)

    def _planes_layer(self, layer: Layer, x: Symbol) -> Symbol:
        if "screen" not in self._inputs:
            raise UserError("this task has no screen")
        _, height, width, _ = self._planes.shape
        if len(x.shape) == 2:
            x = apply(lambda row: tf.tile(row[:, None, None], [1, height, width, 1]), x)
        return keras.layers.Concatenate()([self._to_grid(x), self._planes])

    def _polar_layer(self, layer: Layer, x: Symbol) -> Symbol:
        assert layer.sectors and layer.rings
        centre = self._centre
        grid = PolarGrid(self._planes.shape[1], self._planes.shape[2], layer.sectors, layer.rings)
        bins = apply(grid.bins, centre)
        self._polar = grid, bins
        sums = apply(grid.gather, self._to_grid(x), bins)
        return apply(lambda y: y * tf.math.rsqrt(1 + tf.abs(y)), sums) if layer.squash else sums

    def _unpolar_layer(self, layer: Layer, x: Symbol) -> Symbol:
        assert layer.filters
        if self._polar is None or x.shape[1:3] != (1, self._polar[0].sectors):
            raise UserError("it needs a polar image")
        grid, bins = self._polar
        dense = keras.layers.Dense(
            layer.filters * (1 + grid.rings), kernel_initializer=self._initializer(layer)
        )
        return apply(grid.spread, self._add_weights(dense, x), bins)

    def _places_layer(self, layer: Layer, x: Symbol) -> Symbol:
        centre = self._centre
        return apply(with_places, self._to_grid(x), centre)

    def _points_layer(self, layer: Layer, x: Symbol) -> Symbol:
        assert layer.count
        if layer.count > math.prod(self._planes.shape[1:3]):
            raise UserError("its count is larger than the screen")
        points = PointList(self._planes.shape[1], self._planes.shape[2], layer.count)
        taken = apply(points.lit_cells, self._planes)
        self._points = points, taken
        return apply(points.gather, self._to_grid(x), taken, self._centre)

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

    @cached_property
    def _centre(self) -> Symbol:
        names, on_minimap = self._spec.plane_names, self._spec.minimap_plane_names
        if "selected" in names:
            newest = (self._spec.frames - 1) * len(names) + names.index("selected")
        elif "selected" in on_minimap:
            newest = on_minimap.index("selected") - len(on_minimap)
        else:
            raise UserError("it needs the plane 'selected' among screen_layers or minimap_layers")
        return apply(lambda planes: selection_centre(planes[..., newest]), self._planes)

    def _to_grid(self, x: Symbol) -> Symbol:
        return _resized(x, *self._planes.shape[1:3])

    def _with_counters(self, x: Symbol) -> Symbol:
        return keras.layers.Concatenate()([x, self._inputs["vector"]]) if "vector" in self._inputs else x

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
    """To the nearest pixel."""
    _, rows, columns, _ = image.shape
    if (rows, columns) == (height, width):
        return image
    ys = (2 * np.arange(height) + 1) * rows // (2 * height)
    xs = (2 * np.arange(width) + 1) * columns // (2 * width)
    return apply(lambda x: tf.gather(tf.gather(x, ys, axis=1), xs, axis=2), image)
