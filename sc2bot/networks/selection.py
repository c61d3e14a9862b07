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
    """The square of the given radius around a centre, with one more plane that is 1 off the screen."""

    def __init__(self, radius: int, screen_size: tuple[int, int]) -> None:
        super().__init__()
        self._radius, self._screen_size = radius, screen_size

    def call(self, image: tf.Tensor, centre: tf.Tensor) -> tf.Tensor:
        _, height, width, channels = image.shape
        offsets = tf.range(-self._radius, self._radius + 1)
        # After a strided layer the image is smaller than the screen.
        centre = centre * [height, width] // self._screen_size
        rows = tf.one_hot(centre[:, :1] + offsets, height)
        columns = tf.one_hot(centre[:, 1:] + offsets, width)
        # Two small matrix products are quicker than a gather, and fill the outside with zeros.
        strip = tf.matmul(rows, tf.reshape(image, [-1, height, width * channels]))
        square = tf.einsum(
            "bxw,bywc->byxc", columns, tf.reshape(strip, [-1, 2 * self._radius + 1, width, channels])
        )
        inside = tf.reduce_sum(rows, 2)[:, :, None] * tf.reduce_sum(columns, 2)[:, None, :]
        return tf.concat([square, 1 - inside[..., None]], -1)


class Bearings(keras.layers.Layer):
    """Spreads coefficients over the grid, as smooth functions of each cell's bearing from a centre.

    Where a unit is a step after a click depends on the click's direction and hardly on its distance.
    So what is learned about one cell holds for all the cells that lie the same way.
    """

    SIZE = 2 * _HARMONICS + len(_RINGS) + 1

    def __init__(self, height: int, width: int) -> None:
        super().__init__()
        self._height, self._width = height, width
        dy, dx = np.mgrid[1 - height : height, 1 - width : width]
        distance, angle = np.hypot(dy, dx), np.arctan2(dy, dx)
        waves = [wave(k * angle) / k for k in range(1, _HARMONICS + 1) for wave in (np.cos, np.sin)]
        rings = [np.exp(-((distance / ring) ** 2)) for ring in _RINGS]
        basis = [*(wave * (distance > 0) for wave in waves), *rings, np.ones_like(distance)]
        self._basis = np.stack(basis, -1).astype(np.float32)

    def call(self, coefficients: tf.Tensor, centre: tf.Tensor) -> tf.Tensor:
        height, width = self._height, self._width
        filters = coefficients.shape[1] // self.SIZE
        # The whole field of offsets, from which each sample cuts the part that its screen covers.
        field = tf.matmul(
            tf.reshape(coefficients, [-1, self.SIZE]), self._basis.reshape(-1, self.SIZE), transpose_b=True
        )
        field = tf.reshape(field, [-1, filters, 2 * height - 1, 2 * width - 1])
        rows = tf.one_hot(tf.range(height) - centre[:, :1] + height - 1, 2 * height - 1)
        columns = tf.one_hot(tf.range(width) - centre[:, 1:] + width - 1, 2 * width - 1)
        return tf.einsum("bfyv,bxv->byxf", tf.einsum("byu,bfuv->bfyv", rows, field), columns)
