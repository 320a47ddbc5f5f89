"""This process: whose it is, how it loads, and how many cores it may use."""

import gc
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

CGROUP = Path("/sys/fs/cgroup")
_claimed = False


def claim() -> None:
    """Say that tensorrail is the whole program, and so may arrange TensorFlow to suit itself.

    Stages and commands do. In a notebook or a service, TensorFlow's settings stay the caller's.
    """
    global _claimed
    _claimed = True


def is_claimed() -> bool:
    return _claimed


@contextmanager
def long_lived_objects() -> Iterator[None]:
    """For a large import. It spares the collector from walking modules that live for ever."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def cores() -> int:
    """Those it may be scheduled on, or fewer under a container's CPU quota."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):  # cgroups 2, then 1.
        if all((CGROUP / name).is_file() for name in names):
            quota, period = " ".join((CGROUP / name).read_text() for name in names).split()
            return min(count, math.ceil(int(quota) / int(period))) if quota.isdecimal() else count
    return count
