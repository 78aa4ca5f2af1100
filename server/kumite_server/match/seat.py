"""The server's state for one player: its client, its pending request and its fault."""

from array import array
from dataclasses import replace
from enum import Enum, auto
from time import perf_counter

from kumite_engine.faults import Fault
from kumite_engine.match import Briefing
from kumite_engine.results import GameResult, RoundResult
from kumite_engine.round import Round
from kumite_protocol.codec import encode_message
from kumite_protocol.messages import (
    Answer,
    GameEnd,
    GameStart,
    Message,
    ObservationMessage,
    Ready,
    Request,
    Resign,
    RoundEnd,
    RoundStart,
)
from kumite_server.match.router_socket import Router
from kumite_server.process.client_process import ClientProcess

_DISCONNECTED_FAULT = Fault("disconnected", "disconnected, or sent a message over the size limit")


class StartupStage(Enum):
    """What the server may wait for before a client's first game. Both count as time to prepare."""

    HELLO = auto()
    LOADED = auto()


class Seat:
    """Seat `number`, which a client takes by presenting `token` on a socket of `router`.

    A seat implements `PlayerHooks`. Each hook sends a request and does not wait for the reply.
    """

    def __init__(self, number: int, token: str, router: Router) -> None:
        self.number = number
        self.token = token
        self.name = f"seat {number}"
        self._router = router
        self._observation = ObservationMessage(
            seat=number, frame=0, state=None, control=False, keys=b"", sent=0.0, budget=0.0
        )
        #: The ZeroMQ address of the client, or None if the seat is empty.
        self.peer: bytes | None = None
        #: The client's process, if the server launched it.
        self.process: ClientProcess | None = None
        #: Whether the client has been sent a game. Until then it may leave without forfeiting.
        self._is_playing = False
        #: The request that has no reply yet. There is at most one, so no backlog can form.
        self.pending_request: Request | StartupStage | None = None
        self.requested_at = 0.0
        #: The time that the client has taken to prepare for the current game.
        self.prepare_seconds = 0.0
        #: The reason why the player forfeits the current game, if it does.
        self.fault: Fault | None = None
        #: The round that is being played, or None between rounds.
        self.round_number: int | None = None
        #: The latest frame of that round whose keys were requested.
        self.frame = 0
        #: The keys of the latest answer. They stay held until the next answer.
        self.keys = 0
        #: The note of the latest answer, until the answer's frame is played.
        self.note: str | None = None
        self.late_frame_count = 0
        #: The response time of each answer in the current game.
        self.answer_seconds = array("d")

    def game_start(self, game: Briefing) -> None:
        """Send the settings of the `game` that is starting."""
        self.send_request(GameStart(seat=self.number, game=game))

    def round_start(self, number: int) -> None:
        """Send the `number` of the round that is starting."""
        self.send_request(RoundStart(seat=self.number, round=number))

    def round_end(self, result: RoundResult) -> None:
        """Send the `result` of a round."""
        self.send_request(RoundEnd(seat=self.number, result=result))

    def game_end(self, result: GameResult) -> None:
        """Send the `result` of the game."""
        self.send_request(GameEnd(seat=self.number, result=result))

    def request_keys(self, round_state: Round, sent_at: float, budget_seconds: float) -> None:
        """Send an observation of `round_state`, due `budget_seconds` after `sent_at`."""
        state, has_control, recent_keys = round_state.get_view(self.number)
        self.frame = round_state.frame
        # Updating one message is faster than validating a new one. Only one is ever pending.
        vars(self._observation).update(
            frame=self.frame,
            state=None if state is None else state.data,
            control=has_control,
            keys=recent_keys,
            sent=sent_at,
            budget=budget_seconds,
        )
        self.send_request(self._observation)

    def send_request(self, request: Request) -> None:
        """Send `request` and start its timeout, unless the seat has a fault."""
        if self.fault is None:
            self.expect_reply(request)
            self.send_message(request)

    def send_message(self, message: Message) -> None:
        """Send `message` to the client, if there is one, and detect whether it has disconnected."""
        if self.peer is not None and not self._router.send(self.peer, encode_message(message)):
            self.peer = None
            if self.process is not None or self._is_playing:
                exit_fault = self.process and self.process.wait_for_fault(0.2)
                self.record_fault(exit_fault or _DISCONNECTED_FAULT)
            self.pending_request = None

    def expect_reply(self, request: Request | StartupStage) -> None:
        """Make `request` the pending request, and start its timeout."""
        self.requested_at = perf_counter()
        if not self._is_playing:  # The start-up and the first `game_start` share one timeout.
            self.requested_at -= self.prepare_seconds
            self._is_playing = not isinstance(request, StartupStage)
        self.pending_request = request

    def extend_timeout(self, stall_seconds: float, current_time: float) -> float:
        """Extend the pending request's timeout by up to `stall_seconds`, and return by how much."""
        waited_seconds = 0.0 if self.pending_request is None else current_time - self.requested_at
        extension_seconds = min(stall_seconds, waited_seconds)
        self.requested_at += extension_seconds
        return extension_seconds

    def admit_client(self, peer: bytes, name: str, *, is_loading: bool) -> None:
        """Give the seat to `peer`. If it `is_loading`, it must send `Ready` when it has loaded."""
        self.peer = peer
        if self.process is None:
            self.name, self.prepare_seconds = name, 0.0
        self._clear_request()
        if is_loading:
            self.expect_reply(StartupStage.LOADED)

    def _clear_request(self) -> None:
        if isinstance(self.pending_request, StartupStage | GameStart):
            self.prepare_seconds = perf_counter() - self.requested_at
        self.pending_request = None

    def handle_reply(self, reply: Ready | Answer | Resign, arrived_at: float) -> None:
        """Apply `reply`, which arrived at `arrived_at`, or record a fault if it is unexpected."""
        request = self.pending_request
        if isinstance(reply, Resign):
            self.record_fault(Fault(reply.code, reply.reason))
        elif request is None:
            self._reject_reply(f'sent "{reply.type}" when no request was pending')
        elif isinstance(reply, Answer) and isinstance(request, ObservationMessage):
            if reply.frame == request.frame:
                self.answer_seconds.append(arrived_at - self.requested_at)
                self.keys, self.note = reply.keys, reply.note
                self.pending_request = None
            else:
                self._reject_reply(
                    f"answered for frame {reply.frame} when asked for frame {request.frame}"
                )
        elif isinstance(reply, Ready) and not isinstance(request, ObservationMessage):
            self._clear_request()
        else:
            request_type = "welcome" if isinstance(request, StartupStage) else request.type
            self._reject_reply(f'replied to "{request_type}" with "{reply.type}"')

    def _reject_reply(self, message: str) -> None:
        self.record_fault(Fault("unexpected_reply", message))

    def record_fault(self, fault: Fault) -> None:
        """Record `fault` with the current round and frame, unless the seat already has a fault."""
        if self.round_number is not None:
            fault = replace(fault, round=self.round_number, frame=self.frame)
        self.fault = self.fault or fault
        self._clear_request()

    def check_limits(self) -> None:
        """Record any resource limit that the client's process has exceeded.

        The violation replaces the code and message of any other fault, which it probably caused.
        """
        if self.process is not None and (violation := self.process.check_limits()):
            self.fault = replace(
                self.fault or violation, code=violation.code, message=violation.message
            )

    def check_timeout(self, timeout_seconds: float, current_time: float) -> None:
        """Record a fault if the pending request is at least `timeout_seconds` old."""
        request = self.pending_request
        if request is None or current_time - self.requested_at < timeout_seconds:
            return
        if isinstance(request, ObservationMessage):
            self.record_fault(
                Fault(
                    "answer_timeout",
                    f"gave no answer to frame {request.frame} in {timeout_seconds:g} s",
                )
            )
        elif isinstance(request, StartupStage | GameStart):
            self.record_fault(
                Fault(
                    "prepare_timeout",
                    f"was not ready {timeout_seconds:g} s after it began to prepare",
                )
            )
        else:
            self.record_fault(
                Fault("hook_timeout", f'was not ready {timeout_seconds:g} s after "{request.type}"')
            )

    def reset(self, *, graceful: bool) -> None:
        """Empty the seat and stop its process. If `graceful`, first wait for it to exit."""
        process, self.process = self.process, None
        if process is not None:
            process.stop(graceful=graceful)
        self.peer = self.pending_request = self.fault = None
        self._is_playing, self.prepare_seconds = False, 0.0
