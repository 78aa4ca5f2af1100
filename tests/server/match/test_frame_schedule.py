"""Frame deadlines under the realtime clock."""

import pytest

from kumite_protocol.constants import Clock
from kumite_server.match import frame_schedule
from kumite_server.match.frame_schedule import FrameSchedule


def test_realtime_schedule_recovers_from_stall_without_short_frames(monkeypatch):
    monkeypatch.setattr(frame_schedule, "perf_counter", lambda: 100.0)
    schedule, current_time = FrameSchedule(Clock.REALTIME), 100.0
    for frame in range(3600):
        budget_seconds = schedule.get_budget(frame, current_time)
        assert budget_seconds >= 0.016
        current_time += budget_seconds + (0.25 if frame == 1000 else 0.0002)
    assert current_time == pytest.approx(160.0002)


@pytest.mark.parametrize(
    ("clock", "conceals_timing", "expected_seconds"),
    [
        (Clock.REALTIME, True, (0.001, 0)),
        (Clock.REALTIME, False, (0, 0.001)),
        (Clock.FAST, True, (0, 0.001)),
    ],
)
def test_grace_pads_every_frame_only_if_timing_is_concealed(
    clock, conceals_timing, expected_seconds
):
    schedule = FrameSchedule(clock, 0.001, conceals_timing=conceals_timing)
    assert (schedule.padding_seconds, schedule.extension_seconds) == expected_seconds
