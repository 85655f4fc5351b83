"""What the machine grants this process: cores and address space."""

import contextlib
import functools
import math
import os
import sys
from pathlib import Path

from hdbgeo.system import is_address_space_limited

_M_ARENA_MAX = -8


def spare_address_space() -> None:
    """Under `ulimit -v`, the 128 MB that glibc reserves for each thread count as used."""
    if sys.platform == "linux" and is_address_space_limited():
        import ctypes

        with contextlib.suppress(AttributeError):  # not glibc
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def usable_cores(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """The cores that this process may run on, capped by a container's CPU quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _quota(cgroup) or cores or 1)


@functools.cache
def _quota(cgroup: Path) -> int | None:
    for files in ["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]:
        with contextlib.suppress(OSError, ValueError):  # no such cgroup version, or no quota
            quota, period = map(int, " ".join((cgroup / f).read_text() for f in files).split())
            if quota > 0:
                return math.ceil(quota / period)
    return None
