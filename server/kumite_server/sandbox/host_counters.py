"""Hiding of the host's counters that no mount can cover: those in /proc/PID, and ``sysinfo``.

The sandbox's init process imports this module and runs without ``site``, so the module uses only
the standard library.
"""

import _thread
import ctypes
import errno
import os
import struct
import sys

#: These numbers are the same on every architecture.
_LANDLOCK_CREATE_RULESET, _LANDLOCK_ADD_RULE, _LANDLOCK_RESTRICT_SELF = 444, 445, 446
_LANDLOCK_GET_VERSION, _LANDLOCK_PATH_RULE = 1, 1
_READ_FILE_ACCESS, _MOVE_FILE_ACCESS = 1 << 2, 1 << 13
#: The files of ``/proc/PID`` that describe only that process.
_PROCESS_FILE_NAMES = (
    *("auxv", "cgroup", "cmdline", "comm", "environ", "io", "limits", "maps", "mountinfo"),
    *("mounts", "oom_score_adj", "smaps", "smaps_rollup", "stat", "statm", "status"),
)
_SECCOMP_SET_FILTER, _SECCOMP_NEW_LISTENER = 1, 8
_RECEIVE_NOTIFICATION, _SEND_RESPONSE = 0xC0502100, 0xC0182101
#: Of ``struct seccomp_notif``: the id, the thread, and the first argument.
_NOTIFICATION_STRUCT, _RESPONSE_STRUCT = struct.Struct("=QI20xQ40x"), struct.Struct("=QqiI")
_SYSINFO_BYTES = 112 if sys.maxsize > 2**32 else 64
_BPF_INSTRUCTION_BYTES = 8

_libc = ctypes.CDLL(None, use_errno=True)


def _invoke_syscall(syscall_number: int, *arguments: object) -> int:
    result: int = _libc.syscall(syscall_number, *arguments)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def _open_paths(paths: list[str]) -> list[int]:
    fds = []
    for path in paths:
        try:  # noqa: SIM105 - contextlib is slow to import.
            fds.append(os.open(path, os.O_PATH))
        except FileNotFoundError, ProcessLookupError:
            pass
    return fds


def open_process_files(pid: int) -> list[int]:
    """Return descriptors of the files that `restrict_proc` allows process `pid` to read.

    While they are open, the kernel keeps the inodes that Landlock's rules are attached to.
    """
    directories = (f"/proc/{pid}", f"/proc/{pid}/task/{pid}")
    return _open_paths(
        [f"{directory}/{name}" for directory in directories for name in _PROCESS_FILE_NAMES]
    )


def restrict_proc(snapshot_paths: list[str]) -> None:
    """Let this process and its descendants read only its own files and `snapshot_paths` in /proc.

    ``/proc/PID/net`` has the host's packet counters, and exists separately for each process, so
    only Landlock can hide it. On a kernel without Landlock this does nothing.
    """
    abi_version = _libc.syscall(
        _LANDLOCK_CREATE_RULESET, None, ctypes.c_size_t(0), _LANDLOCK_GET_VERSION
    )
    if abi_version < 2:  # Version 1 would also forbid moving a file between directories.
        return
    directory_access = _READ_FILE_ACCESS | _MOVE_FILE_ACCESS
    ruleset_fd = _invoke_syscall(
        _LANDLOCK_CREATE_RULESET, struct.pack("=Q", directory_access), ctypes.c_size_t(8), 0
    )
    paths = [entry.path for entry in os.scandir("/") if entry.name != "proc"] + snapshot_paths
    for fd in _open_paths(paths) + open_process_files(os.getpid()):
        access_mask = directory_access if os.path.isdir(fd) else _READ_FILE_ACCESS  # noqa: PTH112
        rule = struct.pack("=Qi", access_mask, fd)
        _invoke_syscall(_LANDLOCK_ADD_RULE, ruleset_fd, _LANDLOCK_PATH_RULE, rule, 0)
    _invoke_syscall(_LANDLOCK_RESTRICT_SELF, ruleset_fd, 0)


class SysinfoEmulator:
    """Answers ``sysinfo`` with a snapshot, for every process that this one forks afterwards.

    Blocking the call would not work, because the C library ignores the failure and would report
    arbitrary memory sizes.

    Args:
        seccomp_syscall_number: The number of the ``seccomp`` system call on this architecture.
        program: A BPF program that passes ``sysinfo`` to a user-space listener.
    """

    def __init__(self, seccomp_syscall_number: int, program: bytes) -> None:
        self._snapshot = ctypes.create_string_buffer(_SYSINFO_BYTES)
        _libc.sysinfo(self._snapshot)
        instructions = ctypes.create_string_buffer(program)
        instruction_count = len(program) // _BPF_INSTRUCTION_BYTES
        header = struct.pack("HP", instruction_count, ctypes.addressof(instructions))
        #: Negative if the call fails, as it does when a container manager holds the only listener.
        self._listener_fd = _libc.syscall(
            seccomp_syscall_number, _SECCOMP_SET_FILTER, _SECCOMP_NEW_LISTENER, header
        )

    def start(self, uid: int | None) -> None:
        """Start answering, after the fork. `uid` is the entry's user id, if it has its own."""
        if self._listener_fd >= 0:
            _thread.start_new_thread(self._serve_notifications, (uid,))

    def _serve_notifications(self, uid: int | None) -> None:
        if uid is not None:  # These calls let only this thread open the entry's memory.
            _libc.setfsgid(uid)
            _libc.setfsuid(uid)
        while True:
            notification = ctypes.create_string_buffer(_NOTIFICATION_STRUCT.size)
            if _libc.ioctl(self._listener_fd, ctypes.c_ulong(_RECEIVE_NOTIFICATION), notification):
                continue  # The caller was interrupted.
            call_id, thread_id, address = _NOTIFICATION_STRUCT.unpack(notification.raw)
            response = _RESPONSE_STRUCT.pack(
                call_id, 0, -self._write_snapshot(thread_id, address), 0
            )
            _libc.ioctl(self._listener_fd, ctypes.c_ulong(_SEND_RESPONSE), response)

    def _write_snapshot(self, thread_id: int, address: int) -> int:
        """Write the snapshot to `address` in the calling thread. Return 0, or an error number."""
        try:
            with open(f"/proc/{thread_id}/mem", "wb", buffering=0) as memory_file:  # noqa: PTH123
                os.pwrite(memory_file.fileno(), self._snapshot.raw, address)
        except OSError, OverflowError:
            return errno.EFAULT
        return 0
