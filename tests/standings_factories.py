"""Factories for game records and standings, and helpers that render them."""

import csv
import io
import os
from unittest import mock

from kumite_engine.faults import Fault
from kumite_engine.results import RoundResult, decide_game
from kumite_server.league.results import GameRecord, LeagueResults, Stage, StageFormat
from kumite_server.standings.builder import build_standings
from kumite_server.standings.render.csv import render_csv
from kumite_server.standings.render.terminal import print_standings

STANDARD_STAGE = Stage(StageFormat.STANDARD, "Ash")
THESIS_STAGE = Stage(StageFormat.THESIS, "Ash")
SPEEDRUN_STAGE = Stage(StageFormat.SPEEDRUNNING, "Ash")
#: Names that a renderer could mistake for markup, or lay out wrongly.
ADVERSARIAL_NAMES = [
    *("<script>alert(1)</script>", '"><img src=x>', "{{ 7 * 7 }}", "=cmd()", "[bold]", ":smile:"),
    *(r"$\x$", "\x1b[2J", "格闘家", "🥊", "مقاتل", "W" * 100),
]
_FINAL_HP_BY_OUTCOME = {"W": (9, 0), "L": (0, 9), "D": (5, 5)}


def create_game(
    p1_name,
    p2_name,
    outcomes="WWW",
    stage=STANDARD_STAGE,
    fault_messages=(None, None),
    frame_count=600,
    late_frame_counts=(0, 0),
):
    """Return a `GameRecord`. Each letter of `outcomes` is a round that P1 won, lost or drew."""
    rounds = [
        RoundResult(frame_count, _FINAL_HP_BY_OUTCOME[outcome], (500, 500), late_frame_counts, "")
        for outcome in outcomes
    ]
    faults = tuple(message and Fault("unknown", message) for message in fault_messages)
    return GameRecord(stage, (p1_name, p2_name), decide_game(rounds, faults))


def create_standings(entry_names, *records):
    """Return the standings after `records`, in a league of 1,000 games of three rounds."""
    stages = list(dict.fromkeys(record.stage for record in records))
    stages = stages or [STANDARD_STAGE, SPEEDRUN_STAGE]
    return build_standings(LeagueResults("Cup", list(entry_names), stages, 3, 1000, list(records)))


def create_transitive_standings(names):
    """Return standings in which each of `names` won every round against each later name."""
    records = [
        create_game(winner, loser)
        for index, winner in enumerate(names)
        for loser in names[index + 1 :]
    ]
    return create_standings(names, *records)


def get_ratings(standings):
    return {row.name: row.rating for row in standings.overall if row.rating}


def render_standings_text(standings, file=None, **environment):
    """Print `standings` to `file` in 80 columns, and return the text if `file` is None."""
    buffer = io.StringIO()
    with mock.patch.dict(os.environ, {"COLUMNS": "80"} | environment, clear=True):
        print_standings(standings, file or buffer)
    return buffer.getvalue()


def read_csv_rows(standings):
    return list(csv.DictReader(io.StringIO(render_csv(standings).decode("utf-8-sig"))))
