"""Wraps an AI that implements pyftg's ``AIInterface`` as a kumite `AI`."""

import inspect
from typing import Any, NoReturn

import pyftg

from kumite_clients.bridges.keys import convert_key
from kumite_clients.bridges.pyftg.frame_converter import convert_state
from kumite_clients.sdk.ai import AI
from kumite_clients.sdk.observation import Observation
from kumite_engine.actions import Keys
from kumite_engine.constants import DEFAULT_HP, MAX_ENERGY
from kumite_engine.match import Briefing
from kumite_engine.results import GameResult, RoundResult, swap_if


class _UnavailableData:
    """A placeholder for sound or screen data, which raises only when an attribute is read.

    Most pyftg AIs store this data without ever using it.
    """

    def __init__(self, data_type: str) -> None:
        self._data_type = data_type

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        raise NotImplementedError(
            f"cannot read {name}: kumite has frame data, but no {self._data_type} data"
        )


_SOUND_DATA, _SCREEN_DATA = _UnavailableData("sound"), _UnavailableData("screen")


class PyftgAIAdapter(AI):
    """The base class of the adapters that `wrap_pyftg_class` creates.

    Args:
        **options: The arguments for `pyftg_class`.
    """

    #: The wrapped subclass of ``AIInterface``.
    pyftg_class: Any

    def __init__(self, **options: Any) -> None:
        self._pyftg_ai = self.pyftg_class(**options)
        if self._pyftg_ai.is_blind():
            raise NotImplementedError(
                "is_blind() returned True, but kumite has frame data and no sound data"
            )

    def game_start(self, game: Briefing) -> None:
        """Initialise the wrapped AI for `game`."""
        self._characters = swap_if((game.character, game.opponent_character), game.side)
        game_data = pyftg.GameData(
            [game.hp or DEFAULT_HP] * 2,
            [MAX_ENERGY] * 2,
            [character.name for character in self._characters],
            list(swap_if((self._pyftg_ai.name(), "opponent"), game.side)),
        )
        self._pyftg_ai.initialize(game_data, game.side == 0)

    def round_start(self, number: int) -> None:
        """Store the round's `number`, which pyftg reports at the end of the round."""
        self._round_number = number

    def act(self, observation: Observation) -> Keys:
        """Pass `observation` to the wrapped AI, and return the keys that it presses."""
        self._pyftg_ai.get_screen_data(_SCREEN_DATA)
        self._pyftg_ai.get_information(
            convert_state(observation.state, self._characters, observation.round),
            observation.control,
        )
        self._pyftg_ai.get_audio_data(_SOUND_DATA)
        self._pyftg_ai.processing()
        return convert_key(self._pyftg_ai.input())

    def round_end(self, result: RoundResult) -> None:
        """Pass `result` to the wrapped AI, with P1's HP first."""
        hp = list(swap_if(result.hp, self.game.side))
        self._pyftg_ai.round_end(pyftg.RoundResult(self._round_number, hp, result.frames))

    def game_end(self, result: GameResult) -> None:
        """End the wrapped AI's game, and close it after the last. pyftg takes no `result`."""
        self._pyftg_ai.game_end()
        if self.game.number == self.game.games:
            self._pyftg_ai.close()


def wrap_pyftg_class(pyftg_class: type) -> type[AI]:
    """Return an `AI` class that plays `pyftg_class`, and has the same name and options."""
    signature = inspect.signature(pyftg_class, eval_str=True)
    namespace = {"pyftg_class": pyftg_class, "__signature__": signature}
    return type(pyftg_class.__name__, (PyftgAIAdapter,), namespace)
