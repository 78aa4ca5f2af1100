"""Adding entries to a league's ``entries`` directory, and deciding when one may replace another."""

import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

import platformdirs
from filelock import FileLock
from pydantic import BaseModel, ValidationError

from kumite_engine.errors import KumiteError
from kumite_protocol.entry.ai_spec import AISpec
from kumite_protocol.entry.model import Entry
from kumite_server.league.directory import LeagueDirectory
from kumite_server.league.entry_selection import (
    Candidate,
    get_archive_location,
    select_participants,
)
from kumite_server.league.metadata import LeagueMetadata
from kumite_system.atomic_write import open_atomic


class _SourceRecord(BaseModel):
    """The origin of an archive. The record is valid only while the archive has this digest."""

    origin: str
    digest: str


class _SourceIndex(BaseModel):
    """The contents of ``sources.json``."""

    version: Literal[1] = 1
    #: By the archive's location in the league.
    sources: dict[str, _SourceRecord] = {}

    def get_origin(self, candidate: Candidate) -> str | None:
        """Return the recorded origin of `candidate`, or None if it has no valid record."""
        record = self.sources.get(candidate.location)
        return record.origin if record and record.digest == candidate.digest else None


class Submission(NamedTuple):
    """An entry to add to a league, and its `origin` as `get_origin` returns it."""

    entry: Entry
    origin: str | None


class ValidatedSubmission(NamedTuple):
    """A submission that conflicts with no entry of a league, and its effect on that league."""

    submission: Submission
    #: The entry as it will be in the league.
    candidate: Candidate
    #: The entry of the same name that is already in the league, if any.
    existing_entry: Candidate | None


def get_origin(spec: AISpec) -> str | None:
    """Return the path and file owner of `spec`, or None if the path does not identify an author."""
    if spec.is_built_in:
        return f"the built-in AI {spec.built_in_name}"
    path = spec.path.resolve()
    # Different people's files pass through these directories under the same name.
    downloads_path = platformdirs.user_downloads_path().resolve()
    is_download = any(
        parent == downloads_path or parent.name == "Downloads" for parent in path.parents
    )
    if is_download or path.parent == Path(tempfile.gettempdir()).resolve():
        return None
    return f"{path} (owner {path.stat().st_uid})"


class SubmissionBatch:
    """Submissions that are added to one league together. If one is refused, none is added.

    Args:
        directory: The league's directory.
        metadata: The league's stored state.
        submissions: The entries to add.
        should_replace: Whether a submission replaces an entry of its name from any origin.
    """

    def __init__(
        self,
        directory: LeagueDirectory,
        metadata: LeagueMetadata,
        submissions: Sequence[Submission],
        *,
        should_replace: bool,
    ) -> None:
        self._directory, self._metadata = directory, metadata
        self._submissions, self._should_replace = submissions, should_replace
        self._index_path = directory.path / "sources.json"

    def validate_submissions(self, candidates: Sequence[Candidate]) -> list[ValidatedSubmission]:
        """Return how each submission would join the league's `candidates`. This writes nothing.

        Raises:
            KumiteError: If a submission's name or file conflicts with that of another entry.
        """
        name_counts = Counter(submission.entry.name.casefold() for submission in self._submissions)
        source_index, validated_submissions = self._read_source_index(), []
        for submission in self._submissions:
            name = submission.entry.name
            candidate = Candidate.from_entry(
                submission.entry, get_archive_location(name), self._metadata
            )
            if name_counts[candidate.name_key] > 1:
                raise KumiteError(f"two entries are called {name}. Rename one", "name_conflict")
            participants, exclusions = select_participants(
                (entry for entry in candidates if entry.name_key == candidate.name_key),
                self._metadata,
            )
            if exclusions and not participants:
                (exclusion,) = exclusions.values()
                raise KumiteError(f"{name} cannot be added: {exclusion.reason}", "name_conflict")
            existing_entry = participants[0] if participants else None
            if existing_entry is None:
                # A file at this path is unreadable, or contains an entry of another name.
                if (path := self._directory.path / candidate.location).exists():
                    raise KumiteError(
                        f"cannot store {name}, because {path} exists. Remove or rename that file",
                        "already_exists",
                    )
            elif (
                candidate.digest == existing_entry.digest
                # An archive from format 1 may contain files that packing now leaves out.
                or candidate.version_1_digest == existing_entry.version_1_digest
            ):
                candidate = existing_entry
            else:
                self._require_replaceable(existing_entry, submission, source_index)
                candidate = replace(candidate, location=existing_entry.location)
            validated_submissions.append(ValidatedSubmission(submission, candidate, existing_entry))
        return validated_submissions

    def write_archives(self, read_candidates: Callable[[], Sequence[Candidate]]) -> list[str]:
        """Write the submissions to the league, and return a message about each one.

        Args:
            read_candidates: Returns the league's entries. It is called under a lock, because
                another command may have added an entry since `validate_submissions` was called.
        """
        self._directory.entries_path.mkdir(parents=True, exist_ok=True)
        with FileLock(self._directory.path / ".entering"):
            validated_submissions, source_index = (
                self.validate_submissions(read_candidates()),
                self._read_source_index(),
            )
            messages = [
                self._store_submission(validated_submission)
                for validated_submission in validated_submissions
            ]
            for (_, origin), candidate, existing_entry in validated_submissions:
                # An identical copy does not prove authorship: two people may submit one template.
                is_author = self._should_replace or candidate != existing_entry
                if origin is not None and is_author and source_index.get_origin(candidate) is None:
                    record = _SourceRecord(origin=origin, digest=candidate.digest)
                    source_index.sources[candidate.location] = record
            with open_atomic(self._index_path, mode=0o600) as file:
                file.write(source_index.model_dump_json(indent=2).encode())
        return messages

    def _require_replaceable(
        self, existing_entry: Candidate, submission: Submission, source_index: _SourceIndex
    ) -> None:
        """Raise `KumiteError` unless `submission` may overwrite `existing_entry`."""
        path = self._directory.path / existing_entry.location
        origin = source_index.get_origin(existing_entry)
        if existing_entry.is_listed:
            raise KumiteError(
                f"{existing_entry.location} in {self._directory.settings_path} is also called "
                f"{existing_entry.name}. Change it there, or submit this entry with --name",
                "name_conflict",
            )
        if path.suffix.lower() != ".zip" or path.is_dir():
            raise KumiteError(
                f"{path} is also called {existing_entry.name}. Remove it to replace it, or submit "
                "this entry with --name",
                "name_conflict",
            )
        if not self._should_replace and (origin is None or origin != submission.origin):
            raise KumiteError(
                f"the league already has an entry called {existing_entry.name}, from "
                f"{origin or 'a source that does not identify its author'}. Pass --replace to "
                "replace it, or keep both with kumite submit --name NAME",
                "name_conflict",
            )

    def _read_source_index(self) -> _SourceIndex:
        try:
            return _SourceIndex.model_validate_json(self._index_path.read_bytes())
        except FileNotFoundError:
            return _SourceIndex()
        except ValidationError as error:
            raise KumiteError(
                f"{self._index_path}: {error.errors()[0]['msg']}. Delete the file, and then pass "
                "--replace to replace an entry",
                "invalid_file",
            ) from None

    def _store_submission(self, validated_submission: ValidatedSubmission) -> str:
        """Write the submitted entry, back up any entry that it replaces, and return a message."""
        submission, candidate, existing_entry = validated_submission
        if candidate == existing_entry:
            return f"{candidate.name} is already in the league"
        path = self._directory.path / candidate.location
        message = f"{candidate.name} has entered, as {path}"
        if existing_entry is not None:
            backup_name = f"{path.stem}-{existing_entry.digest[:8]}.zip"
            backup_path = self._directory.path / "replaced" / backup_name
            backup_path.parent.mkdir(exist_ok=True)
            with open_atomic(backup_path) as file:
                file.write(path.read_bytes())
            message = (
                f"{candidate.name} replaces its earlier version, which is kept as {backup_path}"
            )
        with open_atomic(path) as file:
            file.write(submission.entry.to_archive())
        return message
