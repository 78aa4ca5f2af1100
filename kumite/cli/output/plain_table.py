"""Prints a table without borders, whose rows are never wrapped or truncated."""

from collections.abc import Container, Iterable
from typing import IO

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from kumite_system.sanitize import escape_control_characters


def print_table(
    headers: Iterable[str],
    text_headers: Container[str],
    rows: Iterable[Iterable[object]],
    *,
    is_compact: bool = True,
    file: IO[str] | None = None,
) -> None:
    """Print `rows` under `headers`. Only the columns in `text_headers` are left-aligned.

    Cells may contain users' text. If every header is empty, no header row is printed.
    Columns are one space apart if `is_compact`, or else two. `file` defaults to standard output.
    """
    columns = [
        Column(name, justify="left" if name in text_headers else "right") for name in headers
    ]
    has_header = any(column.header for column in columns)
    table = Table(
        *columns, box=None, pad_edge=False, collapse_padding=is_compact, show_header=has_header
    )
    for row in rows:
        table.add_row(*(Text(escape_control_characters(str(cell))) for cell in row))
    for segments in Console(width=10_000).render_lines(table, pad=False):
        print("".join(segment.text for segment in segments).rstrip(), file=file, flush=True)
