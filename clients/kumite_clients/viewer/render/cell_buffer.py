"""A rectangle of character cells: the frame buffer for both the terminal and images."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray
from rich.cells import get_character_cell_size

from kumite_clients.viewer.render.palette import Color
from kumite_system.sanitize import escape_control_characters

SPACE_CODE_POINT = ord(" ")
#: The code point in the second cell of a double-width character.
CONTINUATION_CODE_POINT = 0


class CellBuffer:
    """A rectangle of character cells. Drawing modifies the array `cells` in place.

    Attributes:
        cells: For each row and column, a code point, a foreground `Color` and a background `Color`.
        code_points: A view of the first component of `cells`.
        foreground: A view of the second component.
        background: A view of the third component.
    """

    def __init__(self, cells: NDArray[np.uint32]) -> None:
        self.cells = cells
        self.height, self.width = cells.shape[:2]
        self.code_points, self.foreground, self.background = cells.transpose(2, 0, 1)

    @classmethod
    def create_blank(cls, width: int, height: int) -> CellBuffer:
        """Return a buffer of `width` columns and `height` rows that is filled with spaces."""
        buffer = cls(np.zeros((height, width, 3), np.uint32))
        buffer.code_points[:] = SPACE_CODE_POINT
        return buffer

    def slice_rows(self, start: int, stop: int) -> CellBuffer:
        """Return a view of the rows from `start` to `stop`. Drawing on it changes this buffer."""
        return CellBuffer(self.cells[start:stop])

    def write_text(
        self,
        x: int,
        y: int,
        text: str,
        color: Color = Color.TEXT,
        alignment: Literal["left", "centre", "right"] = "left",
        max_width: int | None = None,
    ) -> int:
        """Write `text` on row `y`, and return its width in cells.

        Args:
            x: The column at which the text starts, is centred or ends, depending on `alignment`.
                Text that would cross an edge is shifted into the buffer.
            y: The row. Nothing is written if it is outside the buffer.
            text: Any text. Control characters are escaped, so it may come from an entry.
            color: The foreground colour.
            alignment: Which part of the text is at `x`.
            max_width: Wider text is truncated with an ellipsis. None selects the buffer's width.
        """
        max_width = self.width if max_width is None else max_width
        code_points: list[int] = []
        for character in escape_control_characters(text[: 2 * self.width]):
            cell_count = get_character_cell_size(character)
            code_points += [ord(character), CONTINUATION_CODE_POINT][:cell_count]
        if len(code_points) > max_width:
            stop = max(max_width - 1, 0)
            stop -= code_points[stop] == CONTINUATION_CODE_POINT  # Never splits a wide character.
            code_points = [*code_points[:stop], ord("…")]
        width = len(code_points)
        x -= {"left": 0, "centre": width // 2, "right": width}[alignment]
        x = max(0, min(x, self.width - width))
        if 0 <= y < self.height:
            self.code_points[y, x : x + width] = code_points
            self.foreground[y, x : x + width] = color
        return width

    def get_text(self, y: int, start: int = 0, stop: int | None = None) -> str:
        """Return the text of row `y`, from column `start` to just before column `stop`.

        The text has one character for each cell, so it includes every `CONTINUATION_CODE_POINT`.
        """
        return str(self.code_points[y, start:stop].astype("<u4").tobytes(), "utf-32-le")
