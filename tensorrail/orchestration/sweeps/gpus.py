"""Which GPUs the trainers on this machine can use."""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence

from tensorrail import process

COUNT = "import tensorflow as tf; print(len(tf.config.list_physical_devices('GPU')))"


def usable_gpus() -> list[str]:
    """Each as CUDA_VISIBLE_DEVICES names it. TensorFlow is slow to ask, so only with NVIDIA's driver."""
    if not shutil.which("nvidia-smi"):
        return []
    done = subprocess.run([sys.executable, "-c", COUNT], capture_output=True, text=True)
    count = 0 if done.returncode else int(done.stdout.split()[-1])
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return visible.split(",")[:count] if visible else [str(number) for number in range(count)]


def trials_at_once(gpus: Sequence[str]) -> int:
    """Processes that share a GPU take turns on it, and may run it out of memory."""
    return len(gpus) or process.cores()
