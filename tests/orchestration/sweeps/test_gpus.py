"""With stand-ins for NVIDIA's driver and for the TensorFlow that counts its devices."""

import pytest

from tensorrail import process
from tensorrail.orchestration.sweeps.gpus import trials_at_once, usable_gpus

TENSORFLOW = "class config:\n    list_physical_devices = lambda kind: range({count})\n"


@pytest.mark.parametrize(
    ("driver", "count", "visible", "expected", "jobs"),
    [
        (False, 1, "", [], 16),
        (True, 0, "", [], 16),
        (True, 1, "", ["0"], 1),
        (True, 2, "3,5", ["3", "5"], 2),
    ],
)
def test_a_trial_for_each_gpu_or_else_each_core(
    tmp_path, monkeypatch, driver, count, visible, expected, jobs
):
    (tmp_path / "tensorflow.py").write_text(TENSORFLOW.format(count=count))
    if driver:
        (tmp_path / "nvidia-smi").touch(0o755)
    for name, value in {"PATH": tmp_path, "PYTHONPATH": tmp_path, "CUDA_VISIBLE_DEVICES": visible}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setattr(process, "cores", lambda: 16)
    assert usable_gpus() == expected
    assert trials_at_once(expected) == jobs
