"""The viewer as a child process of ``kumite play``, in a real terminal."""

import re
import signal
from types import SimpleNamespace

import pytest

from harness import is_running
from kumite import load_replay
from terminal import PtyTerminal

PRINTING_AI_BODY = r"""
def act(self, observation): self.note("[bold]\x1b[2J 空手")
def round_end(self, result): print("output of the AI")
"""


@pytest.fixture(scope="module")
def printing_match(module_cli):
    """A finished match of an AI that prints, and has escape sequences in its name and its notes."""
    ai_file = module_cli.write_ai(PRINTING_AI_BODY, "[red]x\x1b[5m.py")
    with PtyTerminal(module_cli, "play", ai_file, "machete", "--hp", 20, "--rounds", 1) as terminal:
        terminal.wait_for_text("machete wins the game")
        final_screen, viewer_output = terminal.text, terminal.output
        return SimpleNamespace(
            final_screen=final_screen,
            viewer_output=viewer_output,
            exit_status=terminal.wait_for_exit(),
            total_output=terminal.output,
            output_after_viewer=terminal.get_output_after_viewer(),
        )


def test_escape_sequences_in_names_and_notes_are_escaped(printing_match):
    assert r"[red]x\x1b[5m TIGER" in printing_match.final_screen
    assert r"[bold]\x1b[2J 空手" in printing_match.final_screen
    assert b"\x1b[5m" not in printing_match.total_output


def test_live_match_shows_response_times(printing_match):
    assert len(re.findall(r"\d\.\d ms  late \d+", printing_match.final_screen)) == 2


def test_output_is_buffered_until_viewer_closes(printing_match):
    assert b"output of the AI" not in printing_match.viewer_output
    assert printing_match.exit_status == 0
    pattern = r"realtime clock[\s\S]*output of the AI[\s\S]*machete wins, 1"
    assert re.search(pattern, printing_match.output_after_viewer)


@pytest.mark.parametrize("key_or_signal", ["q", "\x03", signal.SIGTERM, signal.SIGHUP])
def test_interrupt_restores_terminal_and_saves_replay(cli, key_or_signal):
    with PtyTerminal(cli, "play", "random", "machete", "--timed", "--record", "games") as terminal:
        terminal.wait_for_text(r" 5\d\.\d s ")
        if isinstance(key_or_signal, str):
            terminal.send_keys(key_or_signal)
        else:
            terminal.process.send_signal(key_or_signal)
        assert terminal.wait_for_exit() == 130
    (path,) = (cli.directory / "games").iterdir()
    assert 0 < len(load_replay(path).rounds[0].keys) < 3600


@pytest.mark.parametrize("signal_number", [signal.SIGKILL, signal.SIGSTOP])
def test_match_finishes_after_viewer_is_killed_or_stopped(cli, signal_number):
    with PtyTerminal(cli, "play", "idle", "machete", "--hp", 20, "--rounds", 1) as terminal:
        terminal.wait_for_text("ROUND 1")
        viewer_process = terminal.find_viewer_process()
        viewer_process.send_signal(signal_number)
        assert terminal.wait_for_exit() == 0
    assert "machete wins, 1 to 0" in terminal.get_output_after_viewer()
    assert not is_running(viewer_process.pid)


def test_ai_crash_shows_banner_and_then_traceback(cli):
    ai_file = cli.write_ai("def act(self, observation): 1 / (observation.frame < 9)")
    with PtyTerminal(cli, "play", ai_file, "idle") as terminal:
        terminal.wait_for_text("my_ai forfeits: crashed with ZeroDivisionError")
        assert terminal.wait_for_exit() == 0
    assert "in act" in terminal.get_output_after_viewer()
