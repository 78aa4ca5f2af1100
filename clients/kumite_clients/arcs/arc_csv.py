"""Reads and writes arcs as CSV, accepting the dialects that spreadsheet programs save."""

import difflib
import re
from collections import Counter
from pathlib import Path

import numpy as np

from kumite_clients.arcs.model import OPTIONAL_COLUMNS, ROUND_SECONDS, Arc
from kumite_engine.constants import FPS, MAX_ENERGY, STAGE_WIDTH
from kumite_engine.csv_reader import DELIMITERS, Row, parse_rows, read_text
from kumite_engine.errors import KumiteError
from kumite_engine.match import MAX_HP

#: Enough for about 250,000 points.
MAX_FILE_BYTES = 4 << 20
#: The minimum and the maximum of each column.
_COLUMN_RANGES = {
    "seconds": (0, ROUND_SECONDS),
    "hp_lead": (-MAX_HP, MAX_HP),
    "distance": (0, STAGE_WIDTH),
    "energy_lead": (-MAX_ENERGY, MAX_ENERGY),
    "combo": (-20, 20),
}
_NUMBER_PATTERN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,3})?", re.I | re.ASCII)
_COMMA_THOUSANDS_PATTERN = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_POINT_THOUSANDS_PATTERN = re.compile(r"[+\-\N{MINUS SIGN}]?[1-9]\d{0,2}\.\d{3}")


def _normalize_heading(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.lower())


def _read_table(path: Path) -> tuple[Row, list[Row], str]:
    """Return the header, the rows below it, and the delimiter with which the header parses."""
    text = read_text(path, MAX_FILE_BYTES)
    for delimiter in sorted(DELIMITERS, key=text.count, reverse=True):
        for row in (rows := parse_rows(path, text, delimiter)):
            if {"seconds", "hp_lead"} <= set(map(_normalize_heading, row.cells)):
                return row, list(rows), delimiter
    raise KumiteError(
        f"{path} has no header line with the columns seconds and hp_lead", "invalid_file"
    )


def _find_column_indices(header: Row) -> dict[str, int]:
    """Return the index of each known column. Refuse a heading that looks like a misspelling."""
    column_indices: dict[str, int] = {}
    for index, column in enumerate(map(_normalize_heading, header.cells)):
        if column in column_indices:
            raise header.create_error(column, "this column appears twice; remove one")
        if column in _COLUMN_RANGES:
            column_indices[column] = index
        elif suggestions := difflib.get_close_matches(column[:40], _COLUMN_RANGES, 1, 0.75) or [
            name for name in OPTIONAL_COLUMNS if column.startswith(name[:5])
        ]:
            raise header.create_error(
                column[:40], f"unknown column; did you mean {suggestions[0]}?"
            )
    return column_indices


def _create_ambiguity_error(row: Row, column: str, cell: str) -> KumiteError:
    error = row.create_error(
        column,
        f'the separator in "{cell}" may mark thousands or decimals; '
        "remove it, or write two decimals",
    )
    return KumiteError(str(error), "ambiguous_input")


def _parse_number(row: Row, column: str, cell: str) -> float:
    """Return the value of `cell`, which may have a decimal comma and must be in range."""
    text, (minimum, maximum) = cell.replace("\N{MINUS SIGN}", "-"), _COLUMN_RANGES[column]
    if column != "seconds" and _COMMA_THOUSANDS_PATTERN.fullmatch(text):
        raise _create_ambiguity_error(row, column, cell)
    if _NUMBER_PATTERN.fullmatch(text) and (
        minimum <= (number := float(text.replace(",", "."))) <= maximum
    ):
        return number
    cell_description = f'"{cell[:40]}"' if cell else "an empty cell"
    raise row.create_error(
        column, f"expected a number from {minimum:,} to {maximum:,}, got {cell_description}"
    )


def _refuse_ambiguous_points(
    rows: list[Row], column_indices: dict[str, int], delimiter: str
) -> None:
    """Refuse a number such as ``1.200`` if the file's locale may mark thousands with a point.

    The evidence is a decimal comma, or a `delimiter` of ``;`` with no certain decimal point.
    """
    ambiguous_cell: tuple[Row, str, str] | None = None
    has_decimal_comma = has_decimal_point = False
    for row in rows:
        for column, index in column_indices.items():
            cell = row.get_cell(index)
            if column != "seconds" and _POINT_THOUSANDS_PATTERN.fullmatch(cell):
                ambiguous_cell = ambiguous_cell or (row, column, cell)
            else:
                has_decimal_comma |= "," in cell
                has_decimal_point |= "." in cell
    if ambiguous_cell and (has_decimal_comma or (delimiter == ";" and not has_decimal_point)):
        raise _create_ambiguity_error(*ambiguous_cell)


def read_arc(path: Path) -> Arc:
    """Return the arc in the CSV file `path`.

    An empty cell adds no point to its column, and unknown columns are ignored.

    Raises:
        KumiteError: If the file is invalid or ambiguous. The message names the line and column.
    """
    header, rows, delimiter = _read_table(path)
    column_indices, previous_seconds = _find_column_indices(header), 0.0
    points: dict[str, list[tuple[float, float]]] = {}
    for row in rows:
        if any(row.cells[len(header.cells) :]):
            raise row.create_error(
                f"column {len(row.cells)}", "this column has no heading; check for an extra comma"
            )
        cells = {column: row.get_cell(index) for column, index in column_indices.items()}
        if not any(cells.values()):
            continue
        seconds = _parse_number(row, "seconds", cells.pop("seconds"))
        if seconds < previous_seconds:
            raise row.create_error(
                "seconds", f"{seconds:g} follows {previous_seconds:g}; times must not decrease"
            )
        previous_seconds = seconds
        for column, cell in cells.items():
            if cell or not any(cells.values()):  # A time with no values is an error.
                points.setdefault(column, []).append((seconds, _parse_number(row, column, cell)))
    if "hp_lead" not in points:
        raise header.create_error("hp_lead", "this column has no values; add at least one")
    _refuse_ambiguous_points(rows, column_indices, delimiter)
    return Arc.from_points(**points)


def format_arc(arc: Arc) -> str:
    """Return `arc` as CSV: its original points if it has them, or else one point per second."""
    points = arc.points or {
        column: [
            (seconds, curve[max(seconds * FPS - 1, 0)]) for seconds in range(ROUND_SECONDS + 1)
        ]
        for column, curve in arc.curves.items()
    }
    columns = [column for column in ("hp_lead", *OPTIONAL_COLUMNS) if column in points]
    # Two points at the same time form a step, so a row's key is (seconds, occurrence index).
    rows: dict[tuple[float, int], dict[str, str]] = {}
    for column in columns:
        occurrence_counts = Counter[float]()
        for seconds, target in (point for point in points[column] if not np.isnan(point[1])):
            cells = rows.setdefault((seconds, occurrence_counts[seconds]), {})
            cells[column] = f"{round(target, 2):.9g}"
            occurrence_counts[seconds] += 1
    lines = (
        [f"{seconds:g}", *(cells.get(column, "") for column in columns)]
        for (seconds, _), cells in sorted(rows.items())
    )
    return "".join(",".join(line) + "\n" for line in (["seconds", *columns], *lines))
