"""Draws the chart of P1's HP lead over a round.

The chart uses braille characters, each of which is a grid of 4 rows by 2 columns of dots.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kumite_clients.viewer.render.cell_buffer import CellBuffer
from kumite_clients.viewer.render.palette import Color
from kumite_engine.constants import ROUND_FRAMES

#: The code point of the braille character with no dots.
BRAILLE_BASE = 0x2800
#: The bit that each dot adds to `BRAILLE_BASE`, by row and column.
BRAILLE_DOT_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
_LABEL_WIDTH = 8
#: The vertical axis always covers at least this lead in each direction.
_MIN_AXIS_LIMIT_HP = 40


def get_frame_at_column(column: int, width: int) -> int:
    """Return the frame that `column` represents in a chart that is `width` columns wide."""
    return max(column - _LABEL_WIDTH, 0) * ROUND_FRAMES // (width - _LABEL_WIDTH)


def _pack_braille_bits(dots: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Return the braille bits for each block of 4 by 2 `dots`."""
    blocks = dots.reshape(len(dots) // 4, 4, -1, 2)
    return np.asarray((blocks * BRAILLE_DOT_BITS[None, :, None, :]).sum(axis=(1, 3)))


def draw_chart(
    buffer: CellBuffer,
    leads: NDArray[np.int64],
    frame: int,
    target_leads: Sequence[int] | None = None,
) -> None:
    """Draw the HP lead as a filled area, with P1's lead above the axis and P2's below.

    Args:
        buffer: The cells to draw on. Its height must be even.
        leads: P1's HP lead after each frame of the round.
        frame: The current frame, which is marked with a cursor.
        target_leads: Leads at equal intervals over the round, to draw as a line.
    """
    # A cell is 4 dots high, so half of the chart is 2 dots for each row of cells.
    column_count, half_height = buffer.width - _LABEL_WIDTH, 2 * buffer.height
    dot_frames = np.arange(2 * column_count) * ROUND_FRAMES // (2 * column_count)
    lead_samples = np.append(leads, 0)[np.minimum(dot_frames, len(leads))]
    target_array = np.array(target_leads or [0])
    axis_limit = max(
        int(abs(leads).max(initial=0)), int(abs(target_array).max()), _MIN_AXIS_LIMIT_HP
    )
    lead_heights, target_heights = (
        np.ceil(abs(samples) * half_height / axis_limit) * np.sign(samples)
        for samples in (lead_samples, target_array[dot_frames * len(target_array) // ROUND_FRAMES])
    )

    # The signed height of each row of dots, from the top. No row has the height 0.
    row_heights = np.r_[half_height:0:-1, -1 : -half_height - 1 : -1][:, None]
    dots = (np.sign(row_heights) == np.sign(lead_heights)) & (abs(row_heights) <= abs(lead_heights))
    has_lead = _pack_braille_bits(dots) != 0
    dots[half_height - 1, ::2] |= lead_heights[::2] == 0  # The dotted axis.
    target_dots = (row_heights == np.where(target_heights == 0, 1, target_heights)) & (
        target_leads is not None
    )
    bits = _pack_braille_bits(dots | target_dots)
    plot, middle_row = CellBuffer(buffer.cells[:, _LABEL_WIDTH:]), buffer.height // 2
    plot.code_points[bits != 0] = BRAILLE_BASE + bits[bits != 0]

    plot.foreground[:middle_row], plot.foreground[middle_row:] = Color.P1, Color.P2
    plot.foreground[:, (lead_heights.reshape(-1, 2) == 0).all(axis=1)] = Color.DIM_TEXT
    cursor_column = max(frame, 0) * column_count // ROUND_FRAMES
    plot.foreground[:, cursor_column + 1 :] = Color.INACTIVE
    # A cell has one foreground colour, so the background marks a target that the lead covers.
    has_target = _pack_braille_bits(target_dots) != 0
    plot.foreground[has_target & ~has_lead] = Color.HIGHLIGHT
    plot.background[has_target & has_lead] = Color.INACTIVE
    plot.cells[:, cursor_column, :2] = ord("│"), Color.TEXT

    lead = int(leads[frame]) if 0 <= frame < len(leads) else 0
    color = Color.P1 if lead > 0 else Color.P2 if lead < 0 else Color.DIM_TEXT
    buffer.write_text(0, middle_row - 1, "HP lead", Color.DIM_TEXT)
    buffer.write_text(_LABEL_WIDTH - 1, middle_row, f"{lead:+}", color, "right", _LABEL_WIDTH - 1)
    if target_leads is not None and buffer.height > 2:
        target_text = f"{target_leads[max(frame, 0) * len(target_leads) // ROUND_FRAMES]:+}"
        buffer.write_text(0, middle_row + 1, "arc", Color.HIGHLIGHT)
        buffer.write_text(
            _LABEL_WIDTH - 1, middle_row + 1, target_text, Color.HIGHLIGHT, "right", 4
        )
