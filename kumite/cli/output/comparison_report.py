"""The output of ``kumite compare``."""

from kumite.cli.output.text import print_line
from kumite_server.comparison.runner import Comparison
from kumite_server.comparison.sequential_test import Verdict


def format_statistics(comparison: Comparison, rounds_per_game: int) -> str:
    """Return one line with the first player's round counts, its share and the share's interval.

    `comparison` has no count of drawn rounds, so that count derives from `rounds_per_game`.
    """
    (lower_bound, upper_bound), (win_count, loss_count) = comparison.interval, comparison.rounds_won
    draw_count = comparison.games * rounds_per_game - win_count - loss_count
    return (
        f"After {comparison.games:,} games, {comparison.players[0]} has won {win_count:,} rounds, "
        f"drawn {draw_count:,} and lost {loss_count:,}: a share of {comparison.share:.1%} "
        f"(95% interval {lower_bound:.1%} to {upper_bound:.1%})"
    )


def print_comparison(comparison: Comparison, rounds_per_game: int, margin: float) -> None:
    """Print the forfeits, the verdict and the statistics of a comparison that used `margin`."""
    for name, counts_by_reason in zip(comparison.players, comparison.forfeits, strict=True):
        for reason, game_count in counts_by_reason.items():
            print_line(f"{name} forfeited {game_count:,} of the games: {reason}")
    first_name, second_name = comparison.players
    verdict_text = {
        Verdict.FIRST: f"{first_name} is stronger than {second_name}",
        Verdict.SECOND: f"{second_name} is stronger than {first_name}",
        Verdict.EVEN: f"{first_name} and {second_name} are even, "
        f"to within {margin:.0%} of the rounds",
        None: "Undecided; a higher --max-games may give a verdict",
    }[comparison.verdict]
    print_line(f"{verdict_text}. {format_statistics(comparison, rounds_per_game)}")
