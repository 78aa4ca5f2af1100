"""Reads CSV files in any encoding and with any delimiter that a spreadsheet may use."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from kumite_engine.errors import KumiteError

DELIMITERS = ";\t|,"
#: A comment starts with "#", but so do a spreadsheet's error values, such as #N/A and #DIV/0!
_COMMENT_PATTERN = re.compile(r"#(?!(N/\w{1,2}|[\w/]+[!?])$)")


@dataclass(frozen=True)
class Row:
    """The cells of one row, with the row's location for error messages."""

    path: Path
    line_number: int
    cells: list[str]

    def get_cell(self, index: int) -> str:
        """Return the cell at `index`, or an empty string if the row is shorter."""
        return self.cells[index] if index < len(self.cells) else ""

    def create_error(self, column_name: str, message: str) -> KumiteError:
        """Return an error that prefixes `message` with the file, the line and `column_name`."""
        location = f"{self.path} line {self.line_number}, {column_name}"
        return KumiteError(f"{location}: {message}", "invalid_file")


def read_text(path: Path, max_bytes: int) -> str:
    """Return the text of the file at `path`, decoded with its detected encoding.

    Raises:
        KumiteError: The file is larger than `max_bytes`, or is not text.
    """
    import charset_normalizer  # Deferred, because importing it would slow every AI's start.

    if path.stat().st_size > max_bytes:
        raise KumiteError(f"{path} exceeds the limit of {max_bytes >> 20} MB", "limit_exceeded")
    if (best_match := charset_normalizer.from_path(path).best()) is None:
        raise KumiteError(f"{path} is not a text file. Save it as CSV", "invalid_file")
    return str(best_match)


def parse_rows(path: Path, text: str, delimiter: str | None = None) -> Iterator[Row]:
    """Yield the rows of `text` that are neither empty nor comments, with stripped cells.

    Args:
        path: The file that `text` came from, for error messages.
        text: The CSV text.
        delimiter: The cell separator. None selects the most frequent of `DELIMITERS` in `text`.
    """
    delimiter = delimiter or max(DELIMITERS, key=text.count)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        for raw_cells in reader:
            cells = [cell.strip() for cell in raw_cells]
            if any(cells) and not _COMMENT_PATTERN.match(cells[0]):
                yield Row(path, reader.line_num, cells)
    except csv.Error as error:
        raise KumiteError(f"{path} line {reader.line_num}: {error}", "invalid_file") from None
