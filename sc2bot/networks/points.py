"""A layer that keeps only the screen's lit cells, and one stand-in for the ground in each direction.

In a fight nine cells in ten are empty. A list of the others is an image [B, 1, rows, C], so 1 x 1
convolutions, context and global_pool work on it, at that much less cost.
"""

import numpy as np
import tensorflow as tf

from sc2bot.networks.polar import PolarGrid

_REACH = 8.0  # cells from the selection at which an offset reads as 1


class PointList:
    """`count` rows for lit cells, then one row for each of `sectors` bearings from the selection."""

    def __init__(self, height: int, width: int, count: int, sectors: int) -> None:
        self.height, self.width, self.count, self.rows = height, width, count, count + sectors
        self._bearings = PolarGrid(height, width, sectors, rings=1)
        angles = 2 * np.pi * np.arange(sectors) / sectors
        self._steps = (np.stack([np.sin(angles), np.cos(angles)], 1) * _REACH / 2).astype(np.float32)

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
        """[B, 1, rows, F] to [B, F, H * W]. A cell without a row of its own gets that of its bearing."""
        cells, games = self.height * self.width, tf.range(tf.shape(taken)[0])[:, None]
        own_row = tf.math.unsorted_segment_min(
            tf.broadcast_to(tf.range(self.count), tf.shape(taken)),
            games * (cells + 1) + taken,
            tf.size(games) * (cells + 1),
        )
        bearing = self._bearings.bins(centre) - games * self._bearings.sectors
        row = games * self.rows + tf.minimum(
            tf.reshape(own_row, [-1, cells + 1])[:, :-1], self.count + bearing
        )
        return tf.stack([tf.gather(tf.reshape(each, [-1]), row) for each in tf.unstack(values, axis=-1)], 1)

    def _geometry(self, place: tf.Tensor, centre: tf.Tensor) -> tf.Tensor:
        offset = (place - centre) / _REACH
        distance = tf.norm(offset, axis=-1, keepdims=True)
        return tf.concat([(2 * place + 1) / [self.height, self.width] - 1, offset, distance], -1)
