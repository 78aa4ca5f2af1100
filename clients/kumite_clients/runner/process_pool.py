"""A pool of processes that play in-process games, and that exit when their parent does."""

import multiprocessing
import os
import signal
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from typing import Any, override

from kumite_clients.loader.trust_policy import (
    LoaderFactory,
    get_untrusted_loader_factory,
    set_untrusted_loader_factory,
)
from kumite_clients.runner.precompile import precompile_kernels
from kumite_engine.errors import KumiteError
from kumite_system.executor import GameExecutor
from kumite_system.logging_config import configure_logging

#: `map` submits at most this many calls for each worker ahead of the results that it has yielded.
_BUFFERED_CALLS_PER_WORKER = 8


def _initialize_worker(loader_factory: LoaderFactory, temporary_directory: str) -> None:
    configure_logging()
    set_untrusted_loader_factory(loader_factory)
    tempfile.tempdir = temporary_directory  # The parent removes it, because it kills the workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl-C.
    os.dup2(2, 1)  # An AI's output must not corrupt the parent's JSON on standard output.
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    parent_process = multiprocessing.parent_process()
    assert parent_process is not None
    parent_process.join()
    os._exit(1)


class GameProcessPool(ProcessPoolExecutor, GameExecutor):
    """A process pool whose workers have this process's trust policy. Use it as a context manager.

    Args:
        worker_count: The number of processes, or None for one on each core.
    """

    def __init__(self, worker_count: int | None = None) -> None:
        precompile_kernels()  # Otherwise every worker would compile them.
        # Without this, a worker would import untrusted files such as ./random.py as it starts.
        os.environ["PYTHONSAFEPATH"] = "1"
        self._worker_count = worker_count or os.process_cpu_count() or 1
        self._directory = tempfile.TemporaryDirectory(prefix="kumite-", ignore_cleanup_errors=True)
        super().__init__(
            self._worker_count,
            multiprocessing.get_context("spawn"),
            _initialize_worker,
            (get_untrusted_loader_factory(), self._directory.name),
        )

    @override
    def __exit__(self, *exception_info: object) -> None:
        self.kill_workers()
        self._directory.cleanup()

    @override
    def map[T](
        self, fn: Callable[..., T], *iterables: Iterable[Any], **options: Any
    ) -> Iterator[T]:
        """Yield the results of `fn` in order. The first call is submitted when iteration starts.

        Raises:
            KumiteError: A worker process died.
        """
        options.setdefault("buffersize", _BUFFERED_CALLS_PER_WORKER * self.worker_count)
        try:
            yield from super().map(fn, *iterables, **options)
        except BrokenProcessPool:
            raise KumiteError(
                "a worker process died during a game. If the machine ran out of memory, "
                "lower --jobs",
                "host_fault",
            ) from None
