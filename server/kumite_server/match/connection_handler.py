"""The server's side of the handshake, the dispatch of messages to seats, and reply timeouts."""

import logging
import math
from collections.abc import Callable
from hmac import compare_digest
from time import perf_counter

from kumite_engine.faults import Fault
from kumite_engine.state import LAYOUT
from kumite_protocol.codec import ProtocolError, decode_client_message, encode_message
from kumite_protocol.constants import PROTOCOL_VERSION, Clock
from kumite_protocol.messages import (
    Answer,
    Error,
    ErrorCode,
    FeedEvent,
    Goodbye,
    Hello,
    Ping,
    Welcome,
)
from kumite_protocol.tokens import Tokens
from kumite_server.match.router_socket import Router
from kumite_server.match.seat import Seat
from kumite_server.match.spectator_feed import MAX_SPECTATORS, SpectatorFeed
from kumite_system.cpu_scheduling import restore_default_scheduling
from kumite_system.stopwatch import Stopwatch, get_stall_seconds

logger = logging.getLogger(__name__)

_CHECK_INTERVAL_SECONDS = 0.1
_PING_INTERVAL_SECONDS = 0.5
#: The longest single wait for a message. It is longer than a frame, and much shorter than a stall.
_RECEIVE_TIMEOUT_SECONDS = 0.02
#: This limit prevents a flood of messages from delaying the end of a frame.
_MAX_MESSAGES_AFTER_DEADLINE = 16


class ConnectionHandler:
    """Admits clients, passes their replies to the seats, and detects clients that have failed.

    Args:
        router: The server's sockets.
        tokens: The tokens that clients must present.
        clock: The clock that is announced to clients.
        reply_timeout_seconds: The seconds within which a player must reply, or None for no limit.
        listener: Called with each game and round event of the spectator feed.
    """

    def __init__(
        self,
        router: Router,
        tokens: Tokens,
        clock: Clock,
        reply_timeout_seconds: float | None,
        listener: Callable[[FeedEvent], None] | None = None,
    ) -> None:
        self.seats = (Seat(1, tokens.seats[0], router), Seat(2, tokens.seats[1], router))
        self.feed = SpectatorFeed(router, listener)
        #: The time for which this process did not run while a request was pending.
        self.stall_seconds = 0.0
        self._router = router
        self._feed_token = tokens.feed
        self._clock = clock
        self._reply_timeout_seconds = reply_timeout_seconds
        self._checked_at = self._pinged_at = self._clock_read_at = perf_counter()

    def process_messages(
        self,
        deadline: float,
        stop_condition: Callable[[], object],
        *,
        defers_sandboxes: bool = False,
    ) -> None:
        """Handle messages until `stop_condition` is true or `perf_counter` reaches `deadline`.

        If `defers_sandboxes`, messages from sandboxes are read at `deadline`, not as they arrive.
        """
        receive = self._router.receive_unsandboxed if defers_sandboxes else self._router.receive
        while not stop_condition():
            current_time = self._read_clock()
            if current_time >= self._checked_at + _CHECK_INTERVAL_SECONDS:
                self._run_periodic_checks(current_time)
            elif current_time >= deadline:
                self._process_queued_messages()
                return
            elif envelope := receive(min(deadline - current_time, _RECEIVE_TIMEOUT_SECONDS)):
                self._handle_message(*envelope)

    def wait_until(self, timeout_seconds: float, stop_condition: Callable[[], object]) -> None:
        """Handle messages until `stop_condition` is true, or for `timeout_seconds` less stalls."""
        stopwatch = Stopwatch()
        self.process_messages(
            math.inf, lambda: stop_condition() or stopwatch.get_elapsed() >= timeout_seconds
        )

    def send_goodbye(self, *, is_finished: bool) -> None:
        """Tell every client that the match is over, and whether it `is_finished` or was stopped."""
        goodbye = Goodbye(finished=is_finished)
        self.feed.broadcast_message(goodbye)
        for peer in {seat.peer for seat in self.seats if seat.peer is not None}:
            self._router.send(peer, encode_message(goodbye))

    def _read_clock(self) -> float:
        """Return `perf_counter`, after extending the seats' timeouts by any stall of the server."""
        current_time = perf_counter()
        if stall_seconds := get_stall_seconds(current_time - self._clock_read_at):
            self.stall_seconds += max(
                seat.extend_timeout(stall_seconds, current_time) for seat in self.seats
            )
        self._clock_read_at = current_time
        return current_time

    def _process_queued_messages(self) -> None:
        for _ in range(_MAX_MESSAGES_AFTER_DEADLINE):
            if not (envelope := self._router.receive(0)):
                return
            self._handle_message(*envelope)

    def _run_periodic_checks(self, current_time: float) -> None:
        """Send pings, and fail each seat that floods, has exited or has timed out."""
        self._checked_at = current_time
        self._router.check_traffic()
        self._process_queued_messages()
        if current_time - self._pinged_at >= _PING_INTERVAL_SECONDS:
            self._pinged_at = current_time
            self.feed.broadcast_message(Ping())
            for seat in self.seats:
                if current_time - seat.requested_at >= _PING_INTERVAL_SECONDS:
                    seat.send_message(Ping())
        for seat in self.seats:
            if seat.process is not None and (fault := seat.process.wait_for_fault()):
                seat.record_fault(fault)
            elif self._reply_timeout_seconds is not None:
                seat.check_timeout(self._reply_timeout_seconds, current_time)

    def _handle_message(self, peer: bytes, payload: bytes) -> None:
        current_time = self._read_clock()
        try:
            message = decode_client_message(payload)
            if isinstance(message, Hello):
                self._handle_hello(peer, message)
                return
            seat = self.seats[message.seat - 1]
            if seat.peer != peer:
                raise ProtocolError(f"seat {seat.number} does not belong to this client")
            arrived_at = self._router.get_arrival_time(peer)
            seat.handle_reply(
                message, arrived_at if arrived_at > seat.requested_at else current_time
            )
            if isinstance(message, Answer) and message.target and seat.fault is None:
                self.feed.publish_target(message.target)
        except ProtocolError as error:
            sender_seats = [seat for seat in self.seats if seat.peer == peer]
            for seat in sender_seats:
                seat.record_fault(Fault("bad_message", f"sent a bad message ({error})"))
            if not sender_seats:
                self._send_error(peer, error.code, str(error))

    def _handle_hello(self, peer: bytes, hello: Hello) -> None:
        token = hello.token.encode()
        requested_seat = next(
            (seat for seat in self.seats if compare_digest(seat.token.encode(), token)), None
        )
        # A launched client may say hello again only if it was launched for both seats.
        for seat in self.seats:
            if (seat.peer == peer and seat.process is not None) and (
                requested_seat is None
                or requested_seat is seat
                or requested_seat.process is not seat.process
            ):
                raise ProtocolError("a second hello must be for another seat of the same process")
        if requested_seat is not None:
            self._admit_player(peer, hello, requested_seat)
        elif not compare_digest(self._feed_token.encode(), token):
            self._send_error(peer, "bad_token", "the token does not belong to this server")
        elif len(self.feed.spectators) >= MAX_SPECTATORS:
            self._send_error(peer, "feed_full", f"the feed already has {MAX_SPECTATORS} spectators")
        else:
            self._send_welcome(peer, None)
            self.feed.add_spectator(peer)

    def _admit_player(self, peer: bytes, hello: Hello, seat: Seat) -> None:
        seat.send_message(Ping())  # Frees the seat if its client disconnected before playing.
        if seat.peer is not None or seat.fault is not None:
            self._send_error(peer, "seat_taken", f"seat {seat.number} is taken")
        else:
            seat.admit_client(peer, hello.name, is_loading=hello.loading)
            if self._clock is Clock.LOCKSTEP:  # The seat's socket may have started new threads.
                restore_default_scheduling()
            self._send_welcome(peer, seat.number)
            logger.debug("%s connected to seat %d", seat.name, seat.number)

    def _send_welcome(self, peer: bytes, seat_number: int | None) -> None:
        welcome = Welcome(
            version=PROTOCOL_VERSION,
            seat=seat_number,
            clock=self._clock,
            silence_seconds=self._reply_timeout_seconds,
            layout=LAYOUT,
        )
        self._router.send(peer, encode_message(welcome))

    def _send_error(self, peer: bytes, code: ErrorCode, message: str) -> None:
        self._router.send(peer, encode_message(Error(code=code, message=message)))
