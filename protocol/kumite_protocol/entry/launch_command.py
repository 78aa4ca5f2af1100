"""The command line and the environment variables that start a client process."""

import os
import sys
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from kumite_protocol.environment import (
    NUMBA_CACHE_VARIABLE,
    PACKAGES_DIRECTORY_VARIABLE,
    PORT_VARIABLE,
    SAVED_DIRECTORY_VARIABLE,
    TOKEN_VARIABLE,
)

if TYPE_CHECKING:
    from kumite_protocol.entry.manifest import Manifest


class ClientTask(StrEnum):
    """What a client process that runs the SDK does with its AI."""

    PLAY = "play"
    #: Play, but import the AI before any clock starts.
    COMPILE_AND_PLAY = "compile-and-play"
    #: Write a description of the AI's options in its data directory.
    DESCRIBE_OPTIONS = "describe-options"
    #: Play with no server, to fill the AI's Numba cache.
    PRECOMPILE = "precompile"


class ClientSdk(NamedTuple):
    """The code that a client process runs. The `kumite` package passes these names down."""

    #: The module that takes a `ClientTask` and an AI's name as its arguments.
    main_module: str
    #: The packages that a sandbox must provide, in addition to the server's dependencies.
    package_names: tuple[str, ...]


@dataclass(frozen=True)
class EntryPaths:
    """The directories of an entry."""

    #: The entry's files, and the working directory of its process.
    root: Path
    #: The entry's saved data, which it may change.
    data_directory: Path
    #: The entry's installed dependencies, if it has any.
    package_directory: Path | None = None
    #: The entry's Numba cache, if it has one.
    compiled_directory: Path | None = None


@dataclass(frozen=True)
class LaunchCommand:
    """How to start a client process, apart from the server's port and the seat's token."""

    arguments: list[str]
    #: The variables to add to the environment.
    variables: dict[str, str] = field(default_factory=dict)
    working_directory: Path | None = None
    #: Whether ``{port}`` and ``{token}`` in `arguments` are placeholders.
    has_placeholders: bool = False

    def bind_connection(self, port: int, token: str) -> tuple[list[str], dict[str, str]]:
        """Return the arguments and variables of a client that connects to `port` with `token`."""
        arguments = [
            argument.replace("{port}", str(port)).replace("{token}", token)
            if self.has_placeholders
            else argument
            for argument in self.arguments
        ]
        return arguments, self.variables | {PORT_VARIABLE: str(port), TOKEN_VARIABLE: token}


def build_module_arguments(module: str, *arguments: str) -> list[str]:
    """Return the command line that runs `module` with `arguments` in this Python interpreter."""
    # -P prevents a file such as ./random.py from shadowing the standard library.
    return [sys.executable, "-P", "-u", "-m", module, *arguments]


def build_launch_command(
    manifest: Manifest, paths: EntryPaths, sdk: ClientSdk, task: ClientTask = ClientTask.PLAY
) -> LaunchCommand:
    """Return the command that starts an entry.

    Args:
        manifest: The entry's manifest.
        paths: The entry's directories, as its process sees them.
        sdk: The code that runs the manifest's `ai`.
        task: What the SDK does with that AI. A manifest's `command` ignores it.
    """
    variables = {
        SAVED_DIRECTORY_VARIABLE: str(paths.data_directory),
        PACKAGES_DIRECTORY_VARIABLE: str(paths.package_directory or ""),
        NUMBA_CACHE_VARIABLE: str(paths.compiled_directory or ""),
        # This makes "python" in a command mean this interpreter.
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]),
    }
    if manifest.command is None:
        arguments = build_module_arguments(sdk.main_module, task.value, str(manifest.ai))
        return LaunchCommand(arguments, variables, paths.root)
    if paths.package_directory is not None:
        variables["PYTHONPATH"] = str(paths.package_directory)
    return LaunchCommand(manifest.command, variables, paths.root, has_placeholders=True)
