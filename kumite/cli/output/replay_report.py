"""Prints the output of ``kumite replay summary`` and ``kumite replay rank``."""

from dataclasses import astuple

from kumite.cli.output.plain_table import print_table
from kumite.cli.output.text import print_line
from kumite_clients.analysis.replay_ranking import RankedReplay, ReplayFeatures
from kumite_clients.analysis.replay_summary import ReplaySummary
from kumite_engine.constants import FPS
from kumite_engine.faults import format_faults


def print_summary(summary: ReplaySummary) -> None:
    """Print the result of each round, any forfeit, and a table of each side's moves."""
    p1, p2 = summary.sides
    print_line(f"{p1.name} as {p1.character} v {p2.name} as {p2.character}")
    for round_number, result in enumerate(summary.rounds, 1):
        duration = f"{result.frames / FPS:.1f} s{'' if result.finished else ', unfinished'}"
        print_line(f"  Round {round_number}  HP {result.hp[0]} : {result.hp[1]}, {duration}")
    if summary.forfeit is not None:
        print_line(format_faults((p1.name, p2.name), summary.faults))
    for side in summary.sides:
        print_line()
        print_line(side.name)
        headers = ["move", "attacks", "hits", "blocks", "whiffs", "damage (HP)"]
        print_table(headers, {"move"}, map(astuple, (*side.moves, side.total)))


def print_ranking(ranking: list[RankedReplay], should_show_scores: bool) -> None:
    """Print a row for each replay in `ranking`, with its features and its path."""
    start_index = 0 if should_show_scores else 1
    rows = (
        [*(f"{number:.2f}" for number in (score, *features)), path][start_index:]
        for path, score, features in ranking
    )
    print_table(
        ["score", *ReplayFeatures._fields, "file"][start_index:], {"file"}, rows, is_compact=False
    )
