"""Capturing an entry's output in bounded memory."""

import os
import time
from threading import Thread

from kumite_system.cpu_scheduling import use_batch_scheduling

#: The size of the head, and again of the tail.
_MAX_RETAINED_BYTES = 32 * 1024
_SHORT_READ_DELAY_SECONDS = 0.002


class OutputCapture:
    """A pipe, and a thread that retains the head and the tail of what is written to `write_fd`."""

    def __init__(self) -> None:
        self._read_fd, self.write_fd = os.pipe()
        #: The number of bytes read so far, including those that were discarded.
        self.byte_count = 0
        self._head = self._tail = b""
        self._reader_thread = Thread(target=self._read_pipe, daemon=True)
        with use_batch_scheduling():
            self._reader_thread.start()

    def _read_pipe(self) -> None:
        with os.fdopen(self._read_fd, "rb", buffering=0) as pipe:
            while chunk := pipe.read(2 * _MAX_RETAINED_BYTES):
                head_capacity_bytes = _MAX_RETAINED_BYTES - len(self._head)
                self._head += chunk[:head_capacity_bytes]
                self._tail = (self._tail + chunk[head_capacity_bytes:])[-_MAX_RETAINED_BYTES:]
                self.byte_count += len(chunk)
                if len(chunk) < _MAX_RETAINED_BYTES:  # Small writes must not keep the server busy.
                    time.sleep(_SHORT_READ_DELAY_SECONDS)

    def close_and_get_text(self) -> str:
        """Close the pipe, and return the retained output. Call it once, after all writers exit."""
        os.close(self.write_fd)
        self._reader_thread.join(timeout=1)
        omitted_byte_count = self.byte_count - len(self._head) - len(self._tail)
        marker = f"\n[{omitted_byte_count:,} bytes are left out]\n" if omitted_byte_count else ""
        return (self._head + marker.encode() + self._tail).decode(errors="replace")
