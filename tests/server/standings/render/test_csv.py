"""Standings as CSV."""

import csv
import io

import pytest

from kumite_server.league.results import Stage, StageFormat
from kumite_server.standings.render.csv import render_csv
from standings_factories import SPEEDRUN_STAGE, create_game, create_standings, read_csv_rows


def test_csv_is_rectangular_and_contains_the_cross_table():
    games = [create_game("a", "b", "WLL"), create_game("a", "opponent", stage=SPEEDRUN_STAGE)]
    standings = create_standings("ab", *games)
    csv_bytes = render_csv(standings)
    assert csv_bytes.startswith(b"\xef\xbb\xbfformat,")
    assert {len(row) for row in csv.reader(io.StringIO(csv_bytes.decode()))} == {17}
    overall_row, _, standard_row, _, speedrun_row, _ = read_csv_rows(standings)
    assert (overall_row["entry"], float(overall_row["points"])) == ("a", 43)
    assert (standard_row["entry"], standard_row["v a"], standard_row["v b"]) == ("b", "2", "")
    assert float(speedrun_row["mean_seconds"]) == 10


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        *(
            (name, f"'{name}")
            for name in ("=cmd()", "+1", "-a", "@a", " =a", "\uff1da", "007", "TRUE")
        ),
        ("\t=a", r"\t=a"),
        ("a;=b", "a;'=b"),
        *((name, name) for name in ('a,"=b"', "3D-bot", "格闘家")),
    ],
)
def test_names_that_a_spreadsheet_would_evaluate_are_escaped(name, expected):
    game = create_game(name, "z", stage=Stage(StageFormat.THESIS, name))
    row = read_csv_rows(create_standings([name, "z"], game))[2]
    assert row["entry"] == row["character"] == expected
