"""Log output on standard error, for the command line and the processes that it starts."""

import logging
import os
import sys
from typing import override

from kumite_system.sanitize import escape_control_characters

#: Passes the log level on to child processes.
_LEVEL_VARIABLE = "_KUMITE_LOG_LEVEL"
_LOGGER_NAMES = tuple(
    f"kumite{suffix}" for suffix in ("", "_clients", "_engine", "_protocol", "_server", "_system")
)


class _StderrHandler(logging.Handler):
    """Writes each record as one line, with control characters escaped."""

    @override
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "kumite: " if record.levelno >= logging.WARNING else ""
        try:
            # `sys.stderr` is looked up on each call, because a progress bar replaces it.
            print(
                prefix + escape_control_characters(record.getMessage()), file=sys.stderr, flush=True
            )
        except OSError:
            # The reader has gone, which must not stop a league. Child processes inherit the
            # descriptor, and Python flushes it again at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


def configure_logging(level: int | None = None) -> None:
    """Send kumite's log records to standard error. Warnings and errors start with ``kumite:``.

    Args:
        level: The lowest level to print. None selects the parent process's level, or INFO.
    """
    level = level or int(os.environ.get(_LEVEL_VARIABLE, logging.INFO))
    os.environ[_LEVEL_VARIABLE] = str(level)
    for logger in map(logging.getLogger, _LOGGER_NAMES):
        logger.handlers, logger.propagate = [_StderrHandler()], False
        logger.setLevel(level)
