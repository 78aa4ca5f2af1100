"""The commands ``kumite play`` and ``kumite serve``."""

from contextlib import closing, nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from kumite.cli import options
from kumite_engine.constants import DEFAULT_ROUNDS
from kumite_engine.errors import KumiteError
from kumite_protocol.constants import DEFAULT_PORT, HUMAN_PLAYER_NAME, LOOPBACK_HOST, Clock


def _resolve_clock(requested_clock: Clock | None, is_debug: bool, default_clock: Clock) -> Clock:
    if is_debug and requested_clock not in (None, Clock.LOCKSTEP):
        raise KumiteError(
            "--debug uses the lockstep clock, so it cannot be combined with "
            f"--clock {requested_clock}",
            "invalid_argument",
        )
    return Clock.LOCKSTEP if is_debug else requested_clock or default_clock


def play_local_match(
    p1: Annotated[str, Argument(help=options.AI_HELP)],
    p2: Annotated[str, Argument(help="The second player, in the same forms.")],
    character_directory: options.CharacterDirectoryOption = None,
    character_names: options.CharacterNamesOption = None,
    hp: options.HpOption = None,
    is_timed: options.TimedOption = False,
    rounds: options.RoundsOption = DEFAULT_ROUNDS,
    games: options.GamesOption = 1,
    seed: options.SeedOption = None,
    clock: options.ClockOption = None,
    is_headless: Annotated[bool, Option("--headless", help="Do not open the viewer.")] = False,
    is_sandboxed: Annotated[
        bool, Option("--sandbox", help="Run both AIs in sandboxes, as a league does.")
    ] = False,
    is_trusted: options.TrustedOption = False,
    is_debug: options.DebugOption = False,
    replay_directory: options.RecordOption = None,
    connect_timeout_seconds: options.WaitOption = 20,
    as_json: options.JsonOption = False,
    fightingice: options.FightingIceOption = None,
) -> None:
    """Play a match between two AIs, each in its own process.

    To play against an AI yourself, give "human" as one of the players. On a terminal, the command
    opens the viewer. Archives and a league's entries run in a sandbox. The default clock is
    realtime with the viewer or a sandbox, and fast otherwise.
    """
    from kumite._local_match import create_launchers, run_local_match
    from kumite.cli.output.scoreboard import MatchPrinter
    from kumite_clients.viewer.viewer_process import ViewerProcess, has_terminal
    from kumite_engine.match_factory import create_match
    from kumite_protocol.replay.recorder import DirectorySink

    match = create_match(character_names, character_directory, hp, is_timed, rounds, games, seed)
    has_viewer = has_terminal() and not (is_headless or as_json or is_debug)
    if is_sandboxed and (is_trusted or is_debug):
        raise KumiteError(
            "--sandbox cannot be combined with --trusted or --debug", "invalid_argument"
        )
    if p1 == p2 == HUMAN_PLAYER_NAME:
        raise KumiteError("only one player can be human", "invalid_argument")
    if HUMAN_PLAYER_NAME in (p1, p2) and not (has_viewer and clock in (None, Clock.REALTIME)):
        raise KumiteError(
            "a human player requires the realtime clock and the viewer, which needs a terminal",
            "invalid_argument",
        )
    launchers, uses_sandbox = create_launchers(
        match, (p1, p2), sandboxes_all=is_sandboxed, is_trusted=is_trusted, is_debug=is_debug
    )
    # Any other clock shows an entry its opponent's response time, and thus when that one can act.
    default_clock = Clock.REALTIME if has_viewer or uses_sandbox else Clock.FAST
    clock = _resolve_clock(clock, is_debug, default_clock)
    replay_sink = None if replay_directory is None else DirectorySink(replay_directory)
    with ViewerProcess() if has_viewer else nullcontext() as viewer:
        printer = MatchPrinter(clock, match.seed, as_json, viewer.stdout if viewer else None)
        result = run_local_match(
            match,
            launchers,
            clock,
            connect_timeout_seconds,
            is_debug=is_debug,
            uses_sandbox=uses_sandbox,
            redirects_stdout=as_json,
            replay_sink=replay_sink,
            viewer=viewer,
            listener=printer.handle_event,
        )
        printer.print_summary(result)


def serve_match(
    port: options.PortOption = DEFAULT_PORT,
    host: Annotated[
        str,
        Option(
            metavar="ADDRESS",
            help="Listen on this address. Any other than the default turns on encryption, and "
            "0.0.0.0 means every interface.",
        ),
    ] = LOOPBACK_HOST,
    advertised_host: Annotated[
        str | None,
        Option("--advertise", metavar="NAME", help="Put this host name or address in the invites."),
    ] = None,
    invite_directory: Annotated[
        Path | None,
        Option(
            "--invites",
            metavar="DIR",
            help="Write the invites to this directory instead of printing them.",
        ),
    ] = None,
    character_directory: options.CharacterDirectoryOption = None,
    character_names: options.CharacterNamesOption = None,
    hp: options.HpOption = None,
    is_timed: options.TimedOption = False,
    rounds: options.RoundsOption = DEFAULT_ROUNDS,
    games: options.GamesOption = 1,
    seed: options.SeedOption = None,
    clock: options.ClockOption = None,
    is_debug: options.DebugOption = False,
    replay_directory: options.RecordOption = None,
    connect_timeout_seconds: options.WaitOption = 60,
    as_json: options.JsonOption = False,
) -> None:
    """Run a server for one match, and wait for two players to join it.

    The default clock is realtime.
    """
    from kumite_engine.match_factory import create_match
    from kumite_protocol.replay.recorder import DirectorySink

    match = create_match(character_names, character_directory, hp, is_timed, rounds, games, seed)
    clock = _resolve_clock(clock, is_debug, Clock.REALTIME)
    replay_sink = None if replay_directory is None else DirectorySink(replay_directory)

    # These imports are slower, so the options are validated first.
    from kumite._sandboxing.seed import conceal_seed
    from kumite.cli.output.scoreboard import MatchPrinter
    from kumite_protocol.tokens import Tokens
    from kumite_server.match.invites import publish_invites, resolve_listen_address
    from kumite_server.match.match_server import MatchServer
    from kumite_server.match.router_socket import Router

    tokens, printer = Tokens(), MatchPrinter(clock, match.seed, as_json)
    with (
        closing(Router(port, resolve_listen_address(host, advertised_host))) as router,
        publish_invites(tokens, router, host, advertised_host, invite_directory),
    ):
        is_remote = router.public_key is not None
        server = MatchServer(
            conceal_seed(match) if is_remote else match,
            router,
            tokens,
            clock,
            connect_timeout_seconds=connect_timeout_seconds,
            is_debug=is_debug,
            replay_sink=replay_sink,
            listener=printer.handle_event,
        )
        printer.print_summary(server.run().model_copy(update={"seed": match.seed}))
