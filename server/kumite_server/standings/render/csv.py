"""Rendering standings as one CSV table: the overall rows, followed by the rows of each stage."""

import csv
import io
import re
from collections.abc import Iterator

from kumite_server.standings.model import OverallRow, StageTable, Standings
from kumite_system.sanitize import escape_control_characters

_FIXED_COLUMNS = (
    *("format", "character", "place", "entry", "points"),
    *("rating", "rating_low", "rating_high", "games", "forfeits", "late_share"),
    *("rounds_won", "rounds_played", "mean_seconds"),
)
#: Matches where a formula could start. In locales whose separator is a semicolon, a cell also
#: starts after a semicolon. Some spreadsheets accept the full-width forms of the signs too.
_FORMULA_START_PATTERN = re.compile(r"""(?:^|(?<=;))(?=[ "]*[=+\-@'\uff1d\uff0b\uff0d\uff20])""")
#: Matches text that a spreadsheet would convert to a number, a date or a boolean.
_LITERAL_PATTERN = re.compile(r" *([\d.($][\d .,:/%()e+-]*|true|false) *", re.IGNORECASE)

type _CsvRow = dict[str, str | float | None]


def render_csv(standings: Standings) -> bytes:
    """Return `standings` as CSV, encoded in UTF-8 with a byte order mark."""
    has_cross_table = any(row.won_against for stage in standings.stages for row in stage.rows)
    # The keys use unescaped names, because two different names can be equal after escaping.
    opponent_columns = [f"v {row.name}" for row in standings.overall if has_cross_table]
    columns = [*_FIXED_COLUMNS, *opponent_columns, "remaining_hp"]
    writer = csv.DictWriter(buffer := io.StringIO(), columns)
    writer.writerow({column: _escape_text(column) for column in columns})
    writer.writerows(map(_convert_overall_row, standings.overall))
    for stage in standings.stages:
        writer.writerows(_convert_stage_rows(stage))
    # Without a byte order mark, Excel decodes the file with the local code page.
    return buffer.getvalue().encode("utf-8-sig")


def _escape_text(text: str) -> str:
    """Return `text` in a form that a spreadsheet shows as text, and does not evaluate."""
    text = escape_control_characters(text)
    return f"'{text}" if _LITERAL_PATTERN.fullmatch(text) else _FORMULA_START_PATTERN.sub("'", text)


def _convert_overall_row(row: OverallRow) -> _CsvRow:
    return {
        "format": "overall",
        "place": row.place,
        "entry": _escape_text(row.name),
        "points": row.points,
        "rating": row.rating.elo if row.rating else None,
        "rating_low": row.rating.low if row.rating else None,
        "rating_high": row.rating.high if row.rating else None,
        "games": row.games,
        "forfeits": row.forfeits,
        "late_share": row.late_share,
    }


def _convert_stage_rows(stage: StageTable) -> Iterator[_CsvRow]:
    opponent_columns = [f"v {row.name}" for row in stage.rows]
    for row in stage.rows:
        cells = zip(opponent_columns, row.won_against, row.played_against, strict=False)
        yield {
            "format": stage.format,
            "character": _escape_text(stage.character),
            "place": row.place,
            "entry": _escape_text(row.name),
            "points": row.points,
            "rounds_won": row.rounds_won,
            "rounds_played": row.rounds_played,
            "mean_seconds": row.mean_seconds,
            "remaining_hp": row.remaining_hp,
            **{column: win_count for column, win_count, round_count in cells if round_count},
        }
