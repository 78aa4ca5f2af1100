"""The command line. Commands defer their imports until they run, so that ``--help`` is quick."""

import logging
import os
import sys
from typing import Annotated, Any

import typer

import kumite
from kumite._user_directories import provide_user_directories
from kumite.cli.commands import (
    bench,
    characters,
    compare,
    entry,
    experiments,
    join,
    league,
    match,
    pack,
    puppet,
    pyftg,
    replay,
    standings,
    submit,
    training,
    watch,
)
from kumite.cli.output.text import print_refusal
from kumite.cli.streams import prepare_standard_streams
from kumite_engine.errors import KumiteError
from kumite_protocol.environment import SINGLE_THREAD_ENVIRONMENT
from kumite_system.interrupts import install_interrupt_handlers
from kumite_system.logging_config import configure_logging

_LOG_LEVELS: dict[str | None, int] = {"verbose": logging.DEBUG, "quiet": logging.WARNING}

app = typer.Typer(
    help="A fighting-game AI arena with the rules of FightingICE 4.5 to 7.0.",
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("play")(match.play_local_match)
app.command("serve")(match.serve_match)
app.command("join")(join.join_server)
app.command("pyftg")(pyftg.join_fightingice)
app.command("watch")(watch.watch_match)
app.command("new")(entry.create_new_entry)
app.command("check")(entry.check_entry_compliance)
app.command("pack")(pack.pack_entry)
app.command("submit")(submit.submit_to_league)
app.command("league")(league.play_league)
app.command("standings")(standings.show_standings)
app.command("compare")(compare.compare_players)
app.command("train")(training.train_table)
app.command("tune")(training.tune_options)
app.command("puppet")(puppet.play_puppet_match)
app.command("arc")(puppet.export_arc)
app.command("warm")(entry.warm_caches)
app.add_typer(replay.app, name="replay")
app.add_typer(experiments.app, name="experiments")
app.add_typer(characters.app, name="characters")
app.command("bench")(bench.run_benchmarks)


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print(f"kumite {kumite.__version__}")
        raise typer.Exit


def _set_log_level(option: typer.CallbackParam, is_requested: bool) -> None:
    if is_requested:
        configure_logging(_LOG_LEVELS[option.name])


@app.callback()
def _declare_global_options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
    verbose: Annotated[
        bool,
        typer.Option(
            "--verbose",
            callback=_set_log_level,
            expose_value=False,
            help="Also log debug messages.",
        ),
    ] = False,
    quiet: Annotated[
        bool,
        typer.Option(
            "--quiet",
            callback=_set_log_level,
            expose_value=False,
            help="Log only warnings and errors.",
        ),
    ] = False,
) -> None:
    pass


def add_logging_options(group: Any) -> Any:
    """Give every command under the command `group` its --verbose and --quiet, and return it."""
    for command in getattr(group, "commands", {}).values():
        command.params += [option for option in group.params if option.name in _LOG_LEVELS]
        add_logging_options(command)
    return group


def main() -> None:
    """Run the command in `sys.argv`, and exit with its status, or with 2 if it is refused."""
    prepare_standard_streams()
    configure_logging()
    os.environ.update(SINGLE_THREAD_ENVIRONMENT)
    install_interrupt_handlers()
    try:
        provide_user_directories()
        command = add_logging_options(typer.main.get_command(app))
        sys.exit(command.main(sys.argv[1:] or ["--help"], "kumite", standalone_mode=False))
    except typer.TyperException as error:
        print_refusal(KumiteError(error.format_message(), "invalid_argument"))
    except (KumiteError, OSError) as error:
        print_refusal(error)
    sys.exit(2)
