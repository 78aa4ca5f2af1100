"""The mapping from keyboard events to a fighter's keys."""

from itertools import groupby

import numpy as np

from kumite import Keys
from kumite_clients.viewer.input.key_mapper import KeyMapper


def simulate_key_events(events):
    """Return the (keys, frame count) runs that the (timestamp, key) `events` produce in 2 s."""
    key_mapper, pending_events, frame_keys = KeyMapper(1), sorted(events), []
    for frame in range(120):
        while pending_events and pending_events[0][0] <= frame / 60:
            timestamp, key = pending_events.pop(0)
            key_mapper.handle_key(key, timestamp)
        frame_keys.append(key_mapper.poll_keys(frame / 60))
    return [(Keys(keys), len(list(group))) for keys, group in groupby(frame_keys)]


def create_hold_events(key, start_time, end_time, repeat_delay_seconds=0.45):
    """Return the press and the automatic repeats that a terminal sends while `key` is held."""
    repeat_times = np.arange(start_time + repeat_delay_seconds, end_time, 1 / 30)
    return [(timestamp, key) for timestamp in (start_time, *repeat_times)]


def test_repeating_key_is_one_hold_that_ends_after_last_repeat():
    (held_keys, frame_count), (final_keys, _) = simulate_key_events(
        create_hold_events("right", 0, 1)
    )
    assert (held_keys, final_keys) == (Keys.RIGHT, Keys.NONE) and 60 <= frame_count <= 68


def test_repeat_delay_is_measured_from_events():
    events = [*create_hold_events("left", 0, 0.5, repeat_delay_seconds=0.2), (1.0, "left")]
    keys, frame_count = simulate_key_events(events)[2]
    assert keys == Keys.LEFT and frame_count <= 16


def test_chord_stays_held_while_last_key_repeats():
    runs = simulate_key_events([(0, "left"), *create_hold_events("down", 0.05, 1.5)])
    assert [keys for keys, _ in runs] == [Keys.LEFT, Keys.LEFT | Keys.DOWN, Keys.NONE]
    assert runs[1][1] > 85


def test_jump_includes_direction_pressed_within_jump_delay():
    runs = simulate_key_events([(0, "up"), (0.03, "right")])
    assert next(keys for keys, _ in runs if keys & Keys.UP) & Keys.RIGHT


def test_release_events_separate_taps_and_suppress_repeats():
    tap_events = [(0, "d"), (0.01, "release+d"), (0.15, "d"), (0.3, "release+d")]
    runs = simulate_key_events([*tap_events, *create_hold_events("j", 0.5, 1.5)])
    assert [keys for keys, _ in runs if keys] == [Keys.RIGHT, Keys.RIGHT, Keys.A]
