"""``kumite join``."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from kumite.cli import options
from kumite.cli.commands.watch import run_human_client
from kumite.cli.output.text import print_line
from kumite_engine.errors import KumiteError
from kumite_protocol.constants import DEFAULT_PORT, HUMAN_PLAYER_NAME
from kumite_protocol.environment import TOKEN_VARIABLE

logger = logging.getLogger(__name__)


def join_server(
    ai: Annotated[str, Argument(help=options.AI_HELP)],
    second_ai: Annotated[
        str | None,
        Argument(metavar="SECOND", help="A second AI. The two AIs then take both seats."),
    ] = None,
    port: options.PortOption = DEFAULT_PORT,
    seat: Annotated[
        int | None,
        Option(metavar="N", min=1, max=2, help="The seat to take.  [default: the first free seat]"),
    ] = None,
    token: Annotated[
        str | None,
        Option(
            metavar="TOKEN[,TOKEN]",
            envvar=TOKEN_VARIABLE,
            help="The token of each AI's seat. You need none for a server that you started on "
            "this machine.",
        ),
    ] = None,
    invite: options.InviteOption = None,
    wait: options.WaitOption = 60,
    is_trusted: options.TrustedOption = False,
    is_launched: options.LaunchedOption = False,
    fightingice: options.FightingIceOption = None,
) -> None:
    """Join a server with an AI, or as "human". The server may start after this command."""
    from kumite_clients.runner.connection import ServerError, ServerLocator
    from kumite_protocol.tokens import is_invite_path

    server = ServerLocator(port, None if is_launched else invite, is_launched)
    if ai == HUMAN_PLAYER_NAME and second_ai is None:
        return run_human_client(server, token, seat, wait)
    if invite is not None and is_invite_path(invite):  # An entry changes the working directory.
        server = ServerLocator(port, str(Path(invite).absolute()))
    ai_names = [ai] if second_ai is None else [ai, second_ai]
    tokens: list[str | None] = [None] * len(ai_names) if token is None else [*token.split(",")]
    if len(tokens) != len(ai_names) or (token is None and None not in (invite, second_ai)):
        raise KumiteError(
            f"--token needs one token for each AI, separated by commas: expected {len(ai_names)}, "
            f"got {0 if token is None else len(tokens)}",
            "invalid_argument",
        )
    if seat is not None and (token or invite or second_ai) is not None:
        raise KumiteError(
            "--seat cannot be combined with --token, --invite or a second AI, each of which "
            "determines the seats",
            "invalid_argument",
        )
    from kumite._remote_match import join_remote_match
    from kumite.cli.output.scoreboard import format_game_result

    try:
        is_successful = join_remote_match(
            ai_names,
            server,
            tokens,
            seat=seat,
            timeout_seconds=wait,
            is_trusted=is_trusted,
            on_seat_assigned=lambda name, seat_number: print_line(f"{name} has seat {seat_number}"),
            on_game_end=lambda name, result: print_line(
                format_game_result(result, (name, "the opponent"))
            ),
        )
    except ServerError as error:
        logger.error("%s", error)
        is_successful = False
    raise Exit(0 if is_successful else 1)
