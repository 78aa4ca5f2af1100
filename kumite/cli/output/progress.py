"""The progress of a long job, on standard error."""

import logging
import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

logger = logging.getLogger(__name__)

#: Takes the number of completed units, and a message about the latest one.
type ProgressCallback = Callable[[int, str], None]


@contextmanager
def track_progress(unit: str, total: int, completed: int = 0) -> Iterator[ProgressCallback]:
    """Yield a callback that logs one line for each update. A terminal also shows a progress bar.

    Args:
        unit: What is counted, in the plural, such as ``games``.
        total: The number of units in the whole job.
        completed: The number of units that an earlier run completed.
    """
    from rich.console import Console
    from rich.progress import Progress

    progress = Progress(
        console=Console(stderr=True, soft_wrap=True),
        auto_refresh=False,
        speed_estimate_period=math.inf,
        transient=True,
        redirect_stdout=False,
        disable=not (sys.stderr.isatty() and logger.isEnabledFor(logging.INFO)),
    )
    task_id = progress.add_task(unit, total=total, completed=completed)
    progress.advance(task_id, 0)  # The first speed sample marks the start time.

    def update_progress(completed_count: int, message: str) -> None:
        progress.update(task_id, completed=completed_count, refresh=True)
        remaining = timedelta(seconds=progress.tasks[0].time_remaining or 0)
        count = f"{completed_count:,}/{max(total, completed_count):,}"
        logger.info("%s %s, %s left. %s", count, unit, remaining, message)

    with progress:
        yield update_progress
