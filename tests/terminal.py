"""Runs a command in a real pseudo-terminal, and emulates the screen that a user would see."""

import fcntl
import os
import pty
import re
import select
import signal
import struct
import termios
import time

import psutil
import pyte

from harness import KUMITE_COMMAND, PROJECT_ROOT, TIMEOUT_SECONDS

#: Two rounds of TIGER against CRANE at 120 HP, with notes.
SAMPLE_REPLAY_PATH = PROJECT_ROOT / "tests" / "protocol" / "version-1.kumite"
RIGHT_ARROW, LEFT_ARROW, HOME_KEY = "\x1b[C", "\x1b[D", "\x1b[H"
#: pyte does not support the sequences of the kitty keyboard protocol, and would print them.
KITTY_SEQUENCE_PATTERN = re.compile(rb"\x1b\[[<>=][\d;]*u")


def attach_to_terminal():
    """Make standard input the controlling terminal of this child process, as a shell would."""
    os.setsid()
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # The test run may have inherited it as ignored.


class PtyTerminal:
    """Runs ``kumite`` with `arguments` in a terminal of `size`, with extra `environment` variables.

    Attributes:
        process: The command's process.
        screen: The emulated screen.
        output: Every byte that has been read from the terminal.
    """

    def __init__(self, cli, *arguments, size=(80, 24), **environment):
        self._master_fd, self._slave_fd = pty.openpty()
        self.screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self.screen)
        self.output = b""
        self.resize_screen(*size)
        self._initial_attributes = termios.tcgetattr(self._slave_fd)
        base_environment = {
            name: value
            for name, value in os.environ.items()
            if name not in ("NO_COLOR", "COLUMNS", "LINES")
        }
        base_environment |= {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
        self.process = cli.spawn_process(
            [*KUMITE_COMMAND, *arguments],
            stdin=self._slave_fd,
            stdout=self._slave_fd,
            stderr=self._slave_fd,
            preexec_fn=attach_to_terminal,
            env=base_environment | environment,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    @property
    def text(self):
        """The text on the screen."""
        return "\n".join(self.screen.display)

    def resize_screen(self, width, height):
        self.screen.resize(height, width)
        fcntl.ioctl(self._master_fd, termios.TIOCSWINSZ, struct.pack("4H", height, width, 0, 0))

    def send_keys(self, text):
        os.write(self._master_fd, text.encode())

    def _read_output(self):
        """Read the output that arrives within 50 ms, and return whether there was any."""
        if is_readable := bool(select.select([self._master_fd], [], [], 0.05)[0]):
            chunk = os.read(self._master_fd, 1 << 20)
            self.output += chunk
            self._stream.feed(KITTY_SEQUENCE_PATTERN.sub(b"", chunk))
        return is_readable

    def wait_until(self, condition):
        """Read output until `condition` returns a true value, and return that value."""
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not (result := condition()):
            assert time.monotonic() < deadline, f"timed out with this screen:\n{self.text}"
            self._read_output()
        return result

    def wait_for_text(self, pattern):
        """Wait until the regular expression `pattern` matches the screen, and return the match."""
        return self.wait_until(lambda: re.search(pattern, self.text, re.MULTILINE))

    def drain_output(self):
        while self._read_output():
            pass

    def find_viewer_process(self):
        children = psutil.Process(self.process.pid).children()
        return next(child for child in children if "watch" in child.cmdline())

    def wait_for_exit(self):
        """Wait for the command to exit and to restore the terminal, and return its exit status."""
        self.wait_until(lambda: self.process.poll() is not None)
        self.drain_output()
        self.wait_until(self._is_terminal_restored)
        return self.process.returncode

    def _is_terminal_restored(self):
        final_modes = dict(re.findall(rb"\x1b\[\?(\d+)([hl])", self.output))
        enabled_modes = {mode for mode, setting in final_modes.items() if setting == b"h"}
        return (
            enabled_modes <= {b"7", b"25"}  # Line wrapping and a visible cursor.
            and KITTY_SEQUENCE_PATTERN.findall(self.output)[-1:] == [b"\x1b[<u"]
            and termios.tcgetattr(self._master_fd) == self._initial_attributes
        )

    def get_output_after_viewer(self):
        """Return what was printed after the viewer left the alternate screen."""
        return self.output.rpartition(b"\x1b[?1049l")[2].decode()

    def close(self):
        os.close(self._master_fd)
        os.close(self._slave_fd)
