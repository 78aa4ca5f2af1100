"""The commands ``kumite watch`` and ``kumite join human``."""

import logging
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from kumite.cli import options
from kumite.cli.output.text import print_line
from kumite_engine.errors import KumiteError
from kumite_protocol.constants import DEFAULT_PORT
from kumite_protocol.environment import TOKEN_VARIABLE

if TYPE_CHECKING:
    from kumite_clients.runner.connection import ServerLocator
    from kumite_clients.viewer.input.human_client import SeatRequest

logger = logging.getLogger(__name__)


def watch_match(
    port: options.PortOption = DEFAULT_PORT,
    token: Annotated[
        str | None,
        Option(
            envvar=TOKEN_VARIABLE,
            metavar="TOKEN",
            help="Use this token for the spectator feed. You do not need one if you started the "
            "server yourself.",
        ),
    ] = None,
    invite: options.InviteOption = None,
    timeout_seconds: options.WaitOption = 60,
    is_launched: options.LaunchedOption = False,
) -> None:
    """Watch the match on a server, even if the match has already started.

    If the output is not a terminal, the command prints each round's result instead.
    """
    from kumite_clients.runner.connection import ServerLocator

    server = ServerLocator(port, None if is_launched else invite, is_launched)
    if not is_launched:
        logger.info("Looking for %s", server)
    _follow_match(server, token, timeout_seconds)


def run_human_client(
    server: ServerLocator, tokens: str | None, seat: int | None, timeout_seconds: float
) -> None:
    """Run ``kumite join human``.

    Args:
        server: The server. Its invite, if any, is ``SEAT,FEED``.
        tokens: ``SEAT,FEED``, or None to use the invites or the local token file.
        seat: 1 or 2, or None for the first free seat.
        timeout_seconds: How long to wait for the server.
    """
    from kumite_clients.viewer.viewer_process import has_terminal

    if not has_terminal():
        raise KumiteError(
            "a human player needs a terminal; run the command in the foreground, without pipes",
            "invalid_argument",
        )
    seat_token, feed_token = _split_credentials(tokens, "token")
    seat_invite, feed_invite = _split_credentials(server.invite, "invite")
    seat_request = (replace(server, invite=seat_invite), seat_token, [seat] if seat else [1, 2])
    _follow_match(replace(server, invite=feed_invite), feed_token, timeout_seconds, seat_request)


def _split_credentials(credentials: str | None, option_name: str) -> list[str] | list[None]:
    """Return the seat's and the feed's part of `credentials`, which is ``SEAT,FEED`` or None."""
    if credentials is not None and credentials.count(",") != 1:
        raise KumiteError(
            f"a human player needs two {option_name}s, got {credentials.count(',') + 1}; "
            f"pass --{option_name} SEAT,FEED",
            "invalid_argument",
        )
    return credentials.split(",") if credentials else [None, None]


def _follow_match(
    server: ServerLocator,
    feed_token: str | None,
    timeout_seconds: float,
    seat_request: SeatRequest | None = None,
) -> None:
    """Show the match in the viewer, or print its results if there is no terminal.

    If the server is the parent process, the parent prints the results and reports any failure.
    """
    from kumite.cli.output.scoreboard import MatchPrinter, format_game_result
    from kumite_clients.runner.connection import Connection, ServerError
    from kumite_clients.viewer.viewer_process import has_terminal

    try:
        if has_terminal():
            from kumite_clients.viewer.live_viewer import show_live_match

            source, exit_status = show_live_match(server, feed_token, timeout_seconds, seat_request)
            for game, game_end in () if server.is_parent_process else source.finished_games:
                print_line(format_game_result(game_end.result, game.names))
            raise source.error or Exit(exit_status)
        with closing(Connection(server)) as feed:
            welcome = feed.perform_handshake("spectator", feed_token, [None], timeout_seconds)
            MatchPrinter(welcome.clock).print_feed(feed)
    except ServerError as error:
        if not server.is_parent_process:
            logger.error("%s", error)
            raise Exit(1) from None
