"""Evicts directories from a cache that several processes and installations share.

A process leases each directory that it uses, until it exits. A lease is a shared POSIX lock on one
byte of the cache's lock file, so any number of leases costs one file descriptor. Eviction needs the
exclusive lock on that byte. Windows has no such locks, so nothing is evicted there.
"""

import hashlib
import math
import os
import re
import shutil
import sys
import threading
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

if sys.platform != "win32":
    import fcntl

MAX_IDLE_SECONDS = 30 * 24 * 3600
#: A directory's partially built copy and its build lock are its siblings, with these suffixes.
PARTIAL_SUFFIX, LOCK_SUFFIX = ".part", ".lock"
#: Holds the lock file, and a stamp file for each directory, which each new lease touches.
_LEASE_DIRECTORY_NAME = ".leases"
_BLOCK_BYTES = 4096

#: POSIX locks do not conflict within a process, so its own leases are also recorded here.
_leased_directories: set[Path] = set()
_mutex = threading.Lock()


def lease_directory(directory: Path) -> None:
    """Protect `directory`, which need not exist yet, from eviction until this process exits."""
    directory = directory.parent.resolve() / directory.name
    # A cache whose lock file cannot be written or locked cannot be evicted from either.
    with _mutex, suppress(OSError):
        if sys.platform != "win32" and directory not in _leased_directories:
            _leased_directories.add(directory)
            _set_lock(directory, fcntl.LOCK_SH)
            _get_stamp_path(directory).touch()


def evict_directories(root: Path, name_pattern: str, max_bytes: float = math.inf) -> None:
    """Remove the unleased directories in `root` whose names match the regex `name_pattern`.

    The most recently used are kept, up to `max_bytes` in total, unless they have been idle for
    `MAX_IDLE_SECONDS`. A directory that was never leased may belong to a running installation that
    takes no leases, so it is removed only once it has been idle for that long.
    """
    if sys.platform == "win32":
        return
    root = root.resolve()
    names = {path.stem for path in (*root.glob("*"), *root.glob(f"{_LEASE_DIRECTORY_NAME}/*"))}
    last_use_times = {
        root / name: _get_last_use_time(root / name)
        for name in names
        if re.fullmatch(name_pattern, name) and not (root / name).is_symlink()
    }
    free_bytes = max_bytes
    for directory in sorted(last_use_times, key=last_use_times.__getitem__, reverse=True):
        if time.time() - last_use_times[directory] > MAX_IDLE_SECONDS:
            _remove_unless_leased(directory)
        elif _get_stamp_path(directory).exists():
            size_bytes = _measure_size(directory) if math.isfinite(max_bytes) else 0
            if size_bytes <= free_bytes and directory.is_dir():
                free_bytes -= size_bytes
            else:
                _remove_unless_leased(directory)


def _get_stamp_path(directory: Path) -> Path:
    return directory.parent / _LEASE_DIRECTORY_NAME / directory.name


@cache
def _open_lock_file(root: Path) -> int:
    """Return a descriptor that is never closed, since closing it would release every lease."""
    (root / _LEASE_DIRECTORY_NAME).mkdir(parents=True, exist_ok=True)
    return os.open(root / _LEASE_DIRECTORY_NAME / "lock", os.O_RDWR | os.O_CREAT, 0o666)


def _set_lock(directory: Path, operation: int) -> None:
    offset = int.from_bytes(hashlib.sha256(directory.name.encode()).digest()[:7])
    fcntl.lockf(_open_lock_file(directory.parent), operation, 1, offset)


def _stat_tree(directory: Path) -> list[os.stat_result]:
    """Return the status of each file under `directory`, which may be changing."""
    statuses = []
    for parent, _, file_names in directory.walk():
        for name in file_names:
            with suppress(OSError):
                statuses.append((parent / name).lstat())
    return statuses


def _measure_size(directory: Path) -> int:
    return _BLOCK_BYTES + sum(max(status.st_size, _BLOCK_BYTES) for status in _stat_tree(directory))


def _get_last_use_time(directory: Path) -> float:
    """Return the time of the latest lease or, if there was none, of the latest access."""
    with suppress(OSError):
        return _get_stamp_path(directory).stat().st_mtime
    timestamps = [status.st_atime for status in _stat_tree(directory)]
    for suffix in ("", PARTIAL_SUFFIX, LOCK_SUFFIX):
        with suppress(OSError):
            timestamps.append(directory.with_suffix(suffix).stat().st_mtime)
    return max(timestamps, default=time.time())


def _remove_unless_leased(directory: Path) -> None:
    with _mutex, suppress(OSError):
        if directory in _leased_directories:
            return
        _set_lock(directory, fcntl.LOCK_EX | fcntl.LOCK_NB)
        try:
            # Rename it first, so that an interrupted removal leaves no incomplete directory.
            partial_directory = directory.with_suffix(PARTIAL_SUFFIX)
            shutil.rmtree(partial_directory, ignore_errors=True)
            with suppress(FileNotFoundError):
                directory.rename(partial_directory)
                shutil.rmtree(partial_directory)
            directory.with_suffix(LOCK_SUFFIX).unlink(missing_ok=True)
            _get_stamp_path(directory).unlink(missing_ok=True)
        finally:
            _set_lock(directory, fcntl.LOCK_UN)
