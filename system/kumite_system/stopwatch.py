"""Timeouts that do not run while the host is suspended or stalled."""

import subprocess
from contextlib import suppress
from time import perf_counter

#: A reading that is this many seconds overdue shows that the process was not running.
_STALL_SECONDS = 0.1
#: The seconds that a stall counts for, so that a timeout ends even if the host always stalls.
_STALL_CHARGE_SECONDS = 0.01
_POLL_SECONDS = 0.2


def get_stall_seconds(gap_seconds: float, interval: float = 0.0) -> float:
    """Return how many of the `gap_seconds` between two clock readings were a stall.

    `interval` is the longest wait, in seconds, that the caller intended between the readings.
    """
    return gap_seconds - _STALL_CHARGE_SECONDS if gap_seconds > interval + _STALL_SECONDS else 0.0


class Stopwatch:
    """Counts the seconds for which this process was able to run. It must be read regularly."""

    def __init__(self) -> None:
        self._last_read_time = perf_counter()
        self._elapsed_seconds = 0.0

    def get_elapsed(self, interval: float = _POLL_SECONDS) -> float:
        """Return the seconds counted. `interval` is the longest wait since the previous call."""
        current_time = perf_counter()
        gap_seconds, self._last_read_time = current_time - self._last_read_time, current_time
        self._elapsed_seconds += gap_seconds - get_stall_seconds(gap_seconds, interval)
        return self._elapsed_seconds


def wait_for_exit(process: subprocess.Popen[bytes], timeout: float) -> bool:
    """Return whether `process` exits within `timeout` seconds, as a `Stopwatch` counts them."""
    stopwatch, remaining_seconds = Stopwatch(), timeout
    while process.poll() is None and remaining_seconds > 0:
        with suppress(subprocess.TimeoutExpired):
            process.wait(min(remaining_seconds, _POLL_SECONDS))
        remaining_seconds = timeout - stopwatch.get_elapsed()
    return process.returncode is not None
