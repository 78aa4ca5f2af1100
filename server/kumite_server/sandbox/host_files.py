"""The parts of ``/proc`` and ``/sys`` that a sandbox can see.

A counter of the whole host, such as the number of running tasks, would show an entry when its
opponent is computing. Every file is therefore hidden unless it is listed here.
"""

import os
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

_PROC_DIRECTORY, _CPU_DIRECTORY = Path("/proc"), Path("/sys/devices/system/cpu")
#: Libraries expect these files. The sandbox gets a copy of each, which is made when it starts.
SNAPSHOT_PATHS = [
    str(_PROC_DIRECTORY / name)
    for name in (
        *("cpuinfo", "filesystems", "loadavg", "meminfo"),
        *("stat", "uptime", "version", "vmstat"),
    )
]
#: These describe the hardware, and do not change with its load.
_CPU_LIST_NAMES = ("kernel_max", "online", "possible", "present")
_PER_CORE_NAMES = ("cache", "cpu_capacity", "regs", "topology")


def build_host_mounts(snapshot_files: ExitStack) -> tuple[list[str], list[int]]:
    """Return bubblewrap's arguments for /proc and /sys, and the file descriptors that they name.

    The descriptors stay open until `snapshot_files` is closed.
    """
    arguments, snapshot_fds = ["--proc", str(_PROC_DIRECTORY)], []
    for path in _PROC_DIRECTORY.iterdir():
        if path.name.isdigit() or path.is_symlink():  # The sandbox has its own processes.
            continue
        if str(path) in SNAPSHOT_PATHS:
            snapshot = snapshot_files.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            with suppress(OSError):
                snapshot.write(path.read_bytes())
            snapshot.seek(0)
            snapshot_fds.append(snapshot.fileno())
            arguments += ["--perms", "0444", "--ro-bind-data", str(snapshot.fileno()), str(path)]
        elif path.is_dir():
            arguments += ["--tmpfs", str(path), "--remount-ro", str(path)]
        else:
            arguments += ["--ro-bind", os.devnull, str(path)]
    cores = sorted({0, min(os.sched_getaffinity(0))})
    hardware_paths = [
        *(_CPU_DIRECTORY / name for name in _CPU_LIST_NAMES),
        *(_CPU_DIRECTORY / f"cpu{core}" / name for core in cores for name in _PER_CORE_NAMES),
    ]
    for path in hardware_paths:
        arguments += ["--dir", str(path.parent), "--ro-bind-try", str(path), str(path)]
    return arguments, snapshot_fds
