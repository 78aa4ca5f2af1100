"""A client's connection to a match server: finding the server, the handshake, and liveness."""

import os
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import zmq

from kumite_engine.faults import FaultCode
from kumite_protocol.codec import (
    ProtocolError,
    UnknownMessageTypeError,
    decode_server_message,
    encode_message,
)
from kumite_protocol.constants import PROTOCOL_VERSION
from kumite_protocol.limits import REPLY_TIMEOUT_SECONDS
from kumite_protocol.messages import (
    MAX_NAME_LENGTH,
    Error,
    ErrorCode,
    Goodbye,
    Hello,
    Message,
    Ping,
    ServerMessage,
    Welcome,
)
from kumite_protocol.tokens import Address, find_tokens, read_invite
from kumite_system.sanitize import escape_control_characters
from kumite_system.stopwatch import Stopwatch

_HANDSHAKE_POLL_MS = 200
_RECEIVE_TIMEOUT_SECONDS = 0.5

#: The error codes that originate in the client. `docs/codes.md` defines each one.
type ConnectionCode = Literal[
    "invalid_host", "server_lost", "server_stopped", "server_unreachable", "wrong_seat"
]


class ServerError(Exception):
    """The server refused this client, dropped it, or is gone. It prints as ``MESSAGE [CODE]``."""

    def __init__(self, message: str, code: ConnectionCode | ErrorCode | FaultCode) -> None:
        super().__init__(f"{message} [{code}]")
        self.code = code


def get_error_code(error: Error) -> ErrorCode | FaultCode:
    """Return the most specific code in the message `error`."""
    return error.fault_code or error.code


@dataclass(frozen=True)
class ServerLocator:
    """Locates a server: by `invite` if that is set, or else by `port` on this machine."""

    port: int
    #: The text of an invite, or the path of a file that holds one.
    invite: str | None = None
    #: Whether the server is this process's parent. If so, the server counts as alive for as long
    #: as the parent exists, so the client survives a match that is suspended with Ctrl-Z.
    is_parent_process: bool = False

    def __str__(self) -> str:
        return f"a server on port {self.port}" if self.invite is None else "the invite's server"

    def find_address_and_tokens(
        self, token: str | None, seats: Sequence[int | None]
    ) -> tuple[Address | None, list[str]]:
        """Return the server's current address, and the tokens to try in order.

        The address is None if the invite's file does not exist yet.

        Args:
            token: A token that the user gave, which takes precedence over any other.
            seats: The acceptable seat numbers. None stands for the spectator feed.
        """
        if self.invite is not None:
            address, invite_token = read_invite(self.invite) or (None, "")
            return address, [token or invite_token]
        local_tokens = None if self.is_parent_process else find_tokens(self.port)
        if local_tokens is None:
            return Address(self.port), [token or ""]
        seat_tokens = [
            local_tokens.feed if seat is None else local_tokens.seats[seat - 1] for seat in seats
        ]
        return local_tokens.address, [token] if token else seat_tokens


class Connection:
    """A ZeroMQ DEALER socket for `server`. It connects in `perform_handshake`."""

    def __init__(self, server: ServerLocator) -> None:
        self._server = server
        self._server_pid = os.getppid() if server.is_parent_process else None
        #: Started by the first poll that finds no message, and discarded by the next message.
        self._idle_stopwatch: Stopwatch | None = None
        self._context = zmq.Context()
        self.socket = self._context.socket(zmq.DEALER)
        self.address: Address | None = None
        #: Messages for a seat that is already held, which arrived during another's handshake.
        self._queued_messages: deque[ServerMessage] = deque()

    def _open_socket(self, address: Address) -> None:
        self.socket.close(linger=0)
        self.address, self.socket = address, self._context.socket(zmq.DEALER)
        self.socket.rcvtimeo = round(1000 * _RECEIVE_TIMEOUT_SECONDS)
        if address.key is not None:
            self.socket.curve_serverkey = bytes.fromhex(address.key)
            self.socket.curve_publickey, self.socket.curve_secretkey = zmq.curve_keypair()
        try:
            self.socket.connect(f"tcp://{address.host}:{address.port}")
        except zmq.ZMQError:
            raise ServerError(
                f'"{address.host}" is not a valid host name', "invalid_host"
            ) from None

    def send(self, message: Message) -> None:
        """Encode `message` and send it to the server."""
        self.socket.send(encode_message(message))

    def receive(self) -> ServerMessage:
        """Wait for the next message and return it.

        Raises:
            ServerError: The server is gone, was stopped, or sent an invalid message.
        """
        return self._queued_messages.popleft() if self._queued_messages else self._read_message()

    def poll_message(self) -> ServerMessage | None:
        """Return the next message if it has arrived, or else None. It raises as `receive` does."""
        if self._queued_messages or self.socket.poll(0):
            return self.receive()
        self._check_server_alive()
        return None

    def _check_server_alive(self) -> None:
        self._idle_stopwatch = self._idle_stopwatch or Stopwatch()
        if (
            self._server_pid is None
            and self._idle_stopwatch.get_elapsed(_RECEIVE_TIMEOUT_SECONDS) >= REPLY_TIMEOUT_SECONDS
        ):
            raise ServerError(
                f"the server is gone: it has sent no message for {REPLY_TIMEOUT_SECONDS:g} s",
                "server_lost",
            )
        if self._server_pid not in (None, os.getppid()):
            raise ServerError("the server is gone", "server_lost")

    def _read_message(self) -> ServerMessage:
        while True:
            try:
                message_bytes = self.socket.recv()
                self._idle_stopwatch = None
                message = decode_server_message(message_bytes)
                if type(message) is Goodbye and not message.finished:
                    raise ServerError(
                        "the server was stopped before the end of the match", "server_stopped"
                    )
                return message
            except UnknownMessageTypeError:  # Like a ping, it shows only that the server is alive.
                return Ping()
            except ProtocolError as error:
                raise ServerError(
                    f"the server sent an invalid message: {error}", error.code
                ) from None
            except zmq.Again:
                self._check_server_alive()

    def _poll_handshake_reply(self) -> Welcome | Error | None:
        """Return the reply to a `Hello`, or None if no message comes for `_HANDSHAKE_POLL_MS`."""
        while self.socket.poll(_HANDSHAKE_POLL_MS):
            message = self._read_message()
            if isinstance(message, Welcome | Error):
                return message
            self._queued_messages.append(message)
        return None

    def perform_handshake(
        self,
        name: str,
        token: str | None,
        seats: Sequence[int | None],
        timeout_seconds: float,
        *,
        is_loading: bool = False,
    ) -> Welcome:
        """Take the first free one of `seats`, and return the server's `Welcome`.

        Args:
            name: The client's name.
            token: The token to send. If None, the `ServerLocator` supplies the tokens.
            seats: The acceptable seat numbers. None stands for the spectator feed.
            timeout_seconds: How long to wait for a server to reply.
            is_loading: Whether the client has yet to load its AI, and will then send `Ready`.

        Raises:
            ServerError: No server replied in time, or the server refused every token.
        """
        stopwatch, name = Stopwatch(), escape_control_characters(name)[:MAX_NAME_LENGTH]
        errors_by_token: dict[str, Error] = {}
        pending_token: str | None = None
        while True:
            # The lookup is repeated, because the server may have started or restarted meanwhile.
            address, tokens = self._server.find_address_and_tokens(token, seats)
            if address is not None and address != self.address:
                self._open_socket(address)
                pending_token = None
            if pending_token is None and address is not None:
                pending_token = next(
                    (
                        candidate_token
                        for candidate_token in tokens
                        if candidate_token not in errors_by_token
                    ),
                    None,
                )
                if pending_token is None:
                    raise self._create_refusal_error(errors_by_token[tokens[-1]], tokens)
                self.send(
                    Hello(
                        version=PROTOCOL_VERSION, token=pending_token, name=name, loading=is_loading
                    )
                )
            reply = self._poll_handshake_reply()
            if isinstance(reply, Welcome) and reply.seat in seats:
                return reply
            if isinstance(reply, Welcome):
                seat_name = "the spectator feed" if reply.seat is None else f"seat {reply.seat}"
                raise ServerError(f"that token is for {seat_name}", "wrong_seat")
            if reply is not None and pending_token is not None:
                errors_by_token[pending_token], pending_token = reply, None
            elif stopwatch.get_elapsed(_RECEIVE_TIMEOUT_SECONDS) >= timeout_seconds:
                raise ServerError(
                    f"{self._describe_timeout()} within {timeout_seconds:g} s", "server_unreachable"
                )

    def _describe_timeout(self) -> str:
        if self.address is None:
            return f"no invite appeared at {self._server.invite}"
        if self._server.invite is None:
            return f"no server answered on port {self.address.port}"
        return f"no server with that invite's key answered at {self.address.host}"

    def _create_refusal_error(self, last_error: Error, tokens: list[str]) -> ServerError:
        """Return the error for a server that refused all `tokens`, the last with `last_error`."""
        if tokens == [""] and last_error.code == "bad_token":
            return ServerError(
                f"the server on port {self._server.port} needs a token; pass --token", "bad_token"
            )
        are_both_taken = last_error.code == "seat_taken" and len(tokens) > 1
        reason = "both seats are taken" if are_both_taken else last_error.message
        return ServerError(f"the server refused: {reason}", last_error.code)

    def close(self) -> None:
        """Close the socket, after waiting up to 200 ms for unsent messages."""
        self._context.destroy(linger=200)
