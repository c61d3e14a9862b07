"""Loads TensorFlow once, without its start-up noise."""

import functools
import os
import sys
import tempfile

import numpy as np


def configure_tensorflow() -> None:
    """Set the environment variables that Keras and TensorFlow read on import, without importing them."""
    os.environ["KERAS_BACKEND"] = "tensorflow"
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")


@functools.cache
def start_tensorflow() -> None:
    """Call before importing any module that imports TensorFlow. TF_CPP_MIN_LOG_LEVEL=0 shows the noise."""
    # Once a block this large has been freed, glibc keeps smaller ones for reuse. Otherwise every update
    # maps its scratch memory anew, and spends a tenth of its time on page faults.
    np.empty(31 * 2**20, np.uint8)
    configure_tensorflow()
    # Beside TensorFlow 2.20, a --render window that SDL draws through OpenGL can crash the process.
    os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
    if os.environ["TF_CPP_MIN_LOG_LEVEL"] != "3" or "tensorflow" in sys.modules:
        return
    # Some notices are printed before the log level is read, so they are caught at the descriptor.
    sys.stderr.flush()
    stderr = os.dup(2)
    with tempfile.TemporaryFile() as notices:
        os.dup2(notices.fileno(), 2)
        try:
            import tensorflow as tf

            tf.get_logger().setLevel("ERROR")
            tf.config.list_physical_devices()
        finally:
            os.dup2(stderr, 2)
            os.close(stderr)
