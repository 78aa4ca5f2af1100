"""Building a league's `Standings` from its `LeagueResults`."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from math import inf

from kumite_engine.faults import FaultCode
from kumite_server.league.results import GameRecord, LeagueResults
from kumite_server.standings.model import (
    ForfeitCount,
    OverallRow,
    Rating,
    StageTable,
    Standings,
    UnplayedCount,
)
from kumite_server.standings.points import award_points
from kumite_server.standings.ratings import fit_bradley_terry
from kumite_server.standings.redaction import describe_fault, redact_results
from kumite_server.standings.stage_scoring import RoundRobinScorer, SpeedrunScorer, StageScorer


@dataclass(slots=True)
class _PlayerStatistics:
    """One player's counts over all stages, regardless of who won."""

    game_count: int = 0
    frame_count: int = 0
    late_frame_count: int = 0
    #: By the fault's code and public description.
    forfeit_counts: Counter[tuple[FaultCode, str]] = field(default_factory=Counter)


def build_standings(private_results: LeagueResults) -> Standings:
    """Return the standings for `private_results`, without any text that must not be published."""
    results = redact_results(private_results)
    scorers = {
        stage: (SpeedrunScorer if stage.is_speedrun else RoundRobinScorer)(stage, results)
        for stage in results.stages
    }
    statistics = _collect_statistics(results.records)
    for record in results.records:
        scorers[record.stage].add_game(record)
    return Standings(
        title=results.title,
        played=len(results.records),
        planned=results.planned_game_count,
        absent={name: exclusion.reason for name, exclusion in results.exclusions.items()},
        absent_codes={name: exclusion.code for name, exclusion in results.exclusions.items()},
        unplayed=[
            UnplayedCount(
                format=game.stage.format,
                character=game.stage.character,
                players=game.players,
                code=game.code,
                reason=game.reason,
                games=game_count,
            )
            for game, game_count in Counter(results.unplayed_games).items()
        ],
        lagged=sum(record.has_host_lag for record in results.records),
        overall=_build_overall_rows(results, scorers.values(), statistics),
        stages=[
            StageTable(format=stage.format, character=stage.character, rows=scorer.build_rows())
            for stage, scorer in scorers.items()
        ],
        forfeits=[
            ForfeitCount(name=name, code=code, reason=reason, games=game_count)
            for name in sorted(statistics)
            for (code, reason), game_count in statistics[name].forfeit_counts.most_common()
        ],
    )


def _collect_statistics(records: list[GameRecord]) -> defaultdict[str, _PlayerStatistics]:
    statistics: defaultdict[str, _PlayerStatistics] = defaultdict(_PlayerStatistics)
    for record in records:
        for side, name in enumerate(record.players):
            player_statistics = statistics[name]
            player_statistics.game_count += 1
            for round_result in record.result.rounds:
                player_statistics.frame_count += round_result.frames
                player_statistics.late_frame_count += round_result.late[side]
            if fault := record.result.faults[side]:
                player_statistics.forfeit_counts[fault.code, describe_fault(fault)] += 1
    return statistics


def _compute_ratings(results: LeagueResults) -> dict[str, Rating]:
    """Return, by name, the rating of each entry that has played a rated game."""
    indices = {name: index for index, name in enumerate(results.entry_names)}
    round_count, games = results.rounds_per_game, []
    for record in results.records:
        # Unlike a draw, a double forfeit is no evidence about which player is stronger.
        if not (record.stage.is_speedrun or all(record.result.faults)):
            p1_win_count, p2_win_count = record.result.count_awarded_rounds(round_count)
            p1_share = (round_count + p1_win_count - p2_win_count) / (2 * round_count)
            games.append((indices[record.players[0]], indices[record.players[1]], p1_share))
    ratings = fit_bradley_terry(games, round_count)
    return {results.entry_names[index]: rating for index, rating in ratings.items()}


def _build_overall_rows(
    results: LeagueResults,
    scorers: Iterable[StageScorer],
    statistics: defaultdict[str, _PlayerStatistics],
) -> list[OverallRow]:
    total_points: dict[str, Fraction] = {}
    for scorer in scorers:
        for name, award in scorer.compute_awards().items():
            if award.rank is not None:
                total_points[name] = total_points.get(name, 0) + award.points
    ratings = _compute_ratings(results)
    # Only ten ranks earn points, so most entries of a large league tie. Ratings order those.
    names = sorted(
        results.entry_names, key=lambda name: -ratings[name].elo if name in ratings else inf
    )
    awards = award_points(names, {name: (points,) for name, points in total_points.items()})
    return [
        OverallRow(
            place=award.rank,
            name=name,
            points=float(total_points.get(name, 0)),
            rating=ratings.get(name),
            games=statistics[name].game_count,
            forfeits=statistics[name].forfeit_counts.total(),
            late_share=statistics[name].late_frame_count / statistics[name].frame_count
            if statistics[name].frame_count
            else None,
        )
        for name, award in awards.items()
    ]
