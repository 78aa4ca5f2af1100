"""The plan of one run: its resolved settings, its fixtures, and the job for each fixture."""

import hashlib
import json
import logging
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import astuple
from typing import Any

from kumite_engine.characters.registry import find_character
from kumite_engine.match import Match, derive_seed
from kumite_protocol.constants import Clock
from kumite_server.jobs.model import EntryRef, Job
from kumite_server.league.clocks import resolve_clock_setting
from kumite_server.league.database import LeagueDatabase
from kumite_server.league.entry_selection import Candidate
from kumite_server.league.fixtures import Fixture, list_fixtures
from kumite_server.league.results import StageFormat
from kumite_server.league.settings import LeagueSettings
from kumite_system.resume import require_same_settings

logger = logging.getLogger(__name__)


class LeaguePlan:
    """The plan of one run. The constructor validates it against `database`, and writes nothing.

    Args:
        settings: The run's settings. Their `clock` is None unless an option or the file gives one.
        entries: The entries that play.
        opponent: The speedrunning opponent, if the league has such a stage.
        database: The league's database, which may be read-only.

    Raises:
        KumiteError: If the plan is inconsistent with the games that are already stored.
    """

    def __init__(
        self,
        settings: LeagueSettings,
        entries: Sequence[Candidate],
        opponent: Candidate | None,
        database: LeagueDatabase,
    ) -> None:
        self._previous_metadata = metadata = database.metadata
        self._entries = [EntryRef(entry.name, entry.get_entry_id(metadata)) for entry in entries]
        self._opponent = opponent and EntryRef(opponent.name, opponent.get_entry_id(metadata))
        #: The entries and the speedrunning opponent, by ID.
        self._players = {
            entry.get_entry_id(metadata): entry for entry in (*entries, opponent) if entry
        }
        self._untrusted_ids = {
            entry_id
            for entry_id, entry in self._players.items()
            if entry.has_own_code and not settings.trusted
        }
        played_characters = database.get_played_characters()
        clock_setting = resolve_clock_setting(
            settings.clock, metadata, self._untrusted_ids, has_games=bool(played_characters)
        )
        self.settings = settings.model_copy(update={"clock": clock_setting})
        self.clock = clock_setting or (Clock.REALTIME if self._untrusted_ids else Clock.FAST)
        self.fixtures = list_fixtures(
            settings,
            [entry.digest for entry in self._entries],
            self._opponent.digest if self._opponent else None,
        )
        self._characters = {
            name: find_character(name, settings.characters) for name in settings.character
        }
        self._character_hashes = {name: metadata.characters[name] for name in played_characters} | {
            name: hashlib.sha256(json.dumps(astuple(character)).encode()).hexdigest()[:32]
            for name, character in self._characters.items()
        }
        if played_characters:
            require_same_settings(
                _get_immutable_settings(
                    metadata.settings or {}, metadata.characters, played_characters
                ),
                _get_immutable_settings(
                    dict(self.settings), self._character_hashes, played_characters
                ),
                "the league",
                "start a league in another directory",
            )

    def save_metadata(
        self, database: LeagueDatabase, get_signature: Callable[[str | None], str]
    ) -> set[Fixture]:
        """Store the plan. Log a warning if it invalidates stored games or reveals timing.

        Args:
            database: The league's database, which must be writable.
            get_signature: Returns the signature of a built-in AI's name, or of the rules for None.

        Returns:
            The fixtures whose stored games count under this plan.
        """
        previous_metadata = self._previous_metadata
        played_fixtures = previous_fixtures = database.get_played_fixtures()
        built_in_names = {
            entry_id: entry.built_in_name
            for entry_id, entry in self._players.items()
            if entry.built_in_name
        }
        signatures = previous_metadata.signatures | {
            entry_id: get_signature(name) for entry_id, name in built_in_names.items()
        }
        changes = {
            "settings": self.settings.model_dump(mode="json"),
            "entries": self._entries,
            "opponent": self._opponent,
            "characters": self._character_hashes,
            "rules": get_signature(None),
            "signatures": signatures,
            "locations": previous_metadata.locations
            | {entry.name_key: entry.location for entry in self._players.values()},
            "secret": previous_metadata.secret,
            "unplayed": [],
        }
        if self._untrusted_ids:
            changes["accepted_clock"] = self.settings.clock
        if previous_metadata.original_format == 1:
            entry_ids = {entry.digest: entry_id for entry_id, entry in self._players.items()}
            changes["entry_ids"] = previous_metadata.entry_ids | entry_ids
        database.update_metadata(changes, built_in_names)
        has_new_rules = database.metadata.rules != previous_metadata.rules
        if has_new_rules or signatures != previous_metadata.signatures:
            played_fixtures = database.get_played_fixtures()
        if previous_fixtures and has_new_rules:
            logger.warning(
                "the rules have changed, so every game is played again (%s played so far)",
                f"{len(previous_fixtures):,}",
            )
        else:
            self._log_changed_entries(database, previous_fixtures, played_fixtures)
        if self._untrusted_ids and self.clock is not Clock.REALTIME:
            logger.warning(
                "on the %s clock, an entry can measure how long its opponent takes to answer",
                self.clock,
            )
        return played_fixtures

    def get_player_names(self, fixture: Fixture) -> tuple[str, str]:
        """Return the names of P1 and P2 in `fixture`."""
        return self._players[fixture.p1].name, self._players[fixture.p2].name

    def create_job(self, fixture: Fixture) -> Job:
        """Return the job that plays `fixture`, with the entries' original saved data."""
        settings, character = self.settings, self._characters[fixture.character]
        names = self.get_player_names(fixture)
        seed_key = [fixture.format, fixture.character, *names, fixture.repeat]
        if self._untrusted_ids.intersection(fixture.entry_ids):
            # Without the secret, an entry could find a small league seed by brute force.
            seed_key.append(self._previous_metadata.secret)
        match = Match(
            (character, character),
            None if fixture.format is StageFormat.THESIS else settings.hp,
            settings.rounds,
            seed=derive_seed(settings.seed, json.dumps(seed_key)),
        )
        players = (self._players[fixture.p1].entry_ref, self._players[fixture.p2].entry_ref)
        return Job(
            match=match, players=players, clock=self.clock, is_sandboxed=not settings.trusted
        )

    def _log_changed_entries(
        self,
        database: LeagueDatabase,
        previous_fixtures: set[Fixture],
        played_fixtures: set[Fixture],
    ) -> None:
        """Warn about each entry whose games no longer count, because it or its built-in AI changed.

        Args:
            database: The database, after this plan was stored.
            previous_fixtures: The games that counted before this plan was stored.
            played_fixtures: The games that count now.
        """
        previous_ids = {
            player.name.casefold(): player.digest
            for player in (*self._previous_metadata.entries, self._previous_metadata.opponent)
            if player
        }
        previous_game_counts, game_counts = (
            Counter(entry_id for fixture in fixtures for entry_id in fixture.entry_ids)
            for fixtures in (previous_fixtures, played_fixtures)
        )
        for entry_id, entry in self._players.items():
            previous_id = previous_ids.get(entry.name_key, entry_id)
            is_replaced = previous_id != entry_id
            if previous_game_counts[previous_id] and (
                is_replaced or (not game_counts[entry_id] and database.has_outdated_games(entry_id))
            ):
                logger.warning(
                    "%s has changed, so its games are played again (%s played so far)",
                    entry.name if is_replaced else f"the behaviour of the built-in AI {entry.name}",
                    f"{previous_game_counts[previous_id]:,}",
                )


def _get_immutable_settings(
    settings: dict[str, Any], character_hashes: dict[str, str], played_characters: set[str]
) -> dict[str, object]:
    """Return, by name, the values that must be equal for games to be ranked together.

    Args:
        settings: The fields of a `LeagueSettings`.
        character_hashes: By character name, a hash of the character's moves.
        played_characters: The names of the characters that have played a game.
    """
    return {
        **{key: settings[key] for key in ("hp", "rounds", "seed")},
        # `fast` and `realtime` have the same deadline, so their games can be ranked together.
        "clock": "lockstep" if settings.get("clock") == Clock.LOCKSTEP else "fast or realtime",
        **{f"the hash of {name}'s moves": character_hashes[name] for name in played_characters},
    }
