"""Measurement of a `ProcessTree` that does not delay the match server.

Measuring a hundred processes takes tens of milliseconds, and a thread that is preempted while it
holds the GIL stalls the server. A large tree is therefore measured in a subprocess, which runs this
module as a program. A small tree is measured in the server, which avoids the subprocess's start-up.
"""

import json
import os
import subprocess
import sys
from contextlib import suppress

from kumite_server.process.process_tree import ProcessTree, ResourceUsage
from kumite_system.child_process import ChildProcess

#: A sandboxed Python AI has 3 processes and 7 threads, and a Java entry has about 20 threads.
_MAX_LOCAL_PROCESSES, _MAX_LOCAL_THREADS = 4, 32
_EXIT_TIMEOUT_SECONDS = 2.0


class UsageSampler:
    """Measures `tree`, in a subprocess once the tree is large. It is not thread-safe."""

    def __init__(self, tree: ProcessTree) -> None:
        self._tree = tree
        self._subprocess: ChildProcess | None = None

    def measure_usage(self, exact_threshold_bytes: int) -> ResourceUsage:
        """Return the result of `ProcessTree.measure_usage` for `exact_threshold_bytes`."""
        if self._subprocess is not None:
            with suppress(BrokenPipeError, json.JSONDecodeError):
                self._send_json(exact_threshold_bytes)
                assert self._subprocess.stdout is not None
                return ResourceUsage(*json.loads(self._subprocess.stdout.readline()))
            self.close()  # The subprocess was killed, so a new one is started below.
        usage = self._tree.measure_usage(exact_threshold_bytes)
        if usage.process_count > _MAX_LOCAL_PROCESSES or usage.thread_count > _MAX_LOCAL_THREADS:
            self._subprocess = ChildProcess(
                [sys.executable, "-P", "-m", __name__],
                os.environ,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
            )
            self._send_json(self._tree.export_state())
        return usage

    def _send_json(self, message: object) -> None:
        assert self._subprocess is not None and self._subprocess.stdin is not None
        self._subprocess.stdin.write(json.dumps(message).encode() + b"\n")
        self._subprocess.stdin.flush()

    def close(self) -> None:
        """Stop the subprocess, if there is one, and add the members that it found to the tree."""
        process, self._subprocess = self._subprocess, None
        if process is not None:
            with suppress(subprocess.TimeoutExpired, ValueError):
                self._tree.add_members(
                    json.loads(process.communicate(None, _EXIT_TIMEOUT_SECONDS)[0])
                )
            process.kill_and_wait()


def _serve_measurements() -> None:
    """Read a tree and then thresholds from stdin, and write one JSON line for each threshold."""
    tree = ProcessTree.from_state(json.loads(sys.stdin.readline()))
    for line in sys.stdin:
        print(json.dumps(tree.measure_usage(json.loads(line))), flush=True)
    print(json.dumps(tree.export_state()["member_pids"]))


if __name__ == "__main__":
    _serve_measurements()
