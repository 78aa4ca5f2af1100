"""The two experiments of Ito et al. (2017), run with both of the puppet-master's methods."""

from collections.abc import Callable
from concurrent.futures import Executor
from itertools import product
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field

from kumite_clients.arcs.arc_csv import format_arc
from kumite_clients.arcs.model import Arc
from kumite_clients.puppet.batch_runner import generate_plays
from kumite_clients.puppet.config import Method, PuppetConfig
from kumite_clients.puppet.metrics import PlayMetrics
from kumite_engine.constants import FPS
from kumite_engine.errors import KumiteError
from kumite_engine.match import Match
from kumite_system.atomic_write import open_atomic

#: Our copy of the paper has no figures, so these shapes are ours. The default method was tuned on
#: the built-in arcs, and not on these.
ARCS = {
    "I": ((0, 0), (15, 100), (45, -100), (60, 0)),
    "II": ((0, 0), (6, -20), (17, -80), (30, 50), (38, 70), (51, -60), (60, -10)),
    "III": ((0, 0), (8, 60), (19, -50), (34, -50), (45, 60), (60, 130)),
}
METHODS = (Method.PM_MCTS, Method.HILL_CLIMBING)
#: Every pair of (arc names, method). Two names are a splice, which moves the target by 50 HP.
CONDITIONS = tuple(
    product((("I",), ("II",), ("III",), ("I", "II"), ("II", "I"), ("III", "I")), METHODS)
)
SPLICE_SECONDS = 30
#: After a splice, the plays have recovered once their mean lead is this close to the target.
_RECOVERY_THRESHOLD_HP = 10


class ArcResult(BaseModel, serialize_by_alias=True):
    """The result of one condition. The aliases are the keys in JSON."""

    arc_names: tuple[str, ...] = Field(serialization_alias="arcs")
    method: Method
    metrics: PlayMetrics = Field(serialization_alias="measures")
    #: The standard deviation of the lead across the plays, averaged over each half of the round.
    half_round_deviations: tuple[float, float] = Field(serialization_alias="spread")
    #: The time from the splice to recovery, or None if there was no splice or no recovery.
    recovery_seconds: float | None = Field(serialization_alias="recovery")
    #: The target lead, and the lead's mean and standard deviation, at the end of each second.
    target_leads: list[float] = Field(serialization_alias="target")
    mean_leads: list[float] = Field(serialization_alias="mean")
    lead_deviations: list[float] = Field(serialization_alias="deviation")


class PuppetResults(BaseModel, serialize_by_alias=True):
    """The contents of ``plays.json``. The aliases are the keys in JSON."""

    version: Literal[1] = 1
    character_names: tuple[str, str] = Field(serialization_alias="characters")
    #: The number of plays in each condition.
    play_count: int = Field(serialization_alias="games")
    seed: int
    iteration_count: int = Field(serialization_alias="iterations")
    arc_results: list[ArcResult] = Field(serialization_alias="outcomes")


def run_experiments(
    executor: Executor,
    output_directory: Path,
    match: Match,
    on_progress: Callable[[int, str], None],
) -> PuppetResults:
    """Play every one of `CONDITIONS`, and return the results.

    Args:
        executor: Plays the games.
        output_directory: Receives the arcs as CSV files, which ``kumite puppet`` can also play.
        match: The games to play in each condition.
        on_progress: Called after each condition with the number completed and a message.
    """
    if "+" in str(output_directory):
        raise KumiteError(
            f"the directory {output_directory} has a + in its path, which would be read as a "
            "splice of two arcs; choose another directory",
            "invalid_argument",
        )
    output_directory.mkdir(parents=True, exist_ok=True)
    for name, points in ARCS.items():
        with open_atomic(output_directory / f"{name}.csv") as file:
            file.write(format_arc(Arc.from_points(points)).encode())
    arc_results = []
    for arc_names, method in CONDITIONS:
        result = _run_condition(executor, output_directory, match, arc_names, method)
        arc_results.append(result)
        on_progress(len(arc_results), f"{' then '.join(arc_names)}, {method}: {result.metrics}")
    return PuppetResults(
        character_names=(match.characters[0].name, match.characters[1].name),
        play_count=match.games,
        seed=match.seed,
        iteration_count=PuppetConfig(arc="").iteration_count,
        arc_results=arc_results,
    )


def _run_condition(
    executor: Executor,
    arc_directory: Path,
    match: Match,
    arc_names: tuple[str, ...],
    method: Method,
) -> ArcResult:
    has_splice = len(arc_names) > 1
    arc_paths = "+".join(str(arc_directory / f"{name}.csv") for name in arc_names)
    config = PuppetConfig(arc=arc_paths + f"@{SPLICE_SECONDS}" * has_splice, method=method)
    target_leads = config.create_arc_loader(None).schedule.spliced_arc.hp_lead
    plays = list(generate_plays(executor, config, match))
    leads = np.array([play.hp_leads for play in plays])
    mean_leads, lead_deviations = leads.mean(axis=0), leads.std(axis=0, ddof=1)
    errors_after_splice = np.abs(mean_leads - target_leads)[SPLICE_SECONDS * FPS :]
    recovery_frames = np.flatnonzero(errors_after_splice <= _RECOVERY_THRESHOLD_HP)
    return ArcResult(
        arc_names=arc_names,
        method=method,
        metrics=PlayMetrics.compute_mean([play.metrics for play in plays]),
        half_round_deviations=lead_deviations.reshape(2, -1).mean(axis=1).round(2).tolist(),
        recovery_seconds=(
            round(recovery_frames[0] / FPS, 2) if has_splice and len(recovery_frames) else None
        ),
        target_leads=target_leads[FPS - 1 :: FPS].round(1).tolist(),
        mean_leads=mean_leads[FPS - 1 :: FPS].round(1).tolist(),
        lead_deviations=lead_deviations[FPS - 1 :: FPS].round(1).tolist(),
    )
