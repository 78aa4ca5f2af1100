"""Scoring the games of one stage: rounds won in a round robin, or time to win in speedrunning."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from fractions import Fraction
from typing import override

from kumite_engine.constants import FPS
from kumite_server.league.results import GameRecord, LeagueResults, Stage, StageFormat
from kumite_server.standings.model import StageRow
from kumite_server.standings.points import Award, award_points

#: The time that a round counts as in speedrunning if the entry did not win it.
NON_WIN_PENALTY_SECONDS = 70


class StageScorer(ABC):
    """Accumulates the games of `stage`, and ranks the entries of `results` by them.

    A subclass defines the score. This class breaks ties by the sum of an entry's HP at the end of
    each round. Every round of a forfeited game counts in that sum. For a player who did not
    forfeit, the round counts as the starting HP. For a player who did, it counts as 0, or as the
    lowest HP in the stage's other games if that is lower: HP is negative in the timed mode, where 0
    would reward a forfeit.
    """

    def __init__(self, stage: Stage, results: LeagueResults) -> None:
        self._results = results
        self._starting_hp = 0 if stage.format is StageFormat.THESIS else results.starting_hp
        self._lowest_hp = 0
        self._hp_totals: Counter[str] = Counter()
        self._forfeited_round_counts: Counter[str] = Counter()
        #: Both are indexed by the entry's name, and then by its opponent's name.
        self._win_counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._round_counts: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def add_game(self, record: GameRecord) -> None:
        """Count the game `record`, which must belong to this stage."""
        if record.result.forfeit is None:
            p1_name, p2_name = record.players
            for round_result in record.result.rounds:
                self._hp_totals[p1_name] += round_result.hp[0]
                self._hp_totals[p2_name] += round_result.hp[1]
                self._lowest_hp = min(self._lowest_hp, *round_result.hp)
            return
        for name, fault in zip(record.players, record.result.faults, strict=True):
            if fault is None:
                self._hp_totals[name] += self._results.rounds_per_game * self._starting_hp
            else:
                self._forfeited_round_counts[name] += self._results.rounds_per_game

    def compute_awards(self) -> dict[str, Award]:
        """Return each entry's rank and points, by name and in order of rank."""
        scores = {
            name: (self._compute_score(name), self._get_remaining_hp(name) or 0)
            for name in self._results.entry_names
            if self._round_counts[name].total()
        }
        return award_points(self._results.entry_names, scores)

    def build_rows(self) -> list[StageRow]:
        """Return a row for each entry, in order of rank."""
        return [
            StageRow(
                place=award.rank,
                name=name,
                points=float(award.points),
                rounds_won=self._win_counts[name].total(),
                rounds_played=self._round_counts[name].total(),
                remaining_hp=self._get_remaining_hp(name),
            )
            for name, award in self.compute_awards().items()
        ]

    def _get_remaining_hp(self, name: str) -> int | None:
        total_hp = self._hp_totals[name] + self._forfeited_round_counts[name] * self._lowest_hp
        return total_hp if self._results.has_tie_break else None

    @abstractmethod
    def _compute_score(self, name: str) -> Fraction | int:
        """Return the score of the entry `name`, which has played a round. Higher is better."""


class RoundRobinScorer(StageScorer):
    """Ranks entries by rounds won."""

    @override
    def add_game(self, record: GameRecord) -> None:
        super().add_game(record)
        p1_name, p2_name = record.players
        round_count = self._results.rounds_per_game
        p1_win_count, p2_win_count = record.result.count_awarded_rounds(round_count)
        self._win_counts[p1_name][p2_name] += p1_win_count
        self._win_counts[p2_name][p1_name] += p2_win_count
        self._round_counts[p1_name][p2_name] += round_count
        self._round_counts[p2_name][p1_name] += round_count

    @override
    def build_rows(self) -> list[StageRow]:
        rows = super().build_rows()
        for row in rows:
            row.won_against = [self._win_counts[row.name][opponent.name] for opponent in rows]
            row.played_against = [self._round_counts[row.name][opponent.name] for opponent in rows]
        return rows

    @override
    def _compute_score(self, name: str) -> int:
        return self._win_counts[name].total()


class SpeedrunScorer(StageScorer):
    """Ranks entries by their mean time to win a round against the fixed opponent."""

    def __init__(self, stage: Stage, results: LeagueResults) -> None:
        super().__init__(stage, results)
        #: By the entry's name, the total duration of the rounds that it won.
        self._winning_frame_counts: Counter[str] = Counter()

    @override
    def add_game(self, record: GameRecord) -> None:
        super().add_game(record)
        side = 0 if record.players[0] in self._results.entry_names else 1
        name, opponent_name = record.players[side], record.players[1 - side]
        if record.result.faults[side]:
            self._round_counts[name][opponent_name] += self._results.rounds_per_game
            return
        for round_result in record.result.rounds:
            self._round_counts[name][opponent_name] += 1
            if round_result.winner == side + 1:
                self._win_counts[name][opponent_name] += 1
                self._winning_frame_counts[name] += round_result.frames

    @override
    def build_rows(self) -> list[StageRow]:
        rows = super().build_rows()
        for row in rows:
            row.mean_seconds = float(-self._compute_score(row.name)) if row.place else None
        return rows

    @override
    def _compute_score(self, name: str) -> Fraction:
        """Return the negated mean time in seconds, so that a higher score is better."""
        round_count = self._round_counts[name].total()
        penalty_seconds = NON_WIN_PENALTY_SECONDS * (round_count - self._win_counts[name].total())
        return -(Fraction(self._winning_frame_counts[name], FPS) + penalty_seconds) / round_count
