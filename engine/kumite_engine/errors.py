"""The exception that users see, and the codes that classify it."""

from typing import Literal

#: Stable names for programs and tests. `docs/codes.md` defines each one.
type RefusalCode = Literal[
    "ai_failed",
    "already_exists",
    "ambiguous_input",
    "connection_failed",
    "host_fault",
    "in_use",
    "install_failed",
    "insufficient_cores",
    "invalid_ai",
    "invalid_ai_option",
    "invalid_ai_spec",
    "invalid_archive",
    "invalid_argument",
    "invalid_character",
    "invalid_entry",
    "invalid_file",
    "invalid_invite",
    "invalid_replay",
    "invalid_setting",
    "invalid_state",
    "io_error",
    "limit_exceeded",
    "missing_dependency",
    "name_conflict",
    "not_found",
    "sandbox_unavailable",
    "settings_changed",
    "too_few_entries",
    "unknown_ai",
    "unknown_character",
    "unsupported",
    "unsupported_version",
    "untrusted_entry",
]


class KumiteError(Exception):
    """A refused call or input. The one-line `message` says what was wrong, where, and what to do.

    `code` classifies the refusal. A subclass sets it as a class attribute.
    """

    code: RefusalCode = "invalid_argument"

    def __init__(self, message: str, code: RefusalCode | None = None) -> None:
        super().__init__(message)
        if code is not None:
            self.code = code


def convert_error(error: KumiteError | OSError) -> KumiteError:
    """Return `error` as a `KumiteError`, so that an `OSError` has a message and a code too."""
    if isinstance(error, KumiteError):
        return error
    message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    return KumiteError(message, "not_found" if isinstance(error, FileNotFoundError) else "io_error")


def format_error(error: KumiteError | OSError) -> str:
    """Return `error` in the form ``MESSAGE [CODE]``."""
    refusal = convert_error(error)
    return f"{refusal} [{refusal.code}]"
