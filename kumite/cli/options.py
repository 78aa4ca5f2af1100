"""The options and arguments that several commands share."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from kumite_protocol.constants import Clock
from kumite_protocol.entry.ai_spec import BUILT_IN_AI_NAMES
from kumite_protocol.environment import FIGHTINGICE_VARIABLE

AI_HELP = (
    f"A built-in AI ({', '.join(BUILT_IN_AI_NAMES)}), a .py or .jar file, or an entry's directory "
    "or .zip archive. Options follow a colon, as in mcts:iterations=350."
)

CharacterDirectoryOption = Annotated[
    Path | None,
    Option(
        "--characters", metavar="DIR", help="A directory of characters, or a FightingICE directory."
    ),
]
CharacterNamesOption = Annotated[
    str | None,
    Option(
        "--character",
        metavar="NAME[,NAME]",
        help="One character for both players, or one for each.",
    ),
]
HpOption = Annotated[
    int | None, Option("--hp", metavar="N", help="The starting HP.  [default: 400]")
]
TimedOption = Annotated[
    bool, Option("--timed", help="Play with no HP limit, so that every round lasts 60 s.")
]
RoundsOption = Annotated[
    int, Option("--rounds", metavar="N", help="The number of rounds in a game.")
]
GamesOption = Annotated[
    int, Option("--games", metavar="N", help="The number of games. Players swap sides each game.")
]
SeedOption = Annotated[
    int | None,
    Option("--seed", metavar="N", help="The random seed from which the AIs' seeds are derived."),
]
ClockOption = Annotated[
    Clock | None,
    Option("--clock", case_sensitive=False, help="The rule for when the next frame starts."),
]
DebugOption = Annotated[
    bool, Option("--debug", help="Use the lockstep clock and no time limits, for debuggers.")
]
JsonOption = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]
PortOption = Annotated[
    int, Option("--port", metavar="N", min=1, max=65535, help="The server's port.")
]
InviteOption = Annotated[
    str | None,
    Option(
        "--invite",
        metavar="INVITE|FILE",
        envvar="KUMITE_INVITE",
        help="An invite that kumite serve printed, or a file that holds one.",
    ),
]
WaitOption = Annotated[
    float,
    Option("--wait", metavar="SECONDS", min=0, help="The connection timeout."),
]
RecordOption = Annotated[
    Path | None,
    Option("--record", metavar="DIR", help="Write a replay of each game to this directory."),
]
#: Set when the parent process is the server, which then reports this client's errors.
LaunchedOption = Annotated[bool, Option("--launched", hidden=True)]
EntryArgument = Annotated[
    str, Argument(metavar="ENTRY", help="An entry's directory or .zip archive, or any AI's name.")
]
LeagueArgument = Annotated[
    Path, Argument(metavar="LEAGUE", help="The league's directory, or its .toml file.")
]
TrustedOption = Annotated[
    bool, Option("--trusted", help="Run entries without a sandbox, with your own permissions.")
]
MatchJobsOption = Annotated[
    int | None,
    Option(
        "--jobs",
        metavar="N",
        min=1,
        max=512,
        help="The number of games to play in parallel.  [default: cores / 2]",
    ),
]
WorkerJobsOption = Annotated[
    int | None,
    Option(
        "--jobs",
        metavar="N",
        min=1,
        max=512,
        help="The number of games to play in parallel.  [default: cores]",
    ),
]


def _export_fightingice_directory(directory: Path | None) -> Path | None:
    """Put `directory` in the environment, from which clients and workers read it."""
    if directory is not None:
        os.environ[FIGHTINGICE_VARIABLE] = str(directory.absolute())
    return directory


FightingIceOption = Annotated[
    Path | None,
    Option(
        "--fightingice",
        metavar="DIR",
        envvar=FIGHTINGICE_VARIABLE,
        callback=_export_fightingice_directory,
        help="The FightingICE 4 directory, for Java entries.",
    ),
]
SchedulerOption = Annotated[
    str | None,
    Option(
        "--scheduler", metavar="ADDRESS", help="Play on the Dask cluster that has this scheduler."
    ),
]
LogsOption = Annotated[
    Path | None,
    Option("--logs", metavar="DIR", help="Write each entry's output to this directory."),
]
