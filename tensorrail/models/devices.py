"""The device that training runs on."""

import os
import re
from importlib.metadata import distributions, requires
from pathlib import Path

from tensorrail.errors import UserError
from tensorrail.models import backend

NVIDIA_DRIVERS = (Path("/dev/nvidiactl"), Path("/usr/lib/wsl/lib/libcuda.so"))


def training_device() -> str:
    """Its name. Where TensorFlow fails to load CUDA it goes on with the CPU, so that is refused here."""
    if backend.GPU:
        gpu = backend.tf.config.list_physical_devices("GPU")[0]
        return (
            f"the GPU {backend.tf.config.experimental.get_device_details(gpu).get('device_name', gpu.name)}"
        )
    wanted = os.environ.get("CUDA_VISIBLE_DEVICES", "0").strip() not in ("", "-1")
    if wanted and any(driver.exists() for driver in NVIDIA_DRIVERS) and _has_cuda_libraries():
        raise UserError(
            "this machine has an NVIDIA GPU and TensorFlow's CUDA libraries, but TensorFlow can't use them; "
            "check `nvidia-smi` and reinstall the `gpu` extra, or set CUDA_VISIBLE_DEVICES=-1 to use the CPU"
        )
    return "the CPU"


def _has_cuda_libraries() -> bool:
    """Whether any package of TensorFlow's `and-cuda` extra is installed."""
    names = [re.split(r"[^\w-]", need)[0] for need in requires("tensorflow") or () if "and-cuda" in need]
    return any(True for name in names for _ in distributions(name=name))
