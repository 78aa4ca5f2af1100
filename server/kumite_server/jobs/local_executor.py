"""An executor that runs each job in a worker process on this machine."""

import logging
import os
import pickle
import subprocess
from contextlib import closing, suppress
from threading import Lock, get_ident
from typing import override

from kumite_protocol.entry.launch_command import build_module_arguments
from kumite_protocol.environment import SINGLE_THREAD_ENVIRONMENT
from kumite_server.jobs import worker as worker_module
from kumite_server.jobs.executor import JobExecutor
from kumite_server.jobs.model import WorkerError
from kumite_system.child_process import ChildProcess

_TERMINATE_TIMEOUT_SECONDS = 5.0


class WorkerProcess:
    """A process that runs one job at a time, so that no other work delays its match server."""

    def __init__(self) -> None:
        log_level = logging.getLogger(__name__).getEffectiveLevel()
        self._process = ChildProcess(
            build_module_arguments(worker_module.__name__, str(log_level)),
            os.environ | SINGLE_THREAD_ENVIRONMENT,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )

    def run(self, request: bytes) -> bytes:
        """Send `request`, and return the reply. Raise `WorkerError` if the process has died."""
        assert self._process.stdin is not None and self._process.stdout is not None
        try:
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()
            return bytes(pickle.load(self._process.stdout))
        except OSError, ValueError, EOFError, pickle.UnpicklingError:
            raise WorkerError("a worker died") from None

    def close(self) -> None:
        """Terminate the process, and kill it if it has not cleaned up within the timeout."""
        self._process.terminate()
        self._process.wait_for_exit(_TERMINATE_TIMEOUT_SECONDS)
        self._process.kill_and_wait()
        for pipe in filter(None, (self._process.stdin, self._process.stdout)):
            with suppress(OSError):
                pipe.close()


class LocalExecutor(JobExecutor):
    """Runs jobs in up to `worker_count` processes, which start on demand.

    A process that dies is replaced. In a `ProcessPoolExecutor`, it would fail every other job.
    """

    def __init__(self, worker_count: int) -> None:
        super().__init__(worker_count)
        self._worker_count, self._lock = worker_count, Lock()
        self._workers_by_thread: dict[int, WorkerProcess] = {}

    @override
    def _send_request(self, request: bytes) -> bytes:
        with self._lock:
            if self._is_closed:
                raise WorkerError("the executor has been shut down")
            worker = self._workers_by_thread.get(get_ident()) or WorkerProcess()
            self._workers_by_thread[get_ident()] = worker
        try:
            return worker.run(request)
        except WorkerError:
            with self._lock, suppress(KeyError):  # `_stop_workers` may have closed it already.
                self._workers_by_thread.pop(get_ident()).close()
            raise

    @override
    def _stop_workers(self) -> None:
        with self._lock:
            while self._workers_by_thread:
                self._workers_by_thread.popitem()[1].close()


def run_in_new_worker(request: bytes) -> bytes:
    """Return the reply to `request`, and leave no process behind. This is a Dask cluster's task."""
    with closing(WorkerProcess()) as worker:
        return worker.run(request)
