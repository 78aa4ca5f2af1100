"""A match on this machine: a server in this process, a process for each AI, and the viewer."""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing

from kumite._client_launcher import create_launcher, validate_tables
from kumite._sandboxing.policy import apply_trust
from kumite._sandboxing.seed import conceal_seed
from kumite_clients.loader.entry_resolver import parse_ai
from kumite_clients.runner.precompile import precompile_kernels
from kumite_clients.viewer.viewer_process import ViewerProcess
from kumite_engine.errors import KumiteError
from kumite_engine.match import Match
from kumite_protocol.constants import HUMAN_PLAYER_NAME, Clock
from kumite_protocol.entry.launch_command import build_module_arguments
from kumite_protocol.environment import TOKEN_VARIABLE
from kumite_protocol.match_result import MatchResult
from kumite_protocol.messages import FeedEvent
from kumite_protocol.replay.recorder import ReplaySink
from kumite_protocol.tokens import Tokens
from kumite_server.match.launcher import ClientLauncher, LaunchConfig
from kumite_server.match.router_socket import Router
from kumite_server.process.client_process import ClientUsageError
from kumite_server.process.core_allocator import reserve_core_pair


def create_launchers(
    match: Match,
    player_names: tuple[str, str],
    *,
    sandboxes_all: bool,
    is_trusted: bool,
    is_debug: bool,
) -> tuple[list[ClientLauncher | None], bool]:
    """Return each player's launcher, or None for a human, and whether any of them is sandboxed.

    An untrusted entry is sandboxed unless `is_trusted`, and with `sandboxes_all` every AI is.

    Raises:
        KumiteError: An AI's name is invalid, its table does not fit `match`, or it needs a sandbox
            and either `is_debug` is set or this machine has no sandbox.
    """
    specs = [None if name == HUMAN_PLAYER_NAME else parse_ai(name) for name in player_names]
    uses_sandbox = apply_trust(filter(None, specs), is_trusted=is_trusted) or sandboxes_all
    if uses_sandbox and is_debug:
        raise KumiteError(
            "--debug runs AIs with your own permissions, but an archive or a league's entry is "
            "untrusted. If you trust it, add --trusted",
            "untrusted_entry",
        )
    validate_tables(specs, match)
    return [
        None
        if spec is None
        else create_launcher(
            spec, is_sandboxed=sandboxes_all or (uses_sandbox and spec.is_untrusted)
        )
        for spec in specs
    ], uses_sandbox


def run_local_match(
    match: Match,
    launchers: Sequence[ClientLauncher | None],
    clock: Clock,
    connect_timeout_seconds: float,
    *,
    is_debug: bool = False,
    uses_sandbox: bool = False,
    redirects_stdout: bool = False,
    replay_sink: ReplaySink | None = None,
    viewer: ViewerProcess | None = None,
    listener: Callable[[FeedEvent], None] | None = None,
) -> MatchResult:
    """Play `match`, and return its result.

    Args:
        match: The settings of the match.
        launchers: Each player's launcher, or None for a person at the viewer. If both items are
            the same launcher, one process takes both seats.
        clock: The rule for advancing frames.
        connect_timeout_seconds: The seconds within which each client must connect.
        is_debug: Whether to remove every time and resource limit.
        uses_sandbox: Whether a player is in a sandbox. If so, each player gets its own core, as in
            a league, and a guessable seed is concealed from the players.
        redirects_stdout: Whether to redirect the AIs' standard output to standard error.
        replay_sink: Receives the replay of each game.
        viewer: The viewer to start, or None for a headless match.
        listener: Called at the start of each game, and at the end of each round and game.

    Raises:
        SystemExit: With status 2, if a client has printed that its AI's name or options are
            invalid.
    """
    # Compiling here saves each client from compiling against its timeout. Importing the server
    # loads compiled code too, so that import comes second.
    precompile_kernels()
    from kumite_server.match.match_server import MatchServer

    for launcher in filter(None, launchers):
        launcher.prepare_client()

    tokens = Tokens()
    stdout_fd, stderr_fd = sys.stderr.fileno() if redirects_stdout else None, None
    with ExitStack() as resources:
        cores = resources.enter_context(reserve_core_pair(clock)) if uses_sandbox else (None, None)
        router = resources.enter_context(closing(Router(port=0)))
        for launcher in filter(None, launchers):
            resources.callback(launcher.close)
        if viewer is not None:
            stdout_fd, stderr_fd = viewer.stdout.fileno(), viewer.stderr.fileno()
            human_tokens = [
                token
                for token, launcher in zip(tokens.seats, launchers, strict=True)
                if launcher is None
            ]
            subcommand = ["join", HUMAN_PLAYER_NAME] if human_tokens else ["watch"]
            viewer.start(
                build_module_arguments(
                    "kumite", *subcommand, "--launched", "--wait=10", f"--port={router.port}"
                ),
                os.environ | {TOKEN_VARIABLE: ",".join([*human_tokens, tokens.feed])},
            )
        launches = {
            launcher: launcher.create_launch(
                LaunchConfig(router, stdout_fd, stderr_fd, core, is_debug)
            )
            for launcher, core in zip(launchers, cores, strict=True)
            if launcher
        }
        server = MatchServer(
            conceal_seed(match) if uses_sandbox else match,
            router,
            tokens,
            clock,
            connect_timeout_seconds=connect_timeout_seconds,
            is_debug=is_debug,
            launches=[launches[launcher] if launcher else None for launcher in launchers],
            replay_sink=replay_sink,
            listener=listener,
        )
        try:
            result = server.run(waits_for_spectator=viewer is not None)
        except ClientUsageError:
            raise SystemExit(2) from None
    return result.model_copy(update={"seed": match.seed})
