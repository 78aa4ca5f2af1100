"""The layout of the whole screen."""

from dataclasses import replace

import pytest

from harness import CRANE, TIGER
from kumite import load_replay
from kumite_clients.viewer.render.layout import draw_screen
from kumite_clients.viewer.replay_source import ReplaySource
from kumite_clients.viewer.scene import Overlays
from terminal import SAMPLE_REPLAY_PATH


@pytest.mark.parametrize("size", [(60, 18), (80, 24), (81, 25), (200, 20), (61, 90), (400, 110)])
def test_long_names_are_truncated_at_every_size(size):
    replay = load_replay(SAMPLE_REPLAY_PATH)
    replay.names, replay.characters = ("空手" * 60, "x" * 300), (TIGER, CRANE)
    source = ReplaySource(replay)
    for frame in range(0, 3600, 97):
        source.seek_round(1, frame)
        overlays = Overlays(
            should_show_boxes=True, ghost_side=0, help_lines=source.get_help_lines()
        )
        header = draw_screen(*size, source.build_scene(), overlays).get_text(0)
        assert "… TIGER" in header and "ROUND 2" in header


@pytest.mark.parametrize(
    ("width", "late_frame_count", "expected"),
    [
        (120, 3, "response 14.1 ms  late frames 3"),
        (80, 3, "max 14.1 ms  late 3"),
        (80, 3000, "14.1 ms  late 3000"),
        (60, 3000, "late 3000"),
    ],
)
def test_timing_has_longest_labels_that_fit(width, late_frame_count, expected):
    scene = ReplaySource(load_replay(SAMPLE_REPLAY_PATH)).build_scene()
    scene = replace(scene, response_times_ms=(14.1, 0.1), late_frame_counts=(late_frame_count, 0))
    buffer = draw_screen(width, 24, scene, Overlays())
    assert any(expected in buffer.get_text(y) for y in range(buffer.height))
