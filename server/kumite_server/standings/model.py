"""The data model of a league's standings. Its field names are the keys that ``--json`` prints."""

from typing import Literal

from pydantic import BaseModel

from kumite_engine.faults import FaultCode
from kumite_server.league.results import StageFormat


class Rating(BaseModel):
    """A rating on the Elo scale, with the bounds `low` and `high` of its 95% interval."""

    elo: float
    low: float
    high: float


class OverallRow(BaseModel):
    """One entry's result over all stages. `games` and `forfeits` are counts of games."""

    #: The rank, which tied entries share. None until the entry is ranked in some stage.
    place: int | None
    name: str
    points: float
    rating: Rating | None
    games: int
    forfeits: int
    #: The fraction of frames that the entry answered late, over its finished rounds.
    late_share: float | None


class StageRow(BaseModel):
    """One entry's result in one stage."""

    #: The rank in the stage. None until a round counts for the entry.
    place: int | None
    name: str
    points: float
    rounds_won: int
    rounds_played: int
    #: The total HP that breaks a tie. None in a league that has no tie-break.
    remaining_hp: int | None = None
    #: The mean time to win a round. None except in speedrunning.
    mean_seconds: float | None = None
    #: Round counts against each entry, in the order of the stage's rows. Empty in speedrunning.
    won_against: list[int] = []
    played_against: list[int] = []


class StageTable(BaseModel):
    """The ranking of one stage, with `rows` in order of rank."""

    format: StageFormat
    character: str
    rows: list[StageRow]


class ForfeitCount(BaseModel):
    """The number of `games` that the player `name` forfeited with one `code` and `reason`."""

    name: str
    code: FaultCode
    reason: str
    games: int


class UnplayedCount(BaseModel):
    """The number of `games` of one pair and stage that the last run failed to play."""

    format: StageFormat
    character: str
    players: tuple[str, str]
    code: str
    reason: str
    games: int


class Standings(BaseModel):
    """A league's ranking after `played` of its `planned` games."""

    version: Literal[1] = 1
    title: str
    played: int
    planned: int
    #: The number of games that count although the server fell behind. Only format 1 stored any.
    lagged: int
    overall: list[OverallRow]
    stages: list[StageTable]
    forfeits: list[ForfeitCount]
    #: The reason why each excluded entry did not play, by the name of the entry or of its file.
    absent: dict[str, str] = {}
    #: The error code for each key of `absent`.
    absent_codes: dict[str, str] = {}
    unplayed: list[UnplayedCount] = []
