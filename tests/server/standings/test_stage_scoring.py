"""The ranking of one stage, and its tie-break by total remaining HP."""

import pytest

from kumite_engine.faults import Fault
from kumite_engine.results import RoundResult, decide_game
from kumite_server.league.results import GameRecord, LeagueResults, Stage, StageFormat
from kumite_server.standings.builder import build_standings
from kumite_server.standings.render.csv import render_csv
from kumite_server.standings.render.html import render_html
from standings_factories import SPEEDRUN_STAGE, create_game, create_standings, render_standings_text


def create_one_round_standings(stage_format, entry_names, games):
    """Each of `games` is the two names, the final HP of its only round if any, and its faults."""
    stage, records = Stage(stage_format, "TIGER"), []
    for names, final_hp, faults in games:
        rounds = [RoundResult(600, final_hp, (500, 500), (0, 0), "")] if final_hp else []
        records.append(GameRecord(stage, tuple(names), decide_game(rounds, faults or (None, None))))
    return build_standings(LeagueResults("Cup", list(entry_names), [stage], 1, len(games), records))


def test_tied_entries_share_points_and_an_entry_without_games_is_unranked():
    rows = create_standings("dcba", create_game("a", "c"), create_game("b", "c")).stages[0].rows
    assert [(row.place, row.points) for row in rows] == [(1, 21.5), (1, 21.5), (3, 15), (None, 0)]


def test_cross_table_counts_rounds_won_by_the_row():
    games = [create_game("a", "b", "WLD"), create_game("b", "a", "WWL")]
    b_row, a_row, _ = create_standings("abc", *games).stages[0].rows
    assert (b_row.name, b_row.won_against, b_row.played_against) == ("b", [0, 3, 0], [0, 6, 0])
    assert (a_row.won_against, a_row.rounds_won, a_row.rounds_played) == ([2, 0, 0], 2, 6)


def test_forfeit_awards_every_round_to_the_opponent():
    game = create_game("a", "b", "WW", fault_messages=("crashed", None))
    rows = create_standings("ab", game).stages[0].rows
    assert [(row.name, row.rounds_won) for row in rows] == [("b", 3), ("a", 0)]


@pytest.mark.parametrize(
    ("record", "expected_seconds"),
    [
        (create_game("a", "opponent", "WLD", SPEEDRUN_STAGE), 50),
        (create_game("opponent", "a", "LLL", SPEEDRUN_STAGE, frame_count=90), 1.5),
        (create_game("a", "opponent", "WW", SPEEDRUN_STAGE, ("crashed", None)), 70),
        (create_game("opponent", "a", "LL", SPEEDRUN_STAGE, ("crashed", "crashed")), 70),
        (create_game("a", "opponent", "WL", SPEEDRUN_STAGE, (None, "crashed")), 40),
        (create_game("a", "opponent", "", SPEEDRUN_STAGE, (None, "crashed")), None),
    ],
)
def test_speedrun_counts_70_seconds_for_a_round_not_won(record, expected_seconds):
    (row,) = create_standings("a", record).stages[0].rows
    assert (row.mean_seconds, row.points) == (expected_seconds, 25 if expected_seconds else 0)


def test_speedrun_ranks_the_fastest_first_and_gives_no_rating():
    standings = create_standings(
        "ab",
        create_game("a", "opponent", "WWW", SPEEDRUN_STAGE, frame_count=99),
        create_game("b", "opponent", "WWW", SPEEDRUN_STAGE, frame_count=98),
    )
    assert [(row.name, row.rating) for row in standings.overall] == [("b", None), ("a", None)]
    assert "Rating" not in render_standings_text(standings)


@pytest.mark.parametrize(
    ("stage_format", "games"),
    [
        (StageFormat.STANDARD, [("ab", (10, 0), None), ("ab", (0, 321), None)]),
        (StageFormat.THESIS, [("ab", (-10, -20), None), ("ab", (-300, -5), None)]),
        (StageFormat.SPEEDRUNNING, [("ax", (0, 50), None), ("bx", (20, 50), None)]),
    ],
)
def test_more_remaining_hp_wins_a_tie(stage_format, games):
    rows = create_one_round_standings(stage_format, "ab", games).stages[0].rows
    assert [(row.name, row.points) for row in rows] == [("b", 25), ("a", 18)]


def test_remaining_hp_does_not_outrank_rounds_won():
    games = [("ab", (1, 0), None), ("ab", (1, 0), None), ("ab", (0, 400), None)]
    assert create_one_round_standings(StageFormat.STANDARD, "ab", games).overall[0].name == "a"


@pytest.mark.parametrize(
    ("stage_format", "final_hp", "expected"),
    [
        (StageFormat.STANDARD, (30, 20), {"a": 430, "b": 20, "c": 0}),
        (StageFormat.THESIS, (-20, -30), {"a": -20, "b": -30, "c": -30}),
    ],
)
def test_forfeit_counts_as_maximum_hp_for_the_winner_and_minimum_hp_for_the_loser(
    stage_format, final_hp, expected
):
    games = [("ac", None, (None, Fault("crashed", "crashed"))), ("ab", final_hp, None)]
    rows = create_one_round_standings(stage_format, "abc", games).stages[0].rows
    assert {row.name: row.remaining_hp for row in rows} == expected


def test_remaining_hp_is_rendered():
    standings = create_one_round_standings(StageFormat.STANDARD, "ab", [("ab", (387, 0), None)])
    assert b">387<" in render_html(standings) and b",387\r\n" in render_csv(standings)
