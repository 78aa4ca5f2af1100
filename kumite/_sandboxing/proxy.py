"""An `AI` in this process that forwards every call to an entry in a sandbox."""

import math
import secrets
import weakref
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from dataclasses import replace
from time import perf_counter
from typing import NoReturn, override

from pydantic import ValidationError

from kumite._sandboxing.launcher import SandboxedLauncher
from kumite._sandboxing.seed import mix_with_secret
from kumite_clients.loader.ai_options import DESCRIPTION_FILE, OptionDescription, decode_options
from kumite_clients.sdk.ai import AI
from kumite_clients.sdk.observation import Observation
from kumite_engine.actions import Keys
from kumite_engine.constants import FPS
from kumite_engine.errors import KumiteError
from kumite_engine.match import Briefing
from kumite_engine.results import GameResult, RoundResult
from kumite_protocol.constants import Clock
from kumite_protocol.entry.ai_spec import AISpec
from kumite_protocol.entry.launch_command import ClientTask
from kumite_protocol.limits import COMPILE_TIMEOUT_SECONDS, REPLY_TIMEOUT_SECONDS
from kumite_protocol.messages import ObservationMessage
from kumite_protocol.tokens import Tokens
from kumite_server.match.connection_handler import ConnectionHandler
from kumite_server.match.router_socket import Router

_CONNECT_TIMEOUT_SECONDS = 30


class SandboxedAI(AI):
    """A proxy for the AI of `launcher`, to which it acts as a server with one seat.

    Any fault of the entry raises `KumiteError`. The sandbox stops after a fault, when this object
    is garbage-collected, or when this process exits.
    """

    def __init__(self, launcher: SandboxedLauncher) -> None:
        self._name = launcher.name
        resources = ExitStack()
        self._finalizer = weakref.finalize(self, resources.close)
        router = resources.enter_context(closing(Router(None)))
        resources.callback(launcher.close)
        self._handler = ConnectionHandler(router, Tokens(), Clock.LOCKSTEP, REPLY_TIMEOUT_SECONDS)
        self._seat = seat = self._handler.seats[0]
        seat.process = launcher.start_task(ClientTask.PLAY, router, seat.token)
        self._handler.wait_until(_CONNECT_TIMEOUT_SECONDS, lambda: seat.peer or seat.fault)
        if seat.peer is None and seat.fault is None:
            self._finalizer()
            raise KumiteError(
                f"{self._name} did not connect within {_CONNECT_TIMEOUT_SECONDS} s", "ai_failed"
            )
        self._wait_for_reply()

    @override
    def game_start(self, game: Briefing) -> None:
        # The match's own seed is not available here, so whether it is guessable is unknown.
        self._seat.game_start(replace(game, seed=mix_with_secret(game.seed)))
        self._wait_for_reply()

    @override
    def round_start(self, number: int) -> None:
        self._seat.round_start(number)
        self._wait_for_reply()

    @override
    def act(self, observation: Observation) -> Keys:
        self._seat.send_request(
            ObservationMessage(
                seat=self._seat.number,
                frame=observation.frame,
                state=None if observation.state is None else observation.state.data,
                control=observation.control,
                keys=observation.basis[1],
                sent=perf_counter(),
                budget=min(observation.time_left, 1 / FPS),
            )
        )
        self._wait_for_reply()
        if self._seat.note is not None:
            self.note(self._seat.note)
        return Keys(self._seat.keys)

    @override
    def round_end(self, result: RoundResult) -> None:
        self._seat.round_end(result)
        self._wait_for_reply()

    @override
    def game_end(self, result: GameResult) -> None:
        self._seat.game_end(result)
        self._wait_for_reply()

    def _wait_for_reply(self) -> None:
        self._handler.process_messages(math.inf, lambda: self._seat.pending_request is None)
        if fault := self._seat.fault:
            self._finalizer()
            raise KumiteError(f"{self._name} failed in its sandbox: {fault}", "ai_failed")

    def __reduce__(self) -> NoReturn:
        raise KumiteError(f"{self._name} runs in a sandbox, so it cannot be copied", "unsupported")


class SandboxedLoader:
    """An `AILoader` that runs none of the code of the entry `spec` outside a sandbox."""

    def __init__(self, spec: AISpec, *, discards_changes: bool = False) -> None:
        launcher = SandboxedLauncher(spec)
        self.label, self._spec, self._discards_changes = launcher.name, spec, discards_changes
        if launcher.profile.is_command:
            raise KumiteError(
                f"{self.label} is a command, so it needs a process of its own", "unsupported"
            )

    def load(self) -> Callable[[], AI]:
        """Start the entry's process, and return a function that always returns its one proxy."""
        launcher = SandboxedLauncher(self._spec, discards_changes=self._discards_changes)
        launcher.install_ai()
        proxy = SandboxedAI(launcher)
        return lambda: proxy

    def describe_options(self) -> dict[str, OptionDescription]:
        """Return the AI's options by name, which a process in a sandbox reads."""
        with closing(SandboxedLauncher(self._spec, discards_changes=True)) as launcher:
            launcher.install_ai()
            process = launcher.start_task(ClientTask.DESCRIBE_OPTIONS, None, secrets.token_hex(16))
            process.wait_for_fault(COMPILE_TIMEOUT_SECONDS)
        try:
            return decode_options(launcher.saved_files[DESCRIPTION_FILE].contents)
        except KeyError, ValidationError:
            raise KumiteError(
                f"{self.label} failed in its sandbox while its options were read", "ai_failed"
            ) from None

    def validate_option(self, name: str, text: str) -> None:
        """Accept any value: only the entry's code knows the types, and it rejects one on load."""

    def isolate_saved_data(self) -> AbstractContextManager[SandboxedLoader]:
        """Return a context that gives a loader whose AIs' changes to saved data are discarded."""
        return nullcontext(SandboxedLoader(self._spec, discards_changes=True))
