"""Names and numbers that the server and the clients agree on. This module imports quickly."""

from enum import StrEnum

PROTOCOL_VERSION = 1
LOOPBACK_HOST = "127.0.0.1"
DEFAULT_PORT = 7415

MANIFEST_FILENAME = "kumite.toml"
#: The directory of an entry that the entry may write to while it plays.
SAVED_DIRECTORY_NAME = "saved"
#: ``kumite play`` unpacks ``alice.zip`` in ``alice.played``.
PLAYED_DIRECTORY_SUFFIX = ".played"

#: The player name that stands for a person at the keyboard.
HUMAN_PLAYER_NAME = "human"

#: The exit status of a launched client that got an invalid AI name or option, and printed why.
USAGE_ERROR_EXIT_STATUS = 64


class Clock(StrEnum):
    """The rule for when the server advances to the next frame. See `docs/matches.md`."""

    REALTIME = "realtime"
    FAST = "fast"
    LOCKSTEP = "lockstep"
