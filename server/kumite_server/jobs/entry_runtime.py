"""The execution environment of one run of an entry, in a sandbox or in a temporary directory."""

import os
import site
import sys
import tempfile
from abc import ABC, abstractmethod
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from time import monotonic
from typing import Self, override

from kumite_engine.errors import KumiteError
from kumite_engine.faults import Fault
from kumite_engine.jit_cache import get_cache_directory, list_kernel_cache_files
from kumite_protocol.constants import DEFAULT_PORT, SAVED_DIRECTORY_NAME
from kumite_protocol.entry.fightingice_paths import FIGHTINGICE_RUNTIME_PATHS, get_fightingice_home
from kumite_protocol.entry.file_tree import File, FileTree, read_directory, write_directory
from kumite_protocol.entry.launch_command import (
    ClientSdk,
    ClientTask,
    EntryPaths,
    build_launch_command,
)
from kumite_protocol.entry.model import Entry
from kumite_protocol.entry.runtime_profile import get_runtime_profile
from kumite_protocol.environment import FIGHTINGICE_VARIABLE, SINGLE_THREAD_ENVIRONMENT
from kumite_protocol.limits import (
    MAX_DIRECTORY_BYTES,
    MAX_FILE_COUNT,
    MAX_LOG_BYTES,
    MAX_MEMORY_BYTES,
    MB,
)
from kumite_server.match.router_socket import Router
from kumite_server.process.client_process import ClientProcess, ProcessHandle, pin_to_core
from kumite_server.process.output_capture import OutputCapture
from kumite_system.child_process import ChildProcess

#: How fault messages refer to the entry's data directory.
_DATA_DIRECTORY_LABEL = "its saved directory"
_MEASUREMENT_INTERVAL_SECONDS = 0.5
#: Prints its argument, and exits as a shell does when it cannot run a command.
_FAILURE_SCRIPT = "import sys; print(sys.argv[1]); sys.exit(127)"

# Mount points inside the sandbox.
_ENTRY_MOUNT, _PACKAGES_MOUNT = Path("/entry"), Path("/packages")
_FIGHTINGICE_MOUNT, _JAVA_MOUNT = Path("/fightingice"), Path("/java")
_ENTRY_CACHE_MOUNT, _KERNEL_CACHE_MOUNT = Path("/compiled"), Path("/cache")
_DATA_MOUNT, _TEMPORARY_MOUNT = _ENTRY_MOUNT / SAVED_DIRECTORY_NAME, Path("/tmp")
#: The tmpfs mounts whose contents count as the entry's memory.
_MEMORY_MOUNTS = (_TEMPORARY_MOUNT, Path("/dev/shm"), _KERNEL_CACHE_MOUNT, _ENTRY_CACHE_MOUNT)
#: The kernel memory that each file in a tmpfs takes.
_BYTES_PER_INODE = 1024


@dataclass(frozen=True)
class RuntimeConfig:
    """Which entry to run, and how."""

    entry: Entry
    #: The entry's directories on this machine. The entry writes only to copies of them.
    paths: EntryPaths
    sdk: ClientSdk
    is_sandboxed: bool
    #: The core to run on, or None for any.
    core: int | None = None


class EntryRuntime(ExitStack, ABC):
    """A context manager that runs the entry of `config` once, on a copy of `saved_files`."""

    #: The entry's directories as its process sees them. `_spawn_process` sets them.
    _inner_paths: EntryPaths

    def __init__(self, config: RuntimeConfig, saved_files: FileTree) -> None:
        super().__init__()
        self.config, self.initial_saved_files = config, saved_files
        self.profile = get_runtime_profile(config.entry.manifest.spec)
        #: The entry's output. It is set when the context exits.
        self.log = ""
        self._protocol_violation: Fault | None = None

    def __enter__(self) -> Self:
        with pin_to_core(self.config.core):
            self._output = OutputCapture()
        self.callback(lambda: setattr(self, "log", self._output.close_and_get_text()))
        return self

    def start(
        self, router: Router | None, token: str, task: ClientTask = ClientTask.PLAY
    ) -> ClientProcess:
        """Start the entry's process for `task`. It connects to `router`, if any, with `token`."""
        self.process = ClientProcess(
            partial(self._spawn_process, router, token, task),
            token,
            self.profile,
            core=self.config.core,
            get_extra_memory=self._measure_extra_memory,
            find_other_violation=self._find_other_violation,
        )
        return self.process

    @property
    def violation(self) -> Fault | None:
        """The limit that the entry has violated, even if it did so as it exited."""
        return self.process.monitor.violation or self._find_other_violation()

    def read_saved_files(self) -> FileTree:
        """Return the entry's saved data. Raise `KumiteError` if the data violates a limit."""
        return self._read_output_directory(self._inner_paths.data_directory, _DATA_DIRECTORY_LABEL)

    def read_compiled_files(self) -> FileTree:
        """Return the entry's Numba cache. Raise `KumiteError` if the cache violates a limit."""
        assert self._inner_paths.compiled_directory is not None
        return self._read_output_directory(
            self._inner_paths.compiled_directory, "its compiled code"
        )

    def _read_output_directory(self, inner_directory: Path, label: str) -> FileTree:
        try:
            return read_directory(self._get_host_path(inner_directory), label)
        except OSError as error:
            raise KumiteError(f"{label} cannot be read: {error.strerror}", "io_error") from None

    def _read_initial_compiled_files(self) -> FileTree:
        directory = self.config.paths.compiled_directory
        return {} if directory is None else read_directory(directory, directory)

    def _build_command(
        self, port: int, token: str, task: ClientTask
    ) -> tuple[list[str], dict[str, str]]:
        return build_launch_command(
            self.config.entry.manifest, self._inner_paths, self.config.sdk, task
        ).bind_connection(port, token)

    def _find_other_violation(self) -> Fault | None:
        if self._output.byte_count > MAX_LOG_BYTES:
            return Fault("output_limit", f"printed over {MAX_LOG_BYTES // MB} MB")
        byte_count, file_count = self._measure_saved_data()
        if self._protocol_violation or (
            byte_count <= MAX_DIRECTORY_BYTES and file_count <= MAX_FILE_COUNT
        ):
            return self._protocol_violation
        is_too_large = byte_count > MAX_DIRECTORY_BYTES
        limit_text = (
            f"{MAX_DIRECTORY_BYTES // MB} MB" if is_too_large else f"{MAX_FILE_COUNT:,} files"
        )
        return Fault("saved_data_limit", f"{_DATA_DIRECTORY_LABEL} holds over {limit_text}")

    @abstractmethod
    def _spawn_process(self, router: Router | None, token: str, task: ClientTask) -> ProcessHandle:
        """Create the entry's directories, set `_inner_paths`, and start its process."""

    @abstractmethod
    def _measure_saved_data(self) -> tuple[int, int]:
        """Return the numbers of bytes and of files in the entry's data directory."""

    def _get_host_path(self, inner_directory: Path) -> Path:
        """Return the path at which this process can read the entry's `inner_directory`."""
        return inner_directory

    def _measure_extra_memory(self) -> int:
        """Return the bytes of memory that the entry uses outside its processes."""
        return 0


class SandboxedRuntime(EntryRuntime):
    """Mounts the entry read-only, and gives it in-memory copies of the directories it may write."""

    @override
    def _spawn_process(self, router: Router | None, token: str, task: ClientTask) -> ProcessHandle:
        from kumite_server.sandbox.bubblewrap import Sandbox  # Most matches need no sandbox.

        paths = self.config.paths
        self._inner_paths = EntryPaths(
            _ENTRY_MOUNT,
            _DATA_MOUNT,
            paths.package_directory and _PACKAGES_MOUNT,
            paths.compiled_directory and _ENTRY_CACHE_MOUNT,
        )
        # Each sandbox has its own loopback interface, so all of them can use the same port.
        arguments, variables = self._build_command(DEFAULT_PORT, token, task)
        environment = {
            "HOME": str(_TEMPORARY_MOUNT),
            "LANG": "C.UTF-8",
            "NUMBA_CACHE_DIR": str(_KERNEL_CACHE_MOUNT),
            "PYTHONUSERBASE": site.getuserbase(),
        }
        read_only_mounts = {_ENTRY_MOUNT: paths.root}
        if paths.package_directory:
            read_only_mounts[_PACKAGES_MOUNT] = paths.package_directory
        if self.profile.needs_fightingice:
            environment[FIGHTINGICE_VARIABLE] = str(_FIGHTINGICE_MOUNT)
            read_only_mounts |= {
                _FIGHTINGICE_MOUNT / path: get_fightingice_home() / path
                for path in FIGHTINGICE_RUNTIME_PATHS
            }
            if java_home := os.environ.get("JAVA_HOME"):
                environment["JAVA_HOME"] = str(_JAVA_MOUNT)
                read_only_mounts[_JAVA_MOUNT] = Path(java_home)
        # Each file takes whole pages. With this margin, an entry violates the limit on saved data
        # before its tmpfs is full.
        data_capacity_bytes = MAX_DIRECTORY_BYTES + MAX_FILE_COUNT * os.sysconf("SC_PAGE_SIZE") + MB
        self._sandbox = sandbox = Sandbox(
            arguments,
            environment | SINGLE_THREAD_ENVIRONMENT | variables,
            read_only_mounts=read_only_mounts,
            tmpfs_sizes=dict.fromkeys(_MEMORY_MOUNTS, MAX_MEMORY_BYTES)
            | {_DATA_MOUNT: data_capacity_bytes},
            working_directory=_ENTRY_MOUNT,
            port=DEFAULT_PORT,
            output_fd=self._output.write_fd,
            package_names=self.config.sdk.package_names,
        )
        self.callback(sandbox.close)
        sandbox.write_files(_DATA_MOUNT, self.initial_saved_files)
        sandbox.write_files(_ENTRY_CACHE_MOUNT, self._read_initial_compiled_files())
        sandbox.write_files(_KERNEL_CACHE_MOUNT, _read_kernel_cache())
        if router is not None:
            _raise_descriptor_limit()
            endpoint = router.add_sandbox_listener(sandbox.listener, self._kill_for_violation)
            self.callback(router.remove_endpoint, endpoint)
        sandbox.start()
        return sandbox

    def _kill_for_violation(self, fault: Fault) -> None:
        self._protocol_violation = self._protocol_violation or fault
        self._sandbox.kill()

    @override
    def _get_host_path(self, inner_directory: Path) -> Path:
        return self._sandbox.get_host_path(inner_directory)

    def _measure_tmpfs(self, mount_point: Path) -> tuple[int, int]:
        """Return the allocated bytes and the number of files in the tmpfs at `mount_point`."""
        usage = os.statvfs(self._get_host_path(mount_point))
        byte_count = (usage.f_blocks - usage.f_bfree) * usage.f_frsize
        return byte_count, usage.f_files - usage.f_ffree - 1

    @override
    def _measure_saved_data(self) -> tuple[int, int]:
        byte_count, file_count = self._measure_tmpfs(_DATA_MOUNT)
        # Up to a page of each file is padding, which does not count.
        return byte_count - file_count * os.sysconf("SC_PAGE_SIZE"), file_count

    @override
    def _measure_extra_memory(self) -> int:
        return sum(
            byte_count + file_count * _BYTES_PER_INODE
            for byte_count, file_count in map(self._measure_tmpfs, _MEMORY_MOUNTS)
        )


def _raise_descriptor_limit() -> None:
    """Raise the soft limit: an entry can open thousands of connections before it is detected."""
    import resource

    hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard_limit, hard_limit))


def _read_kernel_cache() -> FileTree:
    """Return a copy of kumite's Numba cache. It holds pickles, so no entry may write to it."""
    cache_root = get_cache_directory().parent
    return {
        str(path.relative_to(cache_root)): File(path.read_bytes())
        for path in list_kernel_cache_files()
    }


class UnsandboxedRuntime(EntryRuntime):
    """Runs the entry on a copy of its files in a temporary directory."""

    @override
    def _spawn_process(self, router: Router | None, token: str, task: ClientTask) -> ChildProcess:
        temporary_directory = Path(
            self.enter_context(tempfile.TemporaryDirectory(prefix="kumite-"))
        )
        root = temporary_directory.resolve() / "entry"
        compiled_directory, paths = temporary_directory / "compiled", self.config.paths
        for directory, files in (
            (root, self.config.entry.code_files),
            (root / SAVED_DIRECTORY_NAME, self.initial_saved_files),
            (compiled_directory, self._read_initial_compiled_files()),
        ):
            directory.mkdir()
            write_directory(files, directory)
        self._inner_paths = EntryPaths(
            root,
            root / SAVED_DIRECTORY_NAME,
            paths.package_directory,
            paths.compiled_directory and compiled_directory,
        )
        self._measured_at, port = monotonic(), 0
        if router is not None:
            endpoint = router.open_private_port()
            self.callback(router.remove_endpoint, endpoint)
            port = endpoint.get_port()
        arguments, variables = self._build_command(port, token, task)
        variables |= SINGLE_THREAD_ENVIRONMENT | {"PYTHONDONTWRITEBYTECODE": "1"}
        output_fd = self._output.write_fd
        try:
            return ChildProcess(
                arguments, os.environ | variables, stdout=output_fd, stderr=output_fd, cwd=root
            )
        except OSError as error:  # The entry forfeits, as it does in a sandbox.
            message = f"cannot run {arguments[0]}: {error.strerror}"
            return ChildProcess(
                [sys.executable, "-I", "-c", _FAILURE_SCRIPT, message], {}, stdout=output_fd
            )

    @override
    def _measure_saved_data(self) -> tuple[int, int]:
        """Return zeros between measurements, because walking the directory is slow."""
        if monotonic() - self._measured_at < _MEASUREMENT_INTERVAL_SECONDS:
            return 0, 0
        file_sizes = []
        with suppress(OSError):  # The entry may delete a file during the walk.
            for path in islice(self._inner_paths.data_directory.rglob("*"), MAX_FILE_COUNT + 1):
                file_sizes.append(0 if path.is_dir() else path.lstat().st_size)
        self._measured_at = monotonic()
        return sum(file_sizes), len(file_sizes)


def create_runtime(config: RuntimeConfig, saved_files: FileTree) -> EntryRuntime:
    """Return a runtime for the entry of `config`, whose saved data starts as `saved_files`."""
    return (SandboxedRuntime if config.is_sandboxed else UnsandboxedRuntime)(config, saved_files)
