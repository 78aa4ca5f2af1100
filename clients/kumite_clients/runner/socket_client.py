"""The message loop of a client that plays one or two AIs on a match server."""

import faulthandler
import gc
import math
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from time import perf_counter
from typing import cast

from kumite_clients.loader.trust_policy import Loadable
from kumite_clients.runner.connection import Connection, ServerError, ServerLocator, get_error_code
from kumite_clients.runner.crash_handler import Watchdog, refuse_breakpoint, report_crash
from kumite_clients.runner.deadline import DeadlineTracker
from kumite_clients.sdk.driver import AIDriver
from kumite_engine.errors import KumiteError
from kumite_engine.faults import Fault, ResignCode
from kumite_engine.results import GameResult
from kumite_engine.state import State
from kumite_protocol.messages import (
    Answer,
    Error,
    GameEnd,
    GameStart,
    Goodbye,
    ObservationMessage,
    Ready,
    Request,
    Resign,
    RoundEnd,
    RoundStart,
)
from kumite_system.cpu_scheduling import use_batch_scheduling


class _SeatHandler:
    """Answers the requests for one seat. After its AI has crashed, it answers with `Resign`."""

    def __init__(self, loader: Loadable) -> None:
        self.name = loader.label
        self.fault: Fault | None = None
        self._loader = loader
        self._driver: AIDriver | None = None
        self._answer = Answer(seat=1, frame=0, keys=0)

    def load_ai(self) -> None:
        """Import the AI. If its code raises an exception, print that and set `fault`."""
        try:
            self._create_ai = self._loader.load()
        except KumiteError, KeyboardInterrupt:
            raise
        except BaseException as error:
            self.fault = report_crash(self.name, error)

    def handle_request(
        self, request: Request, deadline: float, watchdog: Watchdog
    ) -> Answer | Ready | Resign:
        """Return the reply to `request`. `watchdog` is armed while the AI runs."""
        if self.fault is None:
            try:
                watchdog.is_armed = True
                return self._call_ai(request, deadline)
            except KeyboardInterrupt:
                raise
            except BaseException as error:
                self.fault = report_crash(self.name, error)
            finally:
                watchdog.is_armed = False
        return Resign(
            seat=request.seat, reason=self.fault.message, code=cast(ResignCode, self.fault.code)
        )

    def _call_ai(self, request: Request, deadline: float) -> Answer | Ready:
        if self._driver is None:  # The AI is created here, so that this uses its time to prepare.
            self._driver = AIDriver(self._create_ai())
            gc.freeze()  # A full collection over Numba's objects would take several frames.
        driver = self._driver
        match request:
            case ObservationMessage():
                state = None if request.state is None else State(request.state)
                keys = driver.choose_keys(
                    request.frame, state, request.control, request.keys, deadline
                )
                note, target = driver.pop_note(), driver.pop_target()
                if note is None and target is None:
                    # The driver has checked `keys`, and reuse is faster than validation.
                    vars(self._answer).update(seat=request.seat, frame=request.frame, keys=keys)
                    return self._answer
                return Answer(
                    seat=request.seat, frame=request.frame, keys=keys, note=note, target=target
                )
            case GameStart():
                driver.game_start(request.game)
            case RoundStart():
                driver.round_start(request.round)
            case RoundEnd():
                driver.round_end(request.result)
            case GameEnd():
                driver.game_end(request.result)
        return Ready(seat=request.seat)


def join_match(
    loaders: Sequence[Loadable],
    server: ServerLocator,
    *,
    tokens: Sequence[str | None],
    seat: int | None = None,
    timeout_seconds: float,
    should_defer_loading: bool = False,
    on_seat_assigned: Callable[[str, int], None] = lambda name, seat: None,
    on_game_end: Callable[[str, GameResult], None] = lambda name, result: None,
) -> bool:
    """Play one AI, or two AIs on one connection, until the match ends.

    This takes over the process's timers and ``breakpoint``, so it needs a process of its own.

    Args:
        loaders: One loader for each AI.
        server: Locates the server.
        tokens: One token for each AI. With None, `server` supplies the token.
        seat: The seat to take. None takes the first free seat.
        timeout_seconds: How long to wait for the server to reply to the handshake.
        should_defer_loading: Whether to import each AI only after the handshake, so that the
            import counts against its time to prepare.
        on_seat_assigned: Called with an AI's name and its seat number.
        on_game_end: Called with an AI's name and each game's result, in which it is player 1.

    Returns:
        False if an AI crashed, and otherwise True.

    Raises:
        ServerError: The server refused or dropped the client, or is gone.
    """
    faulthandler.enable(all_threads=False)
    handlers = [_SeatHandler(loader) for loader in loaders]
    for handler in [] if should_defer_loading else handlers:
        handler.load_ai()
    # A user who runs ``kumite join`` can fix an AI that fails to load, and then join again.
    if not server.is_parent_process and any(handler.fault for handler in handlers):
        return False
    with use_batch_scheduling(), closing(Connection(server)) as connection:
        handlers_by_seat: dict[int, _SeatHandler] = {}
        for handler, token in zip(handlers, tokens, strict=True):
            welcome = connection.perform_handshake(
                handler.name,
                token,
                [seat] if seat else [1, 2],
                timeout_seconds,
                is_loading=should_defer_loading,
            )
            assert welcome.seat is not None
            handlers_by_seat[welcome.seat] = handler
            on_seat_assigned(handler.name, welcome.seat)
        deadline_tracker = DeadlineTracker(welcome.clock, list(handlers_by_seat), server.port)
        if welcome.silence_seconds is not None:
            sys.breakpointhook = refuse_breakpoint
        with closing(Watchdog(welcome.silence_seconds)) as watchdog:
            for seat_number, handler in handlers_by_seat.items() if should_defer_loading else []:
                watchdog.reset_timer(perf_counter())
                watchdog.is_armed = True
                handler.load_ai()
                watchdog.is_armed = False
                connection.send(Ready(seat=seat_number))
            _run_message_loop(connection, handlers_by_seat, deadline_tracker, watchdog, on_game_end)
    return not any(handler.fault for handler in handlers)


def _run_message_loop(
    connection: Connection,
    handlers_by_seat: dict[int, _SeatHandler],
    deadline_tracker: DeadlineTracker,
    watchdog: Watchdog,
    on_game_end: Callable[[str, GameResult], None],
) -> None:
    """Answer requests until `Goodbye`. Raise `ServerError` once every seat has been dropped."""
    while True:
        message = connection.receive()
        receive_time = perf_counter()
        watchdog.reset_timer(receive_time)
        if isinstance(message, Request) and message.seat not in handlers_by_seat:
            raise ServerError(
                f"the server sent a request for seat {message.seat}, "
                "which this client does not hold",
                "bad_message",
            )
        if isinstance(message, ObservationMessage):
            connection.send(
                handlers_by_seat[message.seat].handle_request(
                    message, deadline_tracker.compute_deadline(message, receive_time), watchdog
                )
            )
            deadline_tracker.record_response_time(perf_counter() - receive_time)
        elif isinstance(message, Request):
            handler = handlers_by_seat[message.seat]
            connection.send(handler.handle_request(message, math.inf, watchdog))
            if isinstance(message, GameEnd):
                on_game_end(handler.name, message.result)
        elif isinstance(message, Goodbye):
            return
        elif isinstance(message, Error) and message.seat in handlers_by_seat:
            handler = handlers_by_seat.pop(message.seat)
            if not handlers_by_seat:
                raise ServerError(
                    f"{handler.name} forfeits: {message.message}", get_error_code(message)
                )
