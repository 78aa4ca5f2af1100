"""The init process (PID 1) of a sandbox: ``python -I -S init_process.py CONTROL_FD``.

It sends the server the file descriptors that can be opened only from inside the sandbox, starts the
entry, and reaps orphans. It exits as soon as the entry exits or the server disconnects, and the
kernel then kills every other process in the sandbox. It imports few modules, because every game
waits for it to start.
"""

import _thread
import ctypes
import marshal
import os
import resource
import signal
import socket
import sys

_PR_SET_DUMPABLE = 4
#: Portable builds of Python, such as uv's, lack `os.pidfd_open`. The system call's number is the
#: same on every architecture.
_PIDFD_OPEN = 434
_EXEC_FAILED_STATUS = 127


def main(control_socket: socket.socket) -> None:
    """Read the configuration from `control_socket`, run the entry, and exit with its status."""
    control_socket.set_inheritable(False)
    ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0)  # The entry cannot inspect this process.
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # PID 1 ignores a signal that has no handler.
    config = marshal.loads(control_socket.recv(1 << 20))
    sys.path.append(config["import_path"])
    from kumite_server.sandbox.host_counters import (
        SysinfoEmulator,
        open_process_files,
        restrict_proc,
    )

    with socket.socket() as listener:
        listener.bind(("127.0.0.1", config["port"]))
        listener.listen(8)
        tmpfs_fds = [os.open(path, os.O_RDONLY) for path in config["tmpfs_paths"]]
        own_pidfd = ctypes.CDLL(None).syscall(_PIDFD_OPEN, 1, 0)
        socket.send_fds(control_socket, [b"."], [own_pidfd, listener.fileno(), *tmpfs_fds])
    # The server writes the entry's files, and then sends one byte to start the entry.
    if not control_socket.recv(1):
        return
    sysinfo_emulator = SysinfoEmulator(*config["sysinfo_filter"])
    if (entry_pid := os.fork()) == 0:
        restrict_proc(config["snapshot_paths"])
        _exec_entry(
            config["command"], config["environment"], config["uid"], config["resource_limits"]
        )
    open_process_files(entry_pid)
    sysinfo_emulator.start(config["uid"])
    _thread.start_new_thread(_exit_on_disconnect, (control_socket,))
    while (wait_result := os.wait())[0] != entry_pid:
        pass
    exit_code = os.waitstatus_to_exitcode(wait_result[1])
    os._exit(128 - exit_code if exit_code < 0 else exit_code)


def _exit_on_disconnect(control_socket: socket.socket) -> None:
    try:
        control_socket.recv(1)
    finally:
        os._exit(1)


def _exec_entry(
    command: list[str],
    environment: dict[str, str],
    uid: int | None,
    resource_limits: dict[str, int],
) -> None:
    """Apply `resource_limits`, switch to `uid` unless it is None, and execute `command`."""
    try:
        os.setpgid(0, 0)  # Otherwise a signal to the entry's group would reach bubblewrap.
        for signal_number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these at start-up.
            signal.signal(signal_number, signal.SIG_DFL)
        for name, limit in resource_limits.items():
            resource_id = getattr(resource, name)
            hard_limit = resource.getrlimit(resource_id)[1]
            resource.setrlimit(
                resource_id, (limit if hard_limit < 0 else min(limit, hard_limit),) * 2
            )
        if uid is not None:
            os.setgroups([])
            os.setgid(uid)
            os.setuid(uid)
        os.execvpe(command[0], command, environment)
    except OSError as error:
        print(f"cannot run {command[0]}: {error.strerror}", file=sys.stderr, flush=True)
    finally:
        os._exit(_EXEC_FAILED_STATUS)


if __name__ == "__main__":
    main(socket.socket(fileno=int(sys.argv[1])))
