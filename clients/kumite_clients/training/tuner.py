"""Searches for an AI's best options with Optuna's tree-structured Parzen estimator (TPE)."""

import logging
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

import optuna
from optuna.storages import JournalStorage
from optuna.storages.journal import JournalFileBackend
from pydantic import BaseModel, Field

from kumite_clients.loader.entry_resolver import create_loader
from kumite_clients.rl.checkpoint import CharacterFingerprint
from kumite_clients.training.evaluation import SeriesStatistics, play_series, validate_ai_specs
from kumite_clients.training.search_space import create_search_space
from kumite_engine.errors import KumiteError
from kumite_engine.match import Match, derive_seed
from kumite_protocol.entry.ai_spec import AISpec
from kumite_system.resume import require_same_settings

logger = logging.getLogger(__name__)

#: Selecting the best trial biases its score upwards, so the final evaluation plays it again, with
#: this many times a trial's rounds.
_EVALUATION_ROUND_FACTOR = 4
#: If this many trials fail before any succeeds, the cause is not the options, and tuning stops.
_MAX_INITIAL_FAILURES = 5
#: The user attribute in which a study stores its settings.
_SETTINGS_ATTRIBUTE = "terms"


class TuningResult(BaseModel, serialize_by_alias=True):
    """The final evaluation of a study. The aliases are the keys in ``--json``."""

    trial_count: int = Field(serialization_alias="trials")
    #: The AI's name, with the options of the best trial.
    best_spec: str = Field(serialization_alias="best")
    #: The results of the original and of the best options, by opponent, on seeds that no trial had.
    original_statistics: dict[str, SeriesStatistics] = Field(serialization_alias="as_given")
    tuned_statistics: dict[str, SeriesStatistics] = Field(serialization_alias="tuned")


class Tuner:
    """Maximises an AI's mean score against a set of opponents.

    Args:
        spec: The AI to tune.
        vary_specs: The options to vary, as `create_search_space` takes them.
        opponents: The opponents of each trial.
        match: The settings of each game.
        round_count: The number of rounds that a trial plays against each opponent.
        study_path: The Optuna journal to create or resume, or None to keep the study in memory.

    Raises:
        KumiteError: If an argument is invalid, or if the stored study has different settings.
    """

    def __init__(
        self,
        spec: AISpec,
        vary_specs: Sequence[str],
        opponents: Sequence[AISpec],
        match: Match,
        round_count: int,
        study_path: Path | None,
    ) -> None:
        self._spec, self._opponents = spec, opponents
        self._match, self._round_count = match, round_count
        self._search_space = create_search_space(create_loader(spec), vary_specs)
        logger.debug("Search space: %s", self._search_space)
        validate_ai_specs(opponents)
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        self._study = _open_study(study_path)
        # A study stores only the values, so their order is part of the file format.
        settings = {
            "the AI": str(spec),
            "--vary": repr(self._search_space),
            "--against": list(map(str, opponents)),
            "the hash of each character's moves": [
                CharacterFingerprint.from_character(character).moves
                for character in match.characters
            ],
            "--hp": match.hp,
            "--rounds": match.rounds,
            "--each": round_count,
        }
        stored_values = self._study.user_attrs.get(_SETTINGS_ATTRIBUTE, settings.values())
        require_same_settings(
            dict(zip(settings, stored_values, strict=False)),
            settings,
            study_path,
            "give --study a new file",
        )
        self._study.set_user_attr(_SETTINGS_ATTRIBUTE, list(settings.values()))

    @property
    def completed_trial_count(self) -> int:
        """The number of completed trials, including those of earlier runs."""
        return len(self._study.get_trials(False, [optuna.trial.TrialState.COMPLETE]))

    def run(
        self, executor: Executor, trial_count: int, on_progress: Callable[[int, str], None]
    ) -> None:
        """Run trials. A trial in which an AI crashes or times out scores 0.

        Args:
            executor: Plays the games.
            trial_count: The total number of trials to reach, including those of earlier runs.
            on_progress: Called after each trial with the number of completed trials and a message.
        """
        failure_count = 0
        for trial_index in range(self.completed_trial_count, trial_count):
            seed = derive_seed(self._match.seed, f"trial {trial_index}")
            self._study.sampler = optuna.samplers.TPESampler(seed=seed % 2**32)
            trial = self._study.ask(self._search_space)
            spec = self._create_spec(trial.params)
            try:
                statistics = self._play_opponents(executor, spec, seed, self._round_count)
                score = fmean(series.mean_score for series in statistics.values())
            except KumiteError as error:  # After a crash, the worker has printed the traceback.
                failure_count, score = failure_count + 1, 0.0
                if error.code != "ai_failed" or (
                    failure_count == trial_index + 1 == min(trial_count, _MAX_INITIAL_FAILURES)
                ):
                    raise
            self._study.tell(trial, score)
            on_progress(trial_index + 1, f"Score {score:.0f}: {spec}")

    def evaluate_best_trial(self, executor: Executor) -> TuningResult:
        """Play the original and the best options on new seeds, and return their results."""
        logger.info("Evaluating the best trial on new seeds")
        best_spec = self._create_spec(self._study.best_params)
        seed = derive_seed(self._match.seed, "retrial")
        round_count = _EVALUATION_ROUND_FACTOR * self._round_count
        return TuningResult(
            trial_count=self.completed_trial_count,
            best_spec=str(best_spec),
            original_statistics=self._play_opponents(executor, self._spec, seed, round_count),
            tuned_statistics=self._play_opponents(executor, best_spec, seed, round_count),
        )

    def _create_spec(self, option_values: dict[str, Any]) -> AISpec:
        """Return the AI with `option_values`, whose floats are rounded to 4 significant digits."""
        return self._spec.with_options(
            {
                name: f"{option_value:.4g}" if isinstance(option_value, float) else option_value
                for name, option_value in option_values.items()
            }
        )

    def _play_opponents(
        self, executor: Executor, spec: AISpec, seed: int, round_count: int
    ) -> dict[str, SeriesStatistics]:
        return {
            str(opponent): play_series(
                executor, (spec, opponent), replace(self._match, seed=seed), round_count
            )
            for opponent in self._opponents
        }


def _open_study(study_path: Path | None) -> optuna.Study:
    try:
        if study_path is not None and study_path.exists() and study_path.stat().st_size:
            with study_path.open("r+b") as file:
                if not file.readline(1000).startswith(b'{"op_code":'):
                    raise ValueError("its first line is not a journal record")
                # Remove an incomplete last line, which a power failure can leave.
                file.seek(0)
                file.truncate(file.read().rfind(b"\n") + 1)
        storage = JournalStorage(JournalFileBackend(str(study_path))) if study_path else None
        return optuna.create_study(
            storage=storage, study_name="kumite", direction="maximize", load_if_exists=True
        )
    except (ValueError, KeyError) as error:
        raise KumiteError(
            f"{study_path} is not a valid Optuna journal: {error}; give --study another file",
            "invalid_file",
        ) from None
