"""A round in progress, and the delayed view that each player has of it."""

import hashlib
from collections.abc import Iterator

from kumite_engine.constants import DELAY
from kumite_engine.delay import GameRecord, advance_game, copy_masked_state
from kumite_engine.frame import is_round_over
from kumite_engine.jit import kernel
from kumite_engine.match import Match
from kumite_engine.playout import copy_state
from kumite_engine.records import Array, MatchupRecord, StateRecord, allocate_records
from kumite_engine.results import RoundResult, swap_if
from kumite_engine.simulator import Simulator
from kumite_engine.state import State, StateBuffer

_ROUND_OVER_FLAG = 4


@kernel
def _initialize_game(game_array: Array[GameRecord], initial_state: Array[StateRecord]) -> None:
    copy_state(initial_state[0], game_array[0].current_state)
    copy_state(initial_state[0], game_array[0].delayed_state)


@kernel
def _copy_current_state(game_array: Array[GameRecord], target: Array[StateRecord]) -> None:
    copy_state(game_array[0].current_state, target[0])


@kernel
def _advance_frame(
    game_array: Array[GameRecord],
    p1_view: Array[StateRecord],
    p2_view: Array[StateRecord],
    matchup_array: Array[MatchupRecord],
    p1_keys: int,
    p2_keys: int,
    has_hp_limit: bool,
) -> int:
    """Play one frame, and update both views.

    Returns:
        Flags: P1's control in bit 0, P2's control in bit 1, and `_ROUND_OVER_FLAG`.
    """
    game, state = game_array[0], game_array[0].current_state
    advance_game(game, matchup_array[0], p1_keys, p2_keys)
    copy_masked_state(game, 0, p1_view[0])
    copy_masked_state(game, 1, p2_view[0])
    control_flags = state.fighters[0].control | state.fighters[1].control << 1
    return control_flags | (_ROUND_OVER_FLAG if is_round_over(state, has_hp_limit) else 0)


class Round:
    """A round in progress. Its methods take and return values by player (1 or 2), not by side.

    Args:
        number: The round's number, from 1.
        simulator: A simulator with P1's and P2's characters.
        hp: The starting HP, or None in the timed mode.
        first_player_side: The side of player 1, which is 0 for P1 or 1 for P2.

    Attributes:
        frame: The next frame to be played.
        is_over: Whether the round has ended.
        keys: The keys that P1 and P2 have held so far, with one byte for each frame.
    """

    def __init__(
        self, number: int, simulator: Simulator, hp: int | None, first_player_side: int
    ) -> None:
        self.number = number
        self.frame = 0
        self.is_over = False
        self.keys = (bytearray(), bytearray())
        self._hp = hp
        self._first_player_side = first_player_side
        self._flags = 0
        self._state_buffer = StateBuffer(simulator.start(hp or 0))
        self._game_array = allocate_records(GameRecord)
        _initialize_game(self._game_array, self._state_buffer.array)
        self._view_buffers = (StateBuffer(), StateBuffer())
        self._matchup_array = simulator.matchup_array

    @property
    def state(self) -> State:
        """The current state, without delay or masking. It must never be sent to a player."""
        _copy_current_state(self._game_array, self._state_buffer.array)
        return self._state_buffer.read_state()

    def get_view(self, player: int) -> tuple[State | None, bool, bytes]:
        """Return everything that `player` may know.

        Returns:
            The delayed state (None during the first `DELAY` frames), whether the player has control
            now, and the player's own keys on the frames since the delayed state.
        """
        side = (player - 1) ^ self._first_player_side
        state = self._view_buffers[side].read_state() if self.frame >= DELAY else None
        return state, self._flags >> side & 1 == 1, bytes(self.keys[side][1 - DELAY :])

    def advance_frame(self, player1_keys: int, player2_keys: int) -> None:
        """Play one frame, with `player1_keys` for player 1 and `player2_keys` for player 2."""
        p1_keys, p2_keys = swap_if((player1_keys, player2_keys), self._first_player_side)
        self.keys[0].append(p1_keys)
        self.keys[1].append(p2_keys)
        self._flags = _advance_frame(
            self._game_array,
            self._view_buffers[0].array,
            self._view_buffers[1].array,
            self._matchup_array,
            p1_keys,
            p2_keys,
            self._hp is not None,
        )
        self.frame += 1
        self.is_over = self._flags >= _ROUND_OVER_FLAG

    def get_result(self, late_frame_counts: tuple[int, int] = (0, 0)) -> RoundResult:
        """Return the result as of the current frame, with each player's `late_frame_counts`."""
        state = self.state
        hp = swap_if((state.p1.hp, state.p2.hp), self._first_player_side)
        digest = hashlib.sha256(b"".join((*self.keys, state.data))).hexdigest()[:16]
        return RoundResult.from_final_hp(self.frame, hp, self._hp, late_frame_counts, digest)


def iter_rounds(match: Match, game_number: int) -> Iterator[Round]:
    """Yield a new `Round` for each round of the game numbered `game_number` (from 1) of `match`."""
    first_player_side = match.get_side(game_number, player=1)
    simulator = Simulator(*swap_if(match.characters, first_player_side))
    for round_number in range(1, match.rounds + 1):
        yield Round(round_number, simulator, match.hp, first_player_side)
