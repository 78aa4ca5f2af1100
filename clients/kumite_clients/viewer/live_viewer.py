"""Connects to a server and shows its match, to a spectator or to a human player."""

import os
import sys
from contextlib import closing

from kumite_clients.runner.connection import Connection, ServerLocator
from kumite_clients.viewer.app import Viewer
from kumite_clients.viewer.input.human_client import SeatRequest, start_human_client
from kumite_clients.viewer.live_source import LiveSource
from kumite_clients.viewer.viewer_process import QUIT_STATUS


def show_live_match(
    server: ServerLocator,
    feed_token: str | None,
    timeout_seconds: float,
    seat_request: SeatRequest | None = None,
) -> tuple[LiveSource, int]:
    """Run the viewer until the match ends, the server fails or the user quits.

    Importing this module loads Textual. That has to happen before connecting, because a server
    starts its match as soon as the viewer has connected.

    Args:
        server: Where to find the spectator feed.
        feed_token: The feed's token, or None to use the invite or the local token file.
        timeout_seconds: How long to wait for the server.
        seat_request: The seat to take for a human player, or None for a spectator.

    Returns:
        The source, which has the results and any error of the feed, and the exit status for this
        process. The status is `QUIT_STATUS` if a parent process should stop the match.

    Raises:
        ServerError: If the server cannot be reached, or refuses the connection.
    """
    with closing(Connection(server)) as feed:
        feed.perform_handshake("spectator", feed_token, [None], timeout_seconds)
        key_mapper = start_human_client(seat_request, timeout_seconds) if seat_request else None
        if key_mapper is None and sys.platform != "win32":
            os.nice(10)  # If there are too few cores, the players have priority over a spectator.
        source = LiveSource(feed, key_mapper)
        viewer = Viewer(source, should_report_releases=key_mapper is not None)
        should_stop_match = viewer.run() and not source.is_match_over and server.is_parent_process
    return source, QUIT_STATUS if should_stop_match else viewer.return_code or 0
