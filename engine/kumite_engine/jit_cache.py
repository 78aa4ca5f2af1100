"""The directory of Numba's cache, which is named after a hash of the compiled source files.

A package that has compiled code lists its source files, as glob patterns, in a file named
``compiled_sources.txt``. Those files are found on ``sys.path`` and nothing is imported, so every
process computes the same hash, whichever modules it uses. This module does not import Numba.
"""

import hashlib
import os
import sys
import tempfile
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import platformdirs

from kumite_engine.cache_eviction import evict_directories, lease_directory
from kumite_engine.errors import KumiteError

_SOURCE_LIST_NAME = "compiled_sources.txt"
_DIRECTORY_PREFIX = "sources-"
#: The limit on the compiled code of versions that no process is running.
_MAX_UNUSED_BYTES = 128 << 20


def get_package_directory(package_name: str) -> Path:
    """Return the directory of the top-level package `package_name`, without importing it."""
    spec = find_spec(package_name)
    assert spec is not None and spec.origin is not None
    return Path(spec.origin).parent


def list_compiled_sources() -> list[Path]:
    """Return the source files that determine the cache key, in the same order in every process."""
    package_names = {
        source_list_path.parent.name
        for search_directory in sys.path
        for source_list_path in Path(search_directory).glob(f"kumite_*/{_SOURCE_LIST_NAME}")
    }
    return [
        source_path
        # A package may be on the path twice. Only the copy that Python would import counts.
        for directory in map(get_package_directory, sorted(package_names))
        for pattern in (directory / _SOURCE_LIST_NAME).read_text(encoding="utf-8").splitlines()
        if pattern and not pattern.startswith("#")
        for source_path in sorted(directory.glob(pattern))
    ]


def create_unwritable_error(directory: Path, error: OSError) -> KumiteError:
    """Return the error to raise when writing to the cache in `directory` fails with `error`."""
    return KumiteError(
        f"cannot write compiled code to {directory}: {error.strerror}. "
        "Set NUMBA_CACHE_DIR to a writable directory",
        "io_error",
    )


def get_user_cache() -> Path:
    """Return kumite's directory in the user's cache directory. It may not exist."""
    return platformdirs.user_cache_path("kumite")


def _get_cache_root() -> Path:
    """Return the directory that contains the ``sources-*`` directories."""
    directory = Path(os.environ.get("NUMBA_CACHE_DIR") or get_user_cache()).absolute()
    # A parent process may have set the variable to its own ``sources-*`` directory.
    return directory.parent if directory.name.startswith(_DIRECTORY_PREFIX) else directory


def evict_sources(max_bytes: int = _MAX_UNUSED_BYTES) -> None:
    """Remove the least recently used ``sources-*`` directories, beyond `max_bytes` in total.

    A directory that a running process got from `get_cache_directory` is never removed.
    """
    evict_directories(_get_cache_root(), f"{_DIRECTORY_PREFIX}[0-9a-f]+", max_bytes)


@cache
def get_cache_directory() -> Path:
    """Create, lease and return the cache directory for the installed source files.

    Numba does not notice when a cached function calls code that has changed in another file. With
    one fixed directory, an upgraded installation would keep running the old rules.

    Raises:
        KumiteError: The directory is not writable.
    """
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in list_compiled_sources()))
    directory = _get_cache_root() / f"{_DIRECTORY_PREFIX}{digest.hexdigest()[:16]}"
    lease_directory(directory)
    if not directory.is_dir():  # This process is about to compile, so the extra time is negligible.
        evict_sources()
    try:
        # Numba would silently fall back to a directory that does not depend on the hash.
        directory.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=directory).close()
    except OSError as error:
        raise create_unwritable_error(directory.parent, error) from None
    return directory


def list_kernel_cache_files() -> list[Path]:
    """Return the cache files of kumite's own kernels, which excludes users' functions."""
    # Numba names each subdirectory after the directory of the source file.
    subdirectory_names = (
        f"{directory.name}_{hashlib.sha1(str(directory).encode()).hexdigest()}"
        for directory in {path.parent for path in list_compiled_sources()}
    )
    return [
        path
        for name in subdirectory_names
        for path in (get_cache_directory() / name).glob("*.nb[ic]")
    ]
