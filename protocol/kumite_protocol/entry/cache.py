"""The cache of unpacked entries, their dependencies and their compiled code."""

import math
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Literal

from kumite_engine.cache_eviction import evict_directories, lease_directory
from kumite_engine.jit_cache import evict_sources, get_user_cache
from kumite_protocol.limits import MB
from kumite_system.atomic_write import ensure_directory_built

type CacheKind = Literal["entry", "compiled", "packages"]

#: The size limits for directories that no process is using. A kind that is more expensive to
#: rebuild has a higher limit.
_MAX_BYTES_BY_KIND: dict[CacheKind, int] = {
    "entry": 16 * MB,
    "compiled": 256 * MB,
    "packages": 10_240 * MB,
}
_KEY_PATTERN = "[0-9a-f]{32}"


def _get_cache_root() -> Path:
    return get_user_cache() / "entries"


def is_cache_directory(directory: Path) -> bool:
    """Return whether `directory` is a path that `lease_cache_directory` returns."""
    return directory.parent == _get_cache_root()


def lease_cache_directory(kind: CacheKind, key: str) -> Path:
    """Return the cache path for `kind` and `key`, which need not exist yet.

    `key` is 32 hexadecimal digits. The directory is not evicted while this process runs.
    """
    directory = _get_cache_root() / f"{kind}-{key}"
    directory.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    lease_directory(directory)
    return directory


def build_cache_directory(
    kind: CacheKind, key: str, build_directory: Callable[[Path], object]
) -> Path:
    """Return the leased directory for `kind` and `key`.

    If the directory is missing, `build_directory` is called with an empty directory to fill.
    """
    directory = lease_cache_directory(kind, key)
    if not directory.is_dir():
        _evict_once(directory.parent, kind)
    return ensure_directory_built(directory, build_directory)


@cache
def _evict_once(root: Path, growing_kind: CacheKind) -> None:
    """Remove expired directories from `root`, and enforce the size limit of `growing_kind`.

    The other kinds are not measured, because measuring reads every inode.
    """
    for kind, max_bytes in _MAX_BYTES_BY_KIND.items():
        evict_directories(
            root, f"{kind}-{_KEY_PATTERN}", max_bytes if kind == growing_kind else math.inf
        )
    # Versions of kumite that take no leases name each directory by its key alone.
    evict_directories(root, _KEY_PATTERN)
    evict_sources()
