"""The observation delay: a round's current state, and a second state that runs 14 frames behind."""

from typing import Annotated

from kumite_engine.constants import DELAY
from kumite_engine.frame import step
from kumite_engine.jit import inline, kernel
from kumite_engine.playout import copy_state
from kumite_engine.records import Array, MatchupRecord, StateRecord

#: The number of frames between the state that a player observes and the frame that it chooses.
HIDDEN_FRAMES = DELAY - 1
#: A power of two that is greater than `HIDDEN_FRAMES`.
_KEY_BUFFER_FRAMES = 16


class GameRecord:
    """A round in progress. Both states are P1's view, and begin as the round's starting state."""

    #: A ring buffer with P1's and then P2's keys for each of the latest frames.
    key_buffer: Annotated[Array[int], 2 * _KEY_BUFFER_FRAMES]
    current_state: StateRecord
    delayed_state: StateRecord


@inline
def get_frame_keys(game: GameRecord, side: int, frame: int) -> int:
    """Return the keys that `side` held on `frame`, which must be one of the last 16 frames."""
    return game.key_buffer[2 * (frame & _KEY_BUFFER_FRAMES - 1) + side]


@kernel
def advance_game(game: GameRecord, matchup: MatchupRecord, p1_keys: int, p2_keys: int) -> None:
    """Play one frame with these keys, and advance the delayed state with the buffered keys."""
    step(game.current_state, matchup, p1_keys, p2_keys)
    index = 2 * (game.current_state.frame & _KEY_BUFFER_FRAMES - 1)
    game.key_buffer[index], game.key_buffer[index + 1] = p1_keys, p2_keys
    delayed_frame = game.current_state.frame - HIDDEN_FRAMES
    if delayed_frame >= 0:
        step(
            game.delayed_state,
            matchup,
            int(get_frame_keys(game, 0, delayed_frame)),
            int(get_frame_keys(game, 1, delayed_frame)),
        )


@inline
def copy_masked_state(game: GameRecord, side: int, view: StateRecord) -> None:
    """Copy the delayed state into `view` for `side`, with the opponent's input history zeroed."""
    copy_state(game.delayed_state, view)
    view.side = side
    inputs = view.fighters[1 - side].inputs
    inputs.keys = inputs.runs = inputs.end1 = inputs.end2 = inputs.end3 = inputs.end4 = 0
