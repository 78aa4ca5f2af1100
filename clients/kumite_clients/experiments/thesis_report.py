"""The report of the thesis's experiments in Markdown, with the thesis's figures for comparison."""

from itertools import combinations
from statistics import fmean

from kumite_clients.experiments.markdown_table import format_markdown_table
from kumite_clients.experiments.thesis import Pairing, ThesisResults, group_pairings
from kumite_clients.training.evaluation import format_win_rate
from kumite_system.sanitize import make_slug

#: The rounds won of 60 in section 4.1.2 of Vu (2016), in the order of `MIRRORING_COMPARISONS`.
_THESIS_MIRRORING_WINS = (32, 23, 27, None)
#: The row's rounds won of 120 against the column in table 5.1, in `ROUND_ROBIN_PLAYERS` order.
_THESIS_ROUND_ROBIN_WINS = (
    (0, 76, 46, 59, 84, 56),
    (44, 0, 100, 69, 90, 73),
    (74, 20, 0, 16, 96, 46),
    (61, 51, 104, 0, 99, 56),
    (36, 30, 24, 21, 0, 22),
    (64, 47, 74, 64, 98, 0),
)


def format_report(results: ThesisResults) -> str:
    """Return the report of `results`, which must be complete."""
    settings = results.settings
    mirroring_pairings, round_robin_pairings, budget_pairings, ablation_pairings = group_pairings(
        settings.round_counts
    )
    hp_description = "in the timed mode" if settings.hp is None else f"at {settings.hp} HP"
    character_names = dict.fromkeys(make_slug(character.name) for character in settings.characters)
    paragraphs = [
        f"# Experiments on {' against '.join(character_names)}, {hp_description}",
        f"The games were played in lockstep with seed {settings.seed}. "
        "Iterations are those of each search, for each decision. "
        "The tables count rounds, and a score is between 0 and 1,000. "
        "The thesis's figures are for ZEN in the timed mode.",
        "## The mirrored search",
        _format_mirroring_table(results, mirroring_pairings),
        "## Learning",
        "The table gives the mean score over three parts of training.",
        _format_learning_table(results),
        "![The thesis's configuration](thesis.png) ![The default configuration](default.png)",
        "## The round robin",
        "In table 5.1 of the thesis, each pair played 120 rounds.",
        _format_round_robin_table(results, round_robin_pairings),
        "## The three searches",
        format_markdown_table([_format_row(results, pairing) for pairing in budget_pairings]),
        "## The thesis's future work",
        format_markdown_table([_format_row(results, pairing) for pairing in ablation_pairings]),
    ]
    return "\n\n".join(paragraphs) + "\n"


def _format_row(results: ThesisResults, pairing: Pairing) -> dict[str, object]:
    return {
        "Player": f"`{pairing.player}`",
        "Opponent": f"`{pairing.opponent}`",
        "Iterations": f"{pairing.iteration_count:,}",
        **dict(results.series)[pairing].format_cells(),
    }


def _format_mirroring_table(results: ThesisResults, pairings: list[Pairing]) -> str:
    return format_markdown_table(
        [
            _format_row(results, pairing)
            | {"Won in the thesis": "" if win_count is None else format_win_rate(win_count, 60)}
            for pairing, win_count in zip(pairings, _THESIS_MIRRORING_WINS, strict=True)
        ]
    )


def _format_learning_table(results: ThesisResults) -> str:
    decile_size = max(results.settings.round_counts.training // 10, 1)
    return format_markdown_table(
        [
            {
                "Player": f"`{player}`",
                "First 60 rounds": f"{fmean(scores[:60]):.0f}",
                f"First {decile_size:,} rounds": f"{fmean(scores[:decile_size]):.0f}",
                f"Last {decile_size:,} rounds": f"{fmean(scores[-decile_size:]):.0f}",
            }
            for player, scores in results.curves.items()
        ]
    )


def _format_round_robin_table(results: ThesisResults, pairings: list[Pairing]) -> str:
    index_pairs = combinations(range(len(_THESIS_ROUND_ROBIN_WINS)), 2)
    return format_markdown_table(
        [
            _format_row(results, pairing)
            | {
                "Won in the thesis": _THESIS_ROUND_ROBIN_WINS[player_index][opponent_index],
                "Lost in the thesis": _THESIS_ROUND_ROBIN_WINS[opponent_index][player_index],
            }
            for pairing, (player_index, opponent_index) in zip(pairings, index_pairs, strict=True)
        ]
    )
