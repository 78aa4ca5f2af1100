"""The `SceneSource` for a live match, which reads a server's spectator feed."""

import time
from collections import deque

import numpy as np

from kumite_clients.runner.connection import Connection, ServerError
from kumite_clients.viewer.input.key_mapper import KeyMapper
from kumite_clients.viewer.scene import NOTE_DURATION_FRAMES, Scene, format_banner
from kumite_engine.constants import DELAY, ROUND_FRAMES
from kumite_engine.hp import compute_hp_lead
from kumite_engine.results import swap_if
from kumite_engine.state import State
from kumite_protocol.messages import (
    FeedFrame,
    FeedGame,
    FeedGameEnd,
    FeedRoundEnd,
    FeedTarget,
    Goodbye,
)

#: The last frame of a match is shown for this long, unless a spectator presses a key.
_CLOSE_DELAY_SECONDS = 2.5
#: The time limit of one `update_scene`, which a clock that is faster than real time can reach.
_MAX_UPDATE_SECONDS = 0.02


class LiveSource:
    """Builds scenes from the messages of a spectator feed.

    Args:
        connection: A connection that has joined the feed.
        key_mapper: The receiver of key events if a human is playing, or None for a spectator.

    Attributes:
        finished_games: The start and end messages of each game that has ended.
        error: The error that ended the feed before the end of the match, or None.
    """

    def __init__(self, connection: Connection, key_mapper: KeyMapper | None = None) -> None:
        self.status_message = "Waiting for the players…"
        self.finished_games: list[tuple[FeedGame, FeedGameEnd]] = []
        self.error: ServerError | None = None
        self._connection, self._key_mapper = connection, key_mapper
        self._close_time: float | None = None
        self._game: FeedGame | None = None
        self._recent_frames: deque[FeedFrame] = deque(maxlen=DELAY + 1)
        self._round_winners: list[int | None] = []
        self._leads = np.zeros(ROUND_FRAMES, np.int64)
        #: For each side, the frame and the text of its latest note.
        self._notes = [(0, ""), (0, "")]
        self._banner = ""
        self._target_leads: list[int] | None = None

    @property
    def is_match_over(self) -> bool:
        """Whether the server has announced the end of the match."""
        return self._close_time is not None

    @property
    def is_finished(self) -> bool:
        """Whether the feed has failed, or the last frame has been shown for long enough."""
        return self.error is not None or time.monotonic() >= (self._close_time or np.inf)

    def get_help_lines(self) -> list[str]:
        """Return the help for a human player's keys, or for a spectator's."""
        return (
            self._key_mapper.get_help_lines()
            if self._key_mapper
            else ["b boxes  g ghost  n notes  q quit"]
        )

    def handle_key(self, key: str) -> None:
        """Pass `key` to a human player's mapper. A spectator's key closes a finished match."""
        if self._key_mapper:
            self._key_mapper.handle_key(key, time.monotonic())
        elif self.is_match_over:
            self._close_time = time.monotonic()

    def seek_frame(self, frame: int) -> None:
        """Do nothing, because a live match cannot seek."""

    def update_scene(self) -> bool:
        """Handle the messages that have arrived, and return whether there were any."""
        has_changed, deadline = False, time.monotonic() + _MAX_UPDATE_SECONDS
        try:
            while not self.is_match_over and time.monotonic() < deadline:
                if (message := self._connection.poll_message()) is None:
                    break
                self._handle_message(message)
                has_changed = True
        except ServerError as error:
            self.error = error
        return has_changed

    def _handle_message(self, message: object) -> None:
        if isinstance(message, FeedGame):
            self._game, self._round_winners, self._target_leads = message, [], None
            self._recent_frames.clear()
            self.status_message = " v ".join(message.names)
        elif isinstance(message, Goodbye):
            self._close_time = time.monotonic() + _CLOSE_DELAY_SECONDS
        elif self._game is None:
            return
        elif isinstance(message, FeedFrame):
            self._handle_frame(message, self._game)
        elif isinstance(message, FeedTarget):
            self._target_leads = message.target
        elif isinstance(message, FeedRoundEnd):
            winner = message.result.winner
            self._round_winners.append(winner and self._game.sides[winner - 1] + 1)
            self._banner = format_banner(self._game.names, winner, "round")
        elif isinstance(message, FeedGameEnd):
            self.finished_games.append((self._game, message))
            self._banner = self.status_message = format_banner(
                self._game.names, message.result.winner, "game", message.result.faults
            )

    def _handle_frame(self, message: FeedFrame, game: FeedGame) -> None:
        if not self._recent_frames or self._recent_frames[-1].round != message.round:
            self._recent_frames.clear()
            self._leads[:] = 0
            self._notes, self._banner = [(0, ""), (0, "")], ""
        self._recent_frames.append(message)
        state = State(message.state)
        self._leads[message.frame] = compute_hp_lead(state.p1.hp, state.p2.hp, game.hp is not None)
        for side, note in zip(game.sides, message.notes, strict=True):
            if note:
                self._notes[side] = (message.frame, note)
        if self._key_mapper:
            human_side = game.sides[self._key_mapper.seat - 1]
            self._key_mapper.is_facing_right = (state.p1, state.p2)[human_side].facing_right

    def build_scene(self) -> Scene | None:
        """Return the scene of the latest frame, or None before a game's first frame."""
        game, frames = self._game, self._recent_frames
        if game is None or not frames:
            return None
        # The feed orders pairs by seat, and a scene orders them by side.
        oldest_frame, latest_frame, should_swap = frames[0], frames[-1], game.sides[0]
        p1_note, p2_note = (
            text if latest_frame.frame - note_frame < NOTE_DURATION_FRAMES else ""
            for note_frame, text in self._notes
        )
        max_times_ms = [max(frame.answer_ms[index] for frame in frames) for index in (0, 1)]
        has_delayed_state = latest_frame.frame - oldest_frame.frame == DELAY
        return Scene(
            names=swap_if(game.names, should_swap),
            characters=swap_if(game.characters, should_swap),
            max_hp=None if game.hp is None else (game.hp, game.hp),
            state=State(latest_frame.state),
            leads=self._leads[: latest_frame.frame + 1],
            round_count=game.rounds,
            round_number=latest_frame.round,
            round_winners=self._round_winners,
            delayed_state=State(oldest_frame.state) if has_delayed_state else None,
            late_frame_counts=swap_if(latest_frame.late, should_swap),
            notes=(p1_note, p2_note),
            response_times_ms=swap_if((max_times_ms[0], max_times_ms[1]), should_swap),
            banner=self._banner,
            target_leads=self._target_leads,
        )
