"""Layers that see the screen from where the selected units stand, by bearing and distance.

Where a unit is a step after a click depends on the click's bearing and hardly on its distance, and what
is good in one direction is good in any other. A polar image is [B, 1, sectors, C], so a convolution
around it shares all that it learns between the directions, at a small part of a screen's cost.
"""

from typing import Any

import keras
import numpy as np
import tensorflow as tf

_FIRST_EDGE = 1.5  # pixels
_RING_SHARE = 0.25  # of a cell's output that comes from its own ring, beside what its whole sector gives


def selection_centre(plane: tf.Tensor) -> tf.Tensor:
    """[B, H, W] to int32 [B, 2]: the (y, x) of the plane's centre of mass, or of the screen if empty."""
    centres = []
    for profile in (tf.reduce_sum(plane, 2), tf.reduce_sum(plane, 1)):
        size = profile.shape[1]
        mass = tf.reduce_sum(profile, 1)
        moment = tf.reduce_sum(profile * tf.range(size, dtype=tf.float32), 1)
        centres.append(tf.where(mass > 0, tf.round(moment / tf.maximum(mass, 1e-6)), float(size // 2)))
    return tf.cast(tf.stack(centres, 1), tf.int32)


class PolarGrid:
    """Equal sectors, and rings that widen geometrically to the screen's far corner."""

    def __init__(self, height: int, width: int, sectors: int, rings: int) -> None:
        self.height, self.width, self.sectors, self.rings = height, width, sectors, rings
        dy, dx = np.mgrid[1 - height : height, 1 - width : width]
        edges = np.geomspace(_FIRST_EDGE, np.hypot(height, width), rings)[:-1]
        sector = np.round(np.arctan2(dy, dx) / (2 * np.pi) * sectors).astype(int) % sectors
        self._bin_of_offset = (sector * rings + np.digitize(np.hypot(dy, dx), edges)).astype(np.int32)
        areas = np.bincount(self._bin_of_offset.ravel(), minlength=sectors * rings).reshape(sectors, rings)
        self._cell_shares = (0.5 / np.maximum(areas, 1)).astype(np.float32)

    def bins(self, centre: tf.Tensor) -> tf.Tensor:
        """int32 [B, H * W]: each cell's bin, numbered through the whole batch."""
        span = 2 * self.width - 1
        cells = (np.arange(self.height)[:, None] * span + np.arange(self.width)).ravel().astype(np.int32)
        corner = (self.height - 1 - centre[:, :1]) * span + self.width - 1 - centre[:, 1:]
        first = tf.range(tf.shape(centre)[0])[:, None] * (self.sectors * self.rings)
        return first + tf.gather(self._bin_of_offset.ravel(), corner + cells)

    def gather(self, image: tf.Tensor, bins: tf.Tensor) -> tf.Tensor:
        """[B, H, W, C] to [B, 1, sectors, rings * (C + 1)]: sums, and each bin's part on the screen."""
        bins, count = tf.reshape(bins, [-1]), tf.shape(image)[0] * self.sectors * self.rings
        # XLA scatters flat arrays about twice as fast as rows.
        planes = [tf.reshape(plane, [-1]) for plane in tf.unstack(image, axis=-1)]
        *sums, covered = (
            tf.reshape(tf.math.unsorted_segment_sum(plane, bins, count), [-1, 1, self.sectors, self.rings])
            for plane in (*planes, tf.ones_like(planes[0]))
        )
        return tf.concat([*sums, covered * self._cell_shares], -1)

    def spread(self, polar: tf.Tensor, bins: tf.Tensor) -> tf.Tensor:
        """[B, 1, sectors, (1 + rings) * F] to [B, H, W, F]."""
        filters = polar.shape[-1] // (1 + self.rings)
        parts = tf.reshape(polar, [-1, self.sectors, 1 + self.rings, filters])
        values = tf.reshape(parts[:, :, :1] + _RING_SHARE * parts[:, :, 1:], [-1, filters])
        return tf.reshape(tf.gather(values, tf.reshape(bins, [-1])), [-1, self.height, self.width, filters])


class CircularConv(keras.layers.Layer):
    """A convolution around a polar image. The kernel is [taps * C, filters].

    Multiplying first and turning afterwards spares XLA a slow gather of each sector's neighbours.
    """

    def __init__(
        self, filters: int | None, taps: int, dilation: int, activation: str, kernel_initializer: Any
    ) -> None:
        super().__init__()
        self.filters, self._initializer = filters, kernel_initializer
        self._activation = keras.activations.get(activation)
        self._turns = [(tap - taps // 2) * dilation for tap in range(taps)]

    def build(self, shape: tuple[int, ...]) -> None:
        self.kernel = self.add_weight((len(self._turns) * shape[-1], self.filters), self._initializer)
        self.bias = self.add_weight((self.filters,), "zeros")

    def call(self, polar: tf.Tensor) -> tf.Tensor:
        total = self.bias
        for turn, weights in zip(self._turns, tf.split(self.kernel, len(self._turns)), strict=True):
            part, cut = tf.tensordot(polar, weights, 1), turn % polar.shape[2]
            total = total + tf.concat([part[:, :, cut:], part[:, :, :cut]], 2)
        return self._activation(total)
