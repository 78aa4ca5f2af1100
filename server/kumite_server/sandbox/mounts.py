"""A sandbox's file system, which has the host's programs and libraries but no user's files."""

import site
import sys
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from kumite_engine.jit_cache import get_package_directory

#: The packages that the sandbox itself needs. An editable install keeps them outside site-packages.
_BASE_PACKAGE_NAMES = ("kumite_engine", "kumite_protocol", "kumite_server", "kumite_system")
# Only these parts of a prefix are mounted, because a league's directory may be in /usr/src, or next
# to a virtual environment's bin directory.
_PREFIX_PARTS = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "share", "pyvenv.cfg")
_ETC_PATTERNS = ("alternatives", "ld.so.cache", "java*", "ssl/certs/java")


def build_mount_arguments(
    read_only_mounts: Mapping[Path, Path],
    tmpfs_sizes: Mapping[Path, int],
    package_names: tuple[str, ...],
) -> list[str]:
    """Return bubblewrap's mount arguments, except /proc and /sys. `Sandbox` has the parameters."""

    def build_tmpfs_arguments(*, is_nested: bool) -> list[str]:
        """Mount the tmpfs directories that are, or are not, inside a read-only mount."""
        return [
            argument
            for directory, size_bytes in tmpfs_sizes.items()
            if is_nested == any(map(directory.is_relative_to, read_only_mounts))
            for argument in ("--size", str(size_bytes), "--tmpfs", str(directory))
        ]

    # Like /dev/zero, /dev/full reads as zeros, but it cannot be mapped to create shared memory.
    arguments = ["--dev", "/dev", "--dev-bind", "/dev/full", "/dev/zero"]
    arguments += build_tmpfs_arguments(is_nested=False)  # First, as Python may be under /tmp.
    system_mounts = [(path, path) for path in _list_system_paths(package_names)]
    for sandbox_path, host_path in (*system_mounts, *read_only_mounts.items()):
        # Without --dir, bubblewrap creates parents that only the init process's user can enter.
        arguments += [
            *("--dir", str(sandbox_path.parent)),
            *("--ro-bind", str(host_path), str(sandbox_path)),
        ]
    return [
        *arguments,
        *build_tmpfs_arguments(is_nested=True),
        *("--remount-ro", "/dev", "--remount-ro", "/"),
    ]


@cache
def _list_system_paths(package_names: tuple[str, ...]) -> list[Path]:
    """Return the host's programs and libraries, omitting any path inside an earlier one."""
    prefixes = ("/usr", "/", "/usr/local", sys.base_prefix, sys.prefix, *_iter_linked_prefixes())
    candidate_paths = [
        *(Path(prefix, part) for prefix in prefixes for part in _PREFIX_PARTS),
        *(path for pattern in _ETC_PATTERNS for path in Path("/etc").glob(pattern)),
        *map(Path, site.getsitepackages()),
        *([Path(site.getusersitepackages())] if site.ENABLE_USER_SITE else []),
        *map(get_package_directory, (*_BASE_PACKAGE_NAMES, *package_names)),
    ]
    paths = list(filter(Path.exists, candidate_paths))
    return [
        path for index, path in enumerate(paths) if not any(map(path.is_relative_to, paths[:index]))
    ]


def _iter_linked_prefixes() -> Iterator[str]:
    """Yield the prefix of each interpreter on the chain of symlinks from `sys.executable`."""
    executable = Path(sys.executable)
    while executable.is_symlink():
        executable = executable.parent / executable.readlink()
        yield str(executable.parent.parent)
