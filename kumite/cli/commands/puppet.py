"""The commands ``kumite puppet`` and ``kumite arc``."""

import json
from contextlib import nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from kumite.cli import options
from kumite.cli.output.progress import track_progress
from kumite.cli.output.text import print_line
from kumite_engine.errors import KumiteError
from kumite_protocol.constants import Clock

if TYPE_CHECKING:
    from kumite_clients.puppet.config import PuppetConfig
    from kumite_engine.match import Match
    from kumite_protocol.replay.recorder import ReplaySink

_ArcArgument = Annotated[
    str,
    Argument(
        metavar="ARC",
        help="The arc: comeback, see-saw, runaway, close, a CSV file, a replay, "
        "or a splice such as close+runaway@30.",
    ),
]
_CONNECT_TIMEOUT_SECONDS = 20


def _create_number_option(flag: str, description: str, default_text: object) -> Any:
    return Option(flag, metavar="N", help=f"{description}  [default: {default_text}]")


def play_puppet_match(
    arc: _ArcArgument,
    method: Annotated[
        str, Option(metavar="NAME", help="The search: choreography or paper.")
    ] = "choreography",
    iteration_count: Annotated[
        int | None,
        _create_number_option("--iterations", "The number of playouts for each decision.", 1000),
    ] = None,
    persona_names: Annotated[
        str | None,
        Option(
            "--persona",
            metavar="NAME[,NAME]",
            help="The style of both fighters, or of each: rushdown, zoning or none.",
        ),
    ] = None,
    hp: Annotated[
        int | None, _create_number_option("--hp", "The starting HP.", "no HP limit")
    ] = None,
    winner: Annotated[
        int | None,
        _create_number_option("--winner", "With --hp, the winner: 1 or 2.", "the arc's leader"),
    ] = None,
    knockout_seconds: Annotated[
        float | None,
        _create_number_option("--knockout", "With --hp, the time of the knock-out in seconds.", 57),
    ] = None,
    damage_reward: Annotated[
        float | None, _create_number_option("--zeal", "The reward for each HP of damage.", 0.28)
    ] = None,
    repeat_penalty: Annotated[
        float | None,
        _create_number_option("--variety", "The penalty for repeating an action.", 0.04),
    ] = None,
    horizon_frames: Annotated[
        int | None, _create_number_option("--horizon", "The number of frames in a plan.", 50)
    ] = None,
    exploration_constant: Annotated[
        float | None,
        _create_number_option("--exploration", "The paper's exploration constant C.", 0.025),
    ] = None,
    expansion_visit_count: Annotated[
        int | None,
        _create_number_option(
            "--expand-after", "The paper's Nmax: the visits before expansion.", 10
        ),
    ] = None,
    max_depth: Annotated[
        int | None,
        _create_number_option("--depth", "The paper's Dmax: the maximum tree depth.", 10),
    ] = None,
    error_scale: Annotated[
        float | None, _create_number_option("--scale", "The paper's scale parameter S, in HP.", 10)
    ] = None,
    discount_rate: Annotated[
        float | None, _create_number_option("--discount", "The paper's discount rate gamma.", 0.5)
    ] = None,
    character_directory: options.CharacterDirectoryOption = None,
    character_names: options.CharacterNamesOption = None,
    is_timed: options.TimedOption = False,
    round_count: options.RoundsOption = 1,
    play_count: Annotated[
        int, Option("--games", metavar="N", help="The number of plays to generate.")
    ] = 1,
    seed: options.SeedOption = None,
    clock: options.ClockOption = None,
    is_headless: Annotated[
        bool, Option("--headless", help="Open no viewer. Without --clock, also start no server.")
    ] = False,
    replay_directory: options.RecordOption = None,
    worker_count: options.WorkerJobsOption = None,
    should_print_json: options.JsonOption = False,
) -> None:
    """Control both fighters, so that P1's HP lead follows an arc.

    During a live play, saving the arc's CSV file replaces the arc.
    """
    from kumite_engine.match_factory import create_match

    match = create_match(
        character_names,
        character_directory,
        hp,
        is_timed or hp is None,
        round_count,
        play_count,
        seed,
    )
    match = replace(match, swaps_sides=False)

    from kumite_clients.puppet.config import PuppetConfig
    from kumite_protocol.replay.recorder import DirectorySink

    option_values = {
        "arc": arc,
        "method": method.lower(),
        "iterations": iteration_count,
        "character_directory": character_directory,
        "personas": None if persona_names is None else _parse_personas(persona_names),
        "winner": winner,
        "knockout": knockout_seconds,
        "zeal": damage_reward,
        "variety": repeat_penalty,
        "horizon": horizon_frames,
        "exploration": exploration_constant,
        "expand_after": expansion_visit_count,
        "depth": max_depth,
        "scale": error_scale,
        "discount": discount_rate,
    }
    config = PuppetConfig.from_options(option_values, match)
    is_batch = is_headless and clock is None
    if worker_count is not None and not is_batch:
        raise KumiteError(
            "--jobs applies only to in-process plays; add --headless and remove any --clock",
            "invalid_argument",
        )
    replay_sink = None if replay_directory is None else DirectorySink(replay_directory)
    if is_batch:
        _play_batch(config, match, replay_sink, worker_count, should_print_json)
    else:
        _play_live(config, match, replay_sink, clock, is_headless, should_print_json)


def _parse_personas(text: str) -> list[str]:
    """Return P1's and P2's persona names, from one name or from two that a comma separates."""
    names = [name.strip() for name in text.lower().split(",")]
    if len(names) > 2:
        raise KumiteError(f"--persona takes one or two names, got {len(names)}", "invalid_argument")
    return names * 2 if len(names) == 1 else names


def _play_batch(
    config: PuppetConfig,
    match: Match,
    replay_sink: ReplaySink | None,
    worker_count: int | None,
    should_print_json: bool,
) -> None:
    from kumite_clients.puppet.batch_runner import generate_plays
    from kumite_clients.puppet.controller import PLAYER_NAMES
    from kumite_clients.puppet.metrics import PlayMetrics
    from kumite_clients.runner.process_pool import GameProcessPool
    from kumite_protocol.match_result import MatchResult

    result, play_metrics = MatchResult.from_match(match, PLAYER_NAMES, Clock.LOCKSTEP), []
    with (
        GameProcessPool(worker_count) as executor,
        track_progress("plays", match.games) as on_progress,
    ):
        for play in generate_plays(executor, config, match, replay_sink):
            result.games.append(play.game_result)
            result.timing.append(play.timing)
            play_metrics.append(play.metrics)
            p1_hp, p2_hp = play.game_result.rounds[-1].hp
            on_progress(len(play_metrics), f"Final HP {p1_hp} : {p2_hp}, {play.metrics}")
    if should_print_json:
        print(
            json.dumps(
                result.model_dump(mode="json")
                | {"plays": [metrics.model_dump() for metrics in play_metrics]}
            )
        )
    else:
        print_line(
            f"Mean per play, with seed {match.seed}: {PlayMetrics.compute_mean(play_metrics)}"
        )


def _play_live(
    config: PuppetConfig,
    match: Match,
    replay_sink: ReplaySink | None,
    clock: Clock | None,
    is_headless: bool,
    should_print_json: bool,
) -> None:
    from kumite._client_launcher import create_module_launcher
    from kumite._local_match import run_local_match
    from kumite.cli.output.scoreboard import MatchPrinter

    # This import compiles the searches, which must not count against the client's time limits.
    from kumite_clients.puppet import client_main
    from kumite_clients.viewer.viewer_process import ViewerProcess, has_terminal

    has_viewer = has_terminal() and not (is_headless or should_print_json)
    clock = clock or (Clock.REALTIME if has_viewer else Clock.FAST)
    launcher = create_module_launcher(
        "puppet", client_main.__name__, [config.model_dump_json(), json.dumps(match.hp)]
    )
    with ViewerProcess() if has_viewer else nullcontext() as viewer:
        printer = MatchPrinter(
            clock, match.seed, should_print_json, viewer.stdout if viewer else None
        )
        result = run_local_match(
            match,
            (launcher, launcher),  # One process plays both seats.
            clock,
            _CONNECT_TIMEOUT_SECONDS,
            replay_sink=replay_sink,
            viewer=viewer,
            listener=printer.handle_event,
        )
        printer.print_summary(result)


def export_arc(
    arc: _ArcArgument, character_directory: options.CharacterDirectoryOption = None
) -> None:
    """Print an arc as CSV, so that you can edit it."""
    from kumite_clients.arcs.arc_csv import format_arc
    from kumite_clients.arcs.arc_loader import ArcLoader

    loader = ArcLoader(arc, character_directory=character_directory)
    print(format_arc(loader.schedule.spliced_arc), end="")
