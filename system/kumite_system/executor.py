"""The interface through which comparisons, leagues and training play games in parallel."""

from concurrent.futures import Executor


class GameExecutor(Executor):
    """A `concurrent.futures.Executor` that also reports how many calls it can run at once.

    Functions, arguments and results must be picklable. Unlike the standard executors, it does not
    wait for pending calls at the end of a ``with`` block: it kills its workers, because a game can
    take minutes.
    """

    _worker_count: int

    @property
    def worker_count(self) -> int:
        """The number of calls that can run at once. It can change, and is at least 1."""
        return self._worker_count
