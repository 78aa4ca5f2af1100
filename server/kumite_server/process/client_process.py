"""A client process that the server starts, holds to the resource limits, and kills."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol

from kumite_engine.faults import Fault, FaultCode
from kumite_protocol.constants import USAGE_ERROR_EXIT_STATUS
from kumite_protocol.entry.runtime_profile import RuntimeProfile
from kumite_server.process.process_tree import ProcessTree
from kumite_server.process.resource_monitor import ResourceMonitor

_GRACEFUL_EXIT_SECONDS = 2.0
#: A shell exits with 127 when it cannot run a command, and so do both entry runtimes.
_FAULT_CODES_BY_EXIT_STATUS: dict[int, FaultCode] = {
    USAGE_ERROR_EXIT_STATUS: "invalid_ai",
    127: "command_not_started",
}


class ClientUsageError(Exception):
    """A launched client found that its AI's name or options are invalid, and has printed why."""


class ProcessHandle(Protocol):
    """The operations that `ChildProcess` and `Sandbox` have in common."""

    pid: int
    returncode: int | Any

    def wait_for_exit(self, timeout_seconds: float, /) -> bool:
        """Return whether the process exits within `timeout_seconds`."""

    def kill(self) -> None:
        """Kill the process, and return without waiting."""

    def kill_and_wait(self) -> None:
        """Kill the process, and wait for it to exit."""


@contextmanager
def pin_to_core(core: int | None) -> Iterator[None]:
    """Restrict this thread to `core` in the block. None, or a system other than Linux, does not.

    The threads and processes that start in the block inherit the restriction permanently.
    """
    if sys.platform != "linux" or core is None:
        yield
        return
    original_cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [core])
    try:
        yield
    finally:
        os.sched_setaffinity(0, original_cores)


class ClientProcess:
    """A running client and its descendants. Every client process is started through this class.

    Args:
        spawn_process: Starts the process.
        token: The client's token, which identifies orphaned descendants by their environment.
        profile: The kind of client, which determines its limits.
        core: The core to run on, or None for any. The server's threads for this client run there
            too, so that they never disturb the opponent's core.
        has_limits: Whether to enforce the resource limits.
        get_extra_memory: Returns the bytes that the client uses outside its processes.
        find_other_violation: Returns the violation of a limit that the monitor does not measure.
    """

    def __init__(
        self,
        spawn_process: Callable[[], ProcessHandle],
        token: str,
        profile: RuntimeProfile,
        *,
        core: int | None = None,
        has_limits: bool = True,
        get_extra_memory: Callable[[], int] = lambda: 0,
        find_other_violation: Callable[[], Fault | None] = lambda: None,
    ) -> None:
        self.profile, self._has_limits, self._is_stopped = profile, has_limits, False
        with pin_to_core(core):
            self._tree = ProcessTree(token, profile.exempt_thread_prefixes)
            self._handle = spawn_process()
            self._tree.set_root(self._handle.pid)
            self.monitor = ResourceMonitor(
                self._tree,
                self._kill_tree,
                get_extra_memory,
                find_other_violation,
                profile.max_memory_bytes,
            )
            if has_limits:
                self.monitor.start()

    def _kill_tree(self) -> None:
        self._handle.kill()
        self._tree.kill()

    def check_limits(self) -> Fault | None:
        """Measure the client now, and return the first limit that it has violated, if any."""
        return self.monitor.check_limits() if self._has_limits else None

    def wait_for_fault(self, timeout_seconds: float = 0.0) -> Fault | None:
        """Wait for the process to exit, and return the limit that it violated or how it exited.

        Returns:
            None if the process is still running after `timeout_seconds`, within its limits.
        """
        has_exited = self._handle.wait_for_exit(timeout_seconds)
        if self.monitor.violation or not has_exited:
            return self.monitor.violation
        if (exit_status := self._handle.returncode) < 0:
            return Fault(
                "process_killed",
                f"its process was ended by signal {-exit_status} "
                f"({signal.strsignal(-exit_status)})",
            )
        return Fault(
            _FAULT_CODES_BY_EXIT_STATUS.get(exit_status, "process_exited"),
            f"its process exited with status {exit_status}",
        )

    @property
    def has_succeeded(self) -> bool:
        """Whether the process has exited with status 0."""
        return self._handle.returncode == 0

    @property
    def has_usage_error(self) -> bool:
        """Whether the process has exited because its AI's name or options are invalid."""
        return self._handle.returncode == USAGE_ERROR_EXIT_STATUS

    def stop(self, *, graceful: bool) -> None:
        """Kill the client and its descendants. If `graceful`, first wait up to 2 s for its exit."""
        if self._is_stopped:  # A client that holds both seats is stopped twice.
            return
        self._is_stopped = True
        try:
            self._handle.wait_for_exit(_GRACEFUL_EXIT_SECONDS if graceful else 0.0)
        finally:
            self.monitor.stop()
            self._handle.kill_and_wait()
            self._tree.kill()


@dataclass(frozen=True)
class ClientLaunch:
    """What a match server needs to start a player's process, and to restart it after a forfeit."""

    #: The player's name in results.
    name: str
    #: Takes the seat's token, or the tokens of both seats separated by a comma.
    start: Callable[[str], ClientProcess]
    #: See `RuntimeProfile.is_command`.
    is_command: bool = False
    #: Whether a usage error raises `ClientUsageError`. Otherwise the player forfeits.
    aborts_on_usage_error: bool = False
