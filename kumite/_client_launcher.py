"""Preparing the AI that an `AISpec` names, and creating the launcher of its process."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from kumite._entry_preparation import CLIENT_SDK, prepare_entry
from kumite._sandboxing.launcher import SandboxedLauncher
from kumite_clients.loader.ai_loader import InProcessLoader, get_label
from kumite_clients.loader.entry_resolver import create_entry, get_local_root
from kumite_clients.sdk.driver import AIDriver
from kumite_engine.errors import KumiteError
from kumite_engine.match import Match
from kumite_protocol.entry.ai_spec import AISpec
from kumite_protocol.entry.launch_command import (
    ClientTask,
    EntryPaths,
    LaunchCommand,
    build_launch_command,
    build_module_arguments,
)
from kumite_protocol.entry.model import Entry
from kumite_protocol.entry.runtime_profile import PYTHON_PROFILE, get_runtime_profile
from kumite_protocol.environment import NUMBA_CACHE_VARIABLE, SAVED_DIRECTORY_VARIABLE
from kumite_server.match.launcher import ClientLauncher, UnsandboxedLauncher


def validate_tables(specs: Iterable[AISpec | None], match: Match) -> None:
    """Raise `KumiteError` if a built-in AI's `table` option does not fit its character in `match`.

    `specs` has the players in order, with None for a human.
    """
    for player, spec in enumerate(specs, 1):
        if spec is not None and spec.is_built_in and "table" in spec.options:
            AIDriver(InProcessLoader(spec).load()()).game_start(match.create_briefing(1, player))


def create_launcher(spec: AISpec, *, is_sandboxed: bool) -> ClientLauncher:
    """Return the launcher of the AI `spec`, which runs in a sandbox if `is_sandboxed`."""
    if is_sandboxed:
        return SandboxedLauncher(spec)
    if not spec.is_entry:
        return UnsandboxedLauncher(
            get_label(spec), get_runtime_profile(spec), lambda: _prepare_file_command(spec)
        )
    entry = create_entry(spec)
    return UnsandboxedLauncher(
        entry.name,
        get_runtime_profile(entry.manifest.spec),
        lambda: build_launch_command(entry.manifest, prepare_local_entry(entry, spec), CLIENT_SDK),
    )


def create_module_launcher(name: str, module: str, arguments: Sequence[str]) -> ClientLauncher:
    """Return the launcher of the player `name`, which runs kumite's `module` with `arguments`."""
    return UnsandboxedLauncher(
        name, PYTHON_PROFILE, lambda: LaunchCommand(build_module_arguments(module, *arguments))
    )


def prepare_local_entry(entry: Entry, spec: AISpec) -> EntryPaths:
    """Install and compile the trusted `entry` that `spec` names, and return its directories."""
    return prepare_entry(entry, get_local_root(entry, spec.path), is_sandboxed=False).paths


def prepare_file_loader(spec: AISpec) -> InProcessLoader:
    """Compile the built-in AI, Python file or jar `spec`, and return its loader."""
    get_runtime_profile(spec).require_installation()
    loader = InProcessLoader(spec)
    if spec.is_built_in:
        loader.load()()  # This compiles the AI, and validates its options.
    elif loader.uses_numba:
        # A file that is too large to be an entry still plays, and compiles as it is imported.
        with suppress(KumiteError):
            entry = create_entry(spec)
            paths = prepare_entry(entry, entry.unpack_to_cache(), is_sandboxed=False).paths
            loader = replace(loader, compiled_directory=paths.compiled_directory)
    return loader


def _prepare_file_command(spec: AISpec) -> LaunchCommand:
    loader = prepare_file_loader(spec)
    task = ClientTask.COMPILE_AND_PLAY if loader.uses_numba else ClientTask.PLAY
    return LaunchCommand(
        build_module_arguments(CLIENT_SDK.main_module, task.value, str(spec)),
        {SAVED_DIRECTORY_VARIABLE: "", NUMBA_CACHE_VARIABLE: str(loader.compiled_directory or "")},
    )
