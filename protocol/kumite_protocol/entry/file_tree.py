"""An in-memory file tree, and its conversion to and from directories and zip archives.

The directories and archives may be untrusted, so the readers check every path and size. Throughout
this module, `source_name` identifies the directory or archive in error messages.
"""

import hashlib
import io
import os
import stat
import struct
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from kumite_engine.errors import KumiteError
from kumite_protocol.limits import MAX_DIRECTORY_BYTES, MAX_FILE_COUNT, MB

#: The size limit of an entry, plus an allowance for the archive's headers.
MAX_ARCHIVE_BYTES = MAX_DIRECTORY_BYTES + 14 * MB
_MAX_PATH_BYTES, _MAX_COMPONENT_BYTES, _MAX_PATH_DEPTH = 1000, 255, 50
_UTF8_FLAG = 0x800
#: What `zipfile` raises for a damaged archive. `RuntimeError` includes `NotImplementedError`.
_ARCHIVE_ERRORS = (
    *(zipfile.BadZipFile, zlib.error, struct.error, EOFError, OSError),
    *(RuntimeError, ValueError, OverflowError),
)


class File(NamedTuple):
    """The contents and the executable bit of one file."""

    contents: bytes
    is_executable: bool = False


#: Maps relative paths to files. The path of an empty directory ends with a slash.
type FileTree = dict[str, File]


class _LimitChecker:
    """Checks each member of a tree, and the running totals of their count and size."""

    def __init__(self, source_name: object) -> None:
        self._source_name = source_name
        self._byte_count = self._file_count = 0

    def check_member(self, name: str, mode: int, byte_count: int) -> None:
        """Add a member to the totals, and raise `KumiteError` if the tree has become invalid."""
        self._byte_count += byte_count
        self._file_count += 1
        if violation := self._find_violation(name.removesuffix("/"), mode):
            raise KumiteError(f"{self._source_name} {violation}", "invalid_entry")

    def _find_violation(self, name: str, mode: int) -> str | None:
        parts, quoted_name = name.split("/"), f"{name!r:.80}"
        if {"", ".", ".."} & set(parts) or "\\" in name or name[1:2] == ":":
            return f"has a path that could lead outside its directory: {quoted_name}"
        # Space separators are allowed, because macOS puts a narrow one in screenshots' names.
        if not all(char.isprintable() or unicodedata.category(char) == "Zs" for char in name):
            return f"has a path with a non-printable character: {quoted_name}"
        if (
            len(name.encode()) > _MAX_PATH_BYTES
            or max(len(part.encode()) for part in parts) > _MAX_COMPONENT_BYTES
            or len(parts) > _MAX_PATH_DEPTH
        ):
            return (
                f"has a path that is over the limit of {_MAX_PATH_BYTES:,} bytes, "
                f"{_MAX_COMPONENT_BYTES} bytes in a name or {_MAX_PATH_DEPTH} levels: {quoted_name}"
            )
        if stat.S_IFMT(mode) not in (0, stat.S_IFREG, stat.S_IFDIR):
            return f"holds a link or a special file: {quoted_name}"
        if self._byte_count > MAX_DIRECTORY_BYTES:
            return f"holds over {MAX_DIRECTORY_BYTES // MB} MB"
        if self._file_count > MAX_FILE_COUNT:
            return f"holds over {MAX_FILE_COUNT:,} files"
        return None


def read_limited_file(path: Path, max_bytes: int = MAX_DIRECTORY_BYTES) -> bytes:
    """Return the contents of `path`, or raise `KumiteError` if it is larger than `max_bytes`.

    The error states an entry's size limit, which `max_bytes` exceeds only for an archive's headers.
    """
    if path.stat().st_size > max_bytes:
        raise KumiteError(f"{path} holds over {MAX_DIRECTORY_BYTES // MB} MB", "limit_exceeded")
    return path.read_bytes()


def read_directory(
    root: Path, source_name: object, should_skip: Callable[[Path], bool] = lambda path: False
) -> FileTree:
    """Return the files under `root`, except each file or subtree for which `should_skip` is true.

    Raises:
        KumiteError: A path is unsafe or is a link, or the tree exceeds an entry's limits.
    """
    files: FileTree = {}
    checker, pending_prefixes = _LimitChecker(source_name), [""]
    while pending_prefixes:
        prefix = pending_prefixes.pop()
        children = [child for child in (root / prefix).iterdir() if not should_skip(child)]
        if prefix and not children:
            files[prefix] = File(b"")
        for path in children:
            name, stat_result = prefix + path.name, path.lstat()
            if stat.S_ISDIR(stat_result.st_mode):
                checker.check_member(name, stat_result.st_mode, 0)
                pending_prefixes.append(f"{name}/")
            else:
                checker.check_member(name, stat_result.st_mode, stat_result.st_size)
                files[name] = File(path.read_bytes(), bool(stat_result.st_mode & stat.S_IXUSR))
    return files


def write_directory(files: FileTree, root: Path, owner_uid: int | None = None) -> None:
    """Write `files` in the existing directory `root`, and give them to `owner_uid` if it is set.

    The files are world-readable, because a sandboxed entry may run as another user.
    """

    def set_permissions(path: Path, is_executable: bool) -> None:
        path.chmod(0o755 if is_executable else 0o644)
        if owner_uid is not None:
            os.chown(path, owner_uid, owner_uid)

    for directory in sorted(list_parents(files)):
        (root / directory).mkdir(exist_ok=True)
        set_permissions(root / directory, True)
    for name, file in files.items():
        if not name.endswith("/"):
            (root / name).write_bytes(file.contents)
            set_permissions(root / name, file.is_executable)


def replace_directory(files: FileTree, directory: Path) -> None:
    """Replace the contents of `directory` with `files`. On an error they are left unchanged."""
    directory.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", suffix=".part", dir=directory.parent) as workspace:
        backup_directory, new_directory = Path(workspace, "old"), Path(workspace, "new")
        new_directory.mkdir()
        write_directory(files, new_directory)
        try:
            directory.rename(backup_directory)
            new_directory.rename(directory)
        finally:
            if not directory.exists():
                backup_directory.rename(directory)


def check_limits(files: FileTree, source_name: object) -> None:
    """Raise `KumiteError` if `read_directory` would refuse `files` once they were written.

    Each directory that the paths imply counts as a file.
    """
    checker = _LimitChecker(source_name)
    for name, file in files.items():
        if not name.endswith("/"):
            checker.check_member(name, stat.S_IFREG, len(file.contents))
    directories = list_parents(files)
    for directory in directories:
        checker.check_member(directory, stat.S_IFDIR, 0)
    if conflicts := directories & files.keys():
        raise KumiteError(
            f"{source_name} has {min(conflicts)} as both a file and a directory", "invalid_entry"
        )


def list_parents(names: Iterable[str]) -> set[str]:
    """Return every directory that the paths `names` imply, with no trailing slash."""
    return {name[:index] for name in names for index, char in enumerate(name) if char == "/"}


def drop_implied_directories(files: FileTree) -> FileTree:
    """Return a copy of `files` in which only the empty directories have items of their own."""
    nonempty_directories = list_parents(name.removesuffix("/") for name in files)
    return {
        name: File(b"") if name.endswith("/") else file
        for name, file in files.items()
        if not (name.endswith("/") and name[:-1] in nonempty_directories)
    }


def decode_name(member: zipfile.ZipInfo) -> str:
    """Return the relative path of an archive's `member`, with forward slashes."""
    name = member.filename
    if not member.flag_bits & _UTF8_FLAG:  # Info-ZIP and macOS write UTF-8 without this flag.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    # Some Windows tools write backslashes, and others start each path with "./".
    return name.replace("\\", "/").removeprefix("./")


@contextmanager
def open_archive(source: Path | BinaryIO, source_name: object) -> Iterator[zipfile.ZipFile]:
    """Yield the zip archive in `source`. Any damage that the block meets raises `KumiteError`."""
    try:
        with zipfile.ZipFile(source) as archive:
            yield archive
    except _ARCHIVE_ERRORS as error:
        raise KumiteError(
            f"{source_name} is not a valid zip archive: {error}", "invalid_archive"
        ) from None


def read_archive(
    archive_bytes: bytes,
    source_name: object,
    should_skip: Callable[[str], bool] = lambda name: False,
) -> FileTree:
    """Return the files in the zip `archive_bytes`, except those for which `should_skip` is true.

    Raises:
        KumiteError: The archive is damaged, has an unsafe member, or exceeds an entry's limits.
    """
    files: FileTree = {}
    checker = _LimitChecker(source_name)
    with open_archive(io.BytesIO(archive_bytes), source_name) as archive:
        for member in archive.infolist():
            name = decode_name(member)
            if not name or should_skip(name):
                continue
            mode = member.external_attr >> 16
            checker.check_member(name, mode, member.file_size)
            if name in files:
                raise KumiteError(f"{source_name} holds {name} twice", "invalid_archive")
            # `zipfile` bounds the decompressed size of a read for these two methods only.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise KumiteError(
                    f"{source_name} compresses {name} with a method other than deflate. "
                    "Create the archive with kumite pack",
                    "invalid_archive",
                )
            with archive.open(member) as file:
                files[name] = File(file.read(member.file_size), bool(mode & stat.S_IXUSR))
    if conflicts := list_parents(files) & files.keys():
        raise KumiteError(
            f"{source_name} has {min(conflicts)} as both a file and a directory", "invalid_archive"
        )
    return drop_implied_directories(files)


def create_archive(files: FileTree, comment: bytes = b"") -> bytes:
    """Return a zip archive of `files` with the given `comment`. Equal inputs give equal bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.comment = comment
        for name, file in sorted(files.items()):
            member = zipfile.ZipInfo(name)
            file_mode = stat.S_IFREG | (0o755 if file.is_executable else 0o644)
            member.external_attr = (stat.S_IFDIR | 0o755 if name.endswith("/") else file_mode) << 16
            archive.writestr(member, file.contents, zipfile.ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()


def compute_tree_digest(files: FileTree) -> str:
    """Return 32 hexadecimal digits of a SHA-256 hash of the paths, modes and data of `files`."""
    digest = hashlib.sha256()
    for name, file in sorted(files.items()):
        digest.update(f"{name}\0{file.is_executable}\0{len(file.contents)}\0".encode())
        digest.update(file.contents)
    return digest.hexdigest()[:32]


def get_subtree(files: FileTree, directory: str) -> FileTree:
    """Return the items of `files` that are under `directory`, with paths relative to it."""
    prefix = f"{directory}/"
    return {
        name.removeprefix(prefix): file
        for name, file in files.items()
        if name.startswith(prefix) and name != prefix
    }
