"""An untrusted entry that leaves a marker file if it runs outside a sandbox."""

import zipfile

from entrants import KICKER_SOURCE, write_entry

GAME_OPTIONS = ["--hp=1", "--rounds=1"]
LOCKSTEP_OPTIONS = [*GAME_OPTIONS, "--clock=lockstep"]
PLAY_ARGUMENTS = ["play", "untrusted.zip", "idle", *LOCKSTEP_OPTIONS]
IMPORT_MESSAGE = "the entry was imported"
_TUNABLE_SOURCE = KICKER_SOURCE + "def __init__(self, reach: int = 100): pass\n"


def get_marker_path(cli):
    """Return the file that the entry can create only outside a sandbox."""
    return cli.directory / "unsandboxed"


def build_marker_source(cli):
    """Return code that prints `IMPORT_MESSAGE`, and tries to create the marker file."""
    return f"""
print({IMPORT_MESSAGE!r}, flush=True)
try:
    open({str(get_marker_path(cli))!r}, "w").close()
except OSError:
    pass
"""


def write_untrusted_archive(cli, entry_directory):
    """Pack `entry_directory` as ``untrusted.zip``."""
    with zipfile.ZipFile(cli.directory / "untrusted.zip", "w") as archive:
        for path in entry_directory.rglob("*.*"):
            archive.write(path, path.relative_to(entry_directory))


def write_untrusted_entry(cli, class_body=_TUNABLE_SOURCE, preamble=""):
    """Write ``cup/entries/untrusted`` and ``untrusted.zip``, and return the marker's path."""
    entry_directory = cli.directory / "cup" / "entries" / "untrusted"
    write_entry(entry_directory, class_body, build_marker_source(cli) + preamble)
    write_untrusted_archive(cli, entry_directory)
    return get_marker_path(cli)
