"""Calls an AI's hooks, and converts what `AI.act` returns into the keys of each frame.

Socket clients, in-process matches and the environments' Python opponents all use this driver.
"""

from collections import deque
from functools import cache
from random import Random
from typing import Any

from kumite_clients.sdk.action_keys import IS_FACING_DEPENDENT, encode_action, unpack_key_queue
from kumite_clients.sdk.ai import AI, Choice
from kumite_clients.sdk.observation import Observation
from kumite_engine.actions import ALL_KEYS, Action, Keys
from kumite_engine.match import Briefing
from kumite_engine.results import GameResult, RoundResult, swap_if
from kumite_engine.simulator import Simulator
from kumite_engine.state import State
from kumite_protocol.messages import MAX_NOTE_LENGTH
from kumite_system.sanitize import escape_control_characters


class AIDriver:
    """Runs `ai`, and queues the keys of a choice that lasts several frames."""

    def __init__(self, ai: AI) -> None:
        self.ai = ai
        self._round_number = 0
        self._pending_keys: deque[int] = deque()
        #: The choice that `_pending_keys` belong to.
        self._active_choice: Choice = None
        #: Whether `_active_choice` is an unpickled list or tuple, which has lost its identity.
        self._is_sequence_copied = False

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._is_sequence_copied = isinstance(self._active_choice, list | tuple)

    def game_start(self, game: Briefing) -> None:
        """Set the AI's `game`, `rng` and `simulator` for `game`, and call its `game_start`."""
        rng = Random(game.seed)
        characters = swap_if((game.character, game.opponent_character), game.side)
        self._simulator = Simulator(*characters, rng.getrandbits(64))
        self._initial_state = self._simulator.start(game.hp or 0, game.side)
        self.ai.game, self.ai.rng, self.ai.simulator = game, rng, self._simulator
        self.ai.game_start(game)

    def round_start(self, round_number: int) -> None:
        """Discard the pending keys, and call the AI's `round_start` with `round_number`."""
        self._round_number = round_number
        self._pending_keys.clear()
        self.ai.round_start(round_number)

    def round_end(self, result: RoundResult) -> None:
        """Call the AI's `round_end` with `result`, in which the AI is player 1."""
        self.ai.round_end(result)

    def game_end(self, result: GameResult) -> None:
        """Call the AI's `game_end` with `result`, in which the AI is player 1."""
        self.ai.game_end(result)

    def choose_keys(
        self, frame: int, state: State | None, has_control: bool, keys: bytes, deadline: float
    ) -> int:
        """Call the AI's `act`, and return the keys to press on `frame`.

        Args:
            frame: The frame for which keys are chosen.
            state: The delayed state, or None in the first frames of a round.
            has_control: Whether the AI's fighter has control now.
            keys: The AI's own keys on each frame since `state`.
            deadline: The value of `time.perf_counter` at which the keys are late.

        Raises:
            TypeError: If `act` returns a value that is not a `Choice`.
        """
        pending_keys = self._pending_keys
        is_busy = len(pending_keys) > 0
        observation = Observation(
            self._round_number,
            frame,
            state,
            has_control,
            keys,
            is_busy,
            deadline,
            self._initial_state,
            self._simulator,
        )
        choice = self.ai.act(observation)
        if self._is_sequence_copied and choice is not None:
            self._is_sequence_copied = False
            if choice == self._active_choice:
                self._active_choice = choice
        # Returning the active choice again continues it. Any other choice replaces it.
        if choice is not None and not (is_busy and choice is self._active_choice):
            pending_keys.clear()
            pending_keys.extend(_encode_choice(choice, observation, keys[-1] if keys else 0))
            self._active_choice = choice
        return pending_keys.popleft() if pending_keys else 0

    def pop_note(self) -> str | None:
        """Return and clear the AI's note, escaped and truncated, or return None if it has none."""
        note, self.ai._note = self.ai._note, None
        return note and escape_control_characters(note[:MAX_NOTE_LENGTH])[:MAX_NOTE_LENGTH]

    def pop_target(self) -> list[int] | None:
        """Return and clear the HP leads that the AI passed to `show_target`, if any."""
        target_leads, self.ai._target = self.ai._target, None
        return target_leads


@cache
def _get_action_keys(action: Action, is_facing_right: bool, held_keys: int) -> bytes:
    """Return the result of `encode_action` as bytes. A cache hit is faster than a kernel call."""
    return unpack_key_queue(encode_action(int(action), int(is_facing_right), held_keys))


def _encode_choice(choice: Choice, observation: Observation, held_keys: int) -> bytes:
    """Return the keys of each frame of `choice`. `held_keys` are those of the previous frame."""
    if isinstance(choice, Action):
        # The delayed facing would be wrong for a fighter that has just turned.
        is_facing_right = not IS_FACING_DEPENDENT[choice] or observation.predict().me.facing_right
        return _get_action_keys(choice, is_facing_right, held_keys)
    key_sequence = choice if isinstance(choice, list | tuple) else (choice,)
    if all(isinstance(keys, Keys) and keys <= ALL_KEYS for keys in key_sequence):
        return bytes(key_sequence)
    raise TypeError(f"act must return an Action, Keys, a list of Keys or None, not {choice!r:.80}")
