"""Running one command in its own Linux namespaces with bubblewrap (``bwrap``)."""

import ctypes
import marshal
import os
import shutil
import signal
import site
import socket
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from functools import cache
from pathlib import Path

from kumite_engine.errors import KumiteError
from kumite_protocol.entry.file_tree import FileTree, write_directory
from kumite_protocol.limits import MAX_THREADS, MB
from kumite_server.sandbox.diagnosis import explain_failure
from kumite_server.sandbox.host_files import SNAPSHOT_PATHS, build_host_mounts
from kumite_server.sandbox.mounts import build_mount_arguments
from kumite_server.sandbox.seccomp import build_syscall_filter, build_sysinfo_filter
from kumite_system.stopwatch import wait_for_exit

_INIT_SCRIPT = Path(__file__).with_name("init_process.py")
_TIMEOUT_SECONDS = 30
#: Portable builds of Python lack this system call. Its number is the same on every architecture.
_PIDFD_SEND_SIGNAL = 424
_SELF_TEST_SOURCE = "import kumite_protocol, msgpack, threading; threading.Thread().start()"
#: If the server runs as root, each sandbox gets its own user id from this range, which no account
#: uses.
_FIRST_UID, _UID_COUNT = 61184, 4096
_RESOURCE_LIMITS = {"RLIMIT_NPROC": 2 * MAX_THREADS, "RLIMIT_NOFILE": 1024, "RLIMIT_CORE": 0}


class SandboxError(KumiteError):
    """The sandbox could not be created. This is a fault of the host, and not of the entry."""

    code = "sandbox_unavailable"


class Sandbox:
    """An isolated environment for one command, which runs when `start` is called.

    The sandbox's only network interface is its own loopback, on which `listener` accepts
    connections. Its tmpfs directories outlive the command, until `close` is called.

    Args:
        command: The program and its arguments.
        environment: All of the command's environment variables.
        read_only_mounts: Maps a path inside the sandbox to the host's path that it shows.
        tmpfs_sizes: Maps the path of each empty, writable directory to its size limit in bytes.
        working_directory: The command's working directory, inside the sandbox.
        port: The port of `listener`, or 0 for any free port.
        output_fd: The file descriptor that receives the command's stdout and stderr.
        package_names: Python packages to mount, in addition to those that this module imports.

    Raises:
        SandboxError: bubblewrap failed to create the sandbox.
    """

    def __init__(
        self,
        command: Sequence[str],
        environment: Mapping[str, str],
        *,
        read_only_mounts: Mapping[Path, Path],
        tmpfs_sizes: Mapping[Path, int],
        working_directory: Path,
        port: int,
        output_fd: int,
        package_names: tuple[str, ...] = (),
    ) -> None:
        #: The command's exit status, or minus the signal that killed it, or None while it runs.
        self.returncode: int | None = None
        self._control_socket, init_socket = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._control_socket.settimeout(_TIMEOUT_SECONDS)
        with init_socket, tempfile.TemporaryFile() as filter_file, ExitStack() as snapshot_files:
            host_mounts, snapshot_fds = build_host_mounts(snapshot_files)
            filter_file.write(build_syscall_filter())
            filter_file.seek(0)
            self._process = subprocess.Popen(
                [
                    *(shutil.which("bwrap") or "bwrap", *_build_namespace_arguments()),
                    *host_mounts,
                    *build_mount_arguments(read_only_mounts, tmpfs_sizes, package_names),
                    *("--chdir", str(working_directory), "--seccomp", str(filter_file.fileno())),
                    *(sys.executable, "-I", "-S", str(_INIT_SCRIPT), str(init_socket.fileno())),
                ],
                env={},
                stdin=subprocess.DEVNULL,
                stdout=output_fd,
                stderr=output_fd,
                pass_fds=[init_socket.fileno(), filter_file.fileno(), *snapshot_fds],
                start_new_session=True,
            )
        self.pid = self._process.pid
        self._uid = _FIRST_UID + self.pid % _UID_COUNT if os.geteuid() == 0 else None
        init_config = {
            "command": list(command),
            "environment": dict(environment),
            "uid": self._uid,
            "resource_limits": _RESOURCE_LIMITS,
            "port": port,
            "import_path": str(_INIT_SCRIPT.parents[2]),
            "snapshot_paths": SNAPSHOT_PATHS,
            "sysinfo_filter": build_sysinfo_filter(),
            "tmpfs_paths": list(map(str, tmpfs_sizes)),
        }
        received_fds: list[int] = []
        with suppress(OSError):
            self._control_socket.send(marshal.dumps(init_config))
            received_fds = socket.recv_fds(self._control_socket, 1, 2 + len(tmpfs_sizes))[1]
        if not received_fds:
            self._control_socket.close()
            self._process.kill()
            self._process.wait()
            raise SandboxError("bubblewrap could not start a sandbox")
        self._init_pidfd, listener_fd, *tmpfs_fds = received_fds
        self.listener = socket.socket(fileno=listener_fd)
        self._tmpfs_fds = dict(zip(tmpfs_sizes, tmpfs_fds, strict=True))
        if self._uid is not None:
            for tmpfs_fd in tmpfs_fds:
                os.chown(tmpfs_fd, self._uid, self._uid)

    def get_host_path(self, directory: Path) -> Path:
        """Return a path through which this process can access the sandbox's tmpfs `directory`."""
        return Path(f"/proc/self/fd/{self._tmpfs_fds[directory]}")

    def write_files(self, directory: Path, files: FileTree) -> None:
        """Write `files` into the sandbox's tmpfs `directory`, owned by the sandbox's user."""
        write_directory(files, self.get_host_path(directory), self._uid)

    def start(self) -> None:
        """Start the command."""
        self._control_socket.send(b".")

    def wait_for_exit(self, timeout_seconds: float) -> bool:
        """Return whether the command exits within `timeout_seconds`, and set `returncode`."""
        if wait_for_exit(self._process, timeout_seconds):
            # The init process reports death by signal N as 128 + N, as a shell does.
            exit_status = self._process.returncode
            self.returncode = (
                128 - exit_status if 128 < exit_status < 128 + signal.NSIG else exit_status
            )
        return self.returncode is not None

    def kill(self) -> None:
        """Kill the init process, after which the kernel kills every process in the sandbox."""
        # The call fails only if the init process has already exited.
        ctypes.CDLL(None).syscall(_PIDFD_SEND_SIGNAL, self._init_pidfd, signal.SIGKILL, None, 0)

    def kill_and_wait(self) -> None:
        """Kill every process in the sandbox, and wait until all of them have exited."""
        self.kill()
        self.wait_for_exit(_TIMEOUT_SECONDS)

    def close(self) -> None:
        """Kill the sandbox's processes, and free its sockets and tmpfs directories."""
        self.kill_and_wait()
        self._control_socket.close()
        self.listener.close()
        for fd in (self._init_pidfd, *self._tmpfs_fds.values()):
            os.close(fd)


def _build_namespace_arguments() -> list[str]:
    arguments = [
        *(f"--unshare-{name}" for name in ("ipc", "pid", "net", "uts", "cgroup-try")),
        *("--as-pid-1", "--hostname", "kumite"),
    ]
    if os.geteuid() != 0:
        return [*arguments, "--unshare-user"]
    # In a user namespace, root's entry would still own root's files and have no process limit.
    return [*arguments, "--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]


@cache
def get_sandbox_unavailable_reason() -> str | None:
    """Return why this machine cannot run a sandbox, or None if a test sandbox works."""
    if sys.platform != "linux":
        return "the sandbox requires Linux"
    if (bwrap_path := shutil.which("bwrap")) is None:
        return "bubblewrap (bwrap) is not installed. On Debian, run `sudo apt install bubblewrap`"
    with tempfile.TemporaryFile() as output_file:
        try:
            with (
                suppress(SandboxError),
                closing(
                    Sandbox(
                        [sys.executable, "-P", "-c", _SELF_TEST_SOURCE],
                        {"PYTHONUSERBASE": site.getuserbase()},
                        read_only_mounts={},
                        tmpfs_sizes={Path("/tmp"): MB},
                        working_directory=Path("/"),
                        port=0,
                        output_fd=output_file.fileno(),
                    )
                ) as sandbox,
            ):
                sandbox.start()
                if sandbox.wait_for_exit(_TIMEOUT_SECONDS) and sandbox.returncode == 0:
                    return None
        except RuntimeError:  # pyseccomp raises this when it is imported.
            return "libseccomp is not installed. On Debian, run `sudo apt install libseccomp2`"
        output_file.seek(0)
        last_line = output_file.read().decode(errors="replace").strip().rpartition("\n")[2]
    return explain_failure(bwrap_path, last_line)
