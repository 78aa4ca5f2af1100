"""Reading the entries of a league and the AIs submitted to it. This runs none of their code."""

from collections.abc import Sequence
from pathlib import Path

from kumite_clients.loader.entry_resolver import create_entry, parse_ai
from kumite_clients.loader.import_analysis import defines_ai, find_source_files
from kumite_engine.errors import KumiteError, convert_error
from kumite_protocol.entry.ai_spec import LEAGUE_ENTRIES_DIRECTORY, AIKind, AISpec
from kumite_protocol.entry.exclusion_report import log_exclusions
from kumite_protocol.entry.model import Entry
from kumite_server.league.directory import LeagueDirectory
from kumite_server.league.entry_selection import Candidate
from kumite_server.league.metadata import LeagueMetadata
from kumite_server.league.results import Exclusion
from kumite_server.league.submissions import Submission, get_origin
from kumite_system.sanitize import escape_control_characters


class EntryReader:
    """Reads the entries of the league that has `directory` and `metadata`.

    An archive is read only once unless it changes, because a run lists the entries several times.
    """

    def __init__(self, directory: LeagueDirectory, metadata: LeagueMetadata) -> None:
        self._directory, self._metadata = directory, metadata
        #: By an archive's path, inode, size and change time.
        self._archive_cache: dict[tuple[Path, int, int, int], Candidate] = {}

    def read_candidates(
        self, listed_names: Sequence[str] = (), *, should_unpack: bool = False
    ) -> tuple[list[Candidate], dict[str, Exclusion]]:
        """Return the readable entries, and the reason why each other entry is unreadable.

        Args:
            listed_names: The AIs that the settings file lists, which follow those in ``entries``.
            should_unpack: Whether the entries will play. If so, each is put in this machine's
                cache, and the files that a listed entry leaves out are logged.
        """
        candidates, exclusions = [], {}
        sources: list[Path | str] = [*self._directory.list_entry_paths(), *listed_names]
        for source in sources:
            label = source if isinstance(source, str) else escape_control_characters(source.name)
            try:
                candidates.append(
                    self._read_listed_entry(source, should_unpack)
                    if isinstance(source, str)
                    else self._read_stored_entry(source.absolute(), label, should_unpack)
                )
            except (KumiteError, OSError) as error:
                kumite_error = convert_error(error)
                exclusions[label] = Exclusion(
                    kumite_error.code, escape_control_characters(str(kumite_error))
                )
            except Exception as error:  # No file that an entrant can make may stop the league.
                reason = f"reading the entry raised {type(error).__name__}: {error}"
                exclusions[label] = Exclusion("invalid_entry", escape_control_characters(reason))
        return candidates, exclusions

    def read_opponent(self, ai_name: str) -> Candidate:
        """Return the AI `ai_name` as the speedrunning opponent, renamed to show its role."""
        entry = _read_named_entry(parse_ai(ai_name, self._directory.settings_path.parent))
        manifest = entry.manifest.model_copy(update={"name": f"{entry.name[:80]} (the opponent)"})
        entry = Entry.from_manifest(manifest, entry.files)
        entry.unpack_to_cache()
        return Candidate.from_entry(entry, ai_name, self._metadata, is_listed=True)

    def _read_listed_entry(self, ai_name: str, should_unpack: bool) -> Candidate:
        entry = _read_named_entry(parse_ai(ai_name, self._directory.settings_path.parent))
        if should_unpack:
            log_exclusions(entry)
            entry.unpack_to_cache()
        return Candidate.from_entry(entry, ai_name, self._metadata, is_listed=True)

    def _read_stored_entry(self, path: Path, label: str, should_unpack: bool) -> Candidate:
        if not path.is_dir() and path.suffix.lower() not in (".zip", ".py", ".jar"):
            raise KumiteError(
                "an entry must be a directory, or a .zip, .py or .jar file", "invalid_entry"
            )
        spec = AISpec.parse(str(path))
        if spec.option_text or spec.is_built_in:  # A broken link must not select another file.
            raise KumiteError(f"there is no file {path}", "not_found")
        file_status = path.stat()
        cache_key = (path, file_status.st_ino, file_status.st_size, file_status.st_ctime_ns)
        if should_unpack or spec.kind is not AIKind.ARCHIVE or cache_key not in self._archive_cache:
            entry, location = create_entry(spec), f"{LEAGUE_ENTRIES_DIRECTORY}/{label}"
            if should_unpack:
                entry.unpack_to_cache()
            self._archive_cache[cache_key] = Candidate.from_entry(entry, location, self._metadata)
        return self._archive_cache[cache_key]


def read_submission(ai_name: str | Path, entry_name: str | None = None) -> Submission:
    """Return the AI `ai_name` as a submission, renamed to `entry_name` unless that is None."""
    spec = parse_ai(str(ai_name))
    log_exclusions(entry := _read_named_entry(spec))
    return Submission(
        entry if entry_name is None else entry.with_name(entry_name, "--name"), get_origin(spec)
    )


def _read_named_entry(spec: AISpec) -> Entry:
    """Read an AI that the organiser named. Refuse a single file that imports another AI."""
    modules = find_source_files(spec.path)[1:] if spec.kind is AIKind.PYTHON_FILE else []
    for module in filter(defines_ai, modules):
        raise KumiteError(
            f"{spec.target} imports {module.name}, an AI beside it that may be another entrant's. "
            f"If both have the same author, run kumite pack {spec.target} and submit the archive",
            "invalid_entry",
        )
    return create_entry(spec)
