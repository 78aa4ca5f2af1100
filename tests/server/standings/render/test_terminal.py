"""Standings in a terminal."""

import io
import re

from rich.cells import cell_len

from kumite_system.sanitize import escape_control_characters
from standings_factories import (
    ADVERSARIAL_NAMES,
    create_game,
    create_standings,
    create_transitive_standings,
    render_standings_text,
)


def test_markup_in_names_and_reasons_is_not_interpreted():
    game = create_game(*ADVERSARIAL_NAMES[:2], fault_messages=("[/red] :smile: \x1b[2J\n", None))
    output = render_standings_text(create_standings(ADVERSARIAL_NAMES, game))
    assert all(escape_control_characters(name)[:20] in output for name in ADVERSARIAL_NAMES)
    assert r"[/red] :smile: \x1b[2J\n" in output
    assert "\x1b" not in output
    assert max(map(cell_len, output.splitlines())) <= 80


def test_cross_table_counts_wins_draws_and_losses():
    standings = create_standings("ab", create_game("a", "b", "WWD"), create_game("a", "b", "WLD"))
    header, a_row, b_row = map(str.split, render_standings_text(standings).splitlines()[-3:])
    assert [header[4:7], a_row[4:7], b_row[4:7]] == [
        ["Won", "Drawn", "Lost"],
        ["3", "2", "1"],
        ["1", "2", "3"],
    ]


def test_wide_cross_table_is_split_without_losing_a_cell():
    names = ["x" * 99 + suffix for suffix in "ABCDEFGHIJKLMNOPQRSTUVWXYZabcd"]
    output = render_standings_text(create_transitive_standings(names))
    assert max(map(len, output.splitlines())) <= 80
    cells_by_label = {}
    stage_output = output.split("Standard")[1]
    for label, row_text in re.findall(r"^ ?(\d+)  x+\.*(.*)$", stage_output, re.MULTILINE):
        cells_by_label.setdefault(int(label), []).extend(row_text.split())
    assert [cells_by_label[index + 1][6:] for index in range(30)] == [
        ["0"] * index + ["3"] * (29 - index) for index in range(30)
    ]


def test_unencodable_characters_are_escaped():
    file = io.TextIOWrapper(buffer := io.BytesIO(), "ascii")
    render_standings_text(create_transitive_standings(["格", "b"]), file)
    assert rb"\u683c" in buffer.getvalue()


def test_only_a_majority_of_rounds_is_bold():
    games = [create_game("a", "b", "WWL"), create_game("a", "c"), create_game("c", "a")]
    output = render_standings_text(create_standings("abc", *games), FORCE_COLOR="1", TERM="xterm")
    assert re.findall(r"\x1b\[1m +(\d+)", output) == ["2"]
