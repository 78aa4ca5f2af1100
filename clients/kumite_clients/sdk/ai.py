"""The base class of every AI."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from random import Random
from typing import ClassVar

import platformdirs

from kumite_clients.sdk.observation import Observation
from kumite_engine.actions import Action, Keys
from kumite_engine.match import Briefing
from kumite_engine.results import GameResult, RoundResult
from kumite_engine.simulator import Simulator
from kumite_protocol.constants import MANIFEST_FILENAME, SAVED_DIRECTORY_NAME
from kumite_protocol.messages import TARGET_STEP_FRAMES

#: What `AI.act` may return.
type Choice = Action | Keys | Sequence[Keys] | None


def get_data_directory(source_path: Path) -> Path:
    """Return the directory for the saved data of the AI in the file `source_path`."""
    source_path = source_path.resolve()
    is_in_entry = source_path.with_name(MANIFEST_FILENAME).is_file()
    return (
        source_path.with_name(SAVED_DIRECTORY_NAME)
        if is_in_entry
        else source_path.with_suffix(".data")
    )


class AI(ABC):
    """The base class of every AI. A subclass must define `act`, and may override the hooks.

    The parameters of the subclass's ``__init__`` are the AI's options. One instance plays every
    game of a match, and `game`, `rng` and `simulator` are set before each call of `game_start`.
    """

    #: The settings of the current game.
    game: Briefing
    #: Seeded from the match's seed, differently for each game and player.
    rng: Random
    #: Simulates the current game's characters.
    simulator: Simulator
    #: The options that ``kumite tune`` varies only if ``--vary`` names them.
    untuned: ClassVar[tuple[str, ...]] = ()
    #: The note and the target leads that the driver has yet to send.
    _note: str | None = None
    _target: list[int] | None = None
    #: The file that the loader imported this AI from.
    _source: Path | None = None

    @abstractmethod
    def act(self, observation: Observation) -> Choice:
        """Choose the input for one frame. kumite calls this on every frame.

        Args:
            observation: The delayed state, and what else the AI knows on this frame.

        Returns:
            An `Action`, the `Keys` for this frame, a sequence of `Keys` with one item for each
            frame, or None. None continues the key sequence that is in progress, and sends no keys
            if there is none.
        """

    def game_start(self, game: Briefing) -> None:  # noqa: B027
        """Prepare for the game whose settings are `game`. This must return within 5 s."""

    def round_start(self, number: int) -> None:  # noqa: B027
        """Prepare for round `number`. Rounds are numbered from 1."""

    def round_end(self, result: RoundResult) -> None:  # noqa: B027
        """Receive a round's `result`. This AI is player 1, so it comes first in each pair."""

    def game_end(self, result: GameResult) -> None:  # noqa: B027
        """Receive a game's `result`, in which ``result.winner`` is 1 if this AI won."""

    def note(self, text: object) -> None:
        """Attach up to 120 characters of `text` to this frame, for the viewer and the replay."""
        self._note = str(text)

    def show_target(self, leads: Iterable[float]) -> None:
        """Make the live viewer draw a target curve behind its graph of the HP lead.

        Args:
            leads: P1's target HP lead for each of a round's 3,600 frames.
        """
        self._target = [
            round(float(target_lead)) for target_lead in list(leads)[::TARGET_STEP_FRAMES]
        ]

    @cached_property
    def folder(self) -> Path:
        """The directory for files that the AI keeps between games. It is created on first access.

        It is ``saved`` in an entry, and ``my_ai.data`` beside a single file ``my_ai.py``. For a
        built-in AI, or a class that has no file, it is in the user's data directory and is named
        after the class.
        """
        ai_class = type(self)
        source_path = self._source or getattr(
            sys.modules.get(ai_class.__module__), "__file__", None
        )
        if source_path is None or (
            not self._source and ai_class.__module__.startswith("kumite_clients.")
        ):
            directory = platformdirs.user_data_path("kumite") / "ais" / ai_class.__name__
        else:
            directory = get_data_directory(Path(source_path))
        directory.mkdir(parents=True, exist_ok=True)
        return directory
