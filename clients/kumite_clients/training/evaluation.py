"""Plays a series of rounds between two AIs, and summarises the results."""

import math
import statistics
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from time import perf_counter
from typing import Self

from pydantic import BaseModel, Field, computed_field

from kumite_clients.loader.ai_loader import get_label
from kumite_clients.loader.entry_resolver import create_loader
from kumite_clients.runner.crash_handler import Watchdog, report_crash
from kumite_clients.runner.in_process import HeartbeatCallback, play_match
from kumite_clients.sdk.ai import AI
from kumite_engine.errors import KumiteError
from kumite_engine.match import Match, derive_seed
from kumite_engine.results import RoundResult
from kumite_protocol.entry.ai_spec import AISpec
from kumite_protocol.limits import COMPILE_TIMEOUT_SECONDS, REPLY_TIMEOUT_SECONDS

#: The standard normal quantile for a two-sided 95% confidence interval.
_Z_SCORE = statistics.NormalDist().inv_cdf(0.975)


class SeriesStatistics(BaseModel, validate_by_name=True, serialize_by_alias=True):
    """The first player's results in a series. The aliases are the keys in JSON.

    The confidence intervals are at 95%, and assume that the rounds are independent.
    """

    round_count: int = Field(validation_alias="rounds", serialization_alias="rounds")
    win_count: int = Field(validation_alias="won", serialization_alias="won")
    loss_count: int = Field(validation_alias="lost", serialization_alias="lost")
    mean_score: float = Field(validation_alias="score", serialization_alias="score")
    #: The half-width of the confidence interval of `mean_score`.
    score_margin: float = Field(validation_alias="score_error", serialization_alias="score_error")

    @classmethod
    def from_rounds(cls, round_results: Sequence[RoundResult]) -> Self:
        """Return player 1's statistics over `round_results`, which must not be empty."""
        winners = [result.winner for result in round_results]
        scores = [result.score[0] for result in round_results]
        # One score gives no estimate, so assume the largest value for scores from 0 to 1,000.
        standard_deviation = statistics.stdev(scores) if len(scores) > 1 else 500
        return cls(
            round_count=len(round_results),
            win_count=winners.count(1),
            loss_count=winners.count(2),
            mean_score=round(statistics.fmean(scores), 1),
            score_margin=round(_Z_SCORE * standard_deviation / math.sqrt(len(scores)), 1),
        )

    @property
    def draw_count(self) -> int:
        """The number of rounds that neither player won."""
        return self.round_count - self.win_count - self.loss_count

    @computed_field(alias="interval")  # type: ignore[prop-decorator]
    @property
    def win_rate_interval(self) -> tuple[float, float]:
        """The Wilson score interval of the fraction of rounds won."""
        return compute_wilson_interval(self.win_count, self.round_count)

    def format_cells(self) -> dict[str, str]:
        """Return the cells of a table row, by column heading."""
        return {
            "Won": str(self.win_count),
            "Drawn": str(self.draw_count),
            "Lost": str(self.loss_count),
            "Win rate": f"{self.win_count / self.round_count:.0%}",
            "95% interval": "{:.0%} to {:.0%}".format(*self.win_rate_interval),
            "Mean score": f"{self.mean_score:.0f} ± {self.score_margin:.0f}",
        }

    def __str__(self) -> str:
        return ", ".join(f"{name.lower()} {cell}" for name, cell in self.format_cells().items())


def compute_wilson_interval(win_count: int, round_count: int) -> tuple[float, float]:
    """Return the 95% Wilson score interval of the proportion `win_count` / `round_count`."""
    centre = win_count + _Z_SCORE**2 / 2
    variance = win_count * (round_count - win_count) / round_count + _Z_SCORE**2 / 4
    margin, denominator = _Z_SCORE * math.sqrt(variance), round_count + _Z_SCORE**2
    # `abs` prevents a lower bound of -0.0 from rounding error.
    return round(abs(centre - margin) / denominator, 4), round((centre + margin) / denominator, 4)


def format_win_rate(win_count: int, round_count: int) -> str:
    """Return `win_count` of `round_count` as text, with the win rate and its Wilson interval."""
    lower_bound, upper_bound = compute_wilson_interval(win_count, round_count)
    return (
        f"{win_count} of {round_count} "
        f"({win_count / round_count:.0%}, 95% interval {lower_bound:.0%} to {upper_bound:.0%})"
    )


def validate_ai_specs(specs: Sequence[AISpec]) -> None:
    """Load each of `specs`, to raise any error in its options before the first game."""
    for spec in specs:
        with create_loader(spec).isolate_saved_data() as loader:
            create_ai = loader.load()
            if spec.is_built_in:
                create_ai()


def play_rounds(players: tuple[AI | AISpec, AI | AISpec], match: Match) -> list[RoundResult]:
    """Play `match` between `players` in this process, and return the result of every round.

    The AIs' saved data is left unchanged.

    Raises:
        KumiteError: With the code ``ai_failed``, if a user's AI raises an exception or times out.
    """
    specs = [player for player in players if isinstance(player, AISpec)]
    user_ai_labels = " or ".join(get_label(spec) for spec in specs if not spec.is_built_in)
    with ExitStack() as exit_stack:
        loaders = [
            exit_stack.enter_context(create_loader(spec).isolate_saved_data()) for spec in specs
        ]
        with _detect_failures(user_ai_labels, COMPILE_TIMEOUT_SECONDS):
            new_ais = (loader.load()() for loader in loaders)
            p1, p2 = (player if isinstance(player, AI) else next(new_ais) for player in players)
        with _detect_failures(user_ai_labels, REPLY_TIMEOUT_SECONDS) as heartbeat:
            match_result = play_match(match, p1, p2, heartbeat=heartbeat)
    return [round_result for game in match_result.games for round_result in game.rounds]


@contextmanager
def _detect_failures(
    user_ai_labels: str, timeout_seconds: float
) -> Iterator[HeartbeatCallback | None]:
    """Convert a crash or a timeout in the block to a `KumiteError` that names `user_ai_labels`.

    Yields a callback that restarts the timeout, or None if only built-in AIs are playing.
    """
    if not user_ai_labels:
        yield None
        return
    with closing(Watchdog(timeout_seconds)) as watchdog:
        watchdog.is_armed = True
        watchdog.reset_timer(perf_counter())
        try:
            yield watchdog.reset_timer
        except KumiteError:
            raise
        except BaseException as error:
            raise KumiteError(
                f"{user_ai_labels} {report_crash(user_ai_labels, error)}", "ai_failed"
            ) from None


def play_series(
    executor: Executor, players: tuple[AISpec, AISpec], match: Match, round_count: int
) -> SeriesStatistics:
    """Play `round_count` rounds on `executor`, and return the first player's statistics.

    The series consists of two-game matches with the settings of `match`. The players swap sides
    within each match, and each match has its own seed and new instances of the AIs.
    """
    matches = (
        replace(match, games=2, seed=derive_seed(match.seed, f"match {match_index}"))
        for match_index in range(math.ceil(round_count / (2 * match.rounds)))
    )
    results_by_match = executor.map(partial(play_rounds, players), matches)
    round_results = [result for results in results_by_match for result in results]
    return SeriesStatistics.from_rounds(round_results[:round_count])
