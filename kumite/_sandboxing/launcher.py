"""Starting one AI in a sandbox, and collecting its output and its saved data."""

import logging
import os
import sys
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from pathlib import Path
from typing import override

from kumite._entry_preparation import prepare_entry
from kumite._sandboxing.policy import require_sandbox
from kumite_clients.loader.entry_resolver import create_entry, get_local_root
from kumite_engine.errors import KumiteError
from kumite_protocol.constants import SAVED_DIRECTORY_NAME
from kumite_protocol.entry.ai_spec import AIKind, AISpec
from kumite_protocol.entry.exclusion_report import log_exclusions
from kumite_protocol.entry.file_tree import read_directory, replace_directory
from kumite_protocol.entry.launch_command import ClientTask
from kumite_protocol.entry.runtime_profile import get_runtime_profile
from kumite_server.jobs.entry_runtime import create_runtime
from kumite_server.match.launcher import ClientLauncher, LaunchConfig
from kumite_server.match.router_socket import Router
from kumite_server.process.client_process import ClientProcess
from kumite_system.sanitize import escape_control_characters

logger = logging.getLogger(__name__)

_STDOUT_FD, _STDERR_FD = 1, 2


class SandboxedLauncher(ClientLauncher):
    """Runs the AI `spec` as a league does, in a new sandbox for each process.

    An archive's saved data is stored beside the archive, unless `discards_changes`. Any other AI
    writes only to a copy of its saved data.
    """

    def __init__(self, spec: AISpec, *, discards_changes: bool = False) -> None:
        require_sandbox(spec.target)
        self._entry = entry = create_entry(spec)
        super().__init__(entry.name, get_runtime_profile(entry.manifest.spec))
        #: The AI's saved data, as its last process left it.
        self.saved_files = entry.saved_files
        self._spec, self._discards_changes = spec, discards_changes
        self._resources = ExitStack()

    @override
    def prepare_client(self) -> None:
        log_exclusions(self._entry)
        if self._spec.is_untrusted and self._spec.kind is not AIKind.ARCHIVE:
            logger.warning(
                "%s runs in a sandbox, because it is under a directory called entries or was "
                "unpacked from an archive",
                self._spec.target,
            )
        self.install_ai()

    def install_ai(self) -> None:
        """Install and compile the AI, as `prepare_client` does, but log no warnings."""
        self._config = prepare_entry(self._entry, self._entry.unpack_to_cache(), is_sandboxed=True)

    @override
    def _start_process(self, config: LaunchConfig, token: str) -> ClientProcess:
        return self.start_task(
            ClientTask.PLAY, config.router, token, config.core, config.stdout or _STDOUT_FD
        )

    def start_task(
        self,
        task: ClientTask,
        router: Router | None,
        token: str,
        core: int | None = None,
        output_fd: int = _STDERR_FD,
    ) -> ClientProcess:
        """Stop the previous process, if any, and return a new one.

        Args:
            task: What the process does.
            router: The only socket that the process can reach, or None for none.
            token: The token with which the process connects.
            core: The core to run on, or None for any.
            output_fd: Receives the process's output after the process has exited.
        """
        self.close()
        data_directory = None
        if self._spec.kind is AIKind.ARCHIVE:
            data_directory = get_local_root(self._entry, self._spec.path) / SAVED_DIRECTORY_NAME
            with _lock_directory(data_directory):
                self.saved_files = read_directory(data_directory, data_directory)
        runtime = create_runtime(replace(self._config, core=core), self.saved_files)
        self._resources.callback(lambda: self._write_output(runtime.log, output_fd))
        process = self._resources.enter_context(runtime).start(router, token, task)

        @self._resources.callback
        def collect_saved_data() -> None:
            process.stop(graceful=False)  # A running entry could replace a file with a link.
            try:
                saved_files = runtime.read_saved_files()
            except KumiteError as error:
                self._write_output(f"its saved data is discarded: {error}", output_fd)
                return
            if data_directory and not self._discards_changes and saved_files != self.saved_files:
                with _lock_directory(data_directory):
                    replace_directory(saved_files, data_directory)
            self.saved_files = saved_files

        return process

    @override
    def close(self) -> None:
        """Stop the AI's process, store its saved data, and write its output."""
        self._resources.close()

    def _write_output(self, text: str, output_fd: int) -> None:
        sys.stdout.flush()
        with os.fdopen(output_fd, "w", encoding="utf-8", closefd=False) as output_file:
            for line in text.expandtabs().splitlines():
                print(escape_control_characters(f"{self.name}: {line}"), file=output_file)


def _lock_directory(directory: Path) -> AbstractContextManager[object]:
    from filelock import FileLock  # It imports asyncio, which most matches do not need.

    return FileLock(directory.with_name(f".{directory.name}.lock"))
