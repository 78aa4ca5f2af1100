"""``resign.py NAME REASON``: take the seat of a client that has exited, and resign every game.

The server would otherwise wait for the client to join. The supervisor kills this process when the
server exits.
"""

import os
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

from kumite_clients.runner.connection import Connection, ServerError, ServerLocator
from kumite_protocol.constants import DEFAULT_PORT
from kumite_protocol.messages import Error, Goodbye, Request, Resign

_INVITE = os.environ["KUMITE_INVITE"]
_JOIN_TIMEOUT_SECONDS = 180
_RETRY_SECONDS = 0.2


def resign_game(name: str, reason: str) -> None:
    """Join under `name`, and resign one game with `reason`."""
    with closing(Connection(ServerLocator(DEFAULT_PORT, _INVITE))) as connection:
        connection.perform_handshake(name, None, [1, 2], _JOIN_TIMEOUT_SECONDS)
        while not isinstance(message := connection.receive(), Error | Goodbye):
            if isinstance(message, Request):
                connection.send(Resign(seat=message.seat, reason=reason))


if __name__ == "__main__":
    while True:
        with suppress(ServerError):  # The seat is taken until the previous game has ended.
            resign_game(*sys.argv[1:])
        if not Path(_INVITE).exists():
            break
        time.sleep(_RETRY_SECONDS)
