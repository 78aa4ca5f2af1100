"""Converts a `CellBuffer` into styled text for a terminal."""

from functools import cache
from itertools import pairwise

import numpy as np
from rich.segment import Segment
from rich.style import Style

from kumite_clients.viewer.render.cell_buffer import CONTINUATION_CODE_POINT, CellBuffer
from kumite_clients.viewer.render.palette import Color


@cache
def _get_style(color_pair: int, color_system: str | None) -> Style:
    """Return the style for `color_pair`, which is ``foreground << 8 | background``."""
    if color_system is None:
        return Style()
    foreground, background = (list(Color)[index] for index in divmod(color_pair, 256))
    if color_system in ("truecolor", "256"):
        return Style(color=foreground.rgb, bgcolor=background.rgb)
    return Style(color=foreground.ansi, bgcolor=background.ansi)


def build_segments(
    buffer: CellBuffer, y: int, start: int, stop: int, color_system: str | None
) -> list[Segment]:
    """Return one Rich segment for each run of equally coloured cells in row `y`.

    Args:
        buffer: The cells to convert.
        y: The row.
        start: The first column.
        stop: The column after the last.
        color_system: Rich's name for the terminal's colour support, or None for no colour.
    """
    text = buffer.get_text(y, start, stop)
    color_pairs = buffer.foreground[y, start:stop] << 8 | buffer.background[y, start:stop]
    boundaries = [0, *(np.flatnonzero(color_pairs[1:] != color_pairs[:-1]) + 1).tolist(), len(text)]
    color_pair_list = color_pairs.tolist()
    return [
        Segment(
            text[run_start:run_stop].replace(chr(CONTINUATION_CODE_POINT), ""),
            _get_style(color_pair_list[run_start], color_system),
        )
        for run_start, run_stop in pairwise(boundaries)
    ]


def format_ansi(buffer: CellBuffer) -> str:
    """Return `buffer` as lines of text with true-colour escape sequences."""
    rows = (build_segments(buffer, y, 0, buffer.width, "truecolor") for y in range(buffer.height))
    return "\n".join("".join(style.render(text) for text, style, _ in row if style) for row in rows)
