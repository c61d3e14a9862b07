"""Layers that see the screen from where the selected units stand."""

import keras
import numpy as np
import tensorflow as tf

_HARMONICS = 4
_RINGS = (1.0, 2.0, 4.0)  # pixels


def selection_centre(plane: tf.Tensor) -> tf.Tensor:
    """[B, H, W] to int32 [B, 2]: the (y, x) of the plane's centre of mass, or of the screen if empty."""
    centres = []
    for profile in (tf.reduce_sum(plane, 2), tf.reduce_sum(plane, 1)):
        size = profile.shape[1]
        mass = tf.reduce_sum(profile, 1)
        moment = tf.reduce_sum(profile * tf.range(size, dtype=tf.float32), 1)
        centres.append(tf.where(mass > 0, tf.round(moment / tf.maximum(mass, 1e-6)), float(size // 2)))
    return tf.cast(tf.stack(centres, 1), tf.int32)


class Around(keras.layers.Layer):
    """The square around a centre, flattened, then a flag for each of its rows and columns off the screen."""

    def __init__(self, radius: int, screen_size: tuple[int, int]) -> None:
        super().__init__()
        self._radius, self._screen_size = radius, screen_size

    def call(self, image: tf.Tensor, centre: tf.Tensor) -> tf.Tensor:
        _, height, width, channels = image.shape
        radius = self._radius
        # After a strided layer the image is smaller than the screen.
        centre = centre * [height, width] // self._screen_size
        padded = tf.pad(image, [[0, 0], [radius, radius], [radius, radius], [0, 0]])
        rows, columns = (centre[:, axis, None] + tf.range(2 * radius + 1) for axis in (0, 1))
        square = tf.gather(tf.gather(padded, rows, axis=1, batch_dims=1), columns, axis=2, batch_dims=1)
        off_rows = tf.cast((rows < radius) | (rows >= height + radius), tf.float32)
        off_columns = tf.cast((columns < radius) | (columns >= width + radius), tf.float32)
        flat = tf.reshape(square, [-1, (2 * radius + 1) ** 2 * channels])
        return tf.concat([flat, off_rows, off_columns], 1)


class Bearings(keras.layers.Layer):
    """Spreads coefficients over the grid, as smooth functions of each cell's bearing from a centre.

    Where a unit is a step after a click depends on the click's direction and hardly on its distance.
    So what is learned about one cell holds for all the cells that lie the same way.
    """

    SIZE = 2 * _HARMONICS + len(_RINGS) + 1

    def __init__(self, height: int, width: int) -> None:
        super().__init__()
        self._height, self._width = height, width

    def call(self, coefficients: tf.Tensor, centre: tf.Tensor) -> tf.Tensor:
        cells = np.mgrid[: self._height, : self._width].reshape(2, -1).astype(np.float32)
        dy, dx = (cells[axis] - tf.cast(centre[:, axis, None], tf.float32) for axis in (0, 1))
        squared = dy**2 + dx**2
        inverse = tf.math.rsqrt(tf.maximum(squared, 1.0))
        cos, sin = dx * inverse, dy * inverse
        basis = [tf.ones_like(squared), *(1 / (1 + squared / ring**2) for ring in _RINGS)]
        cos_k, sin_k = cos, sin
        for k in range(1, _HARMONICS + 1):
            basis += [cos_k / k, sin_k / k]
            cos_k, sin_k = cos_k * cos - sin_k * sin, sin_k * cos + cos_k * sin
        filters = coefficients.shape[1] // self.SIZE
        field = tf.matmul(tf.reshape(coefficients, [-1, filters, self.SIZE]), tf.stack(basis, 1))
        return tf.reshape(tf.transpose(field, [0, 2, 1]), [-1, self._height, self._width, filters])
