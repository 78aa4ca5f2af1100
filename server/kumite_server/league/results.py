"""The results of a league's games, from which its standings are computed."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

from kumite_engine.constants import DEFAULT_HP
from kumite_engine.errors import RefusalCode
from kumite_engine.results import GameResult


class StageFormat(StrEnum):
    """Who plays whom in a stage, and how the stage is ranked."""

    #: A round robin in the timed mode.
    THESIS = "thesis"
    #: A round robin with an HP limit.
    STANDARD = "standard"
    #: Every entry plays one fixed opponent, and the fastest win ranks first.
    SPEEDRUNNING = "speedrunning"


@dataclass(frozen=True)
class Stage:
    """One format played with one character. Each stage has its own ranking and awards points."""

    format: StageFormat
    character: str

    @property
    def is_speedrun(self) -> bool:
        """Whether the entries play the fixed opponent instead of each other."""
        return self.format is StageFormat.SPEEDRUNNING


@dataclass(frozen=True)
class GameRecord:
    """A game that has a result."""

    stage: Stage
    #: The names of P1 and P2, which is the order of every pair in `result`.
    players: tuple[str, str]
    result: GameResult
    #: Whether the server fell behind on every attempt. Only database format 1 stored such games.
    has_host_lag: bool = False


@dataclass(frozen=True)
class Exclusion:
    """Why an entry is excluded from a run. `code` is ``unknown`` if format 1 stored this."""

    code: RefusalCode | Literal["unknown"]
    reason: str


@dataclass(frozen=True)
class UnplayedGame:
    """A game that a run attempted, and that has no result because of a host fault."""

    stage: Stage
    players: tuple[str, str]
    code: RefusalCode
    reason: str


@dataclass(frozen=True)
class LeagueResults:
    """The games that count in a league, and the settings that are needed to score them."""

    title: str
    #: The names are unique, and do not include the speedrunning opponent's.
    entry_names: list[str]
    stages: list[Stage]
    rounds_per_game: int
    #: The number of games in the whole league, including those not played yet.
    planned_game_count: int
    records: list[GameRecord]
    #: By the name of the entry, or of its file if the entry has no usable name.
    exclusions: dict[str, Exclusion] = field(default_factory=dict)
    unplayed_games: list[UnplayedGame] = field(default_factory=list)
    #: The starting HP in the stages that have an HP limit.
    starting_hp: int = DEFAULT_HP
    #: Whether total remaining HP breaks a tie in a stage.
    has_tie_break: bool = True
