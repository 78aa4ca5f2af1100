"""The command ``kumite pyftg``."""

from typing import Annotated

from typer import Argument, Option

from kumite.cli import options
from kumite.cli.output.text import print_line
from kumite_engine.errors import KumiteError
from kumite_protocol.constants import LOOPBACK_HOST
from kumite_system.optional_dependencies import require_pyftg


def join_fightingice(
    ai: Annotated[str, Argument(help=options.AI_HELP)],
    opponent_name: Annotated[
        str | None,
        Option(
            "--against",
            metavar="NAME",
            help="Start games against this AI of the server. Without this option, wait for "
            "another client to start a game.",
        ),
    ] = None,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Connect to the server at this address.")
    ] = LOOPBACK_HOST,
    port: options.PortOption = 31415,
    seat: Annotated[
        int, Option(metavar="N", min=1, max=2, help="Play as P1 with 1, or as P2 with 2.")
    ] = 1,
    character_directory: options.CharacterDirectoryOption = None,
    character_names: Annotated[
        str,
        Option(
            "--character",
            metavar="NAME[,NAME]",
            help="With --against, use these characters for P1 and P2.",
        ),
    ] = "ZEN",
    game_count: Annotated[
        int, Option("--games", metavar="N", min=1, help="With --against, play this many games.")
    ] = 1,
    timeout_seconds: options.WaitOption = 60,
    is_trusted: options.TrustedOption = False,
) -> None:
    """Play an AI on a FightingICE 7 server that was started with --pyftg-mode."""
    require_pyftg()

    from kumite._sandboxing.policy import apply_trust
    from kumite.cli.output.scoreboard import format_game_result
    from kumite_clients.loader.entry_resolver import parse_ai
    from kumite_clients.runner.pyftg_gateway import GatewayConfig, play_on_fightingice

    apply_trust([parse_ai(ai)], is_trusted=is_trusted)
    if opponent_name is None and game_count != 1:
        raise KumiteError(
            f"--games {game_count} needs --against, or else another client starts the games",
            "invalid_argument",
        )
    config = GatewayConfig(
        host=host,
        port=port,
        side=seat - 1,
        opponent_name=opponent_name,
        character_names=character_names,
        character_directory=character_directory,
        game_count=game_count,
        timeout_seconds=timeout_seconds,
    )
    names = (ai, opponent_name or "the opponent")
    play_on_fightingice(ai, config, lambda result: print_line(format_game_result(result, names)))
