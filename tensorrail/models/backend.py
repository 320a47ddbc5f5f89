"""TensorFlow and Keras. Import them from here alone.

In a stage or a command they are set up to be quiet, and to give the same bytes on any number of cores.
Most of that has no effect once TensorFlow is loaded. In anyone else's process nothing is set.
"""

import os
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from tensorrail import process

__all__ = ["DEVICES", "GPU", "THREADS", "keras", "tf"]

THREADS = int(os.environ.get("TENSORRAIL_THREADS") or process.cores())
MOST_DEVICES = 8
# Keras and TensorFlow load these if they can, for features we don't use: a quarter of the import time.
_UNUSED = ("matplotlib", "pandas", "scipy", "sklearn", "jax", "IPython", "fsspec")
# Use all of AVX-512 where there is any. A low level of optimization compiles sooner, and runs our short loops
# faster than the default does.
_XLA_FLAGS = "--xla_cpu_prefer_vector_width=512 --xla_backend_optimization_level=1"


def _set_environment() -> None:
    os.environ["KERAS_BACKEND"] = "tensorflow"
    os.environ["TF_ENABLE_ONEDNN_OPTS"] = "1"
    os.environ["TF_OVERRIDE_GLOBAL_THREADPOOL"] = "true"  # Each CPU device gets a thread of its own.
    os.environ["ENABLE_RUNTIME_UPTIME_TELEMETRY"] = "0"
    os.environ["XLA_FLAGS"] = f"{_XLA_FLAGS} {os.environ.get('XLA_FLAGS', '')}"
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")  # Errors still arrive, as exceptions.
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")  # Parallel stages share the GPU.


@contextmanager
def _stderr_only_on_failure() -> Iterator[None]:
    """The native libraries write to the descriptor before they read their log level."""
    sys.stderr.flush()
    original = os.dup(2)
    with tempfile.TemporaryFile() as held:
        os.dup2(held.fileno(), 2)
        try:
            yield
        except BaseException:
            held.seek(0)
            os.write(original, held.read())
            raise
        finally:
            sys.stderr.flush()
            os.dup2(original, 2)
            os.close(original)


@contextmanager
def _quick_import() -> Iterator[None]:
    """Meanwhile hide the unused packages, and look up each native function only when it is first called."""
    alone = threading.active_count() == 1  # Another thread might want one of them meanwhile.
    hidden = [name for name in _UNUSED if alone and name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    flags = sys.getdlopenflags()
    sys.setdlopenflags(os.RTLD_LAZY)
    try:
        with process.long_lived_objects():
            yield
    finally:
        sys.setdlopenflags(flags)
        for name in hidden:
            del sys.modules[name]


@contextmanager
def _our_way() -> Iterator[None]:
    _set_environment()
    with _stderr_only_on_failure(), _quick_import():
        yield


with _our_way() if process.is_claimed() else nullcontext():
    import keras
    import tensorflow as tf

    GPU = process.is_claimed() and bool(tf.config.list_physical_devices("GPU"))


def _arrange() -> list[str]:
    """Returns the devices that can work side by side.

    An operation that is split among threads adds its terms in an order that depends on their number. So each
    gets one thread, and the cores are used by running several at once, on devices of one thread each.
    """
    count = min(THREADS, MOST_DEVICES)
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(THREADS)
    processor = tf.config.list_physical_devices("CPU")[0]
    tf.config.set_logical_device_configuration(processor, [tf.config.LogicalDeviceConfiguration()] * count)
    tf.config.experimental.enable_op_determinism()
    tf.config.experimental.enable_tensor_float_32_execution(False)  # It rounds a GPU's products to 10 bits.
    tf.get_logger().setLevel("ERROR")
    # The user's keras.json must not change a model.
    keras.config.set_floatx("float32")
    keras.config.set_image_data_format("channels_last")
    return ["/GPU:0"] if GPU else [f"/CPU:{number}" for number in range(count)]


DEVICES = _arrange() if process.is_claimed() else ["/CPU:0"]
