import pytest

from tensorrail.errors import UserError
from tensorrail.models import backend, devices


@pytest.fixture
def broken_cuda(tmp_path, monkeypatch):
    """A driver and TensorFlow's CUDA packages, on a machine where TensorFlow finds no GPU."""
    (tmp_path / "nvidia_cudnn_cu12-9.0.dist-info").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(devices, "NVIDIA_DRIVERS", [tmp_path])
    monkeypatch.setattr(backend, "GPU", False)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)


def test_a_gpu_that_tensorflow_cannot_use_is_refused_unless_the_cpu_is_asked_for(broken_cuda, monkeypatch):
    with pytest.raises(UserError, match="TensorFlow can't use them"):
        devices.training_device()
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "-1")
    assert devices.training_device() == "the CPU"


def test_a_machine_with_no_driver_trains_on_the_cpu(broken_cuda, monkeypatch):
    monkeypatch.setattr(devices, "NVIDIA_DRIVERS", [])
    assert devices.training_device() == "the CPU"


def test_products_keep_all_of_float32():
    assert not backend.tf.config.experimental.tensor_float_32_execution_enabled()
