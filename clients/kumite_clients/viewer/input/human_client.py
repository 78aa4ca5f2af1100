"""The client for a human player. It has its own thread, so drawing cannot make a frame late."""

import time
from contextlib import closing, suppress
from threading import Thread

from kumite_clients.runner.connection import Connection, ServerError, ServerLocator
from kumite_clients.viewer.input.key_mapper import KeyMapper
from kumite_protocol.constants import HUMAN_PLAYER_NAME
from kumite_protocol.messages import Answer, GameStart, Goodbye, ObservationMessage, Ready, Request

#: The server, the seat's token, and the numbers of the seats to try if there is no token.
type SeatRequest = tuple[ServerLocator, str | None, list[int]]

#: The client delays the start of each game by this long, so that the human can get ready.
_GAME_START_DELAY_SECONDS = 1.5


def start_human_client(seat_request: SeatRequest, timeout_seconds: float) -> KeyMapper:
    """Join the seat in `seat_request`, and return the mapper whose keys a new thread sends.

    Raises:
        ServerError: If the server refuses `seat_request`, or is not found in `timeout_seconds`.
    """
    server, token, seats = seat_request
    connection = Connection(server)
    seat = connection.perform_handshake(HUMAN_PLAYER_NAME, token, seats, timeout_seconds).seat
    assert seat is not None
    key_mapper = KeyMapper(seat)
    Thread(target=_answer_requests, args=(connection, key_mapper), daemon=True).start()
    return key_mapper


def _answer_requests(connection: Connection, key_mapper: KeyMapper) -> None:
    with closing(connection), suppress(ServerError):  # The feed's reader reports a lost server.
        while not isinstance(message := connection.receive(), Goodbye):
            if isinstance(message, ObservationMessage):
                keys = key_mapper.poll_keys(time.monotonic())
                connection.send(Answer(seat=message.seat, frame=message.frame, keys=keys))
            elif isinstance(message, Request):
                time.sleep(_GAME_START_DELAY_SECONDS if isinstance(message, GameStart) else 0)
                connection.send(Ready(seat=message.seat))
