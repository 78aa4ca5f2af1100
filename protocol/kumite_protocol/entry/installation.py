"""Providing what an entry needs on this machine, before its process starts."""

from pathlib import Path

from kumite_protocol.constants import SAVED_DIRECTORY_NAME
from kumite_protocol.entry.dependencies import install_dependencies
from kumite_protocol.entry.launch_command import EntryPaths
from kumite_protocol.entry.manifest import Manifest
from kumite_protocol.entry.runtime_profile import get_runtime_profile


def install_entry(manifest: Manifest, root: Path) -> EntryPaths:
    """Install the dependencies in `manifest`, and return the paths of the entry in `root`.

    Raises:
        KumiteError: The entry's runtime is missing, or a dependency cannot be installed.
    """
    get_runtime_profile(manifest.spec).require_installation()
    return EntryPaths(
        root, root / SAVED_DIRECTORY_NAME, install_dependencies(manifest.dependencies)
    )
