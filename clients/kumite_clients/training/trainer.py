"""Trains `rl-mcts` against a rotation of opponents, as in section 5.1 of Vu (2016)."""

import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean

from kumite_clients.ais.rl_mcts import RlMcts
from kumite_clients.loader.entry_resolver import create_loader
from kumite_clients.rl.checkpoint import (
    CharacterFingerprint,
    Checkpoint,
    CheckpointStore,
    TrainingConfig,
)
from kumite_clients.rl.model_parameters import ModelParameters
from kumite_clients.training.evaluation import play_rounds, validate_ai_specs
from kumite_clients.training.learning_curve import WINDOW_ROUNDS, write_curve
from kumite_engine.errors import KumiteError
from kumite_engine.match import Match, derive_seed
from kumite_engine.results import swap_if
from kumite_protocol.entry.ai_spec import AISpec
from kumite_system.executor import GameExecutor
from kumite_system.resume import require_same_settings

logger = logging.getLogger(__name__)

#: These substitute for the thesis's Machete, MctsAi, Jay_Bot, Ni1mir4ri and RatioBot. With
#: ``patient=true``, `mcts` is both stronger and faster.
TRAINING_OPPONENTS = ("machete", "mcts:patient=true", "zoner", "dynamic-scripting", "knn")
#: The games of a batch start from the same checkpoint, and their updates are then merged. A batch
#: has at least one game for each worker, so with more workers the result depends on their number.
_MIN_BATCH_GAMES = 20
_CONSECUTIVE_GAMES_PER_OPPONENT = 2


def _create_learner(spec: AISpec) -> RlMcts:
    if not isinstance(learner := create_loader(spec).load()(), RlMcts):
        raise KumiteError(
            f"cannot train {spec}; only rl-mcts can be trained, and not from an archive",
            "invalid_argument",
        )
    return learner


def _play_training_game(
    checkpoint: Checkpoint,
    match: Match,
    learner_spec: AISpec,
    opponents: Sequence[AISpec],
    game_index: int,
) -> tuple[ModelParameters, list[int]]:
    """Play one game from `checkpoint`, and return the learner's update and its round scores."""
    learner, side = _create_learner(learner_spec), game_index % 2
    learner.use_checkpoint(checkpoint)
    opponent = opponents[game_index // _CONSECUTIVE_GAMES_PER_OPPONENT % len(opponents)]
    seed = derive_seed(match.seed, f"training game {game_index}")
    match = replace(match, characters=swap_if(match.characters, side), games=1, seed=seed)
    round_results = play_rounds(swap_if((learner, opponent), side), match)
    update = ModelParameters.from_prior(learner.move_prior, baseline=checkpoint.parameters)
    return update, [result.score[side] for result in round_results]


class Trainer:
    """Starts a training run, or resumes the run that is stored at `output_path`.

    Args:
        output_path: A checkpoint file, or a directory with one checkpoint for each character.
        match: The settings of each game. The learner plays the first character.
        learner_spec: `rl-mcts`, with any options that do not concern its checkpoint.
        opponents: The opponents, which take turns.
        uses_stored_seed: Whether a resumed run keeps its seed even if `match` has another.

    Attributes:
        checkpoint_path: The file that the trainer writes after each batch.

    Raises:
        KumiteError: If an AI is invalid, if the stored run has different settings, or if the
            learning curve would overwrite an unrelated file.
    """

    def __init__(
        self,
        output_path: Path,
        match: Match,
        learner_spec: AISpec,
        opponents: Sequence[AISpec],
        *,
        uses_stored_seed: bool = False,
    ) -> None:
        _create_learner(learner_spec)
        if reserved_options := {"table", "save", "blank"} & learner_spec.options.keys():
            raise KumiteError(
                f"training loads and saves the table itself; remove {min(reserved_options)}= "
                "from the AI's options, and use -o to choose the file",
                "invalid_ai_option",
            )
        validate_ai_specs(opponents)
        self._match, self._learner_spec, self._opponents = match, learner_spec, opponents
        self._unchecked_fields = {"scores", "seed"} if uses_stored_seed else {"scores"}
        fingerprints = list(map(CharacterFingerprint.from_character, match.characters))
        self._config = TrainingConfig(
            player=str(learner_spec),
            opponents=list(map(str, opponents)),
            opponent_moves=fingerprints[1].moves,
            hp=match.hp,
            rounds=match.rounds,
            seed=match.seed,
        )
        self.checkpoint_path = CheckpointStore(output_path).get_path(fingerprints[0])
        self._load_checkpoint()
        for curve_path in map(self.checkpoint_path.with_suffix, (".csv", ".png")):
            if curve_path.exists() and not self.checkpoint_path.exists():
                raise KumiteError(
                    f"the learning curve would overwrite {curve_path}; move that file or change -o",
                    "already_exists",
                )

    @property
    def scores(self) -> list[int]:
        """The learner's score in each round that it has played so far."""
        return self._config.scores

    def _load_checkpoint(self) -> None:
        """Load the stored checkpoint and check its settings, or else create a blank one."""
        character = self._match.characters[0]
        checkpoint = CheckpointStore(self.checkpoint_path).find_checkpoint(character)
        stored_config = (checkpoint and checkpoint.metadata.course) or self._config
        require_same_settings(
            stored_config.model_dump(exclude=self._unchecked_fields),
            self._config.model_dump(exclude=self._unchecked_fields),
            self.checkpoint_path,
            "train in another directory",
        )
        self._checkpoint = checkpoint or Checkpoint.create_blank(character)
        self._config = stored_config

    def run(
        self, executor: GameExecutor, round_count: int, on_progress: Callable[[int, str], None]
    ) -> None:
        """Train in batches, and write the learning curve even if training is interrupted.

        Args:
            executor: Plays the games.
            round_count: The total number of rounds to reach, including those of earlier runs.
            on_progress: Called after each batch with the number of rounds played and a message.
        """
        character = self._match.characters[0]
        with CheckpointStore(self.checkpoint_path).acquire_lock(character):
            self._load_checkpoint()  # Another process may have saved before the lock was held.
            if self.scores:
                logger.info("%s has %d rounds already", self.checkpoint_path, len(self.scores))
            try:
                while len(self.scores) < round_count:
                    self._train_batch(executor, math.ceil(round_count / self._match.rounds))
                    recent_score = fmean(self.scores[-WINDOW_ROUNDS:])
                    on_progress(len(self.scores), f"Recent mean score: {recent_score:.0f}")
            finally:
                if self.scores:
                    write_curve(
                        self.checkpoint_path,
                        self.scores,
                        title=f"{self._learner_spec} on {character.name}",
                    )

    def _train_batch(self, executor: GameExecutor, total_game_count: int) -> None:
        """Play the next batch of games, merge their updates, and save the checkpoint."""
        checkpoint, match = self._checkpoint, replace(self._match, seed=self._config.seed)
        start_index = len(self.scores) // match.rounds
        end_index = start_index + max(_MIN_BATCH_GAMES, executor.worker_count)
        game_results = executor.map(
            partial(_play_training_game, checkpoint, match, self._learner_spec, self._opponents),
            range(start_index, min(end_index, total_game_count)),
        )
        updates, scores_by_game = zip(*game_results, strict=True)
        new_scores = [score for game_scores in scores_by_game for score in game_scores]
        parameters = checkpoint.parameters.merge_updates(updates)
        checkpoint = checkpoint.with_update(parameters, match.characters[1], len(new_scores))
        checkpoint.metadata.course = config = self._config.model_copy(
            update={"scores": self.scores + new_scores}
        )
        checkpoint.save(self.checkpoint_path)
        self._checkpoint, self._config = checkpoint, config
