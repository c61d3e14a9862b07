"""Finds and names the devices that TensorFlow trains on, and says what is wrong with them."""

import contextlib
import functools
import os
import re
import shutil
import subprocess
import sys

from sc2bot.cores import usable_cores
from sc2bot.errors import UserError, warn
from sc2bot.networks.runtime import start_tensorflow

_LIST_DEVICES = "import tensorflow as tf; tf.config.list_physical_devices()"
_WAIT_SECONDS = 120
# These two TensorFlow source files log why a GPU is skipped, or that it needs a long compile.
_ABOUT_THE_GPU = re.compile(r"(?:gpu_device|cuda_platform)\.cc:\d+\] (.*)")


def find_devices(count: int) -> list[str]:
    """Return `count` GPUs, or else logical CPU devices. Call before TensorFlow has run anything."""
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


def describe_devices(count: int) -> str:
    """The devices that training with `--devices=count` uses."""
    import tensorflow as tf

    gpus = tf.config.get_visible_devices("GPU")[:count]
    names = (tf.config.experimental.get_device_details(each).get("device_name", "unnamed") for each in gpus)
    cores = usable_cores()
    return ", ".join(f"GPU {index} ({name})" for index, name in enumerate(names)) or (
        f"CPU ({cores} core{'s' * (cores > 1)})"
    )


@functools.cache
def warn_of_gpu_trouble() -> None:
    """Warn if a GPU has a problem. Stay silent without NVIDIA's driver, or if the user hid the GPUs."""
    import tensorflow as tf

    if not shutil.which("nvidia-smi") or os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return
    said = _gpu_log()
    if not tf.config.list_physical_devices("GPU"):
        reason = f"TensorFlow says: {said.rstrip('.')}." if said else "TensorFlow gives no reason."
        warn(
            f"This machine has NVIDIA's driver, but TensorFlow can use no GPU, so the CPU trains. {reason} "
            "Its CUDA libraries come with: pip install 'tensorflow[and-cuda]'. "
            "To choose the CPU, set CUDA_VISIBLE_DEVICES=-1."
        )
    elif said:
        warn(f"TensorFlow says of the GPU: {said}")


def _gpu_log() -> str:
    """Collect TensorFlow's GPU messages in a new process, since logging is off for good in this one."""
    try:
        log = subprocess.run(
            [sys.executable, "-P", "-c", _LIST_DEVICES],
            env=os.environ | {"TF_CPP_MIN_LOG_LEVEL": "0"},
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_WAIT_SECONDS,
        ).stderr
    except subprocess.TimeoutExpired:
        return ""
    return " ".join(dict.fromkeys(_ABOUT_THE_GPU.findall(log)))


@functools.cache
def has_xla() -> bool:
    """Whether the default device can compile with XLA. Apple's Metal plug-in cannot."""
    import tensorflow as tf

    try:
        tf.function(lambda x: x + 1, jit_compile=True, autograph=False)(tf.constant(0.0)).numpy()
    except tf.errors.OpError as error:
        cause = " ".join(error.message.split())[-300:]
        warn(f"XLA does not work on this device, so the network runs without it. TensorFlow says: {cause}")
        return False
    return True
