"""Starting the client processes of a match on this machine."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, override

from kumite_protocol.entry.launch_command import LaunchCommand
from kumite_protocol.entry.runtime_profile import RuntimeProfile
from kumite_server.match.router_socket import Router
from kumite_server.process.client_process import ClientLaunch, ClientProcess
from kumite_system.child_process import ChildProcess


class LaunchConfig(NamedTuple):
    """The settings of a client process that come from its match."""

    #: The socket to which the client connects.
    router: Router
    #: File descriptors, or None for those of this process.
    stdout: int | None = None
    stderr: int | None = None
    #: The core to run on, or None for any.
    core: int | None = None
    #: Whether the process gets the terminal, and has no resource limits.
    is_debug: bool = False


class ClientLauncher(ABC):
    """Starts one player's process for one match, and restarts it after each forfeit.

    Args:
        name: The player's name in results.
        profile: Whether the client is a Python AI, a Java AI or a command.
    """

    #: Whether a usage error aborts the match. An untrusted client could fake one.
    _is_trusted = False

    def __init__(self, name: str, profile: RuntimeProfile) -> None:
        self.name, self.profile = name, profile

    @abstractmethod
    def prepare_client(self) -> None:
        """Install and compile the client before any clock starts. Call this method first."""

    @abstractmethod
    def _start_process(self, config: LaunchConfig, token: str) -> ClientProcess: ...

    def create_launch(self, config: LaunchConfig) -> ClientLaunch:
        """Return the object with which a match server starts the process under `config`."""
        return ClientLaunch(
            self.name,
            partial(self._start_process, config),
            self.profile.is_command,
            aborts_on_usage_error=self._is_trusted and not self.profile.is_command,
        )

    def close(self) -> None:  # noqa: B027
        """Release what the player's processes used, after they have exited."""


class UnsandboxedLauncher(ClientLauncher):
    """Runs the command that `prepare_command` returns, with the user's permissions."""

    _is_trusted = True

    def __init__(
        self, name: str, profile: RuntimeProfile, prepare_command: Callable[[], LaunchCommand]
    ) -> None:
        super().__init__(name, profile)
        self._prepare_command, self._private_port = prepare_command, 0

    @override
    def prepare_client(self) -> None:
        self._command = self._prepare_command()

    @override
    def _start_process(self, config: LaunchConfig, token: str) -> ClientProcess:
        if self.profile.is_command and not self._private_port:
            self._private_port = config.router.open_private_port().get_port()
        arguments, variables = self._command.bind_connection(
            self._private_port or config.router.port, token
        )
        spawn_process = partial(
            ChildProcess,
            arguments,
            os.environ | variables,
            interactive=config.is_debug,
            stdout=config.stdout,
            stderr=config.stderr,
            cwd=self._command.working_directory,
        )
        return ClientProcess(
            spawn_process, token, self.profile, core=config.core, has_limits=not config.is_debug
        )
