"""The `SceneSource` for a replay, with pausing, seeking and a variable speed."""

import time
from bisect import bisect_left, bisect_right
from functools import lru_cache
from itertools import accumulate

from kumite_clients.analysis.replay_ranking import compute_hp_leads
from kumite_clients.viewer.scene import NOTE_DURATION_FRAMES, Scene, format_banner
from kumite_engine.constants import DELAY, FPS, PAUSE_FRAMES
from kumite_engine.results import get_winner
from kumite_protocol.replay.model import Replay

_SPEEDS = (0.1, 0.25, 0.5, 1, 2, 4, 8, 16)
#: The number of frames by which each key moves the position.
_SEEK_OFFSETS = {
    "full_stop": 1,
    "comma": -1,
    "right": FPS,
    "left": -FPS,
    "up": 10 * FPS,
    "down": -10 * FPS,
}


class ReplaySource:
    """Plays back `replay`, with a pause on the last frame of each round.

    A *position* is an index into the frames of all rounds, joined in order.
    """

    status_message = "No frame of this game was played"
    is_finished = False

    def __init__(self, replay: Replay) -> None:
        self._replay, self._round_winners = replay, replay.round_winners
        self._get_trace = lru_cache(maxsize=8)(replay.resimulate_round)
        self._round_lengths = [max(len(recording.keys), 1) for recording in replay.rounds] or [1]
        #: The position of each round's first frame, followed by the total number of frames.
        self._round_starts = [0, *accumulate(self._round_lengths)]
        #: In ascending order.
        self._hit_positions = [
            start + frame
            for start, trace in zip(self._round_starts, replay.resimulate_rounds(), strict=False)
            for frame in trace.hits["frame"].tolist()
        ]
        self._position, self._last_position = 0, self._round_starts[-1] - 1
        self._speed_index = _SPEEDS.index(1)
        self._is_paused = False
        #: Playback time that has elapsed but has not been shown. It is negative between rounds.
        self._pending_frames = 0.0
        self._last_update_time: float | None = None

    def _locate_position(self) -> tuple[int, int]:
        """Return the current round's index, and the current frame within that round."""
        round_index = bisect_right(self._round_starts, self._position) - 1
        return round_index, self._position - self._round_starts[round_index]

    def _seek_position(self, position: int) -> None:
        self._position, self._pending_frames = min(max(position, 0), self._last_position), 0.0

    def seek_round(self, round_index: int, frame: int) -> None:
        """Go to `frame` of round `round_index`. Both count from 0, and are clamped to the game."""
        round_index = min(max(round_index, 0), len(self._round_lengths) - 1)
        frame = min(frame, self._round_lengths[round_index] - 1)
        self._seek_position(self._round_starts[round_index] + frame)

    def seek_frame(self, frame: int) -> None:
        """Go to `frame` of the current round."""
        self.seek_round(self._locate_position()[0], frame)

    def get_help_lines(self) -> list[str]:
        """Return the playback status and the help for the keys."""
        mode_text = f"{'paused' if self._is_paused else 'playing'} {_SPEEDS[self._speed_index]:g}x"
        status_text = f"{mode_text:<14}frame {self._locate_position()[1]:<5}"
        return [
            f"{status_text} space pause  , . step  - + speed  h H hit  q quit",
            "←→ 1 s  ↓↑ 10 s  0-9 seek  [ ] round  b boxes  g ghost  n notes",
        ]

    def handle_key(self, key: str) -> None:
        """Apply the playback command of `key`, which is Textual's name for a key."""
        round_index, position = self._locate_position()[0], self._position
        self._is_paused |= key in ("full_stop", "comma", "h", "H")  # These select one exact frame.
        if key == "space":
            self._is_paused = not self._is_paused
            if not self._is_paused and position == self._last_position:
                self._seek_position(0)
        elif key in _SEEK_OFFSETS:
            self._seek_position(position + _SEEK_OFFSETS[key])
        elif key in ("plus", "equals_sign", "minus"):
            speed_index = self._speed_index + (-1 if key == "minus" else 1)
            self._speed_index = min(max(speed_index, 0), len(_SPEEDS) - 1)
        elif key == "h":
            later_positions = self._hit_positions[bisect_right(self._hit_positions, position) :]
            self._seek_position(min(later_positions, default=position))
        elif key == "H":
            earlier_positions = self._hit_positions[: bisect_left(self._hit_positions, position)]
            self._seek_position(max(earlier_positions, default=position))
        elif key in ("left_square_bracket", "right_square_bracket"):
            self.seek_round(round_index + (1 if key.startswith("right") else -1), 0)
        elif key in ("home", "end"):
            self._seek_position(0 if key == "home" else self._last_position)
        elif len(key) == 1 and key in "0123456789":
            self.seek_frame(self._round_lengths[round_index] * int(key) // 10)

    def update_scene(self) -> bool:
        """Advance by the time since the last call, and return whether the position has changed."""
        current_time = time.monotonic()
        elapsed_seconds = current_time - (self._last_update_time or current_time)
        self._last_update_time = current_time
        if self._is_paused:
            return False
        # The limit stops playback from skipping ahead after the process has been suspended.
        self._pending_frames += min(elapsed_seconds, 0.25) * FPS * _SPEEDS[self._speed_index]
        if (frame_count := round(self._pending_frames)) < 1:
            return False
        round_end = self._round_starts[self._locate_position()[0] + 1] - 1
        self._pending_frames -= frame_count
        if self._position < round_end <= self._position + frame_count:
            self._position, self._pending_frames = round_end, -PAUSE_FRAMES
        else:
            self._position = min(self._position + frame_count, self._last_position)
        self._is_paused = self._position == self._last_position
        return True

    def _format_result(self, round_index: int) -> str:
        """Return the banner for the end of round `round_index`, or of the game if it is last."""
        replay, winners = self._replay, self._round_winners
        if round_index + 1 < len(self._round_lengths):
            return format_banner(replay.names, winners[round_index], "round")
        if replay.forfeit is None and len(winners) < replay.planned_rounds:
            return "The game was stopped here"
        winner = get_winner(winners.count(1), winners.count(2))
        return format_banner(replay.names, winner, "game", replay.faults)

    def build_scene(self) -> Scene:
        """Return the scene at the current position."""
        replay, (round_index, frame) = self._replay, self._locate_position()
        trace = self._get_trace(round_index)
        is_last_frame, frame = frame + 1 >= len(trace), min(frame, len(trace) - 1)
        notes, late_frame_counts = ["", ""], (0, 0)
        if replay.rounds:
            recording = replay.rounds[round_index]
            start_index, stop_index = (
                bisect_right(recording.notes, boundary_frame, key=lambda note: note.frame)
                for boundary_frame in (frame - NOTE_DURATION_FRAMES, frame)
            )
            for note in recording.notes[start_index:stop_index]:
                notes[note.side] = note.text
            late_frame_counts = tuple(recording.late_flags[: frame + 1].sum(axis=0).tolist())
        return Scene(
            names=replay.names,
            characters=replay.characters,
            max_hp=replay.hp,
            state=trace.get_state(frame),
            leads=compute_hp_leads(replay, trace),
            round_count=replay.planned_rounds,
            round_number=round_index + 1,
            round_winners=self._round_winners[: round_index + is_last_frame],
            delayed_state=trace.get_state(frame - DELAY) if frame >= DELAY else None,
            late_frame_counts=late_frame_counts,
            notes=(notes[0], notes[1]),
            banner=self._format_result(round_index) if is_last_frame else "",
        )
