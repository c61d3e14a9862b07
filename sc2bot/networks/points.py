"""A layer that keeps only the screen's lit cells, and one stand-in for each part of the ground.

In a fight nine cells in ten are empty. A list of the others is an image [B, 1, rows, C], so 1 x 1
convolutions, context and global_pool work on it, at that much less cost.
"""

import numpy as np
import tensorflow as tf

from sc2bot.networks.polar import PolarGrid

_REACH = 8.0  # cells from the selection at which an offset reads as 1


class PointList:
    """`count` rows for lit cells, then one row for each bin of a polar grid around the selection."""

    def __init__(self, ground: PolarGrid, count: int) -> None:
        self._ground, self.height, self.width = ground, ground.height, ground.width
        self.count, self.rows = count, count + ground.sectors * ground.rings
        angles = 2 * np.pi * np.arange(ground.sectors) / ground.sectors
        bearings = np.stack([np.sin(angles), np.cos(angles)], 1)
        self._steps = (bearings[:, None] * ground.radii[:, None] / 2).reshape(-1, 2).astype(np.float32)

    def lit_cells(self, planes: tf.Tensor) -> tf.Tensor:
        """[B, H, W, C] to int32 [B, count]: the first cells, row by row, with any plane lit. Then H * W."""
        cells = self.height * self.width
        lit = tf.reshape(tf.reduce_max(planes, -1) > 0, [-1, cells])
        from_end, _ = tf.math.top_k(tf.where(lit, tf.range(cells, 0, -1, tf.float32), 0.0), self.count)
        return cells - tf.cast(from_end, tf.int32)

    def gather(self, image: tf.Tensor, taken: tf.Tensor, centre: tf.Tensor) -> tf.Tensor:
        """To [B, 1, rows, C + 5]: channels, place, offset and distance from `centre`. Spare rows are 0."""
        cells, centre = self.height * self.width, tf.cast(centre[:, None], tf.float32)
        real = taken < cells
        taken = tf.where(real, taken, 0)
        channels = tf.gather(tf.reshape(image, [-1, cells, image.shape[-1]]), taken, batch_dims=1)
        place = tf.cast(tf.stack([taken // self.width, taken % self.width], -1), tf.float32)
        lit = tf.where(real[..., None], tf.concat([channels, self._geometry(place, centre)], -1), 0.0)
        ground = tf.pad(self._geometry(centre + self._steps, centre), [(0, 0), (0, 0), (image.shape[-1], 0)])
        return tf.concat([lit, ground], 1)[:, None]

    def spread(self, values: tf.Tensor, taken: tf.Tensor, centre: tf.Tensor) -> tf.Tensor:
        """[B, 1, rows, F] to [B, F, H * W]. A cell without a row of its own gets that of its bin."""
        cells, games = self.height * self.width, tf.range(tf.shape(taken)[0])[:, None]
        own_row = tf.math.unsorted_segment_min(
            tf.broadcast_to(tf.range(self.count), tf.shape(taken)),
            games * (cells + 1) + taken,
            tf.size(games) * (cells + 1),
        )
        bins = self._ground.bins(centre) - games * (self.rows - self.count)
        row = games * self.rows + tf.minimum(tf.reshape(own_row, [-1, cells + 1])[:, :-1], self.count + bins)
        return tf.stack([tf.gather(tf.reshape(each, [-1]), row) for each in tf.unstack(values, axis=-1)], 1)

    def _geometry(self, place: tf.Tensor, centre: tf.Tensor) -> tf.Tensor:
        offset = (place - centre) / _REACH
        distance = tf.norm(offset, axis=-1, keepdims=True)
        return tf.concat([(2 * place + 1) / [self.height, self.width] - 1, offset, distance], -1)
