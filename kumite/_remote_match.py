"""Playing one or two AIs on a server that another process runs."""

import logging
import math
import os
import secrets
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial

import zmq

from kumite._client_launcher import create_launcher, prepare_file_loader, prepare_local_entry
from kumite._sandboxing.policy import apply_trust
from kumite_clients.loader.entry_resolver import (
    create_entry,
    create_entry_loader,
    create_loader,
    parse_ai,
    reject_java_loader,
)
from kumite_clients.loader.trust_policy import AILoader
from kumite_clients.runner.connection import Connection, ServerError, ServerLocator, get_error_code
from kumite_engine.results import GameResult
from kumite_protocol.codec import ProtocolError, decode_client_message, encode_message
from kumite_protocol.entry.ai_spec import AISpec
from kumite_protocol.messages import Error, GameEnd, Goodbye, Hello, Ready
from kumite_server.match.launcher import ClientLauncher, LaunchConfig
from kumite_server.match.router_socket import Router
from kumite_server.process.client_process import ClientProcess
from kumite_system.stopwatch import Stopwatch

logger = logging.getLogger(__name__)

_POLL_INTERVAL_SECONDS = 0.1


def join_remote_match(
    ai_names: list[str],
    server: ServerLocator,
    tokens: list[str | None],
    *,
    seat: int | None,
    timeout_seconds: float,
    is_trusted: bool,
    on_seat_assigned: Callable[[str, int], None],
    on_game_end: Callable[[str, GameResult], None],
) -> bool:
    """Play a whole match on `server`, and return False if an AI crashed.

    Args:
        ai_names: One AI, or two to take both seats.
        server: The server to join.
        tokens: For each AI, its seat's token, or None to look up the tokens of a local server.
        seat: The seat to take, or None for the first free one.
        timeout_seconds: How long to wait for the server.
        is_trusted: Whether untrusted entries run with the user's permissions.
        on_seat_assigned: Called with a player's name and its seat.
        on_game_end: Called with a player's name and each game's result.

    Raises:
        ServerError: The connection failed, or the server ended it.
    """
    specs = [parse_ai(name) for name in ai_names]
    uses_sandbox, is_single_ai = apply_trust(specs, is_trusted=is_trusted), len(specs) == 1
    if is_single_ai and specs[0].is_entry and create_entry(specs[0]).manifest.command is not None:
        _join_with_command(
            create_launcher(specs[0], is_sandboxed=uses_sandbox),
            server,
            tokens[0],
            [seat] if seat else [1, 2],
            timeout_seconds,
            on_seat_assigned,
            on_game_end,
        )
        return True
    loaders = [
        create_loader(spec)
        if uses_sandbox and spec.is_untrusted
        else _prepare_loader(spec, has_own_process=is_single_ai)
        for spec in specs
    ]
    from kumite_clients.runner.socket_client import join_match  # A command does not need the SDK.

    logger.info("Looking for %s", server)
    return join_match(
        loaders,
        server,
        tokens=tokens,
        seat=seat,
        timeout_seconds=timeout_seconds,
        on_seat_assigned=on_seat_assigned,
        on_game_end=on_game_end,
    )


def _prepare_loader(spec: AISpec, *, has_own_process: bool) -> AILoader:
    """Install and compile the trusted AI `spec`, which will run in this process."""
    if spec.is_entry:
        entry = create_entry(spec)
        paths = prepare_local_entry(entry, spec)
        if has_own_process:
            os.chdir(paths.root)
        loader = create_entry_loader(entry, paths, has_own_process=has_own_process)
    else:
        loader = prepare_file_loader(spec)
    return loader if has_own_process else reject_java_loader(loader)


def _join_with_command(
    launcher: ClientLauncher,
    server: ServerLocator,
    token: str | None,
    seat_numbers: list[int],
    timeout_seconds: float,
    on_seat_assigned: Callable[[str, int], None],
    on_game_end: Callable[[str, GameResult], None],
) -> None:
    """Act as a proxy between `server` and the command that `launcher` starts, for a whole match.

    The command speaks the unencrypted protocol to a loopback port, as it does in a league. This
    process forwards its messages, with CURVE encryption if the server uses it.
    """
    launcher.prepare_client()
    logger.info("Looking for %s", server)
    with ExitStack() as resources:
        router = resources.enter_context(closing(Router(port=0)))
        resources.callback(launcher.close)
        connection = resources.enter_context(closing(Connection(server)))
        # The command starts only once it has a seat, because its wait for a welcome may be short.
        welcome = connection.perform_handshake(
            launcher.name, token, seat_numbers, timeout_seconds, is_loading=True
        )
        assert welcome.seat is not None
        on_seat_assigned(launcher.name, welcome.seat)
        command_token = secrets.token_hex(16)
        process = launcher.create_launch(LaunchConfig(router)).start(command_token)
        resources.callback(process.stop, graceful=False)
        peer, hello = _wait_for_hello(
            router, process, command_token, welcome.silence_seconds or math.inf
        )
        router.send(peer, encode_message(welcome))
        if not hello.loading:  # Otherwise the command sends `ready` itself, once it has loaded.
            connection.send(Ready(seat=welcome.seat))
        _forward_messages(router, peer, connection, process, partial(on_game_end, launcher.name))


def _wait_for_hello(
    router: Router, process: ClientProcess, token: str, timeout_seconds: float
) -> tuple[bytes, Hello]:
    """Return the peer address and the first `hello` message that has `token`."""
    stopwatch = Stopwatch()
    while stopwatch.get_elapsed() < timeout_seconds:
        _check_process(router, process)
        if envelope := router.receive(_POLL_INTERVAL_SECONDS):
            peer, payload = envelope
            try:
                message = decode_client_message(payload)
            except ProtocolError as error:
                raise ServerError(
                    f"the command sent an invalid message ({error})", error.code
                ) from None
            if isinstance(message, Hello) and message.token == token:
                return peer, message
    raise ServerError(
        f"the command did not send hello within {timeout_seconds:g} s", "prepare_timeout"
    )


def _forward_messages(
    router: Router,
    peer: bytes,
    connection: Connection,
    process: ClientProcess,
    on_game_end: Callable[[GameResult], None],
) -> None:
    """Forward messages between `peer` and `connection`, until the server sends `goodbye`."""
    while True:
        while (message := connection.poll_message()) is not None:
            router.send(peer, encode_message(message))
            if isinstance(message, GameEnd):
                on_game_end(message.result)
            if isinstance(message, Error):
                raise ServerError(
                    f"the command forfeits: {message.message}", get_error_code(message)
                )
            if isinstance(message, Goodbye):
                process.stop(graceful=True)
                return
        if (envelope := router.receive(0)) is None:
            _check_process(router, process)
            zmq.select([*router.descriptors, connection.socket], [], [], _POLL_INTERVAL_SECONDS)
        elif envelope[0] == peer:
            connection.socket.send(envelope[1])


def _check_process(router: Router, process: ClientProcess) -> None:
    """Raise `ServerError` if the command has exited or violated a limit."""
    router.check_traffic()
    if fault := process.wait_for_fault():
        raise ServerError(f"the command failed: {fault}", fault.code)
