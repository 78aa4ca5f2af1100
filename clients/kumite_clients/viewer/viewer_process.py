"""Runs the viewer as a child process, so that its failure cannot affect the match."""

import logging
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from threading import Thread
from typing import Self

logger = logging.getLogger(__name__)

#: The exit status of a viewer whose user has quit before the end of the match.
QUIT_STATUS = 130
#: After the match, the viewer has this long to exit before it is terminated.
_EXIT_TIMEOUT_SECONDS = 5.0
# Leaves the kitty keyboard mode and the alternate screen, shows the cursor, enables line wrapping
# and resets colours. Then disables synchronised output, and mouse, focus, paste and size reports.
_RESET_SEQUENCE = "\x1b[<u\x1b[?1049l\x1b[?25h\x1b[?7h\x1b[0m" + "".join(
    f"\x1b[?{mode}l" for mode in (2026, 1000, 1003, 1006, 1015, 1016, 1004, 2004, 2048)
)


def has_terminal() -> bool:
    """Return whether this process is in the foreground of a terminal that can show the viewer."""
    if not all(map(os.isatty, (0, 1, 2))) or os.environ.get("TERM") == "dumb":
        return False
    with suppress(OSError):  # A background job would be stopped when it configured the terminal.
        return sys.platform == "win32" or os.tcgetpgrp(0) == os.getpgrp()
    return True


class ViewerProcess:
    """A context manager for the time during which a viewer process owns the terminal.

    If the viewer's user quits, this process receives SIGTERM. If the viewer crashes or is killed,
    the terminal is restored and the match continues.

    Attributes:
        stdout: A temporary file, which is copied to standard output when the context exits.
        stderr: The same for standard error.
    """

    def __init__(self) -> None:
        self.stdout, self.stderr = (
            tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace")  # noqa: SIM115
            for _ in range(2)
        )
        self._process: subprocess.Popen[bytes] | None = None
        self._monitor_thread = Thread(target=self._wait_for_exit, daemon=True)
        self._is_closing = False
        if sys.platform != "win32":
            import termios

            self._terminal_attributes = termios.tcgetattr(0)

    def start(self, command: Sequence[str], environment: Mapping[str, str]) -> None:
        """Start the viewer by running `command` with the variables in `environment`."""
        self._process = subprocess.Popen(command, env=environment)
        self._monitor_thread.start()

    def _wait_for_exit(self) -> None:
        assert self._process is not None
        exit_status = self._process.wait()
        if exit_status not in (0, QUIT_STATUS):
            self._restore_terminal(was_killed=exit_status < 0)
            if not self._is_closing:
                logger.warning("the viewer exited with status %d; the match continues", exit_status)
        elif exit_status == QUIT_STATUS and not self._is_closing:
            os.kill(os.getpid(), signal.SIGTERM)

    def _restore_terminal(self, *, was_killed: bool) -> None:
        """Restore the terminal's attributes, and also its modes if the viewer `was_killed`."""
        if sys.platform != "win32":
            import termios

            with suppress(OSError, termios.error):  # The terminal may have been closed.
                termios.tcsetattr(0, termios.TCSANOW, self._terminal_attributes)
                if was_killed:
                    os.write(2, _RESET_SEQUENCE.encode())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, exception_type: object, *_: object) -> None:
        self._is_closing = True
        try:
            if self._process is not None and exception_type is None:
                self._monitor_thread.join(_EXIT_TIMEOUT_SECONDS)
        finally:
            if self._process is not None:
                self._process.terminate()
                self._monitor_thread.join(2)
                self._process.kill()
                self._monitor_thread.join()
            for capture_file, stream in ((self.stderr, sys.stderr), (self.stdout, sys.stdout)):
                with capture_file:
                    capture_file.seek(0)
                    shutil.copyfileobj(capture_file, stream)
                    stream.flush()
