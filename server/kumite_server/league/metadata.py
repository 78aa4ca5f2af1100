"""A league's state apart from its games. Each field is one row of the ``facts`` table."""

import secrets
from typing import Any

from pydantic import BaseModel, Field

from kumite_protocol.constants import Clock
from kumite_server.jobs.model import EntryRef
from kumite_server.league.results import Exclusion, UnplayedGame
from kumite_server.league.schema import FORMAT_1_RULES_SIGNATURE, FORMAT_VERSION


class LeagueMetadata(BaseModel):
    """The state that the last run stored. The defaults describe a league that has never run.

    An entry's *ID* is the key under which its games are stored: see `Candidate.get_entry_id`.
    """

    #: The version of the database format in which the league was created.
    original_format: int = FORMAT_VERSION
    #: The last run's settings, or None before the first run. An automatic clock is stored as None.
    settings: dict[str, Any] | None = None
    #: In `entries` and `opponent`, the field `digest` contains the entry's ID.
    entries: list[EntryRef] = []
    opponent: EntryRef | None = None
    #: By character name, a hash of the character's moves.
    characters: dict[str, str] = {}
    #: The signature of the rules. Only games that were stored with it count.
    rules: str = ""
    #: By entry ID, the signature of each built-in AI. Only games that were stored with it count.
    signatures: dict[str, str] = {}
    #: By digest, the ID of each entry. It is empty unless `original_format` is 1.
    entry_ids: dict[str, str] = {}
    #: By case-folded name, the `Candidate.location` of each entry.
    locations: dict[str, str] = {}
    #: The clock that the organiser last chose while an untrusted entry was in the league.
    accepted_clock: Clock | None = None
    #: This is mixed into the seed of every game that an untrusted entry plays.
    secret: str = Field(default_factory=secrets.token_hex)
    absent: dict[str, Exclusion] = {}
    unplayed: list[UnplayedGame] = []

    @property
    def clock(self) -> Clock | None:
        """The last run's clock setting, or None if it was automatic or there has been no run."""
        return Clock(name) if (name := (self.settings or {}).get("clock")) else None


def parse_metadata(fields: dict[str, Any]) -> LeagueMetadata:
    """Return the metadata in `fields`, the rows of a ``facts`` table of either database format."""
    if fields and "original_format" not in fields:
        reasons = fields.get("absent", {})
        fields = fields | {
            "original_format": 1,
            "rules": FORMAT_1_RULES_SIGNATURE,
            "absent": {name: Exclusion("unknown", reason) for name, reason in reasons.items()},
        }
    return LeagueMetadata.model_validate(fields)
