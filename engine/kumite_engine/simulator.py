"""The simulator that AIs call from plain Python."""

import secrets
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from kumite_engine.actions import AIR_ACTIONS, GROUND_ACTIONS, Action, Keys
from kumite_engine.argument_validation import (
    encode_actions,
    encode_frame_keys,
    encode_keys,
    require_integer,
)
from kumite_engine.characters.model import Character
from kumite_engine.constants import DEFAULT_HP, MAX_ENERGY, START_X, START_Y
from kumite_engine.fighter import update_hitbox
from kumite_engine.jit import kernel
from kumite_engine.pickling import RecordOwner
from kumite_engine.playout import RANDOM, copy_state, list_actions, play, press
from kumite_engine.records import (
    NO_ATTACK,
    Array,
    IntArray,
    MatchupRecord,
    StateRecord,
    allocate_records,
    create_int_array,
)
from kumite_engine.rng import RngRecord, create_rng
from kumite_engine.state import State, StateBuffer

_ACTIONS = tuple(Action)


@lru_cache(maxsize=16)
def _build_matchup(p1: Character, p2: Character) -> Any:
    """Return an array of one `MatchupRecord`. The array is cached, so it must not be modified."""
    matchup_array: Any = allocate_records(MatchupRecord)
    for side, character in enumerate((p1, p2)):
        record = matchup_array["characters"][0][side]
        record["width"], record["pivot"] = character.width, character.pivot
        record["start_x"] = START_X[side] + character.start_offsets[side]
        record["moves"] = [tuple(vars(move).values()) for move in character.moves]
        for action_list, actions in zip(
            record["action_lists"], (GROUND_ACTIONS, AIR_ACTIONS), strict=True
        ):
            costs, action_list["actions"][: len(actions)] = zip(
                *sorted((-character.moves[action].start_energy, action) for action in actions),
                strict=True,
            )
            action_list["affordable_counts"] = np.searchsorted(
                costs, np.arange(MAX_ENERGY + 1), "right"
            )
    return matchup_array


@kernel
def _initialize_state(
    zeroed_state: Array[StateRecord], matchup_array: Array[MatchupRecord], hp: int, own_side: int
) -> None:
    state = zeroed_state[0]
    state.frame = -1
    state.side = own_side
    for side in range(2):
        fighter, character = state.fighters[side], matchup_array[0].characters[side]
        fighter.hp = hp
        fighter.x = character.start_x
        fighter.y = START_Y
        fighter.facing_right = 1 - side
        fighter.remaining = 1
        fighter.attack.action = NO_ATTACK
        update_hitbox(fighter, character)


# The kernels below take arrays of one record, which Python passes much faster than records.


@kernel
def _press_keys(
    state_array: Array[StateRecord],
    matchup_array: Array[MatchupRecord],
    own_keys: IntArray,
    opponent_keys: IntArray,
    frame_count: int,
) -> None:
    press(state_array[0], matchup_array[0], own_keys, opponent_keys, frame_count)


@kernel
def _list_actions(
    state_array: Array[StateRecord],
    matchup_array: Array[MatchupRecord],
    side: int,
    action_buffer: IntArray,
) -> int:
    return list_actions(state_array[0], matchup_array[0], side, action_buffer)


@kernel
def _run_playouts(
    root_array: Array[StateRecord],
    scratch_array: Array[StateRecord],
    matchup_array: Array[MatchupRecord],
    own_actions: IntArray,
    opponent_actions: IntArray,
    frame_count: int,
    rng_array: Array[RngRecord],
    damage: IntArray,
) -> None:
    """Run one playout for each pair of items in `damage`, and store the damage dealt and taken.

    The final state of the last playout remains in `scratch_array`.
    """
    root, state = root_array[0], scratch_array[0]
    side = root.side & 1
    for index in range(0, len(damage), 2):
        copy_state(root, state)
        play(state, matchup_array[0], own_actions, opponent_actions, frame_count, rng_array[0])
        damage[index] = root.fighters[1 - side].hp - state.fighters[1 - side].hp
        damage[index + 1] = root.fighters[side].hp - state.fighters[side].hp


class Simulator(RecordOwner):
    """Simulates the game from any state, with the same code as a real game.

    In every method, `mine` is the input of `state.me` and `theirs` is the input of
    `state.opponent`. As in FightingICE, a simulation continues past a knock-out or the end of the
    round. A method raises `KumiteError` for an argument of the wrong type or range.

    Args:
        p1: The character of P1, who starts on the left.
        p2: The character of P2.
        seed: The seed for random actions. None selects a random seed.
    """

    def __init__(self, p1: Character, p2: Character, seed: int | None = None) -> None:
        self.characters = (p1, p2)
        # Each simulator has its own copy, because a user's compiled code may write to it.
        self.matchup_array = allocate_records(MatchupRecord)
        self.matchup_array.data.cast("B")[:] = _build_matchup(p1, p2).data.cast("B")
        self.rng_array = create_rng(secrets.randbits(64) if seed is None else seed)
        self._root_buffer, self._scratch_buffer = StateBuffer(), StateBuffer()
        self._action_buffer = create_int_array(GROUND_ACTIONS)
        self._damage_buffer = create_int_array((0, 0))

    @cached_property
    def matchup(self) -> MatchupRecord:
        """The characters, as the record that compiled code takes."""
        return self.matchup_array[0]

    @cached_property
    def dice(self) -> RngRecord:
        """The random number generator's state, as the record that compiled code takes."""
        return self.rng_array[0]

    def __repr__(self) -> str:
        return f"<Simulator {self.characters[0].name} v {self.characters[1].name}>"

    def start(self, hp: int = DEFAULT_HP, side: int = 0) -> State:
        """Return the initial state of a round with `hp` for each fighter, as `side` views it."""
        require_integer("hp", hp, 0)
        require_integer("side", side, 0, 1)
        buffer = StateBuffer()
        _initialize_state(buffer.array, self.matchup_array, hp, side)
        return buffer.read_state()

    def step(self, state: State, mine: Keys = Keys.NONE, theirs: Keys = Keys.NONE) -> State:
        """Return the state one frame after `state`, with the keys `mine` and `theirs` held."""
        return self._press_keys(
            state, encode_frame_keys("mine", mine), encode_frame_keys("theirs", theirs), 1
        )

    def press(
        self,
        state: State,
        mine: Sequence[int] = (),
        theirs: Sequence[int] = (),
        frames: int | None = None,
    ) -> State:
        """Return the state after two sequences of keys, each with one item for each frame.

        A fighter holds no keys after its sequence ends. `frames` is the number of frames to play,
        and defaults to the length of the longer sequence.
        """
        own_keys, opponent_keys = encode_keys("mine", mine), encode_keys("theirs", theirs)
        if frames is None:
            frames = max(len(own_keys), len(opponent_keys))
        else:
            require_integer("frames", frames, 0)
        return self._press_keys(state, own_keys, opponent_keys, frames)

    def play(
        self,
        state: State,
        mine: Iterable[int] = (),
        theirs: Iterable[int] = (),
        frames: int = 60,
    ) -> State:
        """Return the state after playing two sequences of actions for `frames` frames.

        A fighter starts each action as soon as it can, and skips one that it cannot afford. Once
        its sequence reaches `RANDOM`, the fighter takes random actions.
        """
        self._run_playouts(state, mine, theirs, frames, self._damage_buffer)
        return self._scratch_buffer.read_state()

    def gain(
        self,
        state: State,
        mine: Iterable[int] = (),
        theirs: Iterable[int] = (),
        frames: int = 60,
    ) -> int:
        """Simulate as `play` does, and return the damage dealt minus the damage taken."""
        self._run_playouts(state, mine, theirs, frames, self._damage_buffer)
        damage_dealt, damage_taken = self._damage_buffer.data
        return damage_dealt - damage_taken

    def playouts(
        self,
        state: State,
        count: int,
        mine: Iterable[int] = (),
        theirs: Iterable[int] = (),
        frames: int = 60,
    ) -> NDArray[np.int64]:
        """Run `count` playouts of `frames` frames, with the given actions and then random ones.

        Returns:
            An array of shape ``(count, 2)``, with the damage dealt and taken in each playout.
        """
        require_integer("count", count, 0)
        damage = np.empty((count, 2), np.int64)
        self._run_playouts(state, mine, theirs, frames, cast(IntArray, damage.ravel()), (RANDOM,))
        return damage

    def actions(self, state: State, *, opponent: bool = False) -> list[Action]:
        """Return the actions that `state.me` can afford in its stance, cheapest first.

        If `opponent` is true, return those of `state.opponent`.
        """
        self._root_buffer.load_state(state)
        action_count = _list_actions(
            self._root_buffer.array, self.matchup_array, state.side ^ opponent, self._action_buffer
        )
        return [_ACTIONS[action] for action in self._action_buffer.data[:action_count]]

    def _press_keys(
        self, state: State, own_keys: IntArray, opponent_keys: IntArray, frame_count: int
    ) -> State:
        self._scratch_buffer.load_state(state)
        _press_keys(
            self._scratch_buffer.array, self.matchup_array, own_keys, opponent_keys, frame_count
        )
        return self._scratch_buffer.read_state()

    def _run_playouts(
        self,
        state: State,
        own_actions: Iterable[int],
        opponent_actions: Iterable[int],
        frame_count: int,
        damage: IntArray,
        suffix: tuple[int, ...] = (),
    ) -> None:
        """Validate the arguments, append `suffix` to both sequences, and fill `damage`."""
        require_integer("frames", frame_count, 0)
        self._root_buffer.load_state(state)
        _run_playouts(
            self._root_buffer.array,
            self._scratch_buffer.array,
            self.matchup_array,
            encode_actions("mine", own_actions, suffix),
            encode_actions("theirs", opponent_actions, suffix),
            frame_count,
            self.rng_array,
            damage,
        )
