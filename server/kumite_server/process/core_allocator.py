"""Reserving a core for each player of a game, which no other game on this machine is using."""

import logging
import random
import socket
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import platformdirs
import psutil
from filelock import FileLock, Timeout

from kumite_engine.errors import KumiteError
from kumite_protocol.constants import Clock
from kumite_system.cpu_scheduling import get_usable_cores

logger = logging.getLogger(__name__)

type CorePair = tuple[int, int]

_POLL_INTERVAL_SECONDS = 0.02


def list_physical_cores() -> list[int]:
    """Return one usable hardware thread of each physical core, within a container's CPU quota."""
    cores = get_usable_cores() or list(range(psutil.cpu_count() or 1))
    cores_by_siblings: dict[str, int] = {}
    for core in cores:
        path = Path(f"/sys/devices/system/cpu/cpu{core}/topology/thread_siblings_list")
        cores_by_siblings.setdefault(path.read_text() if path.exists() else str(core), core)
    if len(cores_by_siblings) > 1:
        cores = list(cores_by_siblings.values())
    with suppress(OSError, ValueError):
        quota_us, period_us = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        cores = cores[: max(int(quota_us) // int(period_us), 1)]
    return cores


def list_core_pairs() -> list[CorePair]:
    """Return disjoint pairs of physical cores. A single core is paired with itself."""
    cores = list_physical_cores()
    return list(zip(cores[::2], cores[1::2], strict=False)) or [(cores[0], cores[0])]


def has_enough_cores(clock: Clock) -> bool:
    """Return whether `clock` is fair here. Players on one core would use up each other's frames."""
    return clock is Clock.LOCKSTEP or len(list_physical_cores()) > 1


def require_cores(clock: Clock) -> None:
    """Raise `KumiteError` if this machine has too few cores for a game on `clock`."""
    if not has_enough_cores(clock):
        raise KumiteError(
            f"the {clock} clock needs a core for each player, and {socket.gethostname()} has only "
            "one available. Pass --clock lockstep, which has no deadlines",
            "insufficient_cores",
        )


@contextmanager
def reserve_core_pair(clock: Clock) -> Iterator[CorePair]:
    """Wait for a free pair of cores, and hold its lock file in the block.

    The lockstep `clock` has no deadlines, so it shares a busy pair instead of waiting.
    """
    require_cores(clock)
    lock_directory = platformdirs.user_state_path("kumite") / "cores" / socket.gethostname()
    lock_directory.mkdir(parents=True, exist_ok=True)
    core_pairs = list_core_pairs()
    with ExitStack() as locks:

        def lock_free_pair() -> CorePair | None:
            for core_pair in core_pairs:
                with suppress(Timeout):
                    locks.enter_context(
                        FileLock(lock_directory / f"{core_pair[0]}.lock", blocking=False)
                    )
                    return core_pair
            return None

        if clock is Clock.LOCKSTEP:
            yield lock_free_pair() or random.choice(core_pairs)
            return
        # A waiting process holds this lock, so that one league cannot starve another.
        with FileLock(lock_directory / "turn.lock"):
            if (reserved_pair := lock_free_pair()) is None:
                logger.info("Waiting for two cores, which another league or check is using")
            while (reserved_pair := reserved_pair or lock_free_pair()) is None:
                time.sleep(_POLL_INTERVAL_SECONDS)
        yield reserved_pair
