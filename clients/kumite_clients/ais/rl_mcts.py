"""The built-in AI ``rl-mcts``."""

import logging
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from types import MappingProxyType
from typing import Annotated

from pydantic import Field, validate_call

from kumite_clients.ais.mirror_mcts import MirrorMcts
from kumite_clients.rl.checkpoint import BUNDLED_TABLE_DIRECTORY, Checkpoint, CheckpointStore
from kumite_clients.rl.model_parameters import ModelParameters
from kumite_clients.rl.move_prior import MovePrior
from kumite_clients.sdk.observation import Observation
from kumite_clients.search.mirrored_mcts import PlayoutConfig
from kumite_clients.search.option_types import (
    Depth,
    Fraction,
    HorizonFrames,
    IterationCount,
    Milliseconds,
    VisitCount,
    Weight,
)
from kumite_engine.actions import GROUND_ACTIONS, Action
from kumite_engine.characters.model import Character
from kumite_engine.errors import KumiteError
from kumite_engine.match import Briefing
from kumite_engine.results import GameResult

logger = logging.getLogger(__name__)

#: MctsAi's search, without any of the thesis's future work. The thesis does not state
#: the values of `suggestions` and `curiosity`.
_THESIS_DEFAULTS = {
    "suggestions": 6,
    "curiosity": 10.0,
    "exploration": 3.0,
    "expand_after": 10,
    "depth": 2,
    "horizon": 60,
    "projectiles": False,
    "adapt": 0.0,
    "informed": 0,
    "energy": 0.0,
}
_LOCK_TIMEOUT_SECONDS = 2.0


def _apply_thesis_defaults[**P](initializer: Callable[P, None]) -> Callable[P, None]:
    """Return `initializer`, wrapped so that ``thesis=True`` selects `_THESIS_DEFAULTS`."""

    @wraps(initializer)
    def initialize_with_defaults(*arguments: P.args, **options: P.kwargs) -> None:
        for name, default_value in _THESIS_DEFAULTS.items() if options.get("thesis") else ():
            options.setdefault(name, default_value)
        initializer(*arguments, **options)

    return initialize_with_defaults


@cache  # Each character is reported once in each process.
def _warn_of_missing_table(character_name: str) -> None:
    logger.warning(
        "rl-mcts has no trained table for %s, so it starts with an empty one. "
        "Use kumite train to create a table",
        character_name,
    )


class RlMcts(MirrorMcts):
    """Mirrored MCTS over the actions that a learned move prior selects.

    This is the player of Vu, "Building a Strong Fighting Game Player" (2016), section 4.2. The
    options that are not listed here have the same meanings as those of `Mcts`.

    Args:
        thesis: Whether to use the thesis's configuration as the defaults of the other options.
        table: A checkpoint file or a directory of them, to use instead of the bundled ones.
        blank: Whether to start with an untrained prior.
        save: Whether to save the prior after each game, to `table` or else to the data directory.
        suggestions: The number of actions that the prior selects for the search.
        curiosity: The constant C of the prior's UCB1.
        network: Whether the prior uses its neural network instead of its table.
        adapt: The fraction of playouts in which the opponent follows the opponent model.
        projectiles: Whether a playout continues past `horizon` while a projectile is in flight.
        informed: The number of random actions among which the prior chooses in a playout.
        energy: The value of one point of energy, in HP.
    """

    untuned = ("thesis", "blank", "save")
    #: The flags that change the defaults of other options, for ``kumite tune``.
    presets = MappingProxyType({"thesis": _THESIS_DEFAULTS})

    @_apply_thesis_defaults
    @validate_call
    def __init__(
        self,
        *,
        iterations: IterationCount | None = None,
        ms: Milliseconds | None = None,
        thesis: bool = False,
        table: Path | None = None,
        blank: bool = False,
        save: bool = False,
        suggestions: Annotated[int, Field(ge=1, le=len(GROUND_ACTIONS))] = 10,
        curiosity: Weight = 8.0,
        exploration: Weight = 14.0,
        expand_after: VisitCount = 10,
        depth: Depth = 1,
        horizon: HorizonFrames = 100,
        network: bool = False,
        adapt: Fraction = 0.6,
        projectiles: bool = True,
        informed: Annotated[int, Field(ge=0, le=100)] = 12,
        energy: Weight = 0.2,
    ) -> None:
        super().__init__(iterations, ms, exploration, expand_after, depth)
        self.playout_config = PlayoutConfig(horizon, projectiles, adapt, informed, energy)
        self.move_prior = MovePrior(suggestions, curiosity, network)
        self._table_path, self._should_start_blank, self._should_save = table, blank, save
        self._checkpoint: Checkpoint | None = None
        if table is not None and not save:
            CheckpointStore(table).require_exists()

    def use_checkpoint(self, checkpoint: Checkpoint) -> None:
        """Load `checkpoint` into the move prior, instead of the one that the options select."""
        self._checkpoint = checkpoint
        checkpoint.parameters.load_into(self.move_prior)

    def game_start(self, game: Briefing) -> None:
        """Load the checkpoint for ``game.character``, unless it is already in use."""
        super().game_start(game)
        if self._checkpoint is None or not self._checkpoint.matches_character(game.character):
            self.use_checkpoint(self._load_checkpoint(game.character))

    def act(self, observation: Observation) -> Action | None:
        """Return the search's action, and train the move prior on the search's values."""
        action = super().act(observation)
        if action is not None:
            self.search.update_prior()
        return action

    def game_end(self, result: GameResult) -> None:
        """With the option `save`, merge this game's updates into the stored checkpoint."""
        if not self._should_save or self._checkpoint is None:
            return
        store, baseline = CheckpointStore(self._table_path or self.folder), self._checkpoint
        with store.acquire_lock(self.game.character, _LOCK_TIMEOUT_SECONDS):
            # Another process may have saved since this one loaded `baseline`.
            stored_checkpoint = store.find_checkpoint(self.game.character) or baseline
            parameters = stored_checkpoint.parameters.merge_updates(
                [ModelParameters.from_prior(self.move_prior)], baseline.parameters
            )
            checkpoint = stored_checkpoint.with_update(
                parameters, self.game.opponent_character, len(result.rounds)
            )
            store.save_checkpoint(checkpoint)
        self.use_checkpoint(checkpoint)

    def _load_checkpoint(self, character: Character) -> Checkpoint:
        """Return the checkpoint that the options select for `character`, or a blank one."""
        if self._should_start_blank:
            return Checkpoint.create_blank(character)
        search_paths = (
            [self.folder, BUNDLED_TABLE_DIRECTORY]
            if self._should_save and not self._table_path
            else [self._table_path or BUNDLED_TABLE_DIRECTORY]
        )
        for path in search_paths:
            if checkpoint := CheckpointStore(path).find_checkpoint(character):
                return checkpoint
        if self._table_path and not self._should_save:
            raise KumiteError(
                f"table={self._table_path} has no table for the moves of {character.name}. "
                "Create one with kumite train, or add save=true to start an empty one",
                "not_found",
            )
        _warn_of_missing_table(character.name)
        return Checkpoint.create_blank(character)
