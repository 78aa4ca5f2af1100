"""The viewer's overlays, resizing and colour support, in a real terminal."""

import re
from contextlib import contextmanager

from terminal import SAMPLE_REPLAY_PATH, PtyTerminal

#: The rows that the fighters occupy, and the two halves of the screen, at 80 by 24.
FIGHTER_ROWS = range(6, 17)
SCREEN_HALVES = (range(40), range(40, 80))


@contextmanager
def open_paused_replay(cli, **environment):
    """Yield a terminal that shows the first frame of the sample replay."""
    with PtyTerminal(cli, "replay", "show", SAMPLE_REPLAY_PATH, **environment) as terminal:
        terminal.wait_for_text("playing 1x")
        terminal.send_keys(" 0")
        terminal.wait_for_text(r"paused 1x +frame 0 ")
        terminal.drain_output()
        yield terminal


def find_fighter_columns(terminal):
    """Return the sorted columns of the stage that contain pixels of a fighter."""
    lines = terminal.screen.display
    floor_row = next(y for y, line in enumerate(lines) if "▀" * 8 in line)
    return sorted(
        {match.start() for line in lines[6:floor_row] for match in re.finditer("[▀▄█▓]", line)}
    )


def list_cells(terminal, columns):
    return [terminal.screen.buffer[y][x] for y in FIGHTER_ROWS for x in columns]


def find_sgr_parameters(terminal):
    """Return every parameter of the colour and style escape sequences that have been written."""
    sequences = re.findall(rb"\x1b\[([\d;]*)m", terminal.output)
    return {parameter for sequence in sequences for parameter in sequence.split(b";")}


def test_keys_toggle_boxes_notes_and_ghost(cli):
    with open_paused_replay(cli) as terminal:
        terminal.send_keys("h,")
        terminal.wait_for_text(r"\d+ iterations: [A-Z_]+ \d+%")
        assert not re.search("[┌╔]|ghost:", terminal.text)

        terminal.send_keys("bn")
        terminal.wait_until(lambda: "┌" in terminal.text and re.search("[╔╗╚╝]", terminal.text))
        assert "iterations:" not in terminal.text

        frame = int(terminal.wait_for_text(r"paused 1x +frame (\d+)")[1])
        terminal.send_keys("gg")
        terminal.wait_for_text(f"ghost: machete sees frame {frame - 15}")
        terminal.wait_until(
            lambda: any(cell.data == "░" for cell in list_cells(terminal, range(80)))
        )


def test_resize_rescales_screen(cli):
    with open_paused_replay(cli) as terminal:
        initial_columns = find_fighter_columns(terminal)
        # The fighters start at x = 280 and x = 680 on a stage that is 960 wide.
        assert 19 <= initial_columns[0] <= 24 and 55 <= initial_columns[-1] <= 60

        terminal.resize_screen(160, 50)
        terminal.wait_until(lambda: "notes" in terminal.screen.display[49])
        terminal.drain_output()
        assert terminal.screen.display[0].endswith("machete")
        assert len(find_fighter_columns(terminal)) > 1.5 * len(initial_columns)

        terminal.resize_screen(40, 10)
        terminal.wait_for_text("Enlarge to 60x18")


def test_16_color_terminal_has_legible_text_and_distinct_fighters(cli):
    with open_paused_replay(cli, TERM="xterm", COLORTERM="") as terminal:
        assert not find_sgr_parameters(terminal) & {b"38", b"48"}
        cells = [cell for row in terminal.screen.buffer.values() for cell in row.values()]
        assert all(cell.fg != cell.bg for cell in cells if cell.data.isalnum())
        p1_colors, p2_colors = (
            {cell.fg for cell in list_cells(terminal, columns)} for columns in SCREEN_HALVES
        )
    assert "brightred" in p1_colors - p2_colors and "brightcyan" in p2_colors - p1_colors


def test_no_color_draws_p2_with_texture(cli):
    with open_paused_replay(cli, NO_COLOR="1") as terminal:
        assert find_sgr_parameters(terminal) <= {b"", b"0", b"39", b"49"}
        p1_glyphs, p2_glyphs = (
            {cell.data for cell in list_cells(terminal, columns)} for columns in SCREEN_HALVES
        )
    assert "█" in p1_glyphs and "▓" not in p1_glyphs and "▓" in p2_glyphs
