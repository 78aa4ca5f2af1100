"""The overall ranking, and the counts of forfeits and late frames."""

from dataclasses import replace

import pytest

from kumite_server.standings.model import Standings
from kumite_server.standings.render.html import render_html
from standings_factories import (
    ADVERSARIAL_NAMES,
    THESIS_STAGE,
    create_game,
    create_standings,
    create_transitive_standings,
    get_ratings,
    read_csv_rows,
    render_standings_text,
)


@pytest.fixture
def forfeit_standings():
    """Standings with one lagged game, in which `a` is late, and three games that `a` forfeits."""
    return create_standings(
        "ab",
        replace(create_game("b", "a", late_frame_counts=(0, 60)), has_host_lag=True),
        *(
            create_game("a", "b", "", fault_messages=(message, None))
            for message in ("silent", "crashed", "silent")
        ),
    )


def test_first_ten_ranks_earn_formula_1_points():
    rows = create_transitive_standings("abcdefghijkl").overall
    assert [row.points for row in rows] == [25, 18, 15, 12, 10, 8, 6, 4, 2, 1, 0, 0]
    assert [row.place for row in rows][-3:] == [10, 11, 11]


def test_overall_ranking_sums_stage_points():
    games = [create_game("a", "b"), create_game("c", "b", stage=THESIS_STAGE)]
    rows = create_standings("abc", *games).overall
    expected = [("b", 36, 1), ("a", 25, 2), ("c", 25, 2)]
    assert [(row.name, row.points, row.place) for row in rows] == expected


def test_double_forfeit_awards_no_round_or_rating_and_lists_both_faults():
    game = create_game("a", "b", "W", fault_messages=("crashed", "silent"))
    standings = create_standings("ab", game)
    assert [row.rounds_won for row in standings.stages[0].rows] == [0, 0]
    reasons = [(forfeit.name, forfeit.reason) for forfeit in standings.forfeits]
    assert reasons == [("a", "crashed"), ("b", "silent")]
    assert not get_ratings(standings)


def test_forfeits_and_late_frames_are_counted(forfeit_standings):
    row = forfeit_standings.overall[1]
    assert (row.games, row.forfeits, row.late_share) == (4, 3, 0.1)
    game_counts = [(forfeit.reason, forfeit.games) for forfeit in forfeit_standings.forfeits]
    assert game_counts == [("silent", 2), ("crashed", 1)]


def test_forfeits_late_frames_and_lag_are_rendered(forfeit_standings):
    for output in (
        render_standings_text(forfeit_standings),
        render_html(forfeit_standings).decode(),
    ):
        assert all(text in output for text in ("4 of 1,000", "behind in 1 ", "10.0%", "silent"))


@pytest.mark.parametrize("entry_names", ["", "a", "abc"])
def test_league_without_games_renders_in_every_format(entry_names):
    standings = create_standings(entry_names)
    assert all(row.place is None and row.rating is None for row in standings.overall)
    assert "0 of 1,000" in render_standings_text(standings)
    assert len(read_csv_rows(standings)) == 3 * len(entry_names)
    assert b"<img" not in render_html(standings)


def test_json_has_a_version_and_round_trips():
    standings = create_transitive_standings(ADVERSARIAL_NAMES)
    assert standings.model_dump_json().startswith('{"version":1,')
    assert Standings.model_validate_json(standings.model_dump_json()) == standings
