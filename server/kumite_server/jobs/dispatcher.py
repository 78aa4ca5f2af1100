"""Choosing where jobs run: on this machine's cores, or on a Dask cluster."""

from kumite_engine.errors import KumiteError
from kumite_protocol.constants import Clock
from kumite_server.jobs.dask_executor import DaskExecutor
from kumite_server.jobs.local_executor import LocalExecutor
from kumite_server.process.core_allocator import list_core_pairs, require_cores

_MAX_LOCAL_WORKERS = 512


def create_job_executor(
    clock: Clock, worker_count: int | None, scheduler_address: str | None
) -> LocalExecutor | DaskExecutor:
    """Return an executor for jobs on `clock`. Use it as a context manager.

    Args:
        clock: The games' clock. A clock with deadlines needs two cores for each game.
        worker_count: The number of games to play at once, or None to use every core.
        scheduler_address: The address of a Dask scheduler, or None to play on this machine.
    """
    if scheduler_address is not None:
        if worker_count is not None:
            raise KumiteError(
                "--jobs cannot be combined with --scheduler, whose workers set the number of games",
                "invalid_argument",
            )
        return DaskExecutor(scheduler_address)
    if worker_count is not None and not 1 <= worker_count <= _MAX_LOCAL_WORKERS:
        raise KumiteError(
            f"jobs must be from 1 to {_MAX_LOCAL_WORKERS}, got {worker_count}", "invalid_argument"
        )
    require_cores(clock)
    # Lockstep has no deadlines, so two games can share a pair of cores.
    default_count = len(list_core_pairs()) * (2 if clock is Clock.LOCKSTEP else 1)
    if clock is not Clock.LOCKSTEP and (worker_count or 0) > default_count:
        raise KumiteError(
            f"a game on the {clock} clock needs two cores, so --jobs must be at most "
            f"{default_count} on this machine, got {worker_count}",
            "insufficient_cores",
        )
    return LocalExecutor(worker_count or default_count)
