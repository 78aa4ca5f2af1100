"""Reporting a league's progress, and the entries and games that a run left out."""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from kumite._league.runner import LeagueProgress
from kumite.cli.output.progress import ProgressCallback, track_progress
from kumite.cli.output.scoreboard import format_game_result
from kumite_server.league.results import UnplayedGame
from kumite_server.standings.model import Standings

logger = logging.getLogger(__name__)


@contextmanager
def track_league_progress() -> Iterator[Callable[[LeagueProgress], None]]:
    """Yield an `on_progress` callback for `run_league`, which logs a line for each game."""
    update_progress: ProgressCallback
    tracked_total_count = None

    def report_progress(progress: LeagueProgress) -> None:
        nonlocal update_progress, tracked_total_count
        completed_count, total_count, game = progress
        if game is not None:
            summary = (
                f"unplayed: {game.reason}"
                if isinstance(game, UnplayedGame)
                else format_game_result(game.result, game.players)
            )
            title = f"{game.stage.format} {game.stage.character}, {' v '.join(game.players)}"
            update_progress(completed_count, f"{title}: {summary}")
        # A new total restarts the tracker, so that its estimate omits an excluded entry's games.
        if total_count != tracked_total_count:
            stack.close()
            progress_tracker = track_progress("games", total_count, completed_count)
            update_progress = stack.enter_context(progress_tracker)
            tracked_total_count = total_count

    with ExitStack() as stack:
        yield report_progress


def log_incomplete_results(standings: Standings) -> None:
    """Log a warning for each entry that `standings` lists as excluded, and for unplayed games."""
    for name, reason in standings.absent.items():
        logger.warning("%s was excluded: %s [%s]", name, reason, standings.absent_codes[name])
    if standings.unplayed:
        logger.warning(
            "games left unplayed: %s. Run the league again to play them. The last cause: %s [%s]",
            f"{sum(group.games for group in standings.unplayed):,}",
            standings.unplayed[-1].reason,
            standings.unplayed[-1].code,
        )
