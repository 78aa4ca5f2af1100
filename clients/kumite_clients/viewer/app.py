"""The Textual application, which draws the scenes of a `SceneSource` and sends it key events."""

import asyncio
import gc
import signal
import sys
from typing import Protocol

from textual import events
from textual.app import App, ComposeResult
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from kumite_clients.viewer.input import kitty_protocol
from kumite_clients.viewer.render.ansi import build_segments
from kumite_clients.viewer.render.cell_buffer import (
    CONTINUATION_CODE_POINT,
    SPACE_CODE_POINT,
    CellBuffer,
)
from kumite_clients.viewer.render.chart import get_frame_at_column
from kumite_clients.viewer.render.layout import draw_message, draw_screen, get_chart_rows
from kumite_clients.viewer.render.palette import Color
from kumite_clients.viewer.scene import Overlays, Scene
from kumite_engine.constants import FPS


class SceneSource(Protocol):
    """What the viewer shows: a live match or a replay."""

    #: The text to show while `build_scene` returns None.
    status_message: str

    @property
    def is_finished(self) -> bool:
        """Whether the viewer should close."""

    def update_scene(self) -> bool:
        """Advance to the current time, and return whether the scene has changed."""

    def build_scene(self) -> Scene | None:
        """Return the current scene, or None if there is no frame to show."""

    def get_help_lines(self) -> list[str]:
        """Return the lines that describe the available keys."""

    def handle_key(self, key: str) -> None:
        """Handle an event for `key`, which is Textual's name for a key."""

    def seek_frame(self, frame: int) -> None:
        """Go to `frame` of the current round, if this source can seek."""


class _BufferWidget(Widget):
    """Shows a `CellBuffer`, and repaints only the cells that have changed."""

    ALLOW_SELECT = False
    DEFAULT_CSS = "_BufferWidget { width: 100%; height: 100%; }"

    def __init__(self, color_system: str | None) -> None:
        super().__init__()
        self._color_system = color_system
        self._buffer = CellBuffer.create_blank(0, 0)

    def show_buffer(self, buffer: CellBuffer) -> None:
        """Replace the widget's contents with `buffer`."""
        previous_buffer, self._buffer = self._buffer, buffer
        # The foreground of a space is invisible. One value for all gives longer runs of one style.
        buffer.foreground[buffer.code_points == SPACE_CODE_POINT] = Color.BACKGROUND
        if previous_buffer.cells.shape != buffer.cells.shape:
            self.refresh()
            return
        dirty_mask = (previous_buffer.cells != buffer.cells).any(axis=2)
        rows = dirty_mask.any(axis=1).nonzero()[0]
        # A row with a double-width character is repainted whole, so that no region splits one.
        dirty_mask |= (buffer.code_points == CONTINUATION_CODE_POINT).any(axis=1)[:, None]
        start_columns = dirty_mask[rows].argmax(axis=1)
        stop_columns = buffer.width - dirty_mask[rows, ::-1].argmax(axis=1)
        spans = zip(rows.tolist(), start_columns.tolist(), stop_columns.tolist(), strict=True)
        if rows.size:
            self.refresh(
                *(
                    Region(start_column, y, stop_column - start_column, 1)
                    for y, start_column, stop_column in spans
                )
            )

    def render_lines(self, crop: Region) -> list[Strip]:
        """Return the rows of the buffer that are inside `crop`.

        Overriding this method instead of `render_line` bypasses Textual's borders, filters and
        cache, which would take half of a frame's time.
        """
        buffer = self._buffer
        return [
            Strip(build_segments(buffer, y, crop.x, crop.right, self._color_system), crop.width)
            if y < buffer.height and crop.right <= buffer.width
            else Strip.blank(crop.width)
            for y in crop.line_range
        ]


class Viewer(App[bool], inherit_bindings=False):
    """The full-screen viewer. `run` returns True if a key or a signal closed it.

    Args:
        source: The match or replay to show.
        should_report_releases: Whether to request key release events from the terminal and pass
            them to `source`, which a human player needs.
    """

    ENABLE_COMMAND_PALETTE = False
    CSS = "Screen { overflow: hidden; }"

    def __init__(self, source: SceneSource, should_report_releases: bool = False) -> None:
        super().__init__(ansi_color=True)
        self._source, self._should_report_releases = source, should_report_releases
        color_system = None if self.no_color else self.console.color_system
        self._buffer_widget = _BufferWidget(color_system)
        self._overlays = Overlays(is_monochrome=color_system is None)
        if should_report_releases:
            kitty_protocol.install_release_parser()

    def compose(self) -> ComposeResult:
        """Yield the only widget, which fills the screen."""
        yield self._buffer_widget

    def on_mount(self) -> None:
        """Set up the terminal and the signal handlers, and start the frame timer."""
        if self._should_report_releases:
            kitty_protocol.request_release_events(self)
        if sys.platform != "win32":
            for signal_number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                asyncio.get_running_loop().add_signal_handler(signal_number, self.exit, True)
        gc.freeze()  # Later collections then skip the objects of start-up, and are much shorter.
        self.set_interval(1 / FPS, self._update_source)

    def _update_source(self) -> None:
        if self._source.update_scene():
            self._redraw_screen()
        if self._source.is_finished:
            self.exit(False)

    def _redraw_screen(self) -> None:
        (width, height), scene = self.size, self._source.build_scene()
        self._overlays.help_lines = self._source.get_help_lines()
        self._buffer_widget.show_buffer(
            draw_message(width, height, self._source.status_message, self._overlays.help_lines)
            if scene is None
            else draw_screen(width, height, scene, self._overlays)
        )

    def on_resize(self) -> None:
        """Redraw once Textual has applied the new size."""
        self.call_after_refresh(self._redraw_screen)

    def on_key(self, event: events.Key) -> None:
        """Quit or toggle an overlay, or else pass the key to the source."""
        overlays = self._overlays
        if event.key in ("q", "Q", "ctrl+c"):
            self.exit(True)
        elif event.key == "b":
            overlays.should_show_boxes = not overlays.should_show_boxes
        elif event.key == "g":
            overlays.ghost_side = {None: 0, 0: 1, 1: None}[overlays.ghost_side]
        elif event.key == "n":
            overlays.should_show_notes = not overlays.should_show_notes
        else:
            self._source.handle_key(event.key)
        self._redraw_screen()

    def on_app_blur(self) -> None:
        """Release all directions, because a key release in another window is never reported."""
        if self._should_report_releases:
            self._source.handle_key("space")

    def on_click(self, event: events.Click) -> None:
        """Seek to the frame under the pointer, if the click is on the chart."""
        if event.screen_y in get_chart_rows(self.size.height, len(self._overlays.help_lines)):
            self._source.seek_frame(get_frame_at_column(event.screen_x, self.size.width))
            self._redraw_screen()
