"""Printing text that may have come from users."""

import logging
from typing import IO

from kumite_engine.errors import KumiteError, format_error
from kumite_system.sanitize import escape_control_characters


def print_line(line: str = "", file: IO[str] | None = None) -> None:
    """Print `line` to `file`, by default standard output, with control characters escaped."""
    print(escape_control_characters(line), file=file, flush=True)


def print_refusal(error: KumiteError | OSError) -> None:
    """Log `error` as ``kumite: MESSAGE [CODE]``."""
    logging.getLogger(__name__).error(format_error(error))
