"""Child processes of a container's supervisor, and the signals that stop it."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from caches import IMAGE_CACHE_DIRECTORY

_POLL_SECONDS = 0.1
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def build_script_command(name: str, *arguments: str) -> list[str]:
    """Return the command that runs a script in this directory. It ignores packages in $HOME."""
    return [sys.executable, "-s", str(Path(__file__).with_name(name)), *arguments]


class Supervisor:
    """Runs children. A stop signal only sets `is_stop_requested`, so that clean-up always runs."""

    def __init__(self) -> None:
        self.is_stop_requested = False
        for signal_number in _STOP_SIGNALS:
            signal.signal(signal_number, lambda *_: setattr(self, "is_stop_requested", True))

    def run(
        self,
        command: Sequence[str],
        should_stop: Callable[[], bool] | None = None,
        stop_signal: int = signal.SIGTERM,
    ) -> int:
        """Run `command`, and return its exit status as a shell reports it.

        `should_stop` is polled, and defaults to `is_stop_requested`. Once it is true, the child is
        sent `stop_signal`.
        """
        child, is_signalled = subprocess.Popen(command), False
        while child.poll() is None:
            if not is_signalled and (should_stop() if should_stop else self.is_stop_requested):
                child.send_signal(stop_signal)
                is_signalled = True
            time.sleep(_POLL_SECONDS)
        return child.returncode if child.returncode >= 0 else 128 - child.returncode


def kill_other_processes() -> None:
    """Kill every process in this container except the caller and the init process."""
    assert os.getppid() <= 1 and IMAGE_CACHE_DIRECTORY.exists(), "not a container's entry point"
    with suppress(ProcessLookupError):
        os.kill(-1, signal.SIGKILL)
