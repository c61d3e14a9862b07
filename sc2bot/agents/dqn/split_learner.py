"""An update whose batch is split over several devices."""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from sc2bot.agents.dqn.learner import Learner, Update, batch_signature
from sc2bot.agents.dqn.replay_buffer import Batch
from sc2bot.cores import even_parts
from sc2bot.envs.task import TaskSpec
from sc2bot.errors import UserError
from sc2bot.networks.graphs import graph_function


class SplitLearner:
    """Each device computes the gradients of its part of the batch. Their mean is clipped and applied once.

    The weights and the optimiser stay the Learner's own, so acting and checkpoints do not change.
    """

    def __init__(self, learner: Learner, spec: TaskSpec, batch_size: int, devices: Sequence[str]) -> None:
        if batch_size < len(devices):
            raise UserError(f"batch_size ({batch_size}) must be at least --devices ({len(devices)}).")
        self._learner, self._batch_size = learner, batch_size
        self._strategy = tf.distribute.MirroredStrategy(devices, tf.distribute.ReductionToOneDevice())
        self._parts = even_parts(batch_size, len(devices))
        _ = learner.target, learner.optimizer  # variables cannot be made while tracing
        # XLA compiles for one device only.
        self._compiled_update = graph_function(
            self._update, (batch_signature(spec), tf.TensorSpec([])), xla=False
        )

    def update(self, batch: Batch, learning_rate: float) -> Update:
        assert len(batch.action) == self._batch_size
        loss, errors = self._compiled_update(batch, np.float32(learning_rate))
        return Update(float(loss), errors.numpy())

    def _update(self, batch: Batch, learning_rate: tf.Tensor) -> Update:
        def part_for(replica: tf.distribute.experimental.ValueContext) -> tuple[Batch, tf.Tensor]:
            part = self._parts[replica.replica_id_in_sync_group]
            share = tf.constant((part.stop - part.start) / self._batch_size)
            return tf.nest.map_structure(lambda each: each[part], batch), share

        strategy = self._strategy
        parts = strategy.experimental_distribute_values_from_function(part_for)
        (loss, *gradients), errors = strategy.run(self._share_of_gradients, parts)
        self._learner.apply_gradients(
            [strategy.reduce("sum", each, None) for each in gradients], learning_rate
        )
        return Update(
            strategy.reduce("sum", loss, None), tf.concat(strategy.experimental_local_results(errors), 0)
        )

    # Strategy.run would rewrite the networks' code with AutoGraph, which is slow and not needed.
    @tf.autograph.experimental.do_not_convert
    def _share_of_gradients(self, part: Batch, share: tf.Tensor) -> tuple[list[tf.Tensor], tf.Tensor]:
        gradients, result = self._learner.compute_gradients(part)
        return [share * tf.convert_to_tensor(each) for each in (result.loss, *gradients)], result.errors
