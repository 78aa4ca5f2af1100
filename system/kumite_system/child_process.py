"""A child process that cannot outlive this one."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from kumite_system.stopwatch import wait_for_exit


class ChildProcess(subprocess.Popen[bytes]):
    """A `Popen` that, on Linux, the kernel kills when this process exits.

    Args:
        command: The program and its arguments.
        environment: All of the child's environment variables.
        interactive: Whether the child shares this process's terminal and process group.
            Otherwise it leads a new process group, and its standard input is empty by default.
        pass_fds: File descriptors that the child inherits, on Linux.
        **options: Further arguments for `Popen`.
    """

    def __init__(
        self,
        command: Sequence[str],
        environment: Mapping[str, str],
        *,
        interactive: bool = False,
        pass_fds: Sequence[int] = (),
        **options: Any,
    ) -> None:
        self._has_group = not interactive and sys.platform != "win32"
        options.setdefault("stdin", None if interactive else subprocess.DEVNULL)
        child_fd, self._parent_exit_fd = os.pipe()
        try:
            super().__init__(
                command,
                env=environment,
                start_new_session=self._has_group,
                pass_fds=[*pass_fds, child_fd] if sys.platform == "linux" else [],
                **options,
            )
            if sys.platform == "linux":
                import fcntl

                # When the parent's end of the pipe closes, for any reason, the kernel kills the
                # child and its group. This works even if the child is in an infinite loop.
                fcntl.fcntl(child_fd, fcntl.F_SETOWN, -self.pid if self._has_group else self.pid)
                fcntl.fcntl(child_fd, fcntl.F_SETSIG, signal.SIGKILL)
                fcntl.fcntl(child_fd, fcntl.F_SETFL, os.O_ASYNC)
        except OSError:
            os.close(self._parent_exit_fd)
            raise
        finally:
            os.close(child_fd)

    def wait_for_exit(self, timeout: float) -> bool:
        """Return whether the process exits within `timeout` seconds."""
        return wait_for_exit(self, timeout)

    def kill_and_wait(self) -> None:
        """Kill the process and its process group, and wait for it to exit. Call this once."""
        if self._has_group:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, signal.SIGKILL)
        self.kill()
        self.wait()
        os.close(self._parent_exit_fd)
