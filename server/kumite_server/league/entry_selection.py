"""Deciding which entries take part in a league when several have the same name."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Self

from kumite_protocol.entry.ai_spec import LEAGUE_ENTRIES_DIRECTORY
from kumite_protocol.entry.model import Entry
from kumite_server.jobs.model import EntryRef
from kumite_server.league.metadata import LeagueMetadata
from kumite_server.league.results import Exclusion
from kumite_system.sanitize import make_slug


@dataclass(frozen=True)
class Candidate:
    """The identity of a readable entry, without its files."""

    name: str
    digest: str
    #: The digest as database format 1 computed it. In a newer league, it equals `digest`.
    version_1_digest: str
    #: The built-in AI that the manifest names, if any.
    built_in_name: str | None
    #: Whether the entry brings code of its own, as files or as dependencies.
    has_own_code: bool
    #: ``entries/FILE``, or the AI's name in the settings file.
    location: str
    #: Whether the settings file lists the entry. If not, the entry is in ``entries``.
    is_listed: bool

    @classmethod
    def from_entry(
        cls, entry: Entry, location: str, metadata: LeagueMetadata, *, is_listed: bool = False
    ) -> Self:
        """Return the candidate for `entry`, at `location` in the league that has `metadata`.

        `is_listed` says whether the settings file lists the entry.
        """
        spec = entry.manifest.spec
        built_in_name = None if spec is None else spec.built_in_name
        return cls(
            entry.name,
            entry.digest,
            # This digest reads the entry's files again, so it is computed only if it is needed.
            entry.version_1_digest if metadata.original_format == 1 else entry.digest,
            built_in_name,
            built_in_name is None or bool(entry.manifest.dependencies),
            location,
            is_listed,
        )

    @property
    def name_key(self) -> str:
        """The case-folded name, which must be unique within a league."""
        return self.name.casefold()

    @property
    def entry_ref(self) -> EntryRef:
        """The reference by which a job finds the entry's files in the cache."""
        return EntryRef(self.name, self.digest)

    def get_entry_id(self, metadata: LeagueMetadata) -> str:
        """Return the key under which the league with `metadata` stores this entry's games.

        The key is the digest, except that a league created in format 1 keeps its old digests.
        """
        is_id_in_use = self.version_1_digest in metadata.entry_ids.values()
        new_id = self.digest if is_id_in_use else self.version_1_digest
        return metadata.entry_ids.get(self.digest, new_id)


def get_archive_location(entry_name: str) -> str:
    """Return the path, relative to a league's directory, of a submission called `entry_name`."""
    name_hash = hashlib.sha256(entry_name.casefold().encode()).hexdigest()[:8]
    return f"{LEAGUE_ENTRIES_DIRECTORY}/{make_slug(entry_name)}-{name_hash}.zip"


def select_participants(
    candidates: Iterable[Candidate], metadata: LeagueMetadata, opponent_name: str | None = None
) -> tuple[list[Candidate], dict[str, Exclusion]]:
    """Return the `candidates` that play, and the reason why each of the others is excluded.

    Args:
        candidates: The readable entries, whose names may conflict.
        metadata: The league's state, which shows which entry had a name first.
        opponent_name: The name of the speedrunning opponent, which no entry may have.
    """
    candidates_by_name: dict[str, list[Candidate]] = {}
    for candidate in candidates:
        candidates_by_name.setdefault(candidate.name_key, []).append(candidate)
    participants, exclusions = [], {}
    for name_key, name_group in candidates_by_name.items():
        name = name_group[0].name
        if opponent_name is not None and name_key == opponent_name.casefold():
            reason = "the speedrunning opponent has the same name. Rename the entry"
            exclusions[name] = Exclusion("name_conflict", reason)
        elif (name_owner := _find_name_owner(name_group, metadata)) is None:
            locations = " and ".join(candidate.location for candidate in name_group)
            reason = f"{locations} have the same name. Remove or rename one of them"
            exclusions[name] = Exclusion("name_conflict", reason)
        else:
            participants.append(name_owner)
            reason = (
                f"its name, {name}, belongs to {name_owner.location}. "
                "Rename it, or submit it with --replace"
            )
            exclusions |= {
                candidate.location: Exclusion("name_conflict", reason)
                for candidate in name_group
                if candidate.digest != name_owner.digest
            }
    return participants, exclusions


def _find_name_owner(name_group: list[Candidate], metadata: LeagueMetadata) -> Candidate | None:
    """Return the candidate that keeps the name that `name_group` shares, or None if ambiguous."""
    stored_ids = {entry.digest for entry in metadata.entries}
    precedence_rules: list[Callable[[Candidate], bool]] = [
        lambda candidate: candidate.location == metadata.locations.get(candidate.name_key),
        lambda candidate: candidate.get_entry_id(metadata) in stored_ids,
        lambda candidate: candidate.is_listed,
        lambda candidate: candidate.location == get_archive_location(candidate.name),
    ]
    for has_precedence in precedence_rules:
        name_group = list(filter(has_precedence, name_group)) or name_group
    return name_group[0] if len({candidate.digest for candidate in name_group}) == 1 else None


def list_current_entries(
    candidates: Iterable[Candidate], metadata: LeagueMetadata
) -> list[EntryRef]:
    """Return the last run's entries, updated with the `candidates` added or replaced since.

    The field `digest` of each returned entry contains the entry's ID.
    """
    entries = {entry.name.casefold(): entry for entry in metadata.entries}
    opponent_name = metadata.opponent.name if metadata.opponent else None
    for candidate in select_participants(candidates, metadata, opponent_name)[0]:
        # An entry that the settings file lists keeps its name against one in ``entries``.
        location = metadata.locations.get(candidate.name_key, candidate.location)
        if location.startswith(f"{LEAGUE_ENTRIES_DIRECTORY}/"):
            entries[candidate.name_key] = EntryRef(candidate.name, candidate.get_entry_id(metadata))
    return list(entries.values())
