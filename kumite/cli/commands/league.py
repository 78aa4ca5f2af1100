"""``kumite league``."""

from typing import Annotated

from typer import Argument, Exit, Option

from kumite.cli import options
from kumite.cli.commands.submit import ReplaceOption


def play_league(
    league: options.LeagueArgument,
    ai_names: Annotated[
        list[str] | None,
        Argument(metavar="[AI]...", help=f"The AIs to add to the league. {options.AI_HELP}"),
    ] = None,
    format_names: Annotated[
        str | None,
        Option(
            "--format",
            metavar="NAME[,NAME]",
            help="The formats to play: standard, thesis or speedrunning.  [default: standard]",
        ),
    ] = None,
    character_names: Annotated[
        str | None,
        Option(
            "--character",
            metavar="NAME[,NAME]",
            help="The characters to play. Each has its own stage.  [default: all]",
        ),
    ] = None,
    character_directory: options.CharacterDirectoryOption = None,
    games_per_pair: Annotated[
        int | None,
        Option(
            "--games",
            metavar="N",
            help="The number of games for each pair in each stage.  "
            "[default: 2, or 10 in speedrunning]",
        ),
    ] = None,
    round_count: Annotated[
        int | None,
        Option("--rounds", metavar="N", help="The number of rounds in a game.  [default: 3]"),
    ] = None,
    hp: options.HpOption = None,
    clock: options.ClockOption = None,
    seed: options.SeedOption = None,
    worker_count: options.MatchJobsOption = None,
    scheduler_address: options.SchedulerOption = None,
    should_replace: ReplaceOption = False,
    is_trusted: options.TrustedOption = False,
    replay_directory: options.RecordOption = None,
    log_directory: options.LogsOption = None,
    as_json: options.JsonOption = False,
    fightingice_directory: options.FightingIceOption = None,
) -> None:
    """Play a league's missing games, and show its standings.

    You can stop the league at any time. The same command resumes it.
    """
    from kumite._league.runner import run_league
    from kumite.cli.output.league_report import log_incomplete_results, track_league_progress
    from kumite_server.standings.render.terminal import print_standings

    with track_league_progress() as on_progress:
        standings = run_league(
            league,
            *ai_names or [],
            format=format_names,
            character=character_names,
            characters=character_directory,
            games=games_per_pair,
            rounds=round_count,
            hp=hp,
            clock=clock,
            seed=seed,
            jobs=worker_count,
            scheduler=scheduler_address,
            replace=should_replace,
            trusted=is_trusted,
            record=replay_directory,
            logs=log_directory,
            fightingice=fightingice_directory,
            on_progress=on_progress,
        )
    if as_json:
        print(standings.model_dump_json(ensure_ascii=True))
    else:
        print_standings(standings)
    log_incomplete_results(standings)
    raise Exit(1 if standings.absent or standings.unplayed else 0)
