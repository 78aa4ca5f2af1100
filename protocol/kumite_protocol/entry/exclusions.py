"""Recognises the kinds of file that are excluded from an entry."""

import re
from pathlib import Path
from typing import Literal, NamedTuple

from kumite_engine.errors import KumiteError
from kumite_protocol.constants import (
    MANIFEST_FILENAME,
    PLAYED_DIRECTORY_SUFFIX,
    SAVED_DIRECTORY_NAME,
)
from kumite_protocol.entry.file_tree import MAX_ARCHIVE_BYTES, open_archive

type ExclusionReason = Literal[
    "ignored",
    "credentials",
    "environment",
    "experiment_logs",
    "replay",
    "league",
    "packed_entry",
    "hidden",
    "empty",
    "outside",
]

VENV_MARKER, CONDA_MARKER, LEAGUE_MARKER = "pyvenv.cfg", "conda-meta", "league.sqlite"
#: This path is a symbolic link in a virtual or conda environment.
INTERPRETER_LINK = "bin/python"

_GENERATED_NAMES = ("__pycache__", "__MACOSX", "Icon\r", "Thumbs.db", "desktop.ini")
_LOG_DIRECTORIES = ("wandb", "mlruns", "mlartifacts", "lightning_logs", "ray_results", "tb_logs")
_CREDENTIAL_NAME_PATTERN = re.compile(
    r"id_(rsa|dsa|ecdsa|ed25519)(_sk)?"
    r"|.*\.(pem|key|ppk|p12|pfx|jks|keystore|kdbx|env)"
    r"|(.*[._-])?(credentials?|secrets?)(\.(json|toml|ya?ml|ini|cfg|csv|txt))?"
    r"|(client_secret.*|service[_-]?account.*|kaggle|token)\.json"
    r"|\.env\..*|[._]netrc|\.(pypirc|npmrc|pgpass)",
    re.IGNORECASE,
)
#: A PEM header with a body, perhaps inside a JSON string, or a PuTTY key.
_PRIVATE_KEY_PATTERN = re.compile(
    rb"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY( BLOCK)?-----(\s|\\r|\\n){1,99}[A-Za-z0-9+/]"
    rb"|\APuTTY-User-Key-File-"
)
#: The length of the prefix of each file that is searched for a private key.
_SCANNED_BYTE_COUNT = 64 * 1024
#: The start of an Optuna journal, which ``kumite tune`` writes.
_STUDY_JOURNAL_PREFIX = b'{"op_code":'


class Exclusion(NamedTuple):
    """A file or a whole directory that was left out of an entry."""

    #: Relative to the entry's directory or archive. The path of a directory ends with a slash.
    path: str
    reason: ExclusionReason
    #: For the reason ``ignored``, the pattern and the file that holds it.
    detail: str = ""


def is_hidden(basename: str) -> bool:
    """Return whether `basename` is that of a dotfile, or of a cache that a tool generates."""
    is_dotfile = basename.startswith(".") and basename not in (".", "..")
    return is_dotfile or basename in _GENERATED_NAMES or basename.endswith(PLAYED_DIRECTORY_SUFFIX)


def is_hidden_member(name: str) -> bool:
    """Return whether the archive member `name` is hidden. Saved data is never hidden."""
    parts = name.split("/")
    return any(
        map(
            is_hidden,
            parts[: parts.index(SAVED_DIRECTORY_NAME)]
            if SAVED_DIRECTORY_NAME in parts[:2]
            else parts,
        )
    )


def is_packed_entry(path: Path) -> bool:
    """Return whether `path` is a readable zip archive with a manifest at its top level."""
    if (
        path.suffix.lower() != ".zip"
        or not path.is_file()
        or path.stat().st_size > MAX_ARCHIVE_BYTES
    ):
        return False
    try:
        with open_archive(path, path) as archive:
            return MANIFEST_FILENAME in archive.namelist()
    except KumiteError:  # A damaged archive is treated as an ordinary data file.
        return False


def classify_path(path: Path, *, is_saved_data: bool) -> ExclusionReason | None:
    """Return the reason to exclude `path` from an entry, or None to include it.

    If `is_saved_data`, the only possible reason is ``credentials``.
    """
    if not path.is_dir() and _CREDENTIAL_NAME_PATTERN.fullmatch(path.name):
        return "credentials"
    if not is_saved_data and (reason := _classify_by_name(path)):
        return reason
    if not path.is_file(follow_symlinks=False):
        return None
    with path.open("rb") as file:
        leading_bytes = file.read(_SCANNED_BYTE_COUNT)
    if _PRIVATE_KEY_PATTERN.search(leading_bytes):
        return "credentials"
    return (
        "experiment_logs"
        if leading_bytes.startswith(_STUDY_JOURNAL_PREFIX) and not is_saved_data
        else None
    )


def _classify_by_name(path: Path) -> ExclusionReason | None:
    if is_hidden(path.name):
        return "hidden"
    if not path.is_dir():
        if path.suffix.lower() == ".kumite":
            return "replay"
        if path.name.startswith("events.out.tfevents."):
            return "experiment_logs"
        return "packed_entry" if is_packed_entry(path) else None
    has_marker = (path / VENV_MARKER).is_file() or (path / CONDA_MARKER).is_dir()
    if has_marker or (path / INTERPRETER_LINK).is_symlink():
        return "environment"
    if (path / LEAGUE_MARKER).is_file():
        return "league"
    return "experiment_logs" if path.name in _LOG_DIRECTORIES else None
