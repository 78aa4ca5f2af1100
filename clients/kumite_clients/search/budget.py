"""Limits a search by its number of iterations or by its duration."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter

#: A search that starts late stops at least this long before the deadline.
_DEADLINE_MARGIN_SECONDS = 0.002
_FIRST_BATCH_SIZE = 32
_TIMED_BATCH_SECONDS = 0.0002
#: Without a time limit, the duration of a batch only delays the response to Ctrl-C.
_UNTIMED_BATCH_SECONDS = 0.05


@dataclass(frozen=True)
class SearchBudget:
    """The limits of one search, which stops at whichever limit it reaches first.

    Attributes:
        iterations: The maximum number of iterations, or None for no limit.
        ms: The maximum duration in milliseconds, or None for no limit.
        default_seconds: The duration if both limits are None and the deadline allows it. The rest
            of the frame covers sending the keys, and scheduling delays of about 2 ms.
    """

    iterations: int | None = None
    ms: float | None = None
    default_seconds: float = 0.014

    def run_search(self, run_iterations: Callable[[int], None], remaining_seconds: float) -> None:
        """Call `run_iterations` at least once, and then until the budget is exhausted.

        Args:
            run_iterations: Runs the number of iterations that it is given.
            remaining_seconds: The seconds until the frame's deadline.
        """
        if self.ms is not None:
            max_seconds = self.ms / 1000
        elif self.iterations is None:
            max_seconds = min(self.default_seconds, remaining_seconds - _DEADLINE_MARGIN_SECONDS)
        else:
            max_seconds = math.inf
        start_time = perf_counter()
        max_iterations = self.iterations or math.inf
        iteration_count, batch_size = 0, _FIRST_BATCH_SIZE
        while True:
            batch_size = int(min(batch_size, max_iterations - iteration_count))
            run_iterations(batch_size)
            iteration_count += batch_size
            elapsed_seconds = perf_counter() - start_time
            if iteration_count >= max_iterations or elapsed_seconds >= max_seconds:
                return
            # Compiled code cannot read a clock, so each batch is sized from the rate so far.
            batch_seconds = min(
                _TIMED_BATCH_SECONDS if max_seconds < math.inf else _UNTIMED_BATCH_SECONDS,
                max_seconds - elapsed_seconds,
            )
            batch_size = 1 + int(iteration_count / elapsed_seconds * batch_seconds)
