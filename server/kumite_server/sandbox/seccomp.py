"""The seccomp filters that block the system calls with which an entry could evade its limits."""

import errno
import mmap
import tempfile
from functools import cache
from typing import Any

_CLONE_NEWUSER = 0x10000000
_AF_VSOCK = 40
#: The system calls that do nothing, each with the error number that it returns.
_ERROR_NUMBERS_BY_CALL = {
    # Ordinary libraries make these calls, so they report success. A new session would get its own
    # share of the CPU.
    **dict.fromkeys(("sched_setaffinity", "setsid"), 0),
    # These calls allocate memory that is charged to no process and no tmpfs directory.
    **dict.fromkeys(("memfd_create", "memfd_secret"), errno.ENOMEM),
    **dict.fromkeys(("shmget", "msgget", "semget", "mq_open"), errno.ENOMEM),
    # These calls give access to other namespaces, to other processes or to the kernel.
    **dict.fromkeys(("unshare", "setns"), errno.EPERM),
    **dict.fromkeys(("ptrace", "process_vm_readv", "process_vm_writev"), errno.EPERM),
    **dict.fromkeys(("add_key", "keyctl", "request_key", "io_uring_setup"), errno.EPERM),
    **dict.fromkeys(("bpf", "perf_event_open", "userfaultfd", "syslog"), errno.EPERM),
}


@cache
def build_syscall_filter() -> bytes:
    """Return the BPF program that bubblewrap applies to every process in a sandbox."""
    import pyseccomp as seccomp

    syscall_filter = seccomp.SyscallFilter(seccomp.ALLOW)

    def block_call(error_number: int, call_name: str, *conditions: object) -> None:
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, call_name) != -1:
            syscall_filter.add_rule(seccomp.ERRNO(error_number), call_name, *conditions)

    for call_name, error_number in _ERROR_NUMBERS_BY_CALL.items():
        block_call(error_number, call_name)
    shared_flags = mmap.MAP_SHARED | mmap.MAP_ANONYMOUS
    block_call(errno.ENOMEM, "mmap", seccomp.Arg(3, seccomp.MASKED_EQ, shared_flags, shared_flags))
    block_call(
        errno.EPERM, "clone", seccomp.Arg(0, seccomp.MASKED_EQ, _CLONE_NEWUSER, _CLONE_NEWUSER)
    )
    # A filter cannot read the flags of clone3. The C library falls back to clone.
    block_call(errno.ENOSYS, "clone3")
    # AF_VSOCK reaches the host of a virtual machine, and network namespaces do not isolate it.
    block_call(errno.EPERM, "socket", seccomp.Arg(0, seccomp.MASKED_EQ, 0xFFFFFFFF, _AF_VSOCK))
    return _export_bpf(syscall_filter)


@cache
def build_sysinfo_filter() -> tuple[int, bytes]:
    """Return the arguments of `SysinfoEmulator`: the number of ``seccomp``, and a BPF program."""
    import pyseccomp as seccomp

    syscall_filter = seccomp.SyscallFilter(seccomp.ALLOW)
    syscall_filter.add_rule(seccomp.NOTIFY, "sysinfo")
    return seccomp.resolve_syscall(seccomp.Arch.NATIVE, "seccomp"), _export_bpf(syscall_filter)


def _export_bpf(syscall_filter: Any) -> bytes:
    with tempfile.TemporaryFile() as file:
        syscall_filter.export_bpf(file)
        file.seek(0)
        return file.read()
