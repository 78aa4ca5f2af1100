"""Atomic creation of files and directories: each is either complete or absent."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from kumite_engine.cache_eviction import LOCK_SUFFIX, PARTIAL_SUFFIX


def is_partial_file(path: Path) -> bool:
    """Return whether `path` is a temporary file that `open_atomic` leaves if it is killed."""
    return path.match(".*.part")


@contextmanager
def open_atomic(path: Path, mode: int = 0o666) -> Iterator[BinaryIO]:
    """Yield a temporary binary file, and rename it to `path` if the block succeeds.

    Args:
        path: The destination, which is replaced if it exists.
        mode: The file's permission bits, before the umask is applied.
    """
    temporary_path = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with open(
            temporary_path, "xb", opener=lambda name, flags: os.open(name, flags, mode)
        ) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary_path.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        temporary_path.unlink(missing_ok=True)


def ensure_directory_built(directory: Path, build: Callable[[Path], object]) -> Path:
    """Create `directory` unless it exists, and return it. A file lock serialises processes.

    Args:
        directory: The directory to create.
        build: Fills the temporary directory that it is given, which is then renamed.
    """
    if directory.is_dir():
        return directory
    from filelock import FileLock  # Deferred: it imports asyncio, which slows an AI's start.

    directory.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{directory}{LOCK_SUFFIX}"):
        if not directory.is_dir():
            temporary_path = Path(f"{directory}{PARTIAL_SUFFIX}")
            shutil.rmtree(temporary_path, ignore_errors=True)
            temporary_path.mkdir()
            temporary_path.chmod(0o755)
            try:
                build(temporary_path)
                temporary_path.rename(directory)
            finally:
                shutil.rmtree(temporary_path, ignore_errors=True)
    return directory
