"""``kumite compare``."""

import logging
from typing import Annotated

from typer import Argument, Option

from kumite.cli import options
from kumite_engine.constants import DEFAULT_ROUNDS

logger = logging.getLogger(__name__)


def compare_players(
    first_ai: Annotated[str, Argument(metavar="A", help=options.AI_HELP)],
    second_ai: Annotated[str, Argument(metavar="B", help="The AI to compare it with.")],
    margin: Annotated[
        float,
        Option(
            metavar="SHARE",
            help="The AIs are even if A's share of the rounds is within this distance of 0.5.",
        ),
    ] = 0.05,
    max_games: Annotated[
        int, Option(metavar="N", min=2, help="Stop with no verdict after this many games.")
    ] = 2000,
    character_directory: options.CharacterDirectoryOption = None,
    character: options.CharacterNamesOption = None,
    hp: options.HpOption = None,
    is_timed: options.TimedOption = False,
    rounds: options.RoundsOption = DEFAULT_ROUNDS,
    seed: options.SeedOption = None,
    clock: options.ClockOption = None,
    jobs: options.MatchJobsOption = None,
    scheduler: options.SchedulerOption = None,
    is_trusted: options.TrustedOption = False,
    as_json: options.JsonOption = False,
    fightingice: options.FightingIceOption = None,
) -> None:
    """Play two AIs until one is stronger, or they are even, with 95% confidence.

    The default clock is realtime for archives and a league's entries, and otherwise fast.
    """
    from kumite._entry_evaluation import compare_ais
    from kumite.cli.output.comparison_report import format_statistics, print_comparison

    comparison = compare_ais(
        first_ai,
        second_ai,
        margin=margin,
        max_games=max_games,
        character=character,
        characters=character_directory,
        hp=hp,
        timed=is_timed,
        rounds=rounds,
        seed=seed,
        clock=clock,
        jobs=jobs,
        scheduler=scheduler,
        trusted=is_trusted,
        fightingice=fightingice,
        on_progress=lambda comparison: logger.info("%s", format_statistics(comparison, rounds)),
    )
    if as_json:
        print(comparison.model_dump_json(ensure_ascii=True))
    else:
        print_comparison(comparison, rounds, margin)
