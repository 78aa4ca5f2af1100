"""The result of a match, which ``--json`` prints and `kumite.play` returns."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from kumite_engine.match import Match
from kumite_engine.results import GameResult
from kumite_protocol.constants import Clock


class AnswerTimes(BaseModel):
    """Statistics of the milliseconds from sending an observation to receiving its answer."""

    count: int = 0
    median: float = 0.0
    p99: float = 0.0
    max: float = 0.0

    @classmethod
    def from_seconds(cls, answer_seconds: Sequence[float]) -> AnswerTimes:
        """Return the statistics of `answer_seconds`. They are all 0 if it is empty."""
        median_ms, p99_ms, max_ms = np.round(
            np.percentile(answer_seconds or [0.0], [50, 99, 100]) * 1000, 3
        )
        return cls(count=len(answer_seconds), median=median_ms, p99=p99_ms, max=max_ms)


class Timing(BaseModel):
    """The timing of one game. It is not in `GameResult`, so that a rerun has an equal result."""

    #: Each player's response times.
    answer_ms: tuple[AnswerTimes, AnswerTimes]
    #: The duration of each finished round.
    round_seconds: list[float]
    #: The time that each player took to prepare for the game.
    prepare_seconds: tuple[float, float] = (0.0, 0.0)
    #: The total seconds by which the server itself overran its frames.
    server_lag: float = 0.0
    #: The time for which the server was stalled or suspended while it waited for a reply.
    stall_seconds: float = 0.0
    #: The number of frames that were played in a round that a forfeit interrupted.
    unfinished_frames: int = 0
    #: The number of each player's late frames in that round.
    unfinished_late: tuple[int, int] = (0, 0)


class MatchResult(BaseModel):
    """The settings and the games of a match. Each pair holds player 1 and then player 2."""

    #: The players' names.
    players: tuple[str, str]
    #: The names of the players' characters.
    characters: tuple[str, str]
    clock: Clock
    seed: int
    games: list[GameResult] = []
    #: One item for each item of `games`.
    timing: list[Timing] = []

    @classmethod
    def from_match(cls, match: Match, players: tuple[str, str], clock: Clock) -> MatchResult:
        """Return a result with no games yet, for `match` between the named `players`."""
        return cls(
            players=players,
            characters=(match.characters[0].name, match.characters[1].name),
            clock=clock,
            seed=match.seed,
        )
