"""Loads TensorFlow once, without its start-up noise."""

import ctypes
import functools
import os
import platform
import sys
import tempfile

_M_TOP_PAD, _M_MMAP_THRESHOLD = -2, -3  # glibc's names for mallopt's parameters


def configure_tensorflow() -> None:
    """Set the environment variables that Keras and TensorFlow read on import, without importing them."""
    os.environ["KERAS_BACKEND"] = "tensorflow"
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    if platform.machine() == "x86_64":
        # TensorFlow leaves oneDNN off on older CPUs, though its convolutions are faster there too.
        os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")


@functools.cache
def start_tensorflow() -> None:
    """Call before importing any module that imports TensorFlow. TF_CPP_MIN_LOG_LEVEL=0 shows the noise."""
    _keep_freed_memory()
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


def _keep_freed_memory() -> None:
    """Otherwise updates can map their scratch memory anew, and page faults take a quarter of the time."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 32 * 2**20)  # the most that glibc allows
        mallopt(_M_TOP_PAD, 64 * 2**20)  # the size of a thread's heap, so that an empty one is kept
