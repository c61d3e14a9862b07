"""Finds the devices that a batch is split over."""

import contextlib

from sc2bot.errors import UserError, warn
from sc2bot.networks.runtime import start_tensorflow


def find_devices(count: int) -> list[str]:
    """GPUs, or where there are none, logical parts of the CPU. Call before TensorFlow has run anything."""
    start_tensorflow()
    import tensorflow as tf

    if tf.config.list_physical_devices("GPU"):
        found = tf.config.list_logical_devices("GPU")
        if len(found) < count:
            raise UserError(f"--devices={count} needs that many GPUs, and TensorFlow sees {len(found)}.")
        return [each.name for each in found[:count]]

    with contextlib.suppress(RuntimeError):  # TensorFlow is running, perhaps with enough devices
        parts = [tf.config.LogicalDeviceConfiguration()] * count
        tf.config.set_logical_device_configuration(tf.config.list_physical_devices("CPU")[0], parts)
    found = tf.config.list_logical_devices("CPU")
    if len(found) < count:
        raise UserError(
            f"There is no GPU, and TensorFlow has already run in this process, so it cannot split the CPU "
            f"into {count} devices. Leave out devices, or train in a new process."
        )
    warn(f"TensorFlow sees no GPU, so the {count} devices share the CPU, which gains no speed.")
    return [each.name for each in found[:count]]
