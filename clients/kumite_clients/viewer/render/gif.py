"""Converts cell buffers into images, and a replay into an animated GIF."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image, ImageColor, ImageDraw, ImageFont

from kumite_clients.viewer.render.cell_buffer import CellBuffer
from kumite_clients.viewer.render.chart import BRAILLE_BASE, BRAILLE_DOT_BITS
from kumite_clients.viewer.render.layout import draw_screen
from kumite_clients.viewer.render.palette import Color
from kumite_clients.viewer.replay_source import ReplaySource
from kumite_clients.viewer.scene import Overlays
from kumite_engine.constants import PAUSE_FRAMES
from kumite_engine.errors import KumiteError
from kumite_protocol.replay.model import Replay

#: A GIF's delays are multiples of 10 ms, and three game frames are exactly 50 ms.
_FRAME_STEP, _FRAME_DURATION_MS = 3, 50
_COLUMN_COUNT, _ROW_COUNT = 120, 36
#: The size of a cell in pixels.
_CELL_WIDTH, _CELL_HEIGHT = 6, 12
#: The palette has one entry after the colours, for transparent pixels.
_TRANSPARENT_INDEX = len(Color)
_PALETTE = [
    channel for color in (*Color, Color.BACKGROUND) for channel in ImageColor.getrgb(color.rgb)
]
#: Substitutes for the glyphs that the font lacks, as (left, top, right, bottom) in pixels.
_GLYPH_RECTANGLES = {
    "█": (0, 0, 5, 11),
    "▀": (0, 0, 5, 5),
    "▄": (0, 6, 5, 11),
    "░": (0, 0, 5, 11),
    "━": (0, 4, 5, 7),
    "─": (0, 5, 5, 6),
    "│": (2, 0, 3, 11),
    "…": (1, 8, 4, 8),
}


@cache
def _render_glyph(code_point: int) -> NDArray[np.bool_]:
    """Return the mask of the foreground pixels in a cell that holds `code_point`."""
    image, character = Image.new("1", (_CELL_WIDTH, _CELL_HEIGHT)), chr(code_point or ord(" "))
    context = ImageDraw.Draw(image)
    if character in _GLYPH_RECTANGLES:
        context.rectangle(_GLYPH_RECTANGLES[character], 1)
    elif character in "●○":
        context.ellipse((0, 3, 4, 8), character == "●", 1)
    elif BRAILLE_BASE <= code_point < BRAILLE_BASE + 256:
        return np.kron(BRAILLE_DOT_BITS & code_point - BRAILLE_BASE, np.ones((3, 3))).astype(
            np.bool_
        )
    else:
        context.text(
            (0, 0), character if code_point < 256 else "?", 1, ImageFont.load_default_imagefont()
        )
    return np.array(image)


def rasterize_cells(buffer: CellBuffer) -> Image.Image:
    """Return `buffer` as a palette image, with 6 by 12 pixels for each cell."""
    code_points, indices = np.unique(buffer.code_points, return_inverse=True)
    glyphs = np.array(list(map(_render_glyph, code_points.tolist())))
    foreground, background = (
        colors.astype(np.uint8)[..., None, None]
        for colors in (buffer.foreground, buffer.background)
    )
    masks = glyphs[indices.reshape(buffer.code_points.shape)]
    pixels = np.where(masks, foreground, background).swapaxes(1, 2)
    image = Image.fromarray(pixels.reshape(buffer.height * _CELL_HEIGHT, -1))
    image.putpalette(_PALETTE)
    return image


def render_replay_frames(
    replay: Replay, round_indices: range, frame_range: range
) -> Iterator[CellBuffer]:
    """Yield the viewer's screen for every third frame of `frame_range` in `replay`.

    `round_indices` selects the rounds, from 0. A round's last frame is repeated for the length of
    the pause between rounds.
    """
    source, overlays = ReplaySource(replay), Overlays()
    for round_index in round_indices:
        last_frame = len(replay.rounds[round_index].keys) - 1
        frames = [frame for frame in frame_range[::_FRAME_STEP] if frame < last_frame]
        for frame in frames + [last_frame] * (last_frame in frame_range):
            source.seek_round(round_index, frame)
            buffer = draw_screen(_COLUMN_COUNT, _ROW_COUNT, source.build_scene(), overlays)
            yield from [buffer] * (PAUSE_FRAMES // _FRAME_STEP if frame == last_frame else 1)


def write_gif(file: BinaryIO, buffers: Iterable[CellBuffer]) -> None:
    """Write a looping GIF to `file`, with one frame for each of `buffers`.

    The frames are streamed, because Pillow's `save` would hold a gigabyte in memory for one game.

    Raises:
        KumiteError: If `buffers` is empty.
    """
    previous_buffer: CellBuffer | None = None
    for buffer in buffers:
        if previous_buffer is None:
            file.writelines(GifImagePlugin.getheader(rasterize_cells(buffer), info={"loop": 0})[0])
            dirty_mask = np.ones(buffer.code_points.shape, np.bool_)
        else:
            dirty_mask = (previous_buffer.cells != buffer.cells).any(axis=2)
        _write_frame(file, buffer, dirty_mask)
        previous_buffer = buffer
    if previous_buffer is None:
        raise KumiteError(
            "the replay has no frames in the selected range; check --round, --start and --seconds",
            "invalid_argument",
        )
    file.write(b";")  # The GIF trailer.


def _write_frame(file: BinaryIO, buffer: CellBuffer, dirty_mask: NDArray[np.bool_]) -> None:
    """Write the bounding box of the cells in `dirty_mask`, with its other cells transparent."""
    rows, columns = dirty_mask.nonzero() if dirty_mask.any() else (np.zeros(1, np.intp),) * 2
    bounds = np.s_[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    patch = CellBuffer(buffer.cells[bounds].copy())
    patch.cells[~dirty_mask[bounds], 1:] = _TRANSPARENT_INDEX
    offset = int(columns.min()) * _CELL_WIDTH, int(rows.min()) * _CELL_HEIGHT
    options = {"duration": _FRAME_DURATION_MS, "transparency": _TRANSPARENT_INDEX, "disposal": 1}
    file.writelines(GifImagePlugin.getdata(rasterize_cells(patch), offset, **options))
