"""Keras's Dense and Conv2D, with the same weights and results, computed as plain matrix products.

On a CPU, XLA's own convolution is slower than these, and Keras's Dense is slow to compile for an image.
"""

import keras
import tensorflow as tf


class Dense(keras.layers.Dense):
    def call(self, features: tf.Tensor) -> tf.Tensor:
        return self.activation(_product(features, self.kernel) + self.bias)


class Conv2D(keras.layers.Conv2D):
    """For a square kernel and "same" padding, with a stride of 1 or of the kernel's size.

    With the larger stride, only the bottom and the right are padded, so the blocks start at the corner.
    """

    def convolution_op(self, image: tf.Tensor, kernel: tf.Tensor) -> tf.Tensor:
        size, (_, height, width, channels) = self.kernel_size[0], image.shape
        if self.strides[0] > 1:
            image = tf.pad(image, [[0, 0], [0, -height % size], [0, -width % size], [0, 0]])
            rows = tf.reshape(
                image, [-1, image.shape[1] // size, size, image.shape[2] // size, size * channels]
            )
            return _product(tf.concat(tf.unstack(rows, axis=2), -1), tf.reshape(kernel, [-1, self.filters]))
        # Each row of the kernel is applied to every row of the image, and the results are added, shifted.
        padded = tf.pad(image, [[0, 0], [0, 0], [size // 2] * 2, [0, 0]])
        windows = tf.concat([padded[:, :, x : x + width] for x in range(size)], -1)
        by_row = _product(windows, tf.concat(tf.unstack(tf.reshape(kernel, [size, -1, self.filters])), 1))
        by_row = tf.split(tf.pad(by_row, [[0, 0], [size // 2] * 2, [0, 0], [0, 0]]), size, -1)
        return tf.add_n([each[:, y : y + height] for y, each in enumerate(by_row)])


def _product(features: tf.Tensor, matrix: tf.Tensor) -> tf.Tensor:
    """[B, ..., K] and [K, N] to [B, ..., N]."""
    flat = tf.reshape(features, [-1, features.shape[-1]]) @ matrix
    return tf.reshape(flat, [-1, *features.shape[1:-1], matrix.shape[-1]])
