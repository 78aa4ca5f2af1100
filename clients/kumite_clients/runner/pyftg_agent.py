"""Wraps a kumite AI as a pyftg ``AIInterface``, so that it can play on a FightingICE 7 server."""

from dataclasses import replace
from pathlib import Path
from time import perf_counter
from typing import Any

from pyftg import AIInterface, Key

from kumite_clients.bridges.keys import KEY_BITS_BY_FIELD
from kumite_clients.bridges.pyftg.frame_converter import StateReader
from kumite_clients.runner.in_process import PlayerSource, build_player
from kumite_clients.sdk.driver import AIDriver
from kumite_engine.characters.registry import find_character
from kumite_engine.constants import DELAY, FPS
from kumite_engine.errors import KumiteError
from kumite_engine.match import Match
from kumite_engine.results import RoundResult, compute_score, decide_game, swap_if


class PyftgAgent(AIInterface):  # type: ignore[misc]
    """A kumite AI behind pyftg's interface, which fixes the names of the public methods.

    Args:
        player: The AI, in any form that `kumite.play` accepts.
        characters: The directory with the server's move tables, unless they have been imported.

    Attributes:
        round_results: The finished rounds of the current game, with this AI as player 1.
    """

    def __init__(self, player: PlayerSource, characters: Path | str | None = None) -> None:
        self._name, ai = build_player(player)
        self._driver, self._character_directory = AIDriver(ai), characters
        self._frame_data: Any = None
        self._keys = 0
        self.round_results: list[RoundResult] = []

    def name(self) -> str:
        """Return the AI's name."""
        return self._name

    def is_blind(self) -> bool:
        """Return False, because the AI needs frame data."""
        return False

    def initialize(self, game_data: Any, player_number: bool) -> None:
        """Prepare for the game that `game_data` describes. `player_number` is True for P1."""
        p1, p2 = (
            find_character(name, self._character_directory) for name in game_data.character_names
        )
        self._side, self._characters = int(not player_number), (p1, p2)
        self._max_hps, self._has_started = game_data.max_hps, False
        self._state_reader, self._round_number, self.round_results = StateReader((p1, p2)), 0, []

    def _ensure_game_started(self, hp_values: list[int]) -> None:
        """Call the AI's `game_start` once, when the game's first `hp_values` show its mode.

        The server sends ``max_hps`` in both modes. Without ``--limithp``, HP is never above 0.
        """
        if not self._has_started:
            self._has_started = True
            self._hp_limit = self._max_hps[self._side] if max(hp_values) > 0 else None
            self._driver.game_start(
                Match(self._characters, self._hp_limit).create_briefing(1, self._side + 1)
            )

    def get_information(self, frame_data: Any, is_control: bool) -> None:
        """Store the delayed `frame_data`, and whether the fighter has control, for `processing`."""
        self._frame_data, self._has_control = frame_data, is_control
        self._deadline = perf_counter() + 1 / FPS

    def processing(self) -> None:
        """Run the AI on the stored frame, and keep its keys for `input`.

        Raises:
            KumiteError: If the server withholds the fighters' positions.
        """
        frame_data, self._keys = self._frame_data, 0
        if frame_data is None or frame_data.empty_flag:  # Frames between rounds are empty too.
            return
        p1_data = frame_data.get_character(True)
        if p1_data is None or p1_data.graphic_size_x == 0:
            raise KumiteError(
                "the server does not send the fighters' positions, and kumite's AIs cannot play "
                "from sound alone",
                "unsupported",
            )
        self._ensure_game_started([fighter.hp for fighter in frame_data.character_data])
        simulator = self._driver.ai.simulator
        if frame_data.current_round != self._round_number:
            self._round_number, self._sent_keys = frame_data.current_round, bytearray(DELAY)
            # Only the key history of this state is used.
            self._history_state = simulator.start(side=self._side)
            self._driver.round_start(self._round_number)

        # The server does not report which keys it used. Missed frames are assumed to repeat the
        # last keys that were sent.
        delayed_frame, sent_keys = frame_data.current_frame_number, self._sent_keys
        frame = delayed_frame + DELAY
        sent_keys[frame:] = sent_keys[-1:] * (frame - len(sent_keys))
        self._history_state = simulator.press(
            self._history_state, sent_keys[self._history_state.frame + 1 : delayed_frame + 1]
        )
        state = self._state_reader.read_state(frame_data, self._side, self._history_state)
        self._keys = self._driver.choose_keys(
            frame, state, self._has_control, bytes(sent_keys[delayed_frame + 1 :]), self._deadline
        )
        sent_keys.append(self._keys)

    def input(self) -> Any:
        """Return the keys that `processing` chose, as a pyftg ``Key``."""
        return Key(**{field: self._keys & bit != 0 for field, bit in KEY_BITS_BY_FIELD.items()})

    def round_end(self, round_result: Any) -> None:
        """Convert pyftg's `round_result`, record it and pass it to the AI."""
        self._ensure_game_started(round_result.remaining_hps)
        hp: tuple[int, int] = swap_if(tuple(round_result.remaining_hps), self._side)
        result = RoundResult.from_final_hp(round_result.elapsed_frame, hp, self._hp_limit)
        if self._hp_limit is not None:  # ``--limithp`` can give the sides different HP.
            damage = (self._max_hps[1 - self._side] - result.hp[1], self._hp_limit - result.hp[0])
            result = replace(result, score=compute_score(damage))
        self.round_results.append(result)
        self._driver.round_end(result)

    def game_end(self) -> None:
        """Pass the game's result to the AI."""
        self._driver.game_end(decide_game(self.round_results))

    def get_non_delay_frame_data(self, frame_data: Any) -> None:
        """Ignore `frame_data`, because a kumite AI observes only the delayed state."""

    def get_screen_data(self, screen_data: Any) -> None:
        """Ignore `screen_data`."""

    def get_audio_data(self, audio_data: Any) -> None:
        """Ignore `audio_data`."""

    def close(self) -> None:
        """Do nothing, because the agent holds no resources."""
