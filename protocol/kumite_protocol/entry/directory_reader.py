"""Selects the files of a directory that make up its entry."""

import os
import posixpath
import re
from pathlib import Path
from typing import NamedTuple

from kumite_engine.errors import KumiteError
from kumite_protocol.constants import MANIFEST_FILENAME, SAVED_DIRECTORY_NAME
from kumite_protocol.entry.ai_spec import LEAGUE_ENTRIES_DIRECTORY
from kumite_protocol.entry.exclusions import Exclusion, classify_path
from kumite_protocol.entry.file_tree import FileTree, list_parents, read_directory
from kumite_protocol.entry.ignore_patterns import IgnorePattern, PatternMatcher
from kumite_protocol.entry.manifest import Manifest
from kumite_protocol.entry.normalization import normalize_to_nfc

_IGNORE_FILENAME = ".kumiteignore"
_PLACEHOLDER_FILENAMES = (".gitkeep", ".keep")
_SAVED_PREFIX = f"{SAVED_DIRECTORY_NAME}/"


class _DirectoryScope(NamedTuple):
    """The selection state that a directory's children inherit."""

    git_patterns: list[IgnorePattern]
    #: Whether the directory was included explicitly, so that no ``.gitignore`` applies in it.
    is_included: bool = False
    #: Set if the directory is excluded, and is traversed only to reach an included path.
    exclusion: Exclusion | None = None


def read_entry_directory(root: Path, manifest: Manifest) -> tuple[FileTree, list[Exclusion]]:
    """Return the files and the exclusions of the entry in `root`, whose manifest is `manifest`.

    Raises:
        KumiteError: The AI's source file holds a private key, or the files exceed a limit.
    """
    spec = manifest.parse_spec(root)
    manifest_paths = [spec.target, *spec.options.values()] if spec else _split_command(manifest)
    selector = _FileSelector(
        root, {normalize_to_nfc(posixpath.normpath(path.strip())) for path in manifest_paths}
    )
    files = read_directory(root, root, selector.exclude_path)
    ai_path = spec.target.removeprefix("./") if spec else ""
    if Exclusion(ai_path, "credentials") in selector.exclusions:
        raise KumiteError(
            f"{root / ai_path} holds a private key. Remove the key, or add the line "
            f"!{ai_path} to {_IGNORE_FILENAME} to publish it",
            "invalid_entry",
        )
    # As in git, an empty directory is not content. For example, a directory of replays is empty
    # once its replays are excluded, and recording them must not change the entry's digest.
    exclusion_parents = list_parents(
        exclusion.path.removesuffix("/") for exclusion in selector.exclusions
    )
    for name in [name for name in files if name.endswith("/")]:
        if not selector.should_keep_empty_directory(name):
            del files[name]
            if name.removesuffix("/") not in exclusion_parents:
                selector.exclusions.append(Exclusion(name, "empty"))
    return files, sorted(selector.exclusions)


def _split_command(manifest: Manifest) -> list[str]:
    """Return each argument of the manifest's `command`, and each part of one that may be a path."""
    arguments = manifest.command or []
    return [*arguments, *(part for argument in arguments for part in re.split("[:,=]", argument))]


class _FileSelector:
    """Decides which paths under `root` are excluded, and records the reasons in `exclusions`.

    No ``.gitignore`` applies to `manifest_paths`, which are the paths that the manifest names.
    """

    def __init__(self, root: Path, manifest_paths: set[str]) -> None:
        self.exclusions: list[Exclusion] = []
        self._root = root
        self._matcher = PatternMatcher(root)
        self._kumite_patterns = self._matcher.read_patterns("", _IGNORE_FILENAME)
        self._included_paths = {
            pattern.text[1:].strip("/") for pattern in self._kumite_patterns if pattern.is_negated
        }
        self._included_parents = list_parents(self._included_paths)
        self._manifest_paths = manifest_paths
        self._manifest_parents = list_parents(manifest_paths)
        self._scopes = {root: _DirectoryScope(self._read_git_patterns(""))}

    def _read_git_patterns(self, prefix: str) -> list[IgnorePattern]:
        """Return the patterns of the ``.gitignore`` in the directory `prefix`.

        None apply to an entry in a league's ``entries`` directory. Such an entry was submitted
        whole, including any model weights that git ignores.
        """
        is_submitted = self._root.absolute().parent.name.lower() == LEAGUE_ENTRIES_DIRECTORY
        return [] if is_submitted else self._matcher.read_patterns(prefix, ".gitignore")

    def exclude_path(self, path: Path) -> bool:
        """Return whether `path` is excluded, and record why. Call this on its parent first."""
        nfc_path = normalize_to_nfc(relative_path := path.relative_to(self._root).as_posix())
        if nfc_path.lower() == MANIFEST_FILENAME:
            return False
        is_directory = path.is_dir()
        name = f"{relative_path}/" if is_directory else relative_path
        scope = self._scopes[path.parent]
        kumite_pattern = self._matcher.find_match(self._kumite_patterns, name)
        if kumite_pattern is None:
            is_included = scope.is_included or nfc_path in self._manifest_paths
            exclusion = self._find_exclusion(path, name, scope, is_included)
        elif is_included := kumite_pattern.is_negated:
            # Only an exact path includes a credential file. A wildcard does not.
            is_credential = (
                classify_path(path, is_saved_data=True) and nfc_path not in self._included_paths
            )
            exclusion = Exclusion(name, "credentials") if is_credential else None
        else:
            exclusion = _create_pattern_exclusion(name, kumite_pattern)
        if exclusion is not None:
            is_named_parent = exclusion.reason == "ignored" and nfc_path in self._manifest_parents
            if not (is_directory and (is_named_parent or nfc_path in self._included_parents)):
                self.exclusions.append(exclusion)
                return True
        if is_directory:
            patterns = scope.git_patterns + self._read_git_patterns(name)
            self._scopes[path] = _DirectoryScope(patterns, is_included, exclusion)
        return False

    def should_keep_empty_directory(self, name: str) -> bool:
        """Return whether the directory `name` is saved data, has a placeholder or is included."""
        path = self._root / name
        has_placeholder = any(
            os.path.lexists(path / filename) for filename in _PLACEHOLDER_FILENAMES
        )
        return name.startswith(_SAVED_PREFIX) or has_placeholder or self._scopes[path].is_included

    def _find_exclusion(
        self, path: Path, name: str, scope: _DirectoryScope, is_included: bool
    ) -> Exclusion | None:
        """Return the exclusion of a `path` that ``.kumiteignore`` does not match, or None."""
        if scope.exclusion is not None and not is_included:
            return scope.exclusion._replace(path=name)
        pattern = None if is_included else self._matcher.find_match(scope.git_patterns, name)
        git_exclusion = (
            _create_pattern_exclusion(name, pattern) if pattern and not pattern.is_negated else None
        )
        try:
            reason = classify_path(path, is_saved_data=name.startswith(_SAVED_PREFIX))
        except OSError:
            if git_exclusion is None:  # An ignored file need not be readable.
                raise
            return git_exclusion
        return Exclusion(name, reason) if reason else git_exclusion


def _create_pattern_exclusion(name: str, pattern: IgnorePattern) -> Exclusion:
    return Exclusion(name, "ignored", f"{pattern.text} in {pattern.source_path}")
