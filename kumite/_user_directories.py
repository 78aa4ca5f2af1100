"""Directories for a user who has no home directory, as in a container with an arbitrary uid."""

import errno
import os
import stat
from pathlib import Path


def provide_user_directories() -> None:
    """If there is no home directory, default the XDG variables to a private temporary directory.

    Child processes inherit the variables. Raises `OSError` if that directory cannot be used.
    """
    unset_kinds = [
        kind for kind in ("CACHE", "DATA", "STATE") if not os.environ.get(f"XDG_{kind}_HOME")
    ]
    if not unset_kinds or os.environ.get("HOME", "").startswith("/") or _has_home_directory():
        return
    import tempfile

    root_directory = Path(tempfile.gettempdir()) / f"kumite-{os.getuid()}"
    root_directory.mkdir(mode=0o700, exist_ok=True)
    stat_result = root_directory.lstat()
    # The cache holds compiled code, so nobody else may have written to it.
    is_private = stat_result.st_uid == os.getuid() and not stat_result.st_mode & 0o077
    if not (stat.S_ISDIR(stat_result.st_mode) and is_private):
        message = "expected a directory that only this user can access. Set HOME to use another"
        raise PermissionError(errno.EACCES, message, str(root_directory))
    for kind in unset_kinds:
        os.environ[f"XDG_{kind}_HOME"] = str(root_directory / kind.lower())


def _has_home_directory() -> bool:
    import platformdirs

    try:
        platformdirs.user_cache_dir(), platformdirs.user_data_dir(), platformdirs.user_state_dir()
    except RuntimeError:
        return False
    return True
