"""Reading a league's standings from its database, and writing them and its replays to files."""

import gc
import logging
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from kumite_engine.errors import KumiteError
from kumite_server.league.database import GameArtifacts, LeagueDatabase
from kumite_server.league.directory import LeagueDirectory
from kumite_server.league.entry_selection import Candidate, list_current_entries
from kumite_server.standings.builder import build_standings
from kumite_server.standings.model import Standings
from kumite_server.standings.render.csv import render_csv
from kumite_system.atomic_write import open_atomic
from kumite_system.sanitize import escape_control_characters, make_slug

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ExportPaths:
    """The destinations that ``--record``, ``--logs`` and ``--html`` give. None writes nothing."""

    replay_directory: str | Path | None
    log_directory: str | Path | None
    html_path: str | Path | None = None

    def require_writable(self) -> None:
        """Raise `KumiteError` if a destination is not writable. This writes nothing."""
        directories = {
            "--record": self.replay_directory,
            "--logs": self.log_directory,
            "--html": self.html_path and Path(self.html_path).parent,
        }
        for option, directory in directories.items():
            if directory:
                paths = (Path(directory), *Path(directory).absolute().parents)
                existing_path = next(path for path in paths if path.exists(follow_symlinks=False))
                if not existing_path.is_dir():
                    raise KumiteError(f"{option}: {existing_path} is not a directory", "io_error")
                if not os.access(existing_path, os.W_OK | os.X_OK):
                    raise KumiteError(f"{option}: {existing_path} is not writable", "io_error")


def publish_standings(
    directory: LeagueDirectory,
    database: LeagueDatabase,
    candidates: Iterable[Candidate],
    export_paths: ExportPaths,
    *,
    should_save: bool = False,
) -> Standings:
    """Return a league's current standings, after writing the requested files.

    Args:
        directory: The league's directory.
        database: The league's database.
        candidates: The entries that are now in the league's ``entries`` directory.
        export_paths: The destinations of the replays, the logs and the HTML page.
        should_save: Whether to write the standings in `directory`, as CSV, JSON and HTML.
    """
    entries = list_current_entries(candidates, database.metadata)
    # A large league is millions of small objects without cycles, which make collections slow.
    was_gc_enabled = gc.isenabled()
    gc.disable()
    try:
        standings = build_standings(database.load_results(entries, directory.path.resolve().name))
    finally:
        if was_gc_enabled:
            gc.enable()
    if should_save:
        _write_file(directory.path / "standings.csv", render_csv(standings))
        _write_file(directory.path / "standings.json", standings.model_dump_json().encode())
    if html_path := directory.path / "standings.html" if should_save else export_paths.html_path:
        # This imports matplotlib, which is slow.
        from kumite_server.standings.render.html import render_html

        _write_file(Path(html_path), render_html(standings))
        logger.info("Wrote the standings page to %s", html_path)
    if export_paths.replay_directory or export_paths.log_directory:
        for artifacts in database.iter_artifacts(entries):
            _export_artifacts(artifacts, export_paths)
    return standings


def _export_artifacts(artifacts: GameArtifacts, export_paths: ExportPaths) -> None:
    stem = f"{artifacts.game_id:06}-{'-v-'.join(map(make_slug, artifacts.names))}"
    if export_paths.replay_directory and artifacts.replay is not None:
        _write_file(Path(export_paths.replay_directory, f"{stem}.kumite"), artifacts.replay)
    for player, log in enumerate(artifacts.logs, 1):
        if export_paths.log_directory and log:
            text = "\n".join(map(escape_control_characters, log.expandtabs().split("\n")))
            _write_file(Path(export_paths.log_directory, f"{stem}-p{player}.log"), text.encode())


def _write_file(path: Path, contents: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with open_atomic(path) as file:
        file.write(contents)
