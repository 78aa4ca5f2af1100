"""Reading a league's standings without playing any game."""

from pathlib import Path

from kumite._league.entry_reader import EntryReader
from kumite_engine.errors import KumiteError
from kumite_server.league.database import open_database
from kumite_server.league.directory import LeagueDirectory
from kumite_server.standings.model import Standings
from kumite_server.standings.publisher import ExportPaths, publish_standings


def load_standings(
    league: str | Path,
    *,
    html: str | Path | None = None,
    record: str | Path | None = None,
    logs: str | Path | None = None,
) -> Standings:
    """Return the standings of `league`, as ``kumite standings`` does. The league may be running.

    Args:
        league: The league's directory or settings file.
        html: A file in which to write the standings as a web page.
        record: A directory in which to write each game's replay.
        logs: A directory in which to write what the entries printed.

    Raises:
        KumiteError: If the league has never run, or a destination is not writable.
    """
    export_paths = ExportPaths(record, logs, html)
    export_paths.require_writable()
    directory = LeagueDirectory(Path(league))
    if not directory.database_path.is_file():
        raise KumiteError(
            f"no league has been run in {directory.path}. Run kumite league first", "not_found"
        )
    with open_database(directory.database_path, is_read_only=True) as database:
        candidates, _ = EntryReader(directory, database.metadata).read_candidates()
        return publish_standings(directory, database, candidates, export_paths)
