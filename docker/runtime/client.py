"""The supervisor of a client's container. The AI runs as a user that cannot reach the host."""

import math
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from caches import create_private_caches
from link import ClientEnd
from processes import Supervisor, build_script_command, kill_other_processes
from users import SEAT_USERS, User, build_command, change_owner, select_user

HOST_DIRECTORY = Path("/host/entry")
#: A tmpfs, whose size limits what the AI writes.
WORKING_DIRECTORY = Path("/entry")
#: The time that a client has to exit after the match, or that the server has after a stop request.
_EXIT_TIMEOUT_SECONDS = 3.0


def _change_owners(directories: Sequence[Path], user: User) -> None:
    for directory in directories:
        change_owner(directory, user)


class _Client:
    def __init__(self, seat: int, arguments: Sequence[str]) -> None:
        self._supervisor, self._link = Supervisor(), ClientEnd(Path("/invite"))
        self._user, self._owner = SEAT_USERS[seat], select_user(HOST_DIRECTORY)
        self._arguments, self._ai_name = arguments, arguments[-1]
        self._deadline = math.inf

    def run(self) -> int:
        create_private_caches()
        caches = [Path(os.environ[name]) for name in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME")]
        _change_owners([WORKING_DIRECTORY, *caches], self._owner)
        command = self._build_copy_command("in", self._ai_name)
        copy_result = subprocess.run(command, stdout=subprocess.PIPE)
        _change_owners([WORKING_DIRECTORY, *caches], self._user)
        exit_status = copy_result.returncode
        if exit_status == 0:
            command = build_script_command("hide_counters.py", "kumite", *self._arguments)
            exit_status = self._run_as_seat(command, self._should_kill_ai)
            if copy_result.stdout:
                change_owner(WORKING_DIRECTORY, self._owner)
                command = self._build_copy_command("out", os.fsdecode(copy_result.stdout))
                exit_status = subprocess.run(command, cwd="/", env={}).returncode or exit_status
        if not self._has_server_exited():
            reason = f"its process exited with status {exit_status}"
            command = build_script_command("resign.py", self._ai_name, reason)
            self._run_as_seat(command, self._should_kill_substitute)
        return exit_status

    def _build_copy_command(self, *arguments: str) -> list[str]:
        command = build_script_command("copy_entry.py", *arguments)
        return build_command(self._owner, command, host_access=True)

    def _run_as_seat(self, command: Sequence[str], should_kill: Callable[[], bool]) -> int:
        try:
            command = build_command(self._user, command)
            return self._supervisor.run(command, should_kill, signal.SIGKILL)
        finally:
            kill_other_processes()

    def _has_server_exited(self) -> bool:
        return self._link.get_server_status() is not None

    def _should_kill_ai(self) -> bool:
        server_status = self._link.get_server_status()
        if self._supervisor.is_stop_requested:
            # Compose stops the clients first. The server goes first, so that nobody forfeits.
            self._link.request_stop()
        if self._supervisor.is_stop_requested or server_status is not None:
            self._deadline = min(self._deadline, time.monotonic() + _EXIT_TIMEOUT_SECONDS)
        if server_status:
            print(f"kumite: the server exited with status {server_status}", file=sys.stderr)
        return bool(server_status) or time.monotonic() >= self._deadline

    def _should_kill_substitute(self) -> bool:
        if self._supervisor.is_stop_requested:
            self._link.request_stop()
        return self._has_server_exited() or self._should_kill_ai()


def run_client(seat: int, arguments: Sequence[str]) -> int:
    """Run ``kumite ARGUMENTS``, whose last argument is an AI's name, on a copy of its files."""
    return _Client(seat, arguments).run()
