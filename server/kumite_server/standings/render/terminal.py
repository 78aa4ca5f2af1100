"""Printing standings as tables in a terminal.

`rich.table.Table` crops columns that do not fit, and is slow on a large cross-table. This module
therefore computes the layout itself, and passes it to Rich as segments, in which Rich interprets no
markup.
"""

from collections.abc import Iterator
from itertools import groupby
from typing import IO

from rich.cells import cell_len, chop_cells, set_cell_size
from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style
from rich.text import Text

from kumite_server.standings.model import Standings
from kumite_server.standings.render.table_model import (
    Table,
    build_overall_table,
    build_stage_table,
    format_summary,
)
from kumite_system.sanitize import escape_control_characters

_BOLD_STYLE, _DIM_STYLE = Style(bold=True), Style(dim=True)
_GAP_WIDTH = 2
#: A longer name wraps, unless the other columns leave more width than this.
_MIN_NAME_WIDTH = 20


def print_standings(standings: Standings, file: IO[str] | None = None) -> None:
    """Print `standings` to `file`, or to standard output if `file` is None."""
    console = Console(file=file)
    _print_text(console, standings.title, _BOLD_STYLE)
    _print_text(console, format_summary(standings))
    for table in (build_overall_table(standings), *map(build_stage_table, standings.stages)):
        console.line()
        _print_text(console, table.title, _BOLD_STYLE)
        _print_text(console, table.caption, _DIM_STYLE)
        for block_index, block in enumerate(_render_blocks(console, table) if table.rows else ()):
            console.line(1 if block_index else 0)
            console.print(Segments(block), crop=False)
    if standings.forfeits:
        console.line()
        _print_text(console, "Forfeits", _BOLD_STYLE)
    for name, forfeits in groupby(standings.forfeits, key=lambda forfeit: forfeit.name):
        _print_text(console, name)
        for forfeit in forfeits:
            unit = "game" if forfeit.games == 1 else "games"
            _print_text(console, f"  {forfeit.games:,} {unit}: {forfeit.reason}")


def _print_text(console: Console, text: str, style: Style | str = "") -> None:
    text = _escape_unencodable(console, escape_control_characters(text))
    console.print(Text(text, style, overflow="fold"))


def _escape_unencodable(console: Console, text: str) -> str:
    return text.encode(console.encoding, "backslashreplace").decode(console.encoding)


def _render_blocks(console: Console, table: Table) -> Iterator[list[Segment]]:
    """Yield `table` in blocks of columns that fit the console. Each repeats the row headers."""
    labels = [table.label_heading, *(row.label for row in table.rows)]
    names = ["Entry", *(_escape_unencodable(console, row.name) for row in table.rows)]
    columns = _render_columns(table)
    widths = [len(column[0].text) for column in columns]
    label_width = max(map(len, labels))
    available_width = console.width - label_width - _GAP_WIDTH
    name_width = min(max(map(cell_len, names)), max(_MIN_NAME_WIDTH, available_width - sum(widths)))
    for column_slice in _split_columns(widths, available_width - name_width):
        block: list[Segment] = []
        for label, name, *cells in zip(labels, names, *columns[column_slice], strict=True):
            first_line, *wrapped_lines = chop_cells(name, name_width) or [""]
            # Only the first block shows a long name in full. The label identifies it in the others.
            if wrapped_lines and column_slice.start:
                first_line, wrapped_lines = set_cell_size(first_line, name_width - 3) + "...", []
            row_header = (
                label.rjust(label_width) + " " * _GAP_WIDTH + set_cell_size(first_line, name_width)
            )
            block += [Segment(row_header, None if block else _DIM_STYLE), *cells, Segment.line()]
            block += [
                Segment(" " * (label_width + _GAP_WIDTH) + f"{line}\n") for line in wrapped_lines
            ]
        yield block


def _render_columns(table: Table) -> list[list[Segment]]:
    """Return each column after the names, as a heading and cells that are padded to equal width."""
    columns = []
    value_rows = (row.value_cells for row in table.rows)
    for heading, *value_cells in zip(table.value_headings, *value_rows, strict=True):
        width = _GAP_WIDTH + max(map(len, [heading, *value_cells]))
        value_segments = [Segment(cell_text.rjust(width)) for cell_text in value_cells]
        columns.append([Segment(heading.rjust(width), _DIM_STYLE), *value_segments])
    distinct_cells = {cell for row in table.rows for cell in row.head_to_head_cells}
    width = _GAP_WIDTH + max(
        [len(str(len(table.rows))), *(len(cell.text) for cell in distinct_cells)]
    )
    segments = {
        cell: Segment(cell.text.rjust(width), _BOLD_STYLE if cell.is_majority else None)
        for cell in distinct_cells
    }
    cell_columns = zip(*(row.head_to_head_cells for row in table.rows), strict=True)
    return columns + [
        [Segment(str(column_number).rjust(width), _DIM_STYLE), *(segments[cell] for cell in cells)]
        for column_number, cells in enumerate(cell_columns, 1)
    ]


def _split_columns(widths: list[int], max_width: int) -> Iterator[slice]:
    """Yield consecutive slices of `widths`, each of which is one column or fits in `max_width`."""
    start_index = block_width = 0
    for index, width in enumerate(widths):
        if block_width and block_width + width > max_width:
            yield slice(start_index, index)
            start_index, block_width = index, 0
        block_width += width
    yield slice(start_index, len(widths))
