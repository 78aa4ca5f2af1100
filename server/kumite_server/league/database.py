"""A league's SQLite database. A game, its replay and its saved data are one transaction."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from kumite_engine.errors import KumiteError
from kumite_engine.results import GameResult
from kumite_server.jobs.model import EntryRef, JobCompleted
from kumite_server.league import schema
from kumite_server.league.fixtures import Fixture, list_fixtures
from kumite_server.league.metadata import parse_metadata
from kumite_server.league.results import GameRecord, LeagueResults
from kumite_server.league.settings import LeagueSettings

_RESULT_ADAPTER = TypeAdapter(GameResult)
_LOCK_TIMEOUT_SECONDS = 60


class GameArtifacts(NamedTuple):
    """The replay and the logs of one game. `names` and `logs` are in the order P1, P2."""

    game_id: int
    names: tuple[str, str]
    #: None if a player forfeited before the first round.
    replay: bytes | None
    logs: tuple[str, str]


class LeagueDatabase:
    """Reads and writes a league's database through `connection`.

    A game or an entry's saved data *counts* only if it was stored with the signatures that are now
    in `metadata`. Methods ignore the rows that do not count, unless they say otherwise.
    """

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        rows = connection.execute("SELECT key, json FROM facts").fetchall()
        self.metadata = parse_metadata({key: json.loads(json_text) for key, json_text in rows})

    def update_metadata(
        self, changes: Mapping[str, Any], built_in_names: Mapping[str, str] | None = None
    ) -> None:
        """Store new values for fields of `metadata`.

        Args:
            changes: The new values, by field name.
            built_in_names: By entry ID, the built-in AI that an entry names. The rows that were
                migrated from format 1 get their signatures from this.
        """
        metadata = self.metadata.model_copy(update=changes)
        rows = [(key, json.dumps(value)) for key, value in metadata.model_dump(mode="json").items()]
        with self._connection as connection:
            connection.executemany("REPLACE INTO facts VALUES (?, ?)", rows)
            if metadata.original_format == 1:
                for entry_id, built_in_name in (built_in_names or {}).items():
                    schema.fill_format_1_signature(connection, entry_id, built_in_name)
        self.metadata = metadata

    def get_played_fixtures(self) -> set[Fixture]:
        """Return the fixtures that have a game that counts."""
        return set(map(Fixture._make, self._select_games()))

    def get_played_characters(self) -> set[str]:
        """Return the character names of all stored games, including games that no longer count."""
        rows = self._connection.execute("SELECT DISTINCT character FROM games")
        return {name for (name,) in rows}

    def has_outdated_games(self, entry_id: str) -> bool:
        """Return whether `entry_id` has played a game under a signature that no longer counts."""
        query = """SELECT 1 FROM games WHERE p1 = :id AND p1_signature != :signature
            OR p2 = :id AND p2_signature != :signature LIMIT 1"""
        parameters = {"id": entry_id, "signature": self._get_signature(entry_id)}
        return bool(self._connection.execute(query, parameters).fetchall())

    def get_entries_with_saved_data(self) -> set[str]:
        """Return the IDs of the entries that have changed their saved data in some game."""
        query = "SELECT entry, signature FROM folders WHERE rules = ?"
        rows = self._connection.execute(query, [self.metadata.rules]).fetchall()
        return {
            entry_id for entry_id, signature in rows if signature == self._get_signature(entry_id)
        }

    def get_saved_data(self, entry_id: str) -> bytes | None:
        """Return the saved data of `entry_id` as an archive, or None if no game has changed it."""
        query = "SELECT archive FROM folders WHERE entry = ? AND rules = ? AND signature = ?"
        parameters = [entry_id, self.metadata.rules, self._get_signature(entry_id)]
        row = self._connection.execute(query, parameters).fetchone()
        return None if row is None else bytes(row[0])

    def add_game(self, fixture: Fixture, outcome: JobCompleted) -> None:
        """Store `outcome` as the game of `fixture`, with its replay, logs and saved data."""
        result_json, rules = _RESULT_ADAPTER.dump_json(outcome.result).decode(), self.metadata.rules
        signatures = [self._get_signature(entry_id) for entry_id in fixture.entry_ids]
        with self._connection as connection:
            game_id = connection.execute(
                "INSERT INTO games VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, FALSE, ?, ?, ?)",
                [*fixture, result_json, outcome.timing.model_dump_json(), rules, *signatures],
            ).lastrowid
            connection.execute(
                "INSERT INTO records VALUES (?, ?, ?, ?)",
                [game_id, outcome.replay, *(report.log for report in outcome.reports)],
            )
            for entry_id, report, signature in zip(
                fixture.entry_ids, outcome.reports, signatures, strict=True
            ):
                if report.saved_archive is not None:
                    connection.execute(
                        "REPLACE INTO folders VALUES (?, ?, ?, ?)",
                        [entry_id, report.saved_archive, rules, signature],
                    )

    def load_results(self, entries: Sequence[EntryRef], default_title: str) -> LeagueResults:
        """Return the results of the games among `entries`.

        Args:
            entries: The entries to include. The field `digest` of each contains its ID.
            default_title: The title to use if the settings give none.
        """
        settings, names, fixtures = self._load_schedule(entries)
        stages = {(stage.format, stage.character): stage for stage in settings.stages}
        records = [
            GameRecord(
                stages[row[:2]],
                (names[row[2]], names[row[3]]),
                _RESULT_ADAPTER.validate_json(row[5]),
                bool(row[6]),
            )
            for row in self._select_games("result", "lagged")
            if row[:5] in fixtures
        ]
        return LeagueResults(
            title=settings.title or default_title,
            entry_names=[entry.name for entry in entries],
            stages=settings.stages,
            rounds_per_game=settings.rounds,
            planned_game_count=len(fixtures),
            records=records,
            exclusions=self.metadata.absent,
            unplayed_games=self.metadata.unplayed,
            starting_hp=settings.hp,
            has_tie_break=self.metadata.original_format > 1,
        )

    def iter_artifacts(self, entries: Sequence[EntryRef]) -> Iterator[GameArtifacts]:
        """Yield the artifacts of the games that `load_results` returns for `entries`."""
        _, names, fixtures = self._load_schedule(entries)
        query = "SELECT replay, p1_log, p2_log FROM records WHERE game = ?"
        for row in self._select_games("id"):
            if row[:5] in fixtures:
                ((replay, p1_log, p2_log),) = self._connection.execute(query, [row[5]]).fetchall()
                yield GameArtifacts(
                    row[5], (names[row[2]], names[row[3]]), replay, (p1_log, p2_log)
                )

    def _get_signature(self, entry_id: str) -> str:
        return self.metadata.signatures.get(entry_id, "")

    def _select_games(self, *columns: str) -> list[tuple[Any, ...]]:
        """Return each game's five `Fixture` fields followed by `columns`, in the order of play."""
        column_list = ", ".join([*Fixture._fields, *columns, "p1_signature", "p2_signature"])
        query = f"SELECT {column_list} FROM games WHERE rules = ? ORDER BY id"
        # All rows are fetched at once, because an open cursor blocks a running league's writes.
        rows = self._connection.execute(query, [self.metadata.rules]).fetchall()
        get_signature = self.metadata.signatures.get
        return [
            row[:-2]
            for row in rows
            if row[-2] == get_signature(row[2], "") and row[-1] == get_signature(row[3], "")
        ]

    def _load_schedule(
        self, entries: Sequence[EntryRef]
    ) -> tuple[LeagueSettings, dict[str, str], set[Fixture]]:
        """Return the stored settings, the players' names by ID, and the fixtures of `entries`."""
        if self.metadata.settings is None:
            raise KumiteError("the league has not started. Run kumite league first", "not_found")
        settings = LeagueSettings.model_validate(self.metadata.settings)
        opponent = self.metadata.opponent
        names = {player.digest: player.name for player in (*entries, opponent) if player}
        entry_ids = [entry.digest for entry in entries]
        fixtures = list_fixtures(settings, entry_ids, opponent.digest if opponent else None)
        return settings, names, set(fixtures)


@contextmanager
def open_database(path: Path, *, is_read_only: bool = False) -> Iterator[LeagueDatabase]:
    """Open the database at `path`, and create or migrate it unless `is_read_only`.

    With `is_read_only`, a file that is missing or has no tables reads as a league that never ran.

    Raises:
        KumiteError: If SQLite reports an error, or a newer kumite wrote the file.
    """
    try:
        with closing(_open_connection(path, is_read_only=is_read_only)) as connection:
            yield LeagueDatabase(connection)
    except sqlite3.Error as error:
        raise KumiteError(f"{path}: {error}", "invalid_file") from None


def _open_connection(path: Path, *, is_read_only: bool) -> sqlite3.Connection:
    # A reader also opens the file for writing if it can, to roll back a killed run's journal.
    database_location = ":memory:" if is_read_only and not path.exists() else path
    if not (is_read_only or path.exists()):
        path.touch(0o600)  # The file contains the league's secret and the entries' logs.
    connection = sqlite3.connect(database_location, timeout=_LOCK_TIMEOUT_SECONDS)
    try:
        (stored_format,) = connection.execute("PRAGMA user_version").fetchone()
        if stored_format > schema.FORMAT_VERSION:
            raise KumiteError(
                f"{path} has format {stored_format}, and this kumite reads formats up to "
                f"{schema.FORMAT_VERSION}. Upgrade kumite",
                "unsupported_version",
            )
        if is_read_only and stored_format == 1:
            schema.create_format_1_views(connection)
            return connection
        if is_read_only and stored_format == 0:
            connection.close()
            connection = sqlite3.connect(":memory:")
        schema.upgrade_schema(connection, stored_format)
    except BaseException:
        connection.close()
        raise
    return connection
