"""Maps keyboard events to a fighter's `Keys`, whether or not the terminal reports key releases."""

import math
import threading
from collections import deque

from kumite_engine.actions import KEY_SEQUENCES, Action, Keys

#: `kitty_protocol` puts this before the name of a key that has been released.
RELEASE_PREFIX = "release+"

_DIRECTION_BINDINGS = {
    "left": Keys.LEFT,
    "right": Keys.RIGHT,
    "down": Keys.DOWN,
    "up": Keys.UP,
    "a": Keys.LEFT,
    "d": Keys.RIGHT,
    "s": Keys.DOWN,
    "w": Keys.UP,
}
_BUTTON_BINDINGS = {"j": Keys.A, "k": Keys.B, "z": Keys.A, "x": Keys.B}
#: Each of these keys enters the whole key sequence of an action.
_ACTION_BINDINGS = {
    "1": Action.STAND_D_DF_FA,
    "2": Action.STAND_D_DF_FB,
    "3": Action.STAND_F_D_DFA,
    "4": Action.STAND_F_D_DFB,
    "5": Action.STAND_D_DB_BA,
    "6": Action.STAND_D_DB_BB,
    "7": Action.STAND_D_DF_FC,
    "u": Action.THROW_A,
    "i": Action.DASH,
    "o": Action.BACK_STEP,
}
_OPPOSITE_DIRECTIONS = {
    Keys.LEFT: Keys.RIGHT,
    Keys.RIGHT: Keys.LEFT,
    Keys.DOWN: Keys.UP,
    Keys.UP: Keys.DOWN,
}

# Without release events, a held key arrives as one press, a repeat delay, and then rapid repeats.
# The key must count as held during that delay, or the game would read a double tap and dash. The
# delay starts at the default, and is then measured from the events.
_DEFAULT_REPEAT_DELAY_SECONDS = 0.5
_MAX_REPEAT_DELAY_SECONDS = 0.8
_MAX_REPEAT_INTERVAL_SECONDS = 0.12
#: Only the last key of a chord repeats, so keys pressed within this interval stay held together.
_CHORD_INTERVAL_SECONDS = 0.15
#: Up is delayed to wait for left or right, because a jump's direction is fixed on its first frame.
_JUMP_DELAY_SECONDS = 0.04


class KeyMapper:
    """The keyboard state of a human player.

    The viewer's thread calls `handle_key`, and the client's thread calls `poll_keys`. Every
    `timestamp` is in seconds, on one monotonic clock.

    Attributes:
        seat: The player's seat, 1 or 2.
        is_facing_right: The fighter's facing, which decides the directions of an action's keys.
    """

    def __init__(self, seat: int) -> None:
        self.seat, self.is_facing_right = seat, True
        self._lock = threading.Lock()
        self._has_release_events = False
        self._pressed_keys: set[str] = set()
        #: For each direction, the time of its first press and the time until which it is held.
        self._hold_intervals: dict[Keys, tuple[float, float]] = {}
        self._repeat_delay_seconds = _DEFAULT_REPEAT_DELAY_SECONDS
        self._recent_presses: deque[tuple[Keys, float]] = deque(maxlen=3)
        #: The keys for the next frames, which take priority over the held directions.
        self._key_queue: deque[Keys] = deque()

    def get_help_lines(self) -> list[str]:
        """Return the lines that describe the key bindings."""
        stop_hint = "" if self._has_release_events else "  space stop"
        return [
            f"←→↓↑ or WASD move (back guards)  J punch  K kick  U throw  I O dash{stop_hint}",
            "specials: 1 2 ↓↘→  3 4 →↓↘  5 6 ↓↙←  7 super   b boxes  g ghost  q quit",
        ]

    def handle_key(self, key: str, timestamp: float) -> None:
        """Handle a press or a repeat of `key`, or a release if it starts with `RELEASE_PREFIX`."""
        key = key.lower()
        with self._lock:
            if key.startswith(RELEASE_PREFIX):
                self._handle_release(key.removeprefix(RELEASE_PREFIX), timestamp)
            elif key == "space":
                self._hold_intervals.clear()
                self._pressed_keys.clear()
            elif not (self._has_release_events and key in self._pressed_keys):
                self._pressed_keys.add(key)
                self._handle_press(key, timestamp)

    def poll_keys(self, timestamp: float) -> int:
        """Return the keys for the frame at `timestamp`. Call this once for each frame."""
        with self._lock:
            return int(
                self._key_queue.popleft() if self._key_queue else self._get_directions(timestamp)
            )

    def _handle_release(self, key: str, timestamp: float) -> None:
        if not self._has_release_events:
            self._has_release_events = True
            self._hold_intervals = {
                direction: (start_time, math.inf)
                for direction, (start_time, _) in self._hold_intervals.items()
            }
        self._pressed_keys.discard(key)
        if (direction := _DIRECTION_BINDINGS.get(key)) in self._hold_intervals:
            start_time = self._hold_intervals[direction][0]
            # The shortest tap must outlast the jump delay by at least one frame.
            end_time = max(timestamp, start_time + _JUMP_DELAY_SECONDS + 0.02)
            self._hold_intervals[direction] = (start_time, end_time)

    def _handle_press(self, key: str, timestamp: float) -> None:
        if key in _DIRECTION_BINDINGS and self._has_release_events:
            self._hold_intervals[_DIRECTION_BINDINGS[key]] = (timestamp, math.inf)
        elif key in _DIRECTION_BINDINGS:
            self._estimate_hold_interval(_DIRECTION_BINDINGS[key], timestamp)
        elif key in _BUTTON_BINDINGS and not self._key_queue:
            # The second frame releases the button, so that the game detects the next press.
            directions = self._get_directions(timestamp)
            self._key_queue.extend((directions | _BUTTON_BINDINGS[key], directions))
        elif key in _ACTION_BINDINGS and not self._key_queue:
            self._key_queue.extend(KEY_SEQUENCES[_ACTION_BINDINGS[key]][self.is_facing_right])
            if not self._has_release_events:
                self._hold_intervals.clear()

    def _estimate_hold_interval(self, direction: Keys, timestamp: float) -> None:
        """Hold `direction` until its next repeat is due, for a terminal without release events."""
        intervals = self._hold_intervals = {
            held_direction: interval
            for held_direction, interval in self._hold_intervals.items()
            if interval[1] > timestamp and held_direction is not _OPPOSITE_DIRECTIONS[direction]
        }
        is_repeat = self._detect_repeat(direction, timestamp) and direction in intervals
        start_time = intervals[direction][0] if direction in intervals else timestamp
        end_time = timestamp + (
            _MAX_REPEAT_INTERVAL_SECONDS
            if is_repeat or direction is Keys.UP
            else self._repeat_delay_seconds
        )
        for held_direction, (press_time, _) in list(intervals.items()):
            is_chord = abs(press_time - start_time) < _CHORD_INTERVAL_SECONDS
            if is_chord and held_direction is not Keys.UP:
                intervals[held_direction] = (press_time, end_time)
            elif held_direction is not direction and direction is Keys.DOWN:
                del intervals[held_direction]
        intervals[direction] = (start_time, end_time)

    def _detect_repeat(self, direction: Keys, timestamp: float) -> bool:
        """Record a press and return whether it is an automatic repeat. Measure the repeat delay."""
        self._recent_presses.append((direction, timestamp))
        press_times = [press_time for keys, press_time in self._recent_presses if keys is direction]
        if len(press_times) < 2 or press_times[-1] - press_times[-2] > _MAX_REPEAT_INTERVAL_SECONDS:
            return False
        delay_seconds = press_times[1] - press_times[0]
        if _MAX_REPEAT_INTERVAL_SECONDS < delay_seconds < _MAX_REPEAT_DELAY_SECONDS:
            self._repeat_delay_seconds = delay_seconds + 0.05
        return True

    def _get_directions(self, timestamp: float) -> Keys:
        """Return the directions that are held at `timestamp`."""
        return Keys(
            sum(
                direction
                for direction, (start_time, end_time) in self._hold_intervals.items()
                if timestamp < end_time
                and (direction is not Keys.UP or timestamp >= start_time + _JUMP_DELAY_SECONDS)
            )
        )
