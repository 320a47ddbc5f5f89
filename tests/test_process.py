import os

import pytest

from tensorrail import process

VERSION_1 = "cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, 64),
        ({"cpu.max": "max 100000\n"}, 64),
        ({"cpu.max": "250000 100000\n"}, 3),
        ({"cpu.max": "10000 100000\n"}, 1),
        ({"cpu.max": "9900000 100000\n"}, 64),
        (dict(zip(VERSION_1, ["-1\n", "100000\n"], strict=True)), 64),
        (dict(zip(VERSION_1, ["200000\n", "100000\n"], strict=True)), 2),
    ],
)
def test_a_quota_limits_the_cores_of_a_large_host(tmp_path, monkeypatch, files, expected):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(process, "CGROUP", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    assert process.cores() == expected
