"""Measures the viewer in a 120x40 pseudo-terminal, and the size and verification of replays."""

import fcntl
import os
import pty
import select
import struct
import sys
import tempfile
import termios
import time
from pathlib import Path

import psutil

from kumite import load_replay, play

#: Textual asks whether the terminal has synchronised output. If so, it marks the end of each frame.
SYNC_QUERY, SYNC_REPLY, FRAME_END = b"\x1b[?2026$p", b"\x1b[?2026;2$y", b"\x1b[?2026l"
LEAVE_ALTERNATE_SCREEN = b"\x1b[?1049l"


class ViewerTerminal:
    """Runs ``kumite`` with `arguments` in a pseudo-terminal, without emulating the screen."""

    def __init__(self, *arguments):
        self.pid, self.fd = pty.fork()
        if not self.pid:
            fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", 40, 120, 0, 0))
            os.environ.update(TERM="xterm-256color", COLORTERM="truecolor")
            os.execv(sys.executable, [sys.executable, "-m", "kumite", *map(str, arguments)])

    def read_output(self, timeout_seconds, stop_marker=None):
        """Return the output until the timeout, the end of the output or `stop_marker`."""
        output, deadline = bytearray(), time.monotonic() + timeout_seconds
        while select.select([self.fd], [], [], max(deadline - time.monotonic(), 0))[0]:
            try:
                output += (chunk := os.read(self.fd, 1 << 16))
            except OSError:
                break
            if SYNC_QUERY in chunk:
                os.write(self.fd, SYNC_REPLY)
            if time.monotonic() > deadline or (stop_marker and stop_marker in output):
                break
        return bytes(output)

    def report_frame_rate(self, label, process, duration_seconds=15):
        """Print the frame rate, and the CPU use of the viewer's `process`."""
        process.cpu_percent()
        frame_rate = self.read_output(duration_seconds).count(FRAME_END) / duration_seconds
        print(f"{label}: {frame_rate:.1f} frames/s, {process.cpu_percent():.0f}% of one core")


def measure_live_match(replay_directory):
    start_time = time.monotonic()
    options = ("--timed", "--rounds", 2, "--record", replay_directory)
    terminal = ViewerTerminal("play", "mcts", "machete", *options)
    terminal.read_output(20, stop_marker=b"ROUND")
    print(f"First frame on the screen after {time.monotonic() - start_time:.2f} s")
    terminal.read_output(1)
    children = psutil.Process(terminal.pid).children()
    viewer_process = next(child for child in children if "watch" in child.cmdline())
    terminal.report_frame_rate("Live match", viewer_process)
    # The match's results, which include each player's late frames.
    print(terminal.read_output(150).rpartition(LEAVE_ALTERNATE_SCREEN)[2].decode())
    os.waitpid(terminal.pid, 0)


def measure_replay_viewer(replay_path):
    terminal = ViewerTerminal("replay", "show", replay_path)
    terminal.read_output(20, stop_marker=b"ROUND")
    terminal.report_frame_rate("Replay", psutil.Process(terminal.pid))
    os.write(terminal.fd, b" ")
    latencies_ms = []
    for key in "9]5]7hH2[8[3.," * 3:
        terminal.read_output(0.11)
        start_time = time.perf_counter()
        os.write(terminal.fd, key.encode())
        terminal.read_output(1, stop_marker=FRAME_END)
        latencies_ms.append(1000 * (time.perf_counter() - start_time))
    print(f"Slowest of {len(latencies_ms)} seeks, from key to screen: {max(latencies_ms):.0f} ms")
    os.write(terminal.fd, b"q")
    terminal.read_output(5)
    os.waitpid(terminal.pid, 0)


def measure_replay_file(ai_name, directory):
    """Record a game of `ai_name` in `directory`, report on its replay, and return the path."""
    play(ai_name, "machete", timed=True, seed=0, record=directory)
    (path,) = directory.iterdir()
    replay, start_time = load_replay(path, verify=False), time.perf_counter()
    replay.verify()
    elapsed_ms = 1000 * (time.perf_counter() - start_time)
    print(f"Replay of {ai_name}: {path.stat().st_size:,} bytes, verified in {elapsed_ms:.1f} ms")
    return path


def main():
    with tempfile.TemporaryDirectory() as directory:
        measure_replay_file("random", Path(directory, "random"))
        measure_replay_viewer(measure_replay_file("mcts:iterations=350", Path(directory, "mcts")))
        measure_live_match(directory)


if __name__ == "__main__":
    main()
