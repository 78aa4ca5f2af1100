"""The deadline of each frame under each clock."""

from time import perf_counter

from kumite_engine.constants import FPS
from kumite_protocol.constants import Clock

_FRAME_SECONDS = 1 / FPS
# If the server itself is delayed, it catches up over the following frames. Shortening one frame by
# the whole delay would make the players late through no fault of their own.
_MIN_FRAME_SECONDS = 0.016


class FrameSchedule:
    """The deadlines of one round, which starts when this object is created.

    Args:
        clock: The clock of the match.
        grace_seconds: The time by which an answer may exceed its budget without being late.
        conceals_timing: Whether the server must behave independently of when a player answers.
            Every frame then also lasts for its grace period. Only the realtime clock supports this.
    """

    def __init__(
        self, clock: Clock, grace_seconds: float = 0.0, *, conceals_timing: bool = False
    ) -> None:
        self.conceals_timing = conceals_timing and clock is Clock.REALTIME
        #: The time that every frame waits after its budget.
        self.padding_seconds = grace_seconds if self.conceals_timing else 0.0
        #: The further time that a frame waits only if an answer is still missing.
        self.extension_seconds = grace_seconds - self.padding_seconds
        #: Whether a frame ends as soon as both players have answered.
        self.ends_on_reply = clock is not Clock.REALTIME
        #: Whether a frame waits for its answers even after its budget has run out.
        self.waits_past_deadline = clock is Clock.LOCKSTEP
        #: The value of `perf_counter` at the start of the round.
        self.started_at = perf_counter()

    def get_budget(self, frame: int, current_time: float) -> float:
        """Return the seconds that the players have for `frame`, which starts at `current_time`."""
        if self.ends_on_reply:
            return _FRAME_SECONDS
        deadline = self.started_at + (frame + 1) * _FRAME_SECONDS + frame * self.padding_seconds
        return max(deadline - current_time, _MIN_FRAME_SECONDS)
