"""``kumite standings``."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from kumite.cli import options
from kumite_engine.errors import KumiteError


def show_standings(
    league: options.LeagueArgument,
    as_json: options.JsonOption = False,
    as_csv: Annotated[
        bool, Option("--csv", help="Print the standings as one CSV table, for a spreadsheet.")
    ] = False,
    html_path: Annotated[
        Path | None,
        Option("--html", metavar="FILE", help="Write the standings to this file as a web page."),
    ] = None,
    replay_directory: options.RecordOption = None,
    log_directory: options.LogsOption = None,
) -> None:
    """Show a league's current standings. This also works while the league is running."""
    from kumite._league.standings import load_standings
    from kumite_server.standings.render import csv, terminal

    if as_json and as_csv:
        raise KumiteError("--json cannot be combined with --csv", "invalid_argument")
    standings = load_standings(league, html=html_path, record=replay_directory, logs=log_directory)
    if as_json:
        print(standings.model_dump_json(ensure_ascii=True))
    elif as_csv:
        sys.stdout.buffer.write(csv.render_csv(standings))
    else:
        terminal.print_standings(standings)
