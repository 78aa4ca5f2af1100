"""Signal handlers that make SIGINT, SIGTERM and SIGHUP stop a process cleanly."""

import math
import os
import signal
import sys
import threading
import time
from types import FrameType

# A closing terminal sends several signals, and people press Ctrl-C twice. The later ones must not
# interrupt the clean-up, which saves replays and stops child processes.
_CLEANUP_SECONDS = 3.0


def install_interrupt_handlers() -> None:
    """Raise `KeyboardInterrupt` on each of those signals, ignoring repeats during clean-up."""
    last_interrupt_time = -math.inf

    def raise_interrupt(signal_number: int, frame: FrameType | None) -> None:
        nonlocal last_interrupt_time
        if time.monotonic() - last_interrupt_time > _CLEANUP_SECONDS:
            last_interrupt_time = time.monotonic()
            raise KeyboardInterrupt

    def retry_interrupt(hook_arguments: sys.UnraisableHookArgs) -> None:
        """Send the signal again if Python discarded a `KeyboardInterrupt` raised in ``__del__``."""
        nonlocal last_interrupt_time
        if hook_arguments.exc_type is not KeyboardInterrupt:
            sys.__unraisablehook__(hook_arguments)
            return
        last_interrupt_time = -math.inf
        timer = threading.Timer(0.02, os.kill, (os.getpid(), signal.SIGTERM))
        timer.daemon = True
        timer.start()

    sys.unraisablehook = retry_interrupt
    signal.signal(signal.SIGINT, raise_interrupt)
    signal.signal(signal.SIGTERM, raise_interrupt)
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # nohup
        signal.signal(signal.SIGHUP, raise_interrupt)
