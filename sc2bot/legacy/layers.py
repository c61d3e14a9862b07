"""The layer kinds that only earlier releases had."""

import math
from functools import cached_property
from typing import Any

import keras
import tensorflow as tf

from sc2bot.envs.minigame.actions import ActionCodec
from sc2bot.errors import UserError
from sc2bot.legacy.points_layer import PointList, with_places
from sc2bot.legacy.polar_layer import CircularConv, PolarGrid, selection_centre
from sc2bot.legacy.settings import LegacyLayer
from sc2bot.networks.builder import NetworkBuilder
from sc2bot.networks.layers import Symbol, apply


class LegacyNetworkBuilder(NetworkBuilder):
    _TAKE_VECTORS = ("dense", "planes")
    _polar: tuple[PolarGrid, Symbol] | None = None  # the latest polar layer's grid and bins
    _points: tuple[PointList, Symbol] | None = None  # the latest points layer, and its cells

    def _map_head(self, cells: Symbol, codec: ActionCodec, scale: float) -> Symbol:
        if not (self._points and cells.shape[1:3] == (1, self._points[0].rows)):
            return super()._map_head(cells, codec, scale)
        return apply(self._points[0].spread, self._linear(cells, codec.spatial_size, scale), self._points[1])

    def _conv_layer(self, layer: Any, x: Symbol) -> Symbol:
        if layer.padding == "circular":
            if x.shape[1] != 1 or layer.stride != 1:
                raise UserError("circular padding needs a polar image and a stride of 1")
            around = CircularConv(layer.filters, layer.kernel, layer.dilation, **self._options(layer))
            return self._add_weights(around, x, layer.kernel)
        return super()._conv_layer(layer, x)

    def _upsample_layer(self, layer: LegacyLayer, x: Symbol) -> Symbol:
        assert layer.filters
        blocks = self._add_weights(
            keras.layers.Dense(layer.filters * layer.stride**2, **self._options(layer)), x
        )
        return blocks if layer.stride == 1 else apply(lambda y: tf.nn.depth_to_space(y, layer.stride), blocks)

    def _blur_layer(self, layer: LegacyLayer, x: Symbol) -> Symbol:
        def along(image: tf.Tensor, axis: int) -> tf.Tensor:
            padding = [(0, 0)] * 4
            padding[axis] = ((layer.kernel - 1) // 2, layer.kernel // 2)
            padded, size = tf.pad(image, padding), image.shape[axis]
            shifts = [(slice(None),) * axis + (slice(at, at + size),) for at in range(layer.kernel)]
            return tf.add_n([padded[shift] for shift in shifts]) / layer.kernel

        # A pooling layer would leave the padding out of its mean, and so brighten the edges.
        return apply(lambda image: along(along(image, 1), 2), x)

    def _context_layer(self, layer: LegacyLayer, x: Symbol) -> Symbol:
        summary = self._dense_layer(layer, self._global_pool_layer(layer, x))
        shift = self._add_weights(
            keras.layers.Dense(x.shape[-1], kernel_initializer=self._small(0.1)), summary
        )
        return apply(lambda image, row: image + row[:, None, None], x, shift)

    def _planes_layer(self, layer: LegacyLayer, x: Symbol) -> Symbol:
        if "screen" not in self._inputs:
            raise UserError("this task has no screen")
        _, height, width, _ = self._planes.shape
        if len(x.shape) == 2:
            x = apply(lambda row: tf.tile(row[:, None, None], [1, height, width, 1]), x)
        return keras.layers.Concatenate()([self._to_grid(x), self._planes])

    def _polar_layer(self, layer: LegacyLayer, x: Symbol) -> Symbol:
        assert layer.sectors and layer.rings
        centre = self._centre
        grid = PolarGrid(self._planes.shape[1], self._planes.shape[2], layer.sectors, layer.rings)
        bins = apply(grid.bins, centre)
        self._polar = grid, bins
        sums = apply(grid.gather, self._to_grid(x), bins)
        return apply(lambda y: y * tf.math.rsqrt(1 + tf.abs(y)), sums) if layer.squash else sums

    def _unpolar_layer(self, layer: LegacyLayer, x: Symbol) -> Symbol:
        assert layer.filters
        if self._polar is None or x.shape[1:3] != (1, self._polar[0].sectors):
            raise UserError("it needs a polar image")
        grid, bins = self._polar
        dense = keras.layers.Dense(
            layer.filters * (1 + grid.rings), kernel_initializer=self._initializer(layer)
        )
        return apply(grid.spread, self._add_weights(dense, x), bins)

    def _places_layer(self, layer: LegacyLayer, x: Symbol) -> Symbol:
        centre = self._centre
        return apply(with_places, self._to_grid(x), centre)

    def _points_layer(self, layer: LegacyLayer, x: Symbol) -> Symbol:
        assert layer.count
        if layer.count > math.prod(self._planes.shape[1:3]):
            raise UserError("its count is larger than the screen")
        points = PointList(self._planes.shape[1], self._planes.shape[2], layer.count)
        taken = apply(points.lit_cells, self._planes)
        self._points = points, taken
        return apply(points.gather, self._to_grid(x), taken, self._centre)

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
