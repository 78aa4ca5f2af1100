"""Installing and compiling an entry. `CLIENT_SDK` tells the server which client code to run."""

from pathlib import Path

from kumite_clients.runner.precompile import precompile_kernels
from kumite_protocol.entry.installation import install_entry
from kumite_protocol.entry.launch_command import ClientSdk
from kumite_protocol.entry.model import Entry
from kumite_server.jobs.entry_runtime import RuntimeConfig
from kumite_server.jobs.precompile import precompile_entry

CLIENT_SDK = ClientSdk("kumite_clients.runner.client_main", ("kumite", "kumite_clients"))


def prepare_entry(entry: Entry, root: Path, *, is_sandboxed: bool) -> RuntimeConfig:
    """Install and compile `entry`, whose files are in `root`, and return its `RuntimeConfig`.

    If `is_sandboxed`, the entry compiles in a sandbox, and its processes later run in one.
    """
    precompile_kernels(entry.manifest.spec)
    paths = install_entry(entry.manifest, root)
    return precompile_entry(RuntimeConfig(entry, paths, CLIENT_SDK, is_sandboxed))
