"""Refuses what cannot fit in memory: Linux would grant it, and then kill the process."""

import contextlib
import functools
import os
import sys
from pathlib import Path

# A container's limit, under versions 2 and 1 of Linux's control groups.
_CONTAINER_LIMITS = ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"]


@functools.cache
def machine_memory() -> int | None:
    """The bytes that this machine or container has; None on Windows, which refuses in time."""
    if sys.platform == "win32":
        return None
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    for limit in _CONTAINER_LIMITS:
        with contextlib.suppress(OSError, ValueError):  # ValueError: it is "max".
            memory = min(memory, int(Path(limit).read_text()))
    return memory


def check_memory(n_bytes: int, what: str, remedy: str) -> None:
    """`what` is in the plural."""
    if (memory := machine_memory()) is not None and n_bytes > memory:
        raise ValueError(
            f"{what} need {n_bytes / 1e9:,.1f} GB, but this machine has {memory / 1e9:,.1f} GB. "
            f"{remedy}."
        )
