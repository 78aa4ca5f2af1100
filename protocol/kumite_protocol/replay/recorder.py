"""Records a game as it is played, and saves the replay however the game ends."""

import secrets
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np

from kumite_engine.errors import KumiteError
from kumite_engine.faults import Faults
from kumite_engine.match import Match
from kumite_engine.results import swap_if
from kumite_engine.round import Round
from kumite_protocol.replay.kumite_format import encode_replay
from kumite_protocol.replay.model import Note, RecordedRound, Replay
from kumite_system.atomic_write import open_atomic
from kumite_system.sanitize import make_slug

#: The limit for one game. Even if every note has the maximum length, the replay can be loaded.
MAX_NOTES = 100_000

#: Receives a replay, and a label that is the game's number padded with zeros.
type ReplaySink = Callable[[Replay, str], object]


class DirectorySink:
    """A `ReplaySink` that writes each replay to a new file in `directory`.

    The constructor creates the directory, so that a match fails before it starts rather than after.

    Raises:
        KumiteError: `directory` is not writable.
    """

    def __init__(self, directory: Path) -> None:
        try:
            directory.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=directory).close()
        except OSError as error:
            raise KumiteError(
                f"cannot write replays to {directory}: {error.strerror}", "io_error"
            ) from None
        self._directory = directory

    def __call__(self, replay: Replay, game_label: str) -> None:
        # Names sort by time and game. The random suffix separates simultaneous matches.
        file_name = (
            f"{time.strftime('%Y%m%d-%H%M%S')}-g{game_label}-"
            f"{'-v-'.join(map(make_slug, replay.names))}-{secrets.token_hex(3)}.kumite"
        )
        try:
            self._write_file(replay, file_name)
        except KeyboardInterrupt:  # Ctrl-C must not lose the replay.
            self._write_file(replay, file_name)
            raise

    def _write_file(self, replay: Replay, file_name: str) -> None:
        with open_atomic(self._directory / file_name) as file:
            file.write(encode_replay(replay))


@dataclass
class _RoundBuffer:
    """The recording of a round that may still be in progress."""

    #: The `Round`'s own buffers, which grow as it is played.
    keys: tuple[bytearray, bytearray]
    #: The frame and side of each late answer.
    late_answers: list[tuple[int, int]] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)

    def to_recorded_round(self) -> RecordedRound:
        # Ctrl-C may have arrived after P1's keys were appended and before P2's.
        frame_count = min(map(len, self.keys))
        keys = np.column_stack(
            [np.frombuffer(side_keys[:frame_count], np.uint8) for side_keys in self.keys]
        )
        late_flags = np.zeros(keys.shape, np.bool_)
        for frame, side in self.late_answers:
            # The slice is empty for a frame that was not played.
            late_flags[frame : frame + 1, side] = True
        return RecordedRound(keys, late_flags, {}, self.notes)


class GameRecorder:
    """A context manager that records one game, and passes the replay to `sink` on exit.

    Args:
        match: The match's settings.
        game_number: The game's number, from 1.
        names: The names of players 1 and 2.
        sink: The receiver of the replay. None disables recording.

    Attributes:
        is_enabled: Whether there is a sink.
        faults: The faults of players 1 and 2, which the caller sets before exiting.
    """

    def __init__(
        self, match: Match, game_number: int, names: tuple[str, str], sink: ReplaySink | None
    ) -> None:
        self.is_enabled = sink is not None
        self.faults: Faults = (None, None)
        self._match = match
        self._game_number = game_number
        self._names = names
        self._sink = sink
        self._round_buffers: list[_RoundBuffer] = []
        self._note_count = 0

    def start_round(self, current_round: Round) -> None:
        """Begin recording `current_round`."""
        self._current_round = current_round
        if self.is_enabled:
            self._round_buffers.append(_RoundBuffer(current_round.keys))

    def mark_late(self, player: int) -> None:
        """Record that `player` (1 or 2) did not answer in time for the next frame."""
        if self.is_enabled:
            self._round_buffers[-1].late_answers.append(self._get_frame_and_side(player))

    def add_note(self, player: int, text: str) -> None:
        """Attach `text` from `player` (1 or 2) to the next frame, up to `MAX_NOTES` in a game."""
        if self.is_enabled and self._note_count < MAX_NOTES:
            self._note_count += 1
            self._round_buffers[-1].notes.append(Note(*self._get_frame_and_side(player), text))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._sink is not None:
            game_label = str(self._game_number).zfill(len(str(self._match.games)))
            try:
                replay = self._build_replay()
            except KeyboardInterrupt:  # Ctrl-C must not lose the replay.
                self._sink(self._build_replay(), game_label)
                raise
            self._sink(replay, game_label)

    def _get_frame_and_side(self, player: int) -> tuple[int, int]:
        return self._current_round.frame, self._match.get_side(self._game_number, player)

    def _build_replay(self) -> Replay:
        match, first_player_side = self._match, self._match.get_side(self._game_number, 1)
        replay = Replay(
            swap_if(self._names, first_player_side),
            swap_if(match.characters, first_player_side),
            None if match.hp is None else (match.hp, match.hp),
            match.rounds,
            [buffer.to_recorded_round() for buffer in self._round_buffers],
            swap_if(self.faults, first_player_side),
        )
        for recorded_round, trace in zip(replay.rounds, replay.resimulate_rounds(), strict=True):
            recorded_round.expected_values["hash"] = trace.frames["hash"].astype(np.uint8)
        return replay
