"""The server's match loop: filling the seats, and playing each frame against its deadline."""

import gc
import math
from collections.abc import Callable, Sequence
from time import perf_counter
from typing import override

from kumite_engine.constants import FPS, PAUSE_FRAMES
from kumite_engine.faults import Fault, Faults
from kumite_engine.match import Match
from kumite_engine.results import RoundResult
from kumite_engine.round import Round
from kumite_protocol.constants import Clock
from kumite_protocol.game_driver import GameDriver, PlayerHooks
from kumite_protocol.limits import REPLY_TIMEOUT_SECONDS
from kumite_protocol.match_result import MatchResult
from kumite_protocol.messages import (
    Error,
    FeedEvent,
    FeedFrame,
    FeedGame,
    FeedGameEnd,
    FeedRoundEnd,
)
from kumite_protocol.replay.recorder import GameRecorder, ReplaySink
from kumite_protocol.tokens import Tokens
from kumite_server.match.connection_handler import ConnectionHandler
from kumite_server.match.frame_schedule import FrameSchedule
from kumite_server.match.router_socket import Router
from kumite_server.match.seat import Seat, StartupStage
from kumite_server.process.client_process import ClientLaunch, ClientUsageError

#: If a frame overruns its deadline by more than this, the excess counts as server lag.
_JITTER_SECONDS = 0.002


class MatchServer(GameDriver):
    """Plays `match` between the clients in two seats.

    Args:
        match: The settings of the match.
        router: The sockets that clients connect to.
        tokens: The tokens that clients must present.
        clock: The rule for advancing frames.
        connect_timeout_seconds: The seconds for which a seat may stay empty before it forfeits.
        is_debug: Whether to remove every time limit.
        launches: For each seat, how to start its client, or None if the client connects by itself.
            A launched client is restarted after it forfeits. If both items are the same object,
            one process takes both seats.
        replay_sink: Receives the replay of each game.
        listener: Called at the start of each game, and at the end of each round and game.
    """

    def __init__(
        self,
        match: Match,
        router: Router,
        tokens: Tokens,
        clock: Clock,
        *,
        connect_timeout_seconds: float,
        is_debug: bool = False,
        launches: Sequence[ClientLaunch | None] = (None, None),
        replay_sink: ReplaySink | None = None,
        listener: Callable[[FeedEvent], None] | None = None,
    ) -> None:
        self._match = match
        self._clock = clock
        self._router = router
        self._connect_timeout_seconds = math.inf if is_debug else connect_timeout_seconds
        self._replay_sink = replay_sink
        self._connections = ConnectionHandler(
            router, tokens, clock, None if is_debug else REPLY_TIMEOUT_SECONDS, listener
        )
        self._first_seat, self._second_seat = self._seats = self._connections.seats
        super().__init__({seat.number: seat for seat in self._seats})
        self._launches_by_seat = {
            seat: launch for seat, launch in zip(self._seats, launches, strict=True) if launch
        }
        #: The seats that no client connected to. The server does not wait for them again.
        self._absent_seats: set[Seat] = set()
        self._pause_deadline = 0.0
        #: Each seat's fault in the latest game, if it occurred after the game was decided.
        self.game_end_faults: list[Fault | None] = [None, None]

    def run(self, waits_for_spectator: bool = False) -> MatchResult:
        """Play every game, stop the launched clients, and return the result.

        If `waits_for_spectator`, the first game waits up to 5 s for a spectator to connect.

        Raises:
            ClientUsageError: A launched client reported an invalid AI name or option.
        """
        # A full garbage collection over Numba's objects would take several frames.
        if not gc.get_freeze_count():
            gc.freeze()
        result = MatchResult.from_match(self._match, self._get_names(), self._clock)
        is_finished = False
        try:
            for game_number in range(1, self._match.games + 1):
                self._connections.stall_seconds = 0.0
                self._fill_seats()
                if waits_for_spectator and game_number == 1:
                    self._connections.process_messages(
                        perf_counter() + REPLY_TIMEOUT_SECONDS,
                        lambda: self._connections.feed.spectators,
                    )
                result.players = self._get_names()
                with GameRecorder(
                    self._match, game_number, result.players, self._replay_sink
                ) as self._recorder:
                    self._serve_game(game_number, result)
            is_finished = True
        finally:
            self._connections.send_goodbye(is_finished=is_finished)
            for seat in self._seats:
                seat.reset(graceful=is_finished)
        return result

    def _get_names(self) -> tuple[str, str]:
        return self._first_seat.name, self._second_seat.name

    def _fill_seats(self) -> None:
        """Launch any missing clients, and wait until each seat is ready or has a fault."""
        expected_seats = [seat for seat in self._seats if seat not in self._absent_seats]
        new_launches = {
            seat: launch
            for seat, launch in self._launches_by_seat.items()
            if seat.process is None and seat in expected_seats
        }
        for launch in dict.fromkeys(new_launches.values()):  # Both seats may share one launch.
            self._launch_client(launch)
        # A command's timeout starts only now, so that it excludes launching the other client.
        for seat in (seat for seat, launch in new_launches.items() if launch.is_command):
            seat.expect_reply(StartupStage.HELLO)
        self._connections.wait_until(
            self._connect_timeout_seconds,
            lambda: all(seat.peer or seat.fault for seat in expected_seats),
        )
        self._connections.process_messages(math.inf, self._has_all_replies)
        for seat, launch in self._launches_by_seat.items():
            if launch.aborts_on_usage_error and seat.process and seat.process.has_usage_error:
                raise ClientUsageError
        self._absent_seats = {seat for seat in self._seats if not (seat.peer or seat.fault)}
        for seat in self._absent_seats:
            seat.record_fault(
                Fault(
                    "connect_timeout", f"did not connect within {self._connect_timeout_seconds:g} s"
                )
            )

    def _launch_client(self, launch: ClientLaunch) -> None:
        seats = [seat for seat in self._seats if self._launches_by_seat.get(seat) is launch]
        process = launch.start(",".join(seat.token for seat in seats))
        for seat in seats:
            seat.name = launch.name if len(seats) == 1 else f"{launch.name} {seat.number}"
            seat.process = process

    def _serve_game(self, game_number: int, match_result: MatchResult) -> None:
        """Play one game, and append its result and timing to `match_result`."""
        match, feed = self._match, self._connections.feed
        feed.publish_event(
            FeedGame(
                game=game_number,
                games=match.games,
                rounds=match.rounds,
                hp=match.hp,
                names=match_result.players,
                characters=match.characters,
                sides=(match.get_side(game_number, 1), match.get_side(game_number, 2)),
            )
        )
        for seat in self._seats:
            seat.answer_seconds.clear()
        self._lag_seconds = 0.0
        #: The fields of this game's `Timing` that are recorded before the game ends.
        self._timing_fields: dict[str, object] = {}
        result, timing = self.play_game(
            match, game_number, self._play_round, [seat.answer_seconds for seat in self._seats]
        )
        match_result.games.append(result)
        match_result.timing.append(timing.model_copy(update=self._timing_fields))
        self.game_end_faults = [
            None if deciding_fault else seat.fault
            for seat, deciding_fault in zip(self._seats, result.faults, strict=True)
        ]
        self._reset_faulted_seats()
        feed.publish_event(FeedGameEnd(game=game_number, result=result))

    @override
    def _call_hooks(self, call_hook: Callable[[int, PlayerHooks], None]) -> None:
        super()._call_hooks(call_hook)
        self._connections.process_messages(math.inf, self._has_all_replies)

    @override
    def _has_fault(self) -> bool:
        return self._first_seat.fault is not None or self._second_seat.fault is not None

    @override
    def _collect_faults(self) -> Faults:
        self._router.check_traffic()
        for seat in self._seats:
            seat.check_limits()
        # These are read now, because a stall during `game_end` cannot affect the result.
        self._timing_fields.update(
            prepare_seconds=tuple(round(seat.prepare_seconds, 3) for seat in self._seats),
            server_lag=round(self._lag_seconds, 4),
            stall_seconds=round(self._connections.stall_seconds, 4),
        )
        self._recorder.faults = (self._first_seat.fault, self._second_seat.fault)
        return self._recorder.faults

    def _has_all_replies(self) -> bool:
        return (
            self._first_seat.pending_request is None and self._second_seat.pending_request is None
        )

    def _play_round(self, round_state: Round) -> tuple[RoundResult | None, float]:
        """Return the round's result, or None after a fault, and its duration in seconds."""
        self._connections.process_messages(self._pause_deadline, self._has_fault)
        for seat in self._seats:
            seat.keys, seat.note, seat.late_frame_count = 0, None, 0
            seat.round_number, seat.frame = round_state.number, 0
        self._recorder.start_round(round_state)
        grace_seconds = max(
            seat.process.profile.grace_seconds if seat.process else 0.0 for seat in self._seats
        )
        schedule = FrameSchedule(
            self._clock, grace_seconds, conceals_timing=self._router.has_sandbox
        )
        while not round_state.is_over and not self._has_fault():
            self._play_frame(round_state, schedule)
        duration_seconds = perf_counter() - schedule.started_at
        if self._clock is Clock.REALTIME:
            self._pause_deadline = perf_counter() + PAUSE_FRAMES / FPS
        self._connections.process_messages(math.inf, self._has_all_replies)
        self._first_seat.round_number = self._second_seat.round_number = None
        late_counts = (self._first_seat.late_frame_count, self._second_seat.late_frame_count)
        if not round_state.is_over:
            self._timing_fields.update(
                unfinished_frames=round_state.frame, unfinished_late=late_counts
            )
            return None, duration_seconds
        result = round_state.get_result(late_counts)
        self._connections.feed.publish_event(FeedRoundEnd(round=round_state.number, result=result))
        return result, duration_seconds

    def _play_frame(self, round_state: Round, schedule: FrameSchedule) -> None:
        started_at = perf_counter()
        budget_seconds = schedule.get_budget(round_state.frame, started_at)
        for seat in self._seats:
            # A late seat gets no new request. Its answer takes effect as soon as it arrives.
            if seat.pending_request is None:
                seat.request_keys(round_state, started_at, budget_seconds)
        deadline = (
            math.inf
            if schedule.waits_past_deadline
            else started_at + budget_seconds + schedule.padding_seconds
        )
        self._connections.process_messages(
            deadline,
            self._has_all_replies if schedule.ends_on_reply else self._has_fault,
            defers_sandboxes=schedule.conceals_timing,
        )
        if schedule.extension_seconds and not self._has_all_replies():
            deadline += schedule.extension_seconds
            self._connections.process_messages(deadline, self._has_all_replies)
        if self._has_fault():
            return
        for seat in self._seats:
            if seat.pending_request is not None:
                seat.late_frame_count += 1
                self._recorder.mark_late(seat.number)
            if seat.note:
                self._recorder.add_note(seat.number, seat.note)
        round_state.advance_frame(self._first_seat.keys, self._second_seat.keys)
        if self._connections.feed.spectators:
            self._connections.feed.broadcast_message(self._create_feed_frame(round_state))
        self._first_seat.note = self._second_seat.note = None
        self._lag_seconds += max(perf_counter() - deadline - _JITTER_SECONDS, 0.0)

    def _create_feed_frame(self, round_state: Round) -> FeedFrame:
        first_ms, second_ms = (1000 * sum(seat.answer_seconds[-1:]) for seat in self._seats)
        return FeedFrame(
            round=round_state.number,
            frame=round_state.frame - 1,
            state=round_state.state.data,
            keys=(self._first_seat.keys, self._second_seat.keys),
            late=(self._first_seat.late_frame_count, self._second_seat.late_frame_count),
            answer_ms=(first_ms, second_ms),
            notes=(self._first_seat.note, self._second_seat.note),
        )

    def _reset_faulted_seats(self) -> None:
        """Tell each faulted client that it forfeited, and empty its seat."""
        if self._first_seat.process is self._second_seat.process is not None and self._has_fault():
            for seat in self._seats:
                seat.record_fault(Fault("shared_process_ended", "its process was ended"))
        for seat in self._seats:
            if fault := seat.fault:
                seat.send_message(
                    Error(
                        code="forfeit",
                        message=fault.message,
                        seat=seat.number,
                        fault_code=fault.code,
                    )
                )
                seat.reset(graceful=seat not in self._absent_seats)
