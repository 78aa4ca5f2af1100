"""``kumite submit``."""

from typing import Annotated

from typer import Exit, Option

from kumite.cli import options
from kumite.cli.output.text import print_line

ReplaceOption = Annotated[
    bool,
    Option("--replace", help="Replace an entry of the same name, even one from another source."),
]


def submit_to_league(
    entry: options.EntryArgument,
    league: options.LeagueArgument,
    entry_name: Annotated[
        str | None, Option("--name", metavar="NAME", help="Add the entry under this name.")
    ] = None,
    should_replace: ReplaceOption = False,
    is_trusted: options.TrustedOption = False,
    fightingice_directory: options.FightingIceOption = None,
) -> None:
    """Check an entry, and add it to a league if it passes.

    The entry replaces an earlier version that was submitted from the same path.
    """
    from kumite._league.submit import submit_entry
    from kumite.cli.output.check_report import print_check_report

    report, message = submit_entry(
        entry,
        league,
        name=entry_name,
        replace=should_replace,
        trusted=is_trusted,
        fightingice=fightingice_directory,
    )
    print_check_report(report)
    if message is None:
        raise Exit(1)
    print_line(message)
