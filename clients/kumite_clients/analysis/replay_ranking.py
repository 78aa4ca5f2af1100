"""Measures the features of a replay that may interest a spectator, and ranks replays by them."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kumite_engine.actions import Outcome
from kumite_engine.constants import COMBO_FRAMES, FPS
from kumite_engine.errors import KumiteError, format_error
from kumite_engine.hp import compute_hp_lead
from kumite_engine.resimulation import RoundTrace
from kumite_protocol.replay.model import Replay

logger = logging.getLogger(__name__)


class ReplayFeatures(NamedTuple):
    """The features of a replay. Each is a mean over the rounds.

    The field names are public: they are the names that ``--prefer`` takes, and ``--json`` keys.

    Attributes:
        closeness: The fraction of frames on which the HP lead was at most 30.
        lead_changes: The number of times that a lead of more than 10 HP changed sides.
        comeback: The largest HP deficit of the round's winner.
        combos: The number of sequences of three or more unblocked hits.
        specials: The number of unblocked hits with moves that cost 20 energy or more.
        pace: The damage per second.
    """

    closeness: float
    lead_changes: float
    comeback: float
    combos: float
    specials: float
    pace: float


class RankedReplay(NamedTuple):
    """A replay file, with its `score` from `score_replays`."""

    path: Path
    score: float
    features: ReplayFeatures


_MAX_CLOSE_LEAD, _MAX_IGNORED_LEAD = 30, 10
_MIN_COMBO_HITS, _MIN_SPECIAL_ENERGY = 3, 20
#: The floor on each standard deviation. Smaller differences are noise, which would otherwise be
#: magnified in a set of similar replays.
_MIN_STANDARD_DEVIATIONS = ReplayFeatures(
    closeness=0.1, lead_changes=1, comeback=20, combos=3, specials=3, pace=4
)
_MAX_WEIGHT = 1_000_000


def compute_hp_leads(replay: Replay, trace: RoundTrace) -> NDArray[np.int64]:
    """Return P1's HP lead after each frame of `trace`, which is a round of `replay`."""
    hp: NDArray[np.int64] = trace.fighters["hp"].astype(np.int64)
    return compute_hp_lead(hp[:, 0], hp[:, 1], replay.hp is not None)


def find_action_starts(trace: RoundTrace) -> NDArray[np.bool_]:
    """Return whether a fighter started a new action, indexed by frame and then by side."""
    return np.asarray(np.diff(trace.fighters["action"], axis=0, prepend=0) != 0)


def compute_features(replay: Replay) -> ReplayFeatures | None:
    """Return the features of `replay`, or None if it has no frames."""
    round_features = [
        _compute_round_features(replay, trace) for trace in replay.resimulate_rounds() if len(trace)
    ]
    return (
        ReplayFeatures(*np.mean(round_features, axis=0).round(3).tolist())
        if round_features
        else None
    )


def _compute_round_features(replay: Replay, trace: RoundTrace) -> ReplayFeatures:
    leads, hits = compute_hp_leads(replay, trace), trace.hits[trace.hits["outcome"] == Outcome.HIT]
    lead_signs = np.sign(leads[np.abs(leads) > _MAX_IGNORED_LEAD])
    # A combo ends after a pause, or when the other fighter hits.
    is_combo_end = (np.diff(hits["frame"]) > COMBO_FRAMES) | (np.diff(hits["side"]) != 0)
    combo_lengths = np.diff(np.r_[0, is_combo_end.nonzero()[0] + 1, len(hits)])
    energy_costs = np.array(
        [[-move.start_energy for move in character.moves] for character in replay.characters]
    )[hits["side"], hits["action"]]
    return ReplayFeatures(
        closeness=float(np.mean(np.abs(leads) <= _MAX_CLOSE_LEAD)),
        lead_changes=float(np.count_nonzero(np.diff(lead_signs))),
        comeback=float((-np.sign(leads[-1]) * leads).max(initial=0)),
        combos=float(np.count_nonzero(combo_lengths >= _MIN_COMBO_HITS)),
        specials=float(np.count_nonzero(energy_costs >= _MIN_SPECIAL_ENERGY)),
        pace=float(trace.hits["damage"].sum() * FPS / len(trace)),
    )


def score_replays(
    candidates: Sequence[ReplayFeatures],
    weights: Mapping[str, float],
    liked_features: Sequence[ReplayFeatures],
) -> list[float]:
    """Return a score for each of `candidates`. A higher score is better.

    Features are converted to z-scores over `candidates` and `liked_features` together. A score is
    the sum of the z-scores times `weights`, minus the Euclidean distance to the nearest of
    `liked_features` if there are any.
    """
    feature_matrix = np.array([*candidates, *liked_features])
    z_scores = (feature_matrix - feature_matrix.mean(axis=0)) / np.maximum(
        feature_matrix.std(axis=0), _MIN_STANDARD_DEVIATIONS
    )
    candidate_rows, liked_rows = np.split(z_scores, [len(candidates)])
    scores = candidate_rows @ [weights.get(name, 0.0) for name in ReplayFeatures._fields]
    if liked_features:
        scores -= np.min(
            [np.linalg.norm(candidate_rows - row, axis=1) for row in liked_rows], axis=0
        )
    return [float(score) + 0.0 for score in scores.round(3)]  # Adding 0.0 turns -0.0 into 0.0.


def parse_weights(text: str) -> dict[str, float]:
    """Return the weight of each feature in `text`, such as ``comeback,pace=-0.5``.

    A feature that is named without a weight has the weight 1.

    Raises:
        KumiteError: A feature is unknown, or a weight is not a number in range.
    """
    weights = {}
    for preference in filter(str.strip, text.lower().split(",")):
        name, _, weight_text = preference.partition("=")
        name = name.strip().replace("-", "_").replace(" ", "_")
        if name not in ReplayFeatures._fields:
            raise KumiteError(
                f'unknown feature "{name}"; the features are {", ".join(ReplayFeatures._fields)}',
                "invalid_argument",
            )
        try:
            weights[name] = float(weight_text or 1)
            if not abs(weights[name]) <= _MAX_WEIGHT:  # NaN fails this comparison too.
                raise ValueError
        except ValueError:
            raise KumiteError(
                f"the weight of {name} must be a number from {-_MAX_WEIGHT:,} to {_MAX_WEIGHT:,}, "
                f'got "{weight_text}"',
                "invalid_argument",
            ) from None
    return weights


def _list_replay_files(path: Path) -> list[Path]:
    """Return `path` if it is a file, or else the replay files directly inside it."""
    if path.is_file():
        return [path]
    if files := sorted(
        file for file in path.glob("[!.]*") if file.suffix.lower() in (".kumite", ".dat")
    ):
        return files
    raise KumiteError(f"{path} contains no .kumite or .dat file", "not_found")


def rank_replay_files(
    directory: Path,
    weights: Mapping[str, float],
    liked_paths: Iterable[Path],
    load_file: Callable[[Path], Replay],
) -> tuple[list[RankedReplay], int]:
    """Rank the replays in `directory` by `score_replays`. Log and skip each unreadable file.

    Args:
        directory: A directory of replay files, or one such file.
        weights: The weight of each feature, by name.
        liked_paths: Files, or directories of files, that a spectator liked. They are not ranked.
        load_file: The function that loads a file, such as `load_replay`.

    Returns:
        The replays from best to worst, and the number of files that were skipped.

    Raises:
        KumiteError: There is no replay to rank, or a liked replay cannot be used.
    """

    def load_features(path: Path) -> ReplayFeatures:
        if (features := compute_features(load_file(path))) is None:
            raise KumiteError(f"{path}: the replay has no frames", "invalid_file")
        return features

    liked_features = {
        file.resolve(): load_features(file)
        for liked_path in liked_paths
        for file in _list_replay_files(liked_path)
    }
    files = [file for file in _list_replay_files(directory) if file.resolve() not in liked_features]
    candidates = {}
    for file in files:
        try:
            candidates[file] = load_features(file)
        except (KumiteError, OSError) as error:
            logger.error("%s", format_error(error))
    if not candidates:
        raise KumiteError(f"{directory} has no readable replay to rank", "not_found")
    scores = score_replays([*candidates.values()], weights, [*liked_features.values()])
    ranking = map(RankedReplay, candidates, scores, candidates.values(), strict=True)
    return sorted(ranking, key=lambda replay: -replay.score), len(files) - len(candidates)
