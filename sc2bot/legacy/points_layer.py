"""Layers that treat cells as points: each knows where it is, and the empty ones can be left out.

In a fight nine cells in ten are empty. A list of the others is an image [B, 1, rows, C], so 1 x 1
convolutions, context and global_pool work on it, at that much less cost.
"""

import numpy as np
import tensorflow as tf

_REACH = 8.0  # cells from the selection at which an offset reads as 1


def with_places(image: tf.Tensor, centre: tf.Tensor) -> tf.Tensor:
    """[B, H, W, C] to [B, H, W, C + 5]: adds each cell's place, and its offset and distance from `centre`."""
    _, height, width, _ = image.shape
    cells = np.indices((height, width), np.float32).reshape(2, -1).T[None]
    places = _places(tf.tile(cells, [tf.shape(image)[0], 1, 1]), centre, height, width)
    return tf.concat([image, tf.reshape(places, [-1, height, width, 5])], -1)


def _places(cells: tf.Tensor, centre: tf.Tensor, height: int, width: int) -> tf.Tensor:
    offset = (cells - tf.cast(centre[:, None], tf.float32)) / _REACH
    distance = tf.norm(offset, axis=-1, keepdims=True)
    return tf.concat([(2 * cells + 1) / [height, width] - 1, offset, distance], -1)


class PointList:
    """`count` rows for lit cells, then a row of zeros that stands for all the other cells."""

    def __init__(self, height: int, width: int, count: int) -> None:
        self.height, self.width, self.count, self.rows = height, width, count, count + 1

    def lit_cells(self, planes: tf.Tensor) -> tf.Tensor:
        """[B, H, W, C] to int32 [B, count]: the first cells, row by row, with any plane lit. Then H * W."""
        cells = self.height * self.width
        lit = tf.reshape(tf.reduce_max(planes, -1) > 0, [-1, cells])
        from_end, _ = tf.math.top_k(tf.where(lit, tf.range(cells, 0, -1, tf.float32), 0.0), self.count)
        return cells - tf.cast(from_end, tf.int32)

    def gather(self, image: tf.Tensor, taken: tf.Tensor, centre: tf.Tensor) -> tf.Tensor:
        """To [B, 1, rows, C + 5], with the channels of `with_places`. Spare rows are 0."""
        cells = self.height * self.width
        real = taken < cells
        taken = tf.where(real, taken, 0)
        channels = tf.gather(tf.reshape(image, [-1, cells, image.shape[-1]]), taken, batch_dims=1)
        place = tf.cast(tf.stack([taken // self.width, taken % self.width], -1), tf.float32)
        rows = tf.concat([channels, _places(place, centre, self.height, self.width)], -1)
        return tf.pad(tf.where(real[..., None], rows, 0.0), [(0, 0), (0, 1), (0, 0)])[:, None]

    def spread(self, values: tf.Tensor, taken: tf.Tensor) -> tf.Tensor:
        """[B, 1, rows, F] to [B, F, H * W]."""
        cells, games = self.height * self.width, tf.range(tf.shape(taken)[0])[:, None]
        own_row = tf.math.unsorted_segment_min(
            tf.broadcast_to(tf.range(self.count), tf.shape(taken)),
            games * (cells + 1) + taken,
            tf.size(games) * (cells + 1),
        )
        row = games * self.rows + tf.minimum(tf.reshape(own_row, [-1, cells + 1])[:, :-1], self.count)
        return tf.stack([tf.gather(tf.reshape(each, [-1]), row) for each in tf.unstack(values, axis=-1)], 1)
