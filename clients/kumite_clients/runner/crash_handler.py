"""Shows an AI's author where the AI crashed, or where it was when it timed out."""

import bdb
import errno
import faulthandler
import math
import signal
import socket
import sys
import time
import traceback
from types import FrameType

from kumite_engine.faults import Fault, ResignCode
from kumite_protocol.messages import MAX_REASON_LENGTH
from kumite_system.sanitize import escape_control_characters
from kumite_system.stopwatch import Stopwatch

#: The watchdog's timers are restarted at most once in this time.
_MIN_RESET_INTERVAL_SECONDS = 0.2
#: The first interval is long, so that an AI that meets its deadlines never receives a signal.
_FIRST_INTERVAL_SECONDS, _INTERVAL_SECONDS = 0.5, 0.1
#: A traceback omits the frames of the modules whose names start with one of these.
_HIDDEN_MODULE_PREFIXES = (
    "kumite_clients.sdk",
    "kumite_clients.loader",
    "kumite_clients.runner",
    "importlib",
    "_frozen_importlib",
)


class AITimeout(BaseException):
    """Raised inside an AI that has timed out. ``except Exception`` does not catch it."""

    __module__ = "builtins"  # This makes a traceback print the name without its module.


class Watchdog:
    """Interrupts an AI shortly after the server's reply timeout has expired.

    It adds up short timer intervals, and omits any during which the process was suspended.

    Args:
        reply_timeout_seconds: The server's timeout. None disables the watchdog, which is also
            disabled on Windows because that system has no interval timers.
    """

    def __init__(self, reply_timeout_seconds: float | None) -> None:
        #: The caller sets this while the AI's own code runs. Only then is `AITimeout` raised.
        self.is_armed = False
        self._timeout_seconds = (
            0.0
            if reply_timeout_seconds is None or sys.platform == "win32"
            else reply_timeout_seconds + 2 * _MIN_RESET_INTERVAL_SECONDS
        )
        self._last_reset_time = -math.inf
        if sys.platform != "win32":
            signal.signal(signal.SIGALRM, self._check_timeout)
            # A Python signal handler cannot run during compiled code. When the CPU timer expires,
            # this handler prints the traceback, and the default action then ends the process.
            faulthandler.register(signal.SIGPROF, all_threads=False, chain=True)

    def reset_timer(self, timestamp: float) -> None:
        """Restart the timeout. `timestamp` is the current value of `time.perf_counter`.

        This does nothing shortly after the previous restart, because a restart makes system calls.
        """
        if (
            self._timeout_seconds
            and timestamp - self._last_reset_time > _MIN_RESET_INTERVAL_SECONDS
        ):
            self._last_reset_time = timestamp
            self._stopwatch, self._start_cpu_seconds = Stopwatch(), time.thread_time()
            self._set_alarm(min(_FIRST_INTERVAL_SECONDS, self._timeout_seconds))
            signal.setitimer(signal.ITIMER_PROF, 1.1 * self._timeout_seconds)

    def close(self) -> None:
        """Disarm the watchdog and cancel its timers."""
        self.is_armed = False
        if self._timeout_seconds:
            self._set_alarm(0)
            signal.setitimer(signal.ITIMER_PROF, 0)

    def _set_alarm(self, interval_seconds: float) -> None:
        self._interval_seconds = interval_seconds
        signal.setitimer(signal.ITIMER_REAL, interval_seconds)

    def _check_timeout(self, signal_number: int, frame: FrameType | None) -> None:
        if not self.is_armed:
            return
        # A long call into a library delays this handler as a suspension does, but uses CPU time.
        cpu_seconds = time.thread_time() - self._start_cpu_seconds
        if (
            max(self._stopwatch.get_elapsed(self._interval_seconds), cpu_seconds)
            >= self._timeout_seconds
        ):
            raise AITimeout("the AI was running this line when it timed out")
        self._set_alarm(_INTERVAL_SECONDS)


def refuse_breakpoint(*_: object, **__: object) -> None:
    """Raise `RuntimeError`. This is the ``sys.breakpointhook`` of a match that has time limits."""
    raise RuntimeError("breakpoint() needs the terminal and no time limits; pass --debug")


def report_crash(name: str, error: BaseException) -> Fault:
    """Print the traceback of `error` from the AI `name`, and return the fault to report.

    The traceback goes to standard error, and omits kumite's own frames.
    """
    if isinstance(error, bdb.BdbQuit):
        return Fault("resigned", "quit the debugger")
    summary = traceback.TracebackException.from_exception(error)
    module_names = [
        frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_tb(error.__traceback__)
    ]
    summary.stack[:] = [
        frame_summary
        for frame_summary, module_name in zip(summary.stack, module_names, strict=False)
        if not module_name.startswith(_HIDDEN_MODULE_PREFIXES)
    ]
    sys.stderr.write(f"{name} stopped:\n{''.join(summary.format())}")
    first_line = str(error).partition("\n")[0]
    reason = f"crashed with {type(error).__name__}: {first_line}".rstrip(": ")
    return Fault(_classify_crash(error), escape_control_characters(reason)[:MAX_REASON_LENGTH])


def _classify_crash(error: BaseException) -> ResignCode:
    match error:
        case ModuleNotFoundError():
            return "missing_module"
        case ImportError():
            return "import_failed"
        case FileNotFoundError():
            return "missing_file"
        case OSError(errno=errno.EROFS):
            return "read_only_path"
        case OSError(errno=errno.ENETUNREACH) | socket.gaierror():
            return "network_unreachable"
        case OSError(args=(OSError() as cause,)):  # urllib wraps the socket's error.
            return _classify_crash(cause)
    return "crashed"
