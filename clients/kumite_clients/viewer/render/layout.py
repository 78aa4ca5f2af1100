"""Lays out the screen: from the top, the header, the stage, a status row, the chart and help."""

import math
import textwrap
from collections.abc import Sequence

from kumite_clients.viewer.render.cell_buffer import CellBuffer
from kumite_clients.viewer.render.chart import draw_chart
from kumite_clients.viewer.render.palette import SIDE_COLORS, Color
from kumite_clients.viewer.render.stage import draw_stage
from kumite_clients.viewer.scene import Overlays, Scene
from kumite_engine.constants import DEFAULT_HP, FPS, MAX_ENERGY, ROUND_FRAMES
from kumite_engine.hp import clamp_hp

_MIN_WIDTH, _MIN_HEIGHT = 60, 18
_HEADER_HEIGHT = 3
#: The number of columns between the two sides' bars.
_CENTRE_WIDTH = 12
#: The number of columns for an action's name in the status row.
_ACTION_WIDTH = 19
#: A game with more rounds than this shows each side's wins as a number.
_MAX_ROUND_MARKER_COUNT = 5


class _SidePanel:
    """The half of `buffer` that belongs to `side`. Columns count inward from its outer edge."""

    def __init__(self, buffer: CellBuffer, side: int) -> None:
        self._buffer, self._side = buffer, side
        self.width = (buffer.width - _CENTRE_WIDTH) // 2

    def write_text(
        self, x: int, y: int, text: str, color: Color, max_width: int | None = None
    ) -> int:
        """Write `text` at `x` columns from the outer edge, and return its width."""
        if self._side == 0:
            return self._buffer.write_text(x, y, text, color, "left", max_width)
        return self._buffer.write_text(self._buffer.width - x, y, text, color, "right", max_width)

    def draw_bar(
        self, y: int, label: str, fraction: float, width: int, glyphs: str, color: Color
    ) -> None:
        """Draw `label` and a bar in `width` columns. `glyphs` has the full and the empty glyph."""
        start_column = self.write_text(0, y, label, color) + 1
        bar_width = width - start_column
        fill_width = min(max(math.ceil(fraction * bar_width), 0), bar_width)
        self.write_text(start_column, y, glyphs[1] * bar_width, Color.INACTIVE)
        self.write_text(start_column, y, glyphs[0] * fill_width, color)


def _format_timing(scene: Scene, side: int, max_width: int) -> str:
    """Return the most explicit text for the timing of `side` that fits in `max_width` columns.

    The response time is omitted if the number of late frames would not fit beside it.
    """
    late_frame_count = scene.late_frame_counts[side]
    if scene.response_times_ms is None:
        candidates = [f"late frames {late_frame_count}", f"late {late_frame_count}"]
    else:
        response_time = f"{scene.response_times_ms[side]:4.1f} ms"
        candidates = [
            f"response {response_time}  late frames {late_frame_count}",
            f"max {response_time}  late {late_frame_count}",
            f"{response_time}  late {late_frame_count}",
            f"late {late_frame_count}",
        ]
    return next((text for text in candidates if len(text) <= max_width), candidates[-1])


def _draw_side(buffer: CellBuffer, scene: Scene, side: int, status_row: int) -> None:
    """Draw the name, bars, status and combo counter of `side`."""
    panel, state, color = _SidePanel(buffer, side), scene.state, SIDE_COLORS[side]
    fighter, character_name = (state.p1, state.p2)[side], scene.characters[side].name[:12]
    name_width = panel.write_text(
        0, 0, scene.names[side], color, panel.width - len(character_name) - 1
    )
    panel.write_text(
        name_width + 1, 0, character_name, Color.DIM_TEXT, panel.width - name_width - 1
    )

    if scene.max_hp is None:  # In the timed mode HP falls from 0 without limit, so bars rescale.
        hp_fraction = 1 + fighter.hp / max(DEFAULT_HP, -1.25 * min(state.p1.hp, state.p2.hp))
    else:
        hp_fraction = fighter.hp / scene.max_hp[side]
    hp_label = f"HP {clamp_hp(fighter.hp, scene.max_hp is not None):>4}"
    hp_color = Color.HIGHLIGHT if hp_fraction > 0.25 else Color.WARNING
    panel.draw_bar(1, hp_label, hp_fraction, panel.width, "█░", hp_color)
    energy_label = f"energy {fighter.energy:>3}"
    panel.draw_bar(2, energy_label, fighter.energy / MAX_ENERGY, panel.width, "━─", Color.ENERGY)

    timing_width = buffer.width // 2 - _ACTION_WIDTH - 1
    timing_color = Color.HIGHLIGHT if scene.late_frame_counts[side] else Color.DIM_TEXT
    timing_text = _format_timing(scene, side, timing_width)
    panel.write_text(0, status_row, fighter.action.name, color)
    panel.write_text(_ACTION_WIDTH, status_row, timing_text, timing_color, timing_width)
    if fighter.hit_count >= 2:
        panel.write_text(1, _HEADER_HEIGHT + 3, f"{fighter.hit_count} HITS", Color.HIT_SPARK)


def _draw_round_status(buffer: CellBuffer, scene: Scene) -> None:
    """Draw the round number, the remaining time and each side's wins, between the bars."""
    x, remaining_seconds = buffer.width // 2, (ROUND_FRAMES - 1 - scene.state.frame) / FPS
    buffer.write_text(x, 0, f"ROUND {scene.round_number}", Color.DIM_TEXT, "centre")
    timer_color = Color.TEXT if remaining_seconds > 10 else Color.WARNING
    buffer.write_text(x, 1, f"{remaining_seconds:04.1f} s", timer_color, "centre")
    p1_markers, p2_markers = (
        f"●{win_count}"
        if scene.round_count > _MAX_ROUND_MARKER_COUNT
        else ("●" * win_count).ljust(scene.round_count, "○")
        for win_count in map(scene.round_winners.count, (1, 2))
    )
    buffer.write_text(x - 1, 2, p1_markers, Color.P1, "right")
    buffer.write_text(x + 1, 2, p2_markers, Color.P2)


def _draw_captions(stage: CellBuffer, scene: Scene, overlays: Overlays) -> None:
    """Draw the notes, the ghost's caption and the banner over `stage`."""
    for side, note in enumerate(scene.notes if overlays.should_show_notes else ()):
        _SidePanel(stage, side).write_text(1, side, note, SIDE_COLORS[side], stage.width - 2)
    if overlays.ghost_side is not None:
        frame_description = (
            "nothing yet" if scene.delayed_state is None else f"frame {scene.delayed_state.frame}"
        )
        caption = f"ghost: {scene.names[overlays.ghost_side][:30]} sees {frame_description}"
        stage.write_text(stage.width // 2, 2, caption, Color.GHOST, "centre")
    lines = textwrap.wrap(scene.banner, stage.width - 12, max_lines=3, placeholder="…")
    for y, line in enumerate(lines, stage.height // 4):
        width = stage.write_text(stage.width // 2, y, f"  {line}  ", Color.HIGHLIGHT, "centre")
        start_column = stage.width // 2 - width // 2
        stage.background[y, start_column : start_column + width] = Color.BACKGROUND


def get_chart_rows(height: int, help_line_count: int) -> range:
    """Return the chart's rows in a screen of `height` rows with `help_line_count` help lines."""
    stop_row = height - help_line_count
    return range(stop_row - min(2 * max((height - 16) // 8, 1), 8), stop_row)


def draw_message(
    width: int, height: int, message: str, help_lines: Sequence[str] = ()
) -> CellBuffer:
    """Return a screen with `message` in its centre, and `help_lines` below the message."""
    buffer = CellBuffer.create_blank(width, height)
    buffer.write_text(width // 2, height // 2, message, Color.TEXT, "centre")
    for y, line in enumerate(help_lines, height // 2 + 2):
        buffer.write_text(width // 2, y, line, Color.DIM_TEXT, "centre")
    return buffer


def draw_screen(width: int, height: int, scene: Scene, overlays: Overlays) -> CellBuffer:
    """Return a screen of `width` by `height` cells with `scene`, or a message if it cannot fit."""
    if width < _MIN_WIDTH or height < _MIN_HEIGHT:
        return draw_message(width, height, f"Enlarge to {_MIN_WIDTH}x{_MIN_HEIGHT}")
    buffer = CellBuffer.create_blank(width, height)
    chart_rows = get_chart_rows(height, len(overlays.help_lines))
    status_row = chart_rows.start - 1
    stage = buffer.slice_rows(_HEADER_HEIGHT, status_row)
    draw_stage(stage, scene, overlays)
    _draw_captions(stage, scene, overlays)
    for side in (0, 1):
        _draw_side(buffer, scene, side, status_row)
    _draw_round_status(buffer, scene)
    draw_chart(
        buffer.slice_rows(chart_rows.start, chart_rows.stop),
        scene.leads,
        scene.state.frame,
        scene.target_leads,
    )
    for y, line in enumerate(overlays.help_lines, chart_rows.stop):
        buffer.write_text(0, y, line, Color.DIM_TEXT)
    return buffer
