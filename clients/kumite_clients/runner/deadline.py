"""Converts the server's deadlines to the client's clock, and pins the client to a core."""

import math

from kumite_protocol.constants import Clock
from kumite_protocol.messages import ObservationMessage
from kumite_system.cpu_scheduling import (
    get_usable_cores,
    restore_default_scheduling,
    set_cpu_affinity,
)

#: The most that the two clocks are assumed to drift apart between observations.
_MAX_DRIFT_SECONDS = 0.00001
#: An AI is assumed to search once this many of its responses have taken longer than this time.
_SLOW_RESPONSE_COUNT, _SLOW_RESPONSE_SECONDS = 20, 0.002


class DeadlineTracker:
    """Computes the deadline of each observation, and manages the client's CPU affinity.

    With exactly two cores, each client pins itself to one of them. Otherwise the kernel sometimes
    wakes both AIs on the same core, and a fast response spends a fifth of its time migrating
    between cores. On a clock other than ``realtime``, an AI that searches is unpinned again,
    because users run several such matches at once.

    Args:
        clock: The clock of the match.
        seats: The seats that this client holds.
        port: The server's port. It varies the choice of core between matches.
    """

    def __init__(self, clock: Clock, seats: list[int], port: int) -> None:
        self._seat_count = len(seats)
        self._clock_offset_seconds = math.inf
        self._usable_cores = get_usable_cores()
        self._remaining_slow_response_count = math.inf
        if clock is Clock.LOCKSTEP:
            restore_default_scheduling()
        if len(self._usable_cores) == 2 and len(seats) == 1:
            set_cpu_affinity([self._usable_cores[(port + seats[0]) % 2]])
            if clock is not Clock.REALTIME:
                self._remaining_slow_response_count = _SLOW_RESPONSE_COUNT

    def compute_deadline(self, request: ObservationMessage, receive_time: float) -> float:
        """Return the deadline of `request` on the local clock, on which it came at `receive_time`.

        The offset between the clocks is estimated from the message with the lowest latency.
        """
        self._clock_offset_seconds = min(
            self._clock_offset_seconds + _MAX_DRIFT_SECONDS, receive_time - request.sent
        )
        # Two AIs on one connection run in sequence, so the first has half of the frame.
        budget_fraction = min(request.seat / self._seat_count, 1)
        return request.sent + self._clock_offset_seconds + request.budget * budget_fraction

    def record_response_time(self, response_seconds: float) -> None:
        """Count a response that took `response_seconds`. Enough slow responses unpin the client."""
        if response_seconds > _SLOW_RESPONSE_SECONDS:
            self._remaining_slow_response_count -= 1
            if self._remaining_slow_response_count == 0:
                set_cpu_affinity(self._usable_cores)
