"""The experiments of Vu (2016), and ablations of the improvements that it proposes in section 5.3.

Each result is saved as soon as it is known, so an interrupted run can be resumed.
"""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import chain, combinations
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field, ValidationError

from kumite_clients.rl.checkpoint import CharacterFingerprint
from kumite_clients.training.evaluation import SeriesStatistics, play_series
from kumite_clients.training.trainer import TRAINING_OPPONENTS, Trainer
from kumite_engine.errors import KumiteError
from kumite_engine.match import Match, derive_seed
from kumite_protocol.entry.ai_spec import AISpec
from kumite_system.atomic_write import open_atomic
from kumite_system.executor import GameExecutor
from kumite_system.resume import require_same_settings

logger = logging.getLogger(__name__)

#: The iterations for each decision of a search.
DEFAULT_ITERATIONS, HIGH_ITERATIONS = 350, 3000
THESIS_PLAYER, DEFAULT_PLAYER = "rl-mcts:thesis=true", "rl-mcts"
#: The first three pairs are those of section 4.1.2.
MIRRORING_COMPARISONS = (
    ("mirror-mcts", "mcts"),
    ("mcts", "machete"),
    ("mirror-mcts", "machete"),
    # Both of these wait for control, so they differ only in the mirrored search.
    ("mirror-mcts", "mcts:patient=true"),
)
#: The players of table 5.1, or their substitutes.
ROUND_ROBIN_PLAYERS = ("machete", "mcts", "zoner", "dynamic-scripting", "knn", THESIS_PLAYER)
SEARCH_PLAYERS = (THESIS_PLAYER, "mirror-mcts", "mcts")
#: The opponents of each of `ABLATION_PLAYERS`.
BASELINES = ("machete", "mcts", "mirror-mcts")
ABLATION_PLAYERS = (
    THESIS_PLAYER,
    f"{THESIS_PLAYER},blank=true",
    DEFAULT_PLAYER,
    f"{DEFAULT_PLAYER}:blank=true",
    f"{DEFAULT_PLAYER}:network=true",
    f"{DEFAULT_PLAYER}:adapt=0",
    f"{DEFAULT_PLAYER}:projectiles=false",
    f"{DEFAULT_PLAYER}:informed=0",
    f"{DEFAULT_PLAYER}:energy=0",
    # The thesis's search parameters, in place of the tuned ones.
    f"{DEFAULT_PLAYER}:suggestions=6,exploration=3,depth=2,horizon=60",
)


class RoundCounts(NamedTuple):
    """The rounds of each training run, and of each pairing in each experiment."""

    training: int
    mirroring: int
    round_robin: int
    search_budget: int
    ablation: int


FULL_ROUND_COUNTS = RoundCounts(10_000, 60, 120, 120, 300)
QUICK_ROUND_COUNTS = RoundCounts(300, 12, 12, 6, 12)


class Pairing(NamedTuple):
    """One series of rounds. Its values are stored in this order, and determine its seed."""

    player: str
    opponent: str
    round_count: int
    iteration_count: int = DEFAULT_ITERATIONS


class ExperimentSettings(BaseModel, validate_by_name=True, serialize_by_alias=True):
    """The settings that must not change when a run is resumed."""

    characters: tuple[CharacterFingerprint, CharacterFingerprint]
    hp: int | None
    seed: int
    round_counts: RoundCounts = Field(validation_alias="sizes", serialization_alias="sizes")


class ThesisResults(BaseModel, validate_by_name=True, serialize_by_alias=True):
    """The contents of ``results.json``."""

    version: Literal[1] = 1
    settings: ExperimentSettings = Field(validation_alias="terms", serialization_alias="terms")
    #: The learning curves: each trained player's score in each round of training.
    curves: dict[str, list[int]] = {}
    #: The pairings that have been played.
    series: list[tuple[Pairing, SeriesStatistics]] = []


def group_pairings(round_counts: RoundCounts) -> tuple[list[Pairing], ...]:
    """Return the pairings of the four experiments, in the order of the fields of `round_counts`."""
    return (
        [Pairing(*pair, round_counts.mirroring) for pair in MIRRORING_COMPARISONS],
        [Pairing(*pair, round_counts.round_robin) for pair in combinations(ROUND_ROBIN_PLAYERS, 2)],
        [
            Pairing(*pair, round_counts.search_budget, iteration_count)
            for iteration_count in (DEFAULT_ITERATIONS, HIGH_ITERATIONS)
            for pair in combinations(SEARCH_PLAYERS, 2)
        ],
        [
            Pairing(player, baseline, round_counts.ablation)
            for player in ABLATION_PLAYERS
            for baseline in BASELINES
        ],
    )


class ThesisExperiments:
    """Starts the experiments, or resumes those that are stored in `output_directory`.

    Args:
        output_directory: Receives the results, the trained tables and their learning curves.
        match: The settings of each game.
        round_counts: The size of each experiment.

    Attributes:
        pairings: Every distinct pairing of the experiments.
        results: The results so far.

    Raises:
        KumiteError: If the stored results are invalid or have different settings.
    """

    def __init__(self, output_directory: Path, match: Match, round_counts: RoundCounts) -> None:
        self._results_path, self._match = output_directory / "results.json", match
        self.pairings = list(dict.fromkeys(chain(*group_pairings(round_counts))))
        p1, p2 = map(CharacterFingerprint.from_character, match.characters)
        settings = ExperimentSettings(
            characters=(p1, p2), hp=match.hp, seed=match.seed, round_counts=round_counts
        )
        self.results = ThesisResults(settings=settings)
        if self._results_path.exists():
            try:
                self.results = ThesisResults.model_validate_json(self._results_path.read_bytes())
            except ValidationError:
                raise KumiteError(
                    f"{self._results_path} is not a valid results file; use another directory",
                    "invalid_file",
                ) from None
        require_same_settings(
            dict(self.results.settings), dict(settings), output_directory, "use another directory"
        )

    def train_players(self, executor: GameExecutor) -> None:
        """Train the thesis's player and the default player on `executor`, and log the progress."""
        self._results_path.parent.mkdir(parents=True, exist_ok=True)
        self._save_results()
        for player in (THESIS_PLAYER, DEFAULT_PLAYER):
            learner_spec, *opponents = (
                AISpec.parse(name).with_default_budget(DEFAULT_ITERATIONS)
                for name in (player, *TRAINING_OPPONENTS)
            )
            trainer = Trainer(self._get_table_path(player), self._match, learner_spec, opponents)
            log_progress = partial(logger.info, "Training %s: %d rounds. %s", player)
            trainer.run(executor, self.results.settings.round_counts.training, log_progress)
            self.results.curves[player] = trainer.scores
            self._save_results()

    def play_pairings(
        self, executor: GameExecutor, on_progress: Callable[[int, str], None]
    ) -> None:
        """Play each pairing that has no result yet. The players must have been trained.

        Args:
            executor: Plays the games.
            on_progress: Called after each pairing with the number completed and a message.
        """
        for pairing in self.pairings:
            if pairing not in dict(self.results.series):
                statistics = self._play_pairing(executor, pairing)
                self.results.series.append((pairing, statistics))
                self._save_results()
                on_progress(
                    len(self.results.series),
                    f"{pairing.player} against {pairing.opponent}: {statistics}",
                )

    def _get_table_path(self, player: str) -> Path:
        return self._results_path.with_name(
            "thesis.npz" if player.startswith(THESIS_PLAYER) else "default.npz"
        )

    def _play_pairing(self, executor: GameExecutor, pairing: Pairing) -> SeriesStatistics:
        player, opponent = (
            AISpec.parse(name)
            .with_options(
                {"table": self._get_table_path(name)} if name.startswith(DEFAULT_PLAYER) else {}
            )
            .with_default_budget(pairing.iteration_count)
            for name in (pairing.player, pairing.opponent)
        )
        match = replace(self._match, seed=derive_seed(self._match.seed, repr(tuple(pairing))))
        return play_series(executor, (player, opponent), match, pairing.round_count)

    def _save_results(self) -> None:
        with open_atomic(self._results_path) as file:
            file.write(self.results.model_dump_json().encode())
