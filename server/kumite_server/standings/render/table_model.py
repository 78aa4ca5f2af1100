"""The formatted text of the standings' tables, which the terminal and the HTML page share."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from kumite_server.league.results import StageFormat
from kumite_server.standings.model import OverallRow, StageRow, StageTable, Standings
from kumite_server.standings.stage_scoring import NON_WIN_PENALTY_SECONDS
from kumite_system.sanitize import escape_control_characters

_MISSING_VALUE = "-"
_MAX_REASON_COUNT = 3


class HeadToHeadCell(NamedTuple):
    """A cell of a cross-table: the result of the row's entry against the column's entry."""

    text: str
    round_count: int = 0
    #: The fraction of `round_count` that the row's entry won.
    win_share: float = 0

    @property
    def is_majority(self) -> bool:
        """Whether the row's entry won more than half of the rounds."""
        return self.win_share > 0.5


class TableRow(NamedTuple):
    """One entry's row. `name` has its control characters escaped."""

    #: The entry's rank, or in a cross-table the number of the entry's column.
    label: str
    name: str
    value_cells: list[str]
    head_to_head_cells: Sequence[HeadToHeadCell] = ()


class Table(NamedTuple):
    """A table whose columns are a label, a name, some values and, optionally, a cross-table."""

    title: str
    caption: str
    label_heading: str
    value_headings: list[str]
    rows: list[TableRow]


def format_summary(standings: Standings) -> str:
    """Return a paragraph that says how many games were played, and why any were left out."""
    summary = f"Games played: {standings.played:,} of {standings.planned:,}."
    if standings.lagged:
        summary += f" The server fell behind in {standings.lagged:,} of them."
    for name, reason in standings.absent.items():
        summary += f" {name} is excluded: {reason.rstrip('.')}."
    if standings.unplayed:
        game_count = sum(group.games for group in standings.unplayed)
        reasons = list(dict.fromkeys(group.reason.rstrip(".") for group in standings.unplayed))
        reason_text = "; ".join(reasons[:_MAX_REASON_COUNT])
        summary += f" Games that the host failed to play: {game_count:,} ({reason_text})."
    return summary


def format_stage_title(stage: StageTable) -> str:
    """Return the title of `stage`, such as ``Standard: TIGER``."""
    return f"{stage.format.capitalize()}: {escape_control_characters(stage.character)}"


def build_overall_table(standings: Standings) -> Table:
    """Return the table of the overall ranking. It has rating columns if any entry has a rating."""
    has_ratings = any(row.rating for row in standings.overall)
    return Table(
        "Overall",
        "Points are Formula 1 points, summed over the stages."
        + (" Ratings are Bradley-Terry ratings on the Elo scale." if has_ratings else ""),
        "Place",
        ["Points", *(["Rating", "95% interval"] if has_ratings else []), "Games", "Late frames"],
        [
            TableRow(
                _format_rank(row.place),
                escape_control_characters(row.name),
                [
                    _format_points(row.points),
                    *(_format_rating(row) if has_ratings else []),
                    f"{row.games:,}",
                    _format_late_share(row.late_share),
                ],
            )
            for row in standings.overall
        ],
    )


def build_stage_table(stage: StageTable) -> Table:
    """Return the table of `stage`. It has a column of remaining HP if the league breaks ties."""
    is_speedrun = stage.format is StageFormat.SPEEDRUNNING
    table = _build_speedrun_table(stage) if is_speedrun else _build_cross_table(stage)
    if all(row.remaining_hp is None for row in stage.rows):
        return table
    return table._replace(
        caption=f"{table.caption} HP is the total remaining HP, which breaks ties.",
        value_headings=[*table.value_headings, "HP"],
    )


def _build_speedrun_table(stage: StageTable) -> Table:
    rows = [
        TableRow(
            _format_rank(row.place),
            escape_control_characters(row.name),
            [
                _format_points(row.points),
                _MISSING_VALUE if row.mean_seconds is None else f"{row.mean_seconds:.2f} s",
                str(row.rounds_won),
                str(row.rounds_played),
                *_format_remaining_hp(row),
            ],
        )
        for row in stage.rows
    ]
    caption = (
        "Entries are ranked by their mean time to win a round. "
        f"A round that is not won counts as {NON_WIN_PENALTY_SECONDS} s."
    )
    headings = ["Points", "Mean time", "Rounds won", "Rounds played"]
    return Table(format_stage_title(stage), caption, "Place", headings, rows)


def _build_cross_table(stage: StageTable) -> Table:
    rows = []
    for index, row in enumerate(stage.rows):
        cells = list(map(_create_cell, row.won_against, row.played_against, strict=True))
        cells[index] = HeadToHeadCell("")
        loss_count = sum(opponent.won_against[index] for opponent in stage.rows)
        # A round of a game that both players forfeited has no winner, so it counts as a draw.
        draw_count = row.rounds_played - row.rounds_won - loss_count
        value_cells = [
            _format_rank(row.place),
            _format_points(row.points),
            *map(str, (row.rounds_won, draw_count, loss_count)),
            *_format_remaining_hp(row),
        ]
        rows.append(
            TableRow(str(index + 1), escape_control_characters(row.name), value_cells, cells)
        )
    caption = (
        "Won, Drawn and Lost count rounds. Column N shows the rounds won against the entry "
        "in row N, in bold if that is more than half."
    )
    headings = ["Place", "Points", "Won", "Drawn", "Lost"]
    return Table(format_stage_title(stage), caption, "#", headings, rows)


@lru_cache(maxsize=1024)  # A large cross-table has many cells, but few distinct ones.
def _create_cell(win_count: int, round_count: int) -> HeadToHeadCell:
    if not round_count:
        return HeadToHeadCell(_MISSING_VALUE)
    return HeadToHeadCell(str(win_count), round_count, win_count / round_count)


def _format_rank(rank: int | None) -> str:
    return _MISSING_VALUE if rank is None else str(rank)


def _format_points(points: float) -> str:
    return f"{round(points, 2):g}"


def _format_remaining_hp(row: StageRow) -> list[str]:
    return [] if row.remaining_hp is None else [f"{row.remaining_hp:,}"]


def _format_rating(row: OverallRow) -> list[str]:
    if row.rating is None:
        return [_MISSING_VALUE, _MISSING_VALUE]
    return [f"{row.rating.elo:.0f}", f"{row.rating.low:.0f} to {row.rating.high:.0f}"]


def _format_late_share(late_share: float | None) -> str:
    if late_share is None:
        return _MISSING_VALUE
    return "<0.1%" if 0 < late_share < 0.001 else f"{late_share:.1%}"
