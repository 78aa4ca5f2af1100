"""An executor that runs each job in a new worker process on a Dask cluster."""

import logging
import time
import warnings
from contextlib import suppress
from typing import override

from kumite_engine.errors import KumiteError
from kumite_server.jobs.executor import JobExecutor
from kumite_server.jobs.local_executor import run_in_new_worker
from kumite_server.jobs.model import WorkerError
from kumite_system.optional_dependencies import require_extra

_MAX_CONCURRENT_JOBS = 1024
_CONNECT_TIMEOUT_SECONDS = 5
#: How long a cluster may have no worker, or not answer.
_NO_WORKER_TIMEOUT_SECONDS = 60


class DaskExecutor(JobExecutor):
    """A client of the Dask scheduler at `address`. If a Dask worker dies, another takes its job."""

    def __init__(self, address: str) -> None:
        require_extra("dask", "distributed")
        import distributed

        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
        # An entry's archive is large, but it is sent only once to each machine.
        warnings.filterwarnings("ignore", "Sending large graph")
        try:
            # A client that was created with an invalid address cannot be closed.
            distributed.comm.resolve_address(address)
            self._client = distributed.Client(
                address, timeout=_CONNECT_TIMEOUT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise KumiteError(
                f"cannot reach a Dask scheduler at {address}: {error}", "connection_failed"
            ) from None
        super().__init__(_MAX_CONCURRENT_JOBS)
        self._last_worker_seen_at = time.monotonic()

    @property
    @override
    def worker_count(self) -> int:
        return max(self._count_game_slots(), 1)

    def _count_game_slots(self) -> int:
        """Return how many games the cluster can play at once. A game needs two threads."""
        thread_counts = {}
        with suppress(Exception):  # Dask raises many types of exception for a lost scheduler.
            thread_counts = self._client.nthreads(callback_timeout=_CONNECT_TIMEOUT_SECONDS)
        if thread_counts:
            self._last_worker_seen_at = time.monotonic()
        return sum(max(thread_count // 2, 1) for thread_count in thread_counts.values())

    @override
    def _send_request(self, request: bytes) -> bytes:
        reason = "the scheduler is gone"
        try:
            future = self._client.submit(run_in_new_worker, request, pure=False)
            while not self._is_closed and self._client.status != "closed":
                with suppress(TimeoutError):
                    return bytes(future.result(timeout=1))
                if (
                    not self._count_game_slots()
                    and time.monotonic() - self._last_worker_seen_at > _NO_WORKER_TIMEOUT_SECONDS
                ):
                    reason = f"the cluster has had no worker for {_NO_WORKER_TIMEOUT_SECONDS} s"
                    break
        except Exception as error:
            reason = f"the cluster failed: {str(error).partition('\n')[0] or repr(error)}"
        raise WorkerError(reason)

    @override
    def _stop_workers(self) -> None:
        with suppress(OSError):
            self._client.close(timeout=2)
