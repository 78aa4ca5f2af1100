"""Hints to the Linux scheduler, for when two busy AIs and a server share few cores.

A thread that wakes usually preempts the thread that woke it. The first AI to receive its
observation would then delay the second AI's observation by a time slice, about 4 ms, and make that
AI late. On other systems, and where the kernel refuses them, these hints have no effect.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def use_batch_scheduling() -> Iterator[None]:
    """Give this thread the SCHED_BATCH policy during the block, so that waking preempts nothing.

    Threads that start inside the block keep that policy after the block ends.
    """
    is_policy_changed = False
    if sys.platform == "linux" and os.sched_getscheduler(0) == os.SCHED_OTHER:
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
            is_policy_changed = True
    try:
        yield
    finally:
        if sys.platform == "linux" and is_policy_changed:
            os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))


def get_usable_cores() -> list[int]:
    """Return the numbers of the cores that this process may use, or none if not on Linux."""
    if sys.platform == "linux":
        return sorted(os.sched_getaffinity(0))
    return []


def _list_thread_ids() -> list[int]:
    return [int(path.name) for path in Path("/proc/self/task").iterdir()]


def set_cpu_affinity(cores: list[int]) -> None:
    """Restrict every thread of this process to the cores whose numbers are in `cores`."""
    if sys.platform == "linux":
        with suppress(OSError):
            for thread_id in _list_thread_ids():
                os.sched_setaffinity(thread_id, cores)


def restore_default_scheduling() -> None:
    """Undo `use_batch_scheduling` for every thread. Use this on a clock that has no deadline.

    If another process is busy, a SCHED_BATCH thread waits for a time slice on every frame.
    """
    if sys.platform == "linux":
        with suppress(OSError):
            for thread_id in _list_thread_ids():
                if os.sched_getscheduler(thread_id) == os.SCHED_BATCH:
                    os.sched_setscheduler(thread_id, os.SCHED_OTHER, os.sched_param(0))
