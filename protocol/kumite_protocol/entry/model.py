"""`Entry`: the validated files and manifest of an entry, from a directory or an archive."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path

from kumite_engine.errors import KumiteError, convert_error
from kumite_protocol.constants import MANIFEST_FILENAME, SAVED_DIRECTORY_NAME
from kumite_protocol.entry.archive_reader import PACKED_COMMENT, is_packed, read_entry_archive
from kumite_protocol.entry.cache import build_cache_directory, is_cache_directory
from kumite_protocol.entry.exclusions import Exclusion
from kumite_protocol.entry.file_tree import (
    MAX_ARCHIVE_BYTES,
    File,
    FileTree,
    check_limits,
    compute_tree_digest,
    create_archive,
    drop_implied_directories,
    get_subtree,
    read_archive,
    read_directory,
    read_limited_file,
    write_directory,
)
from kumite_protocol.entry.manifest import Manifest
from kumite_protocol.entry.normalization import compose_names
from kumite_protocol.entry.version_1 import read_version_1_files
from kumite_system.toml_loader import MAX_BYTES, validate_model

_SAVED_PREFIX = f"{SAVED_DIRECTORY_NAME}/"


class Entry:
    """An entry whose files are in memory.

    Args:
        files: The entry's files, which must include one manifest.
        source_name: Identifies the entry in error messages.
        exclusions: The paths in the entry's directory or archive that are not in `files`.
        source: The entry's directory, or the contents of its archive, for `version_1_digest`.

    Raises:
        KumiteError: The manifest is missing or invalid, or `files` exceeds an entry's limits.
    """

    def __init__(
        self,
        files: FileTree,
        source_name: object,
        exclusions: Sequence[Exclusion] = (),
        source: Path | bytes | None = None,
    ) -> None:
        manifest_name = _find_manifest(list(files), source_name)
        if SAVED_DIRECTORY_NAME in files:
            raise KumiteError(
                f"{source_name} has a file called {SAVED_DIRECTORY_NAME}, but that name is "
                "reserved for the directory of saved data. Rename the file",
                "invalid_entry",
            )
        self.files = drop_implied_directories(
            {
                MANIFEST_FILENAME if name == manifest_name else name: file
                for name, file in files.items()
            }
        )
        # An empty saved directory must give the same digest as a missing one.
        self.files.pop(_SAVED_PREFIX, None)
        check_limits(self._unpacked_files, source_name)
        self.manifest = Manifest.parse(
            self.files[MANIFEST_FILENAME].contents, f"{source_name}/{manifest_name}"
        )
        self.name = self.manifest.name
        self.exclusions = exclusions
        self._source = source

    @classmethod
    def from_manifest(
        cls, manifest: Manifest, files: FileTree, exclusions: Sequence[Exclusion] = ()
    ) -> Entry:
        """Return an entry that consists of `files`, with `manifest` in place of any in them."""
        return cls(files | {MANIFEST_FILENAME: File(manifest.to_toml())}, manifest.name, exclusions)

    @classmethod
    def open(cls, path: Path) -> Entry:
        """Return the entry in the directory or archive `path`.

        Raises:
            KumiteError: `path` is unreadable or is not a valid entry. No other exception is
                raised, whatever `path` contains.
        """
        try:
            if path.is_dir():
                return cls._read_directory(path)
            if not path.is_file():
                raise KumiteError(f"there is no file {path}", "not_found")
            return cls.from_archive(read_limited_file(path, MAX_ARCHIVE_BYTES), path)
        except OSError as error:
            raise convert_error(error) from None

    @classmethod
    def _read_directory(cls, root: Path) -> Entry:
        if is_cache_directory(root):  # Its files were selected before they were unpacked.
            return cls(read_directory(root, root), root)
        # This imports pathspec, which an AI's process does not need.
        from kumite_protocol.entry.directory_reader import read_entry_directory

        manifest_path = root / _find_manifest([child.name for child in root.iterdir()], root)
        if not manifest_path.is_file(follow_symlinks=False):
            raise KumiteError(f"{manifest_path} is not a regular file", "invalid_entry")
        with manifest_path.open("rb") as file:
            manifest = Manifest.parse(file.read(MAX_BYTES + 1), manifest_path)
        files, exclusions = read_entry_directory(root, manifest)
        return cls(compose_names(files), root, exclusions, root.absolute())

    @classmethod
    def from_archive(cls, archive: bytes, source_name: object) -> Entry:
        """Return the entry in the zip data `archive`. `source_name` identifies it in errors."""
        if is_packed(archive, source_name):
            return cls(read_archive(archive, source_name), source_name)
        files, exclusions = read_entry_archive(archive, source_name)
        return cls(compose_names(files), source_name, exclusions, archive)

    def with_name(self, name: str, source_name: object, ai: str | None = None) -> Entry:
        """Return a copy of this entry with a changed manifest.

        Args:
            name: The new name of the entry.
            source_name: Identifies the origin of `name` in the error for an invalid name.
            ai: If set, the new value of the manifest's `ai`.
        """
        manifest_fields = self.manifest.model_dump() | {"name": name, "ai": ai or self.manifest.ai}
        manifest = validate_model(Manifest, manifest_fields, source_name)
        return Entry.from_manifest(manifest, self.files, self.exclusions)

    @cached_property
    def digest(self) -> str:
        """A hash of `files`, which identifies this version of the entry."""
        return compute_tree_digest(self.files)

    @cached_property
    def version_1_digest(self) -> str:
        """The digest under which a league of format 1 stored the games of this entry's source."""
        if self._source is not None:
            # If the source is invalid under the old rules, no such league can have stored it.
            with suppress(KumiteError, OSError):
                return Entry(read_version_1_files(self._source), self.name).digest
        return self.digest

    @property
    def saved_files(self) -> FileTree:
        """The files in the saved directory, with paths relative to that directory."""
        return get_subtree(self.files, SAVED_DIRECTORY_NAME)

    @property
    def code_files(self) -> FileTree:
        """The files outside the saved directory."""
        return {
            name: file for name, file in self.files.items() if not name.startswith(_SAVED_PREFIX)
        }

    @property
    def uses_numba(self) -> bool:
        """Whether the entry is an SDK AI with a Python file that mentions Numba."""
        source_contents = (
            file.contents for name, file in self.files.items() if name.lower().endswith(".py")
        )
        return self.manifest.ai is not None and any(
            b"numba" in source_code for source_code in source_contents
        )

    @property
    def _unpacked_files(self) -> FileTree:
        """`files` as they are written to disk, where the saved directory always exists."""
        return {_SAVED_PREFIX: File(b"")} | self.files

    def to_archive(self) -> bytes:
        """Return a zip archive from which `from_archive` reads exactly these files."""
        return create_archive(self.files, PACKED_COMMENT)

    def unpack_to_cache(self) -> Path:
        """Return a leased cache directory from which `open` reads exactly these files."""
        return build_cache_directory(
            "entry", self.digest, partial(write_directory, self._unpacked_files)
        )


def _find_manifest(names: list[str], source_name: object) -> str:
    """Return the one item of `names` that is the manifest's file name, in any letter case."""
    manifest_names = [name for name in names if name.lower() == MANIFEST_FILENAME]
    if len(manifest_names) != 1:
        raise KumiteError(
            f"{source_name} needs one {MANIFEST_FILENAME}; kumite new writes an example",
            "invalid_entry",
        )
    return manifest_names[0]
