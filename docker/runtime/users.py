"""The user that each process runs as, and the ownership of the files that it writes."""

import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class User(NamedTuple):
    """A numeric user ID and group ID."""

    uid: int
    gid: int


#: The Dockerfile creates these accounts. No file on the host is expected to belong to them.
SERVICE_USER = User(61000, 61000)
SEAT_USERS = {1: User(61001, 61001), 2: User(61002, 61002)}
#: Only this group can enter /host, under which a client's directory is mounted.
HOST_GROUP = 61003


def get_owner(path: Path) -> User:
    """Return the user and group that own `path`."""
    stat_result = path.stat()
    return User(stat_result.st_uid, stat_result.st_gid)


def select_user(directory: Path) -> User:
    """Return the user that writes to `directory`: KUMITE_USER if it is set, else the owner."""
    text = os.environ.get("KUMITE_USER", "").strip()
    if not text:
        return get_owner(directory)
    match = re.fullmatch(r"([0-9]{1,10})(?::([0-9]{1,10}))?", text)
    if match is None:
        sys.exit(f"kumite: KUMITE_USER must be a numeric UID:GID, got {text!r} [invalid_setting]")
    return User(int(match[1]), int(match[2] or match[1]))


def build_command(
    user: User, command: Sequence[str], *, all_files: bool = False, host_access: bool = False
) -> list[str]:
    """Return a command line that runs `command` as `user`, with no way to regain a capability.

    Root, or any user with `all_files`, keeps CAP_DAC_OVERRIDE, which bypasses file permissions.
    `host_access` adds `HOST_GROUP`. An entry's code is never given any of the three.
    """
    capabilities = "-all,+dac_override" if all_files or user.uid == 0 else "-all"
    return [
        *("setpriv", f"--reuid={user.uid}", f"--regid={user.gid}", "--no-new-privs"),
        f"--groups={HOST_GROUP}" if host_access else "--clear-groups",
        *(f"--{kind}={capabilities}" for kind in ("bounding-set", "inh-caps", "ambient-caps")),
        *("--", *command),
    ]


def change_owner(root: Path, user: User, *, previous_uid: int | None = None) -> None:
    """Give the tree at `root` to `user`, without following symbolic links.

    With `previous_uid`, only that user's files are changed, and they keep a group of the host's.
    """
    paths = [
        directory / name
        for directory, directory_names, file_names in root.walk()
        for name in (*directory_names, *file_names)
    ]
    for path in (*paths, root):
        stat_result = path.lstat()
        if stat_result.st_uid != user.uid and previous_uid in (None, stat_result.st_uid):
            keeps_group = previous_uid is not None and stat_result.st_gid != SERVICE_USER.gid
            os.lchown(path, user.uid, -1 if keeps_group else user.gid)
