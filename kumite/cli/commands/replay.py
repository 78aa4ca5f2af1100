"""The ``kumite replay`` commands."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, Typer

from kumite.cli.options import CharacterDirectoryOption, JsonOption
from kumite.cli.output.text import print_line, print_refusal
from kumite_engine.constants import FPS
from kumite_engine.errors import KumiteError

if TYPE_CHECKING:
    from kumite_protocol.replay.model import Replay

app = Typer(help="Show, verify, export, summarise and rank replays.", rich_markup_mode=None)

FileArgument = Annotated[Path, Argument(help="A .kumite file, or a FightingICE .dat file.")]
RoundOption = Annotated[
    int | None, Option("--round", metavar="N", min=1, help="The number of the round, from 1.")
]
UnlistedCharacterOption = Annotated[
    str | None,
    Option(
        "--character",
        metavar="NAME[,NAME]",
        help="The character of both sides, or of P1 and P2, if a .dat file does not name them.",
    ),
]


def _load_file(path: Path, character_directory: Path | None, character_names: str | None) -> Replay:
    from kumite_protocol.replay.loader import load_replay

    return load_replay(path, character_directory, character=character_names)


def _parse_round_option(path: Path, replay: Replay, round_number: int | None) -> range:
    """Return the indices of the rounds that ``--round`` selects, which by default is all."""
    if round_number is not None and round_number > len(replay.rounds):
        raise KumiteError(
            f"--round must be at most {len(replay.rounds)} for {path}, got {round_number}",
            "invalid_argument",
        )
    return range(round_number - 1, round_number) if round_number else range(len(replay.rounds))


@app.command("show")
def show_replay(
    file: FileArgument,
    character_directory: CharacterDirectoryOption = None,
    character_names: UnlistedCharacterOption = None,
    round_number: RoundOption = None,
) -> None:
    """Play a replay in the viewer. If there is no terminal, print the replay's summary."""
    from kumite_clients.viewer.viewer_process import has_terminal

    if not has_terminal():
        return show_summary(file, character_directory, character_names)
    replay = _load_file(file, character_directory, character_names)
    round_indices = _parse_round_option(file, replay, round_number)

    from kumite_clients.viewer.app import Viewer
    from kumite_clients.viewer.replay_source import ReplaySource

    source = ReplaySource(replay)
    source.seek_round(round_indices.start, 0)
    viewer = Viewer(source)
    viewer.run()
    raise Exit(viewer.return_code or 0)


@app.command("verify")
def verify_replays(
    files: Annotated[list[Path], Argument(help=".kumite files, or FightingICE .dat files.")],
    character_directory: CharacterDirectoryOption = None,
    character_names: UnlistedCharacterOption = None,
) -> None:
    """Simulate replays again, and compare every frame with the recording.

    The exit status is 1 if a file is damaged or differs, and 2 if a file cannot be opened.
    """
    from kumite_protocol.replay.model import InvalidReplayError

    exit_status = 0
    for file in files:
        try:
            replay = _load_file(file, character_directory, character_names)
        except (KumiteError, OSError) as error:
            print_refusal(error)
            exit_status = max(exit_status, 1 if isinstance(error, InvalidReplayError) else 2)
        else:
            frame_count = sum(len(recorded_round.keys) for recorded_round in replay.rounds)
            suffix = "" if replay.is_finished else ", and the game is unfinished"
            print_line(f"{file}: all {frame_count:,} frames agree{suffix}")
    raise Exit(exit_status)


@app.command("export")
def export_replay(
    file: FileArgument,
    output_path: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="Write to this .csv or .gif file."),
    ] = None,
    character_directory: CharacterDirectoryOption = None,
    character_names: UnlistedCharacterOption = None,
    round_number: RoundOption = None,
    start_seconds: Annotated[
        float,
        Option(
            "--start", metavar="S", min=0, max=60, help="Start a GIF S seconds into each round."
        ),
    ] = 0,
    duration_seconds: Annotated[
        float,
        Option(
            "--seconds", metavar="S", min=0.05, max=60, help="Limit a GIF to S seconds per round."
        ),
    ] = 60,
) -> None:
    """Print every frame as CSV, or write an animated GIF."""
    from kumite_protocol.replay.csv_export import format_csv_chunks
    from kumite_system.atomic_write import open_atomic

    suffix = ".csv" if output_path is None else output_path.suffix.lower()
    if suffix not in (".csv", ".gif"):
        raise KumiteError(
            f"--output must end in .csv or .gif, got {output_path}", "invalid_argument"
        )
    if suffix == ".csv" and (start_seconds, duration_seconds) != (0, 60):
        raise KumiteError(
            "--start and --seconds apply only to a GIF; add --output FILE.gif", "invalid_argument"
        )
    replay = _load_file(file, character_directory, character_names)
    round_indices = _parse_round_option(file, replay, round_number)
    if output_path is None:
        sys.stdout.writelines(format_csv_chunks(replay, round_indices))
        sys.stdout.flush()
        return
    with open_atomic(output_path) as output_file:
        if suffix == ".csv":
            output_file.writelines(map(str.encode, format_csv_chunks(replay, round_indices)))
        else:
            from kumite_clients.viewer.render.gif import render_replay_frames, write_gif

            frames = range(
                round(start_seconds * FPS), round((start_seconds + duration_seconds) * FPS)
            )
            write_gif(output_file, render_replay_frames(replay, round_indices, frames))


@app.command("summary")
def show_summary(
    file: FileArgument,
    character_directory: CharacterDirectoryOption = None,
    character_names: UnlistedCharacterOption = None,
    should_print_json: JsonOption = False,
) -> None:
    """Print each round's result, and each move's attacks, hits, blocks, whiffs and damage."""
    from kumite.cli.output.replay_report import print_summary
    from kumite_clients.analysis.replay_summary import summarize_replay

    summary = summarize_replay(_load_file(file, character_directory, character_names))
    if should_print_json:
        print(json.dumps(summary, default=vars))
    else:
        print_summary(summary)


@app.command("rank")
def rank_replays(
    replay_directory: Annotated[Path, Argument(metavar="DIR", help="A directory of replays.")],
    preferences: Annotated[
        str,
        Option(
            "--prefer",
            metavar="NAME[=WEIGHT],...",
            help="Rank by these features: closeness, lead_changes, comeback, combos, specials or "
            "pace. A negative weight counts against a replay.",
        ),
    ] = "",
    liked_paths: Annotated[
        list[Path] | None,
        Option(
            "--like", metavar="FILE|DIR", help="Rank by similarity to this. It can be repeated."
        ),
    ] = None,
    max_row_count: Annotated[
        int | None, Option("--top", metavar="N", min=1, help="Show only the best N replays.")
    ] = None,
    character_directory: CharacterDirectoryOption = None,
    character_names: UnlistedCharacterOption = None,
    should_print_json: JsonOption = False,
) -> None:
    """Measure the replays in a directory, and rank them for a spectator.

    The exit status is 1 if some files could not be read.
    """
    from kumite.cli.output.replay_report import print_ranking
    from kumite_clients.analysis.replay_ranking import parse_weights, rank_replay_files

    weights = parse_weights(preferences)
    ranking, skipped_count = rank_replay_files(
        replay_directory,
        weights,
        liked_paths or [],
        lambda path: _load_file(path, character_directory, character_names),
    )
    if should_print_json:
        rows = [
            {"file": str(path), "score": score, **features._asdict()}
            for path, score, features in ranking[:max_row_count]
        ]
        print(json.dumps({"replays": rows}))
    else:
        print_ranking(ranking[:max_row_count], should_show_scores=bool(weights or liked_paths))
    raise Exit(1 if skipped_count else 0)
