"""Playing an entry under a league's limits, and advising its author on each problem."""

from typing import Literal

from pydantic import BaseModel, computed_field

from kumite_engine.characters.registry import BUILT_IN_NAMES, find_character
from kumite_engine.constants import DEFAULT_ROUNDS
from kumite_engine.errors import KumiteError
from kumite_engine.faults import Fault, FaultCode
from kumite_engine.match import Match
from kumite_engine.results import swap_if
from kumite_protocol.constants import MANIFEST_FILENAME, Clock
from kumite_protocol.match_result import AnswerTimes
from kumite_server.jobs.executor import play_with_retries
from kumite_server.jobs.model import (
    EntryRef,
    HostFault,
    InstallFailure,
    Job,
    JobCompleted,
    JobFunction,
)
from kumite_server.process.core_allocator import has_enough_cores
from kumite_server.process.resource_monitor import PeakUsage

#: An entry that is late on a larger fraction of the frames gets a warning.
_MAX_LATE_FRACTION = 0.01
_PROTOCOL_ADVICE = (
    "Keep one connection open, and send one reply to each request, as docs/protocol.md describes."
)
_EXIT_ADVICE = (
    "Keep the process running until the server sends goodbye. Its output may show the cause."
)
_COMPILE_ADVICE = "Compile fewer or simpler functions, and precompute expensive results."
_SINGLE_THREAD_ADVICE = "Compute on one thread, in one process."
#: Any other code gets `_PROTOCOL_ADVICE`.
_ADVICE_BY_FAULT_CODE: dict[FaultCode, str] = {
    "compile_timeout": _COMPILE_ADVICE,
    "compiled_code_limit": _COMPILE_ADVICE,
    "missing_module": (
        f"Add the module to dependencies in {MANIFEST_FILENAME}, or copy it into the entry."
    ),
    "read_only_path": "Write only under self.folder, or under $KUMITE_FOLDER in a command.",
    "missing_file": "An entry can read only its own files. Use paths relative to its directory.",
    "network_unreachable": "An entry has no network. Include the data in the entry.",
    "import_failed": (
        "Check the imported name. A library's module takes precedence over a file of the same name."
    ),
    "crashed": "Fix the error in the traceback. To step through the code, use kumite play --debug.",
    "resigned": "Play every game to its end, without sending resign.",
    "memory_limit": (
        "Use less memory. Child processes and files in /tmp count, and kumite itself takes 150 MB."
    ),
    "thread_limit": "Use one thread, and no pools of threads or processes.",
    "busy_thread_limit": _SINGLE_THREAD_ADVICE,
    "core_limit": _SINGLE_THREAD_ADVICE,
    "prepare_timeout": (
        "Do less work on import, in __init__ and in game_start. "
        "Include precomputed results as data files."
    ),
    "answer_timeout": (
        "Return from act on every frame. Look for an infinite loop or a blocking call."
    ),
    "hook_timeout": "Return sooner from round_start, round_end and game_end.",
    "saved_data_limit": (
        "Keep only regular files in the saved directory, and delete or overwrite old ones."
    ),
    "output_limit": "Print less, for example once a round instead of once a frame.",
    "command_not_started": (
        "Include the program in the entry, mark it executable, and write its path as ./PROGRAM. "
        "A script needs Unix line endings."
    ),
    "invalid_ai": f"Fix the AI's file, or its name and options in {MANIFEST_FILENAME}.",
    "process_exited": _EXIT_ADVICE,
    "process_killed": _EXIT_ADVICE,
}


class Diagnostic(BaseModel):
    """A failure or a warning in a `CheckReport`. The field names are ``--json`` keys."""

    code: FaultCode | Literal["install_failed", "often_late"]
    #: A description of the problem.
    what: str
    advice: str


class CheckReport(BaseModel):
    """The result of a compliance check. The field names are ``--json`` keys.

    Counts are totals over the games, and every other figure is the worst of any game.
    """

    name: str
    #: Whether the entry ran in a sandbox.
    confined: bool
    #: It is lockstep on a machine with one core, and then no frame is late.
    clock: Clock = Clock.FAST
    games: int = 0
    prepare_seconds: float = 0.0
    answer_ms: AnswerTimes = AnswerTimes()
    frames: int = 0
    #: The number of frames on which the entry missed its deadline.
    late: int = 0
    peaks: PeakUsage = PeakUsage()
    #: The size of the entry's saved data.
    folder_bytes: int = 0
    failure: Diagnostic | None = None
    warnings: list[Diagnostic] = []
    #: The entry's output in the last game.
    log: str = ""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool:
        """Whether there is no failure. Warnings do not fail the check."""
        return self.failure is None


def check_compliance(
    run_job: JobFunction, player: EntryRef, opponent: EntryRef, *, is_sandboxed: bool
) -> CheckReport:
    """Play a full game with the first built-in character, and one round with each of the others.

    The entry alternates sides, and keeps its saved data from each game to the next.

    Args:
        run_job: Plays one game in this process.
        player: The entry to check.
        opponent: The entry that it plays against.
        is_sandboxed: Whether both entries run in sandboxes.

    Raises:
        KumiteError: The host cannot complete a game.
    """
    clock = Clock.FAST if has_enough_cores(Clock.FAST) else Clock.LOCKSTEP
    report = CheckReport(name=player.name, confined=is_sandboxed, clock=clock)
    saved_archive, has_host_lag = None, False
    for game_index, character_name in enumerate(BUILT_IN_NAMES):
        character, side = find_character(character_name), game_index % 2
        job = Job(
            match=Match(
                (character, character), rounds=1 if game_index else DEFAULT_ROUNDS, seed=game_index
            ),
            players=swap_if((player, opponent), side),
            saved_archives=swap_if((saved_archive, None), side),
            clock=clock,
            is_sandboxed=is_sandboxed,
        )
        outcome = play_with_retries(run_job, job, needs_winner=False)
        if isinstance(outcome, InstallFailure):
            report.failure = Diagnostic(
                code="install_failed",
                what=outcome.reason,
                advice=f"Check the dependencies' names and versions in {MANIFEST_FILENAME}. "
                "Each dependency needs a wheel for this version of Python.",
            )
            break
        if isinstance(outcome, HostFault):
            raise KumiteError(
                f"cannot check {player.name}: {outcome.reason}. Stop other work on this machine",
                "host_fault",
            )
        _add_measurements(report, outcome, side)
        has_host_lag |= outcome.has_host_lag
        saved_archive = outcome.reports[side].saved_archive or saved_archive
        if fault := outcome.result.faults[side]:
            report.failure = _diagnose_fault(f"forfeits as {character_name}", fault)
            break
        if fault := outcome.reports[side].game_end_fault:
            report.failure = _diagnose_fault(
                "fails in game_end, so its saved data is discarded", fault
            )
            break
        if fault := outcome.result.faults[1 - side]:
            raise KumiteError(
                f"cannot check {player.name}, because its opponent {opponent.name} forfeits: "
                f"{fault}",
                "host_fault",
            )
    if report.late > _MAX_LATE_FRACTION * report.frames:
        report.warnings.append(
            Diagnostic(
                code="often_late",
                what=f"late on {report.late / report.frames:.1%} of frames, "
                "on which its previous keys stay held",
                advice="The server fell behind too, so stop other work on this machine and check "
                "again."
                if has_host_lag
                else "Check observation.time_left as you search, and stop a few milliseconds "
                "early.",
            )
        )
    return report


def _diagnose_fault(consequence: str, fault: Fault) -> Diagnostic:
    return Diagnostic(
        code=fault.code,
        what=f"{consequence}: {fault}",
        advice=_ADVICE_BY_FAULT_CODE.get(fault.code, _PROTOCOL_ADVICE),
    )


def _compute_field_maxima[M: BaseModel](first_model: M, second_model: M) -> M:
    return first_model.model_copy(
        update={
            name: max(field_value, getattr(second_model, name)) for name, field_value in first_model
        }
    )


def _add_measurements(report: CheckReport, outcome: JobCompleted, side: int) -> None:
    player_report, timing, rounds = outcome.reports[side], outcome.timing, outcome.result.rounds
    answer_count = report.answer_ms.count + timing.answer_ms[side].count
    report.games += 1
    report.prepare_seconds = max(report.prepare_seconds, timing.prepare_seconds[side])
    report.answer_ms = _compute_field_maxima(report.answer_ms, timing.answer_ms[side]).model_copy(
        update={"count": answer_count}
    )
    report.peaks = _compute_field_maxima(report.peaks, player_report.peaks)
    report.frames += sum(result.frames for result in rounds) + timing.unfinished_frames
    report.late += sum(result.late[side] for result in rounds) + timing.unfinished_late[side]
    report.folder_bytes = max(report.folder_bytes, player_report.saved_data_bytes)
    report.log = player_report.log
