"""The base class of the executors for jobs, and retries after a host failure or lag."""

import logging
import pickle
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any, override

from kumite_engine.errors import KumiteError
from kumite_protocol.entry.file_tree import create_archive, read_directory
from kumite_server.jobs.model import (
    EntryNotCachedError,
    HostFault,
    Job,
    JobCompleted,
    JobFunction,
    JobOutcome,
    WorkerError,
)
from kumite_system.executor import GameExecutor

logger = logging.getLogger(__name__)

_MAX_ATTEMPTS = 4


class JobExecutor(ThreadPoolExecutor, GameExecutor, ABC):
    """Runs each job in a worker process, under `play_with_retries`. One thread waits for each job.

    A worker receives an entry's files only if its cache lacks them.
    """

    _is_closed = False

    @override
    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        """Schedule the `JobFunction` `fn` on the one `Job` in `args`, and return its future."""
        return super().submit(play_with_retries, partial(self._run_on_worker, fn), *args, **kwargs)

    @override
    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Stop every worker. The jobs that have not finished raise `KumiteError`."""
        self._is_closed = True
        self._stop_workers()
        super().shutdown(wait, cancel_futures=cancel_futures)

    @abstractmethod
    def _send_request(self, request: bytes) -> bytes:
        """Return a worker's reply to `request`. Several threads may call this at once."""

    @abstractmethod
    def _stop_workers(self) -> None:
        """Make every call of `_send_request` return or raise soon."""

    def _run_on_worker(self, run_job: JobFunction, job: Job) -> JobOutcome:
        request = pickle.dumps(partial(run_job, job))
        try:
            reply: JobOutcome | Exception = pickle.loads(self._send_request(request))
        except Exception as error:
            reply = error
        if not isinstance(reply, Exception):
            return reply
        if self._is_closed:
            raise KumiteError("the executor was shut down during a game", "host_fault")
        if isinstance(reply, EntryNotCachedError):
            archives = {
                player.digest: create_archive(read_directory(player.root, player.name))
                for player in job.players
            }
            return self._run_on_worker(run_job, job.model_copy(update={"entry_archives": archives}))
        for line in "".join(traceback.format_exception(reply)).splitlines():
            logger.debug("%s", line)
        raise WorkerError(
            str(reply)
            if isinstance(reply, KumiteError | OSError)
            else f"a worker raised {reply!r} (--verbose prints the traceback)",
            "insufficient_cores" if getattr(reply, "code", None) == "insufficient_cores" else None,
        )


def play_with_retries(run_job: JobFunction, job: Job, *, needs_winner: bool = True) -> JobOutcome:
    """Call `run_job` on `job` until the host neither fails nor lags, and return the outcome.

    Args:
        run_job: Makes one attempt.
        job: The game to play.
        needs_winner: If False, lag causes a retry only if it may have caused a forfeit.

    Returns:
        A `HostFault` if the host lagged on the last attempt.

    Raises:
        WorkerError: The last attempt raised it.
    """
    for attempt_number in range(1, _MAX_ATTEMPTS + 1):
        try:
            outcome = run_job(job)
            if not (
                isinstance(outcome, JobCompleted)
                and outcome.has_host_lag
                and (needs_winner or outcome.result.forfeit)
            ):
                return outcome
            lag_seconds = max(outcome.timing.server_lag, outcome.timing.stall_seconds)
            cause = f"the server fell behind its frame schedule by {lag_seconds:.2f} s"
        except WorkerError as error:
            if attempt_number == _MAX_ATTEMPTS:
                raise
            cause = str(error)
        if attempt_number < _MAX_ATTEMPTS:
            players_text = " v ".join(player.name for player in job.players)
            logger.warning("%s; %s is played again", cause, players_text)
    return HostFault(
        reason=f"none of {_MAX_ATTEMPTS} attempts could be counted; on the last, {cause}"
    )
