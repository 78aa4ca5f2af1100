"""Plays warm-up games, in which an AI calls and therefore compiles its own Numba functions."""

from contextlib import closing, suppress
from time import perf_counter

from numba.core import event

from kumite_clients.ais.machete.ai import Machete
from kumite_clients.runner.crash_handler import Watchdog
from kumite_clients.runner.in_process import play_match
from kumite_clients.sdk.ai import AI, Choice
from kumite_clients.sdk.observation import Observation
from kumite_engine.match_factory import create_match
from kumite_engine.results import RoundResult, decide_game
from kumite_protocol.limits import REPLY_TIMEOUT_SECONDS

_WARMUP_SECONDS, _WARMUP_HP = 4.0, 200
#: No frame is charged more than this, because a longer frame was spent compiling.
_MAX_FRAME_SECONDS = 0.05


class _WarmupFinished(Exception):
    """The warm-up has used its time budget."""


class _WarmupOpponent(Machete):
    """Plays as ``machete``, and ends the match after `_WARMUP_SECONDS`."""

    def __init__(self) -> None:
        self._remaining_seconds, self._last_frame_time = _WARMUP_SECONDS, perf_counter()

    def act(self, observation: Observation) -> Choice:  # type: ignore[override]
        self._remaining_seconds -= min(perf_counter() - self._last_frame_time, _MAX_FRAME_SECONDS)
        self._last_frame_time = perf_counter()
        if self._remaining_seconds < 0:
            raise _WarmupFinished
        return super().act(observation)


class _HangDetector(event.Listener):  # type: ignore[misc]
    """Runs a `Watchdog`, except while Numba holds its reentrant compiler lock.

    This stops an AI that hangs after 5 s, without waiting for the much longer compile timeout.
    """

    def __init__(self) -> None:
        self._lock_depth = 0
        self._start_watchdog()

    def _start_watchdog(self) -> None:
        self._watchdog = Watchdog(REPLY_TIMEOUT_SECONDS)
        self._watchdog.is_armed = True
        self._watchdog.reset_timer(perf_counter())

    def handle_heartbeat(self, timestamp: float) -> None:
        """Restart the timeout, because a frame began at `timestamp`."""
        self._watchdog.reset_timer(timestamp)

    def close(self) -> None:
        """Stop the watchdog."""
        self._watchdog.close()

    def on_start(self, _: object) -> None:
        """Stop the watchdog when Numba acquires the lock."""
        self._lock_depth += 1
        if self._lock_depth == 1:
            self._watchdog.close()

    def on_end(self, _: object) -> None:
        """Start a new watchdog when Numba releases the lock."""
        self._lock_depth -= 1
        if self._lock_depth == 0:
            self._start_watchdog()


def run_warmup_games(ai: AI) -> None:
    """Play `ai` for one short game on each side, or until `_WARMUP_SECONDS` have passed."""
    match = create_match(hp=_WARMUP_HP, rounds=1, games=2, seed=0)
    with (
        suppress(_WarmupFinished),
        closing(_HangDetector()) as detector,
        event.install_listener("numba:compiler_lock", detector),
    ):
        play_match(match, ai, _WarmupOpponent(), heartbeat=detector.handle_heartbeat)
        return
    # The AI was too slow to finish, and it may have compiled code that only these hooks call.
    draw_result = RoundResult.from_final_hp(1, (_WARMUP_HP, _WARMUP_HP), _WARMUP_HP)
    ai.round_end(draw_result)
    ai.game_end(decide_game([draw_result]))
