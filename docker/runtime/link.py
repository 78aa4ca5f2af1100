"""How the supervisors of the server and of a client learn that the other has stopped.

They share the seat's volume, which the client mounts read-only. File locks work on such a mount,
and the kernel releases them even if their holder is killed. Only root can open the files.
"""

import fcntl
import os
from pathlib import Path

#: The server's supervisor locks this while the server runs, and then writes its exit status.
_STATUS_FILE = "status"
#: A client's supervisor locks this to ask the server to stop.
_STOP_FILE = "stop"


def reset_volume(volume: Path) -> None:
    """Delete the previous match's files, unless its server is still running."""
    if (volume / _STATUS_FILE).exists() and ClientEnd(volume).get_server_status() is None:
        return
    for name in (_STATUS_FILE, _STOP_FILE, "invite"):
        (volume / name).unlink(missing_ok=True)


def _is_locked(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    fcntl.flock(descriptor, fcntl.LOCK_UN)
    return False


class ServerEnd:
    """The server's end of the link through `volume`."""

    def __init__(self, volume: Path) -> None:
        reset_volume(volume)
        flags, temporary_path = os.O_RDWR | os.O_CREAT | os.O_TRUNC, volume / f"{_STATUS_FILE}.part"
        self._stop_fd = os.open(volume / _STOP_FILE, flags, 0o600)
        self._status_fd = os.open(temporary_path, flags, 0o600)
        fcntl.flock(self._status_fd, fcntl.LOCK_EX)
        temporary_path.replace(volume / _STATUS_FILE)

    def is_stop_requested(self) -> bool:
        """Return whether the client has called `request_stop`."""
        return _is_locked(self._stop_fd)

    def close(self, exit_status: int) -> None:
        """Publish the server's `exit_status`, and release the lock."""
        os.write(self._status_fd, str(exit_status).encode())
        os.close(self._status_fd)


class ClientEnd:
    """A client's end of the link through `volume`."""

    def __init__(self, volume: Path) -> None:
        self._volume = volume
        self._stop_fd: int | None = None

    def get_server_status(self) -> int | None:
        """Return the server's exit status, or None if it has not exited."""
        try:
            with (self._volume / _STATUS_FILE).open() as file:
                # An empty file means that the server's container was killed.
                return None if _is_locked(file.fileno()) else int(file.read() or 137)
        except FileNotFoundError:
            return None

    def request_stop(self) -> None:
        """Ask the server to stop. The request lasts until this process exits."""
        if self._stop_fd is None and (self._volume / _STOP_FILE).exists():
            self._stop_fd = os.open(self._volume / _STOP_FILE, os.O_RDONLY)
            fcntl.flock(self._stop_fd, fcntl.LOCK_EX)
