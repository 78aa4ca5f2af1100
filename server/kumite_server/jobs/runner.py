"""Playing one job in this process."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial

from kumite_engine.errors import KumiteError
from kumite_engine.faults import Fault
from kumite_engine.jit_cache import get_cache_directory
from kumite_engine.results import decide_game
from kumite_protocol.entry.ai_spec import AISpec
from kumite_protocol.entry.cache import build_cache_directory
from kumite_protocol.entry.file_tree import FileTree, create_archive, read_archive, write_directory
from kumite_protocol.entry.installation import install_entry
from kumite_protocol.entry.launch_command import ClientSdk
from kumite_protocol.entry.model import Entry
from kumite_protocol.match_result import AnswerTimes, Timing
from kumite_protocol.replay.kumite_format import encode_replay
from kumite_protocol.replay.model import Replay
from kumite_protocol.tokens import Tokens
from kumite_server.jobs.entry_runtime import EntryRuntime, RuntimeConfig, create_runtime
from kumite_server.jobs.model import (
    EntryNotCachedError,
    InstallFailure,
    Job,
    JobCompleted,
    PlayerReport,
    WorkerError,
)
from kumite_server.jobs.precompile import PrecompileLimitError, precompile_entry
from kumite_server.match.match_server import MatchServer
from kumite_server.match.router_socket import Router
from kumite_server.process.client_process import ClientLaunch
from kumite_server.process.core_allocator import reserve_core_pair
from kumite_server.sandbox.bubblewrap import get_sandbox_unavailable_reason
from kumite_system.sanitize import escape_control_characters

#: The time in which the SDK must start and connect. The entry's time to prepare follows it.
_CONNECT_TIMEOUT_SECONDS = 30
#: The faults that the last line of the entry's output may explain.
_EXIT_FAULT_CODES = ("process_exited", "invalid_ai", "command_not_started")
_MAX_QUOTED_OUTPUT_LENGTH = 200


def play_job(
    job: Job, sdk: ClientSdk, precompile_ai: Callable[[AISpec | None], object]
) -> JobCompleted | InstallFailure:
    """Install, compile and run both entries of `job` on a reserved pair of cores.

    Args:
        job: The game to play.
        sdk: The code that runs an entry's AI.
        precompile_ai: Compiles an entry's AI if that AI is built in, which the server cannot do.

    Raises:
        KumiteError: This machine has another engine, no sandbox or too few cores for the job.
        EntryNotCachedError: Neither this machine's cache nor `job` has an entry's files.
    """
    if job.engine_version != get_cache_directory().name:
        raise WorkerError("a worker has another version of kumite")
    if job.is_sandboxed and (reason := get_sandbox_unavailable_reason()):
        raise WorkerError(f"a worker cannot create a sandbox: {reason}")
    entries = _open_entries(job)
    for entry in entries:
        precompile_ai(entry.manifest.spec)
    with reserve_core_pair(job.clock) as cores:
        runtimes: list[EntryRuntime] = []
        compile_faults: list[Fault | None] = [None, None]
        for index, (player, entry) in enumerate(zip(job.players, entries, strict=True)):
            try:
                paths = install_entry(entry.manifest, player.root)
            except KumiteError as error:
                return InstallFailure(player=player, reason=str(error))
            config = RuntimeConfig(entry, paths, sdk, job.is_sandboxed, cores[index])
            try:
                config = precompile_entry(config)
            except PrecompileLimitError as error:
                compile_faults[index] = error.fault
            archive = job.saved_archives[index]
            files = entry.saved_files if archive is None else read_archive(archive, entry.name)
            runtimes.append(create_runtime(config, files))
        if not any(compile_faults):
            return _play_game(job, runtimes)
    return JobCompleted(
        result=decide_game([], (compile_faults[0], compile_faults[1])),
        timing=Timing(answer_ms=(AnswerTimes(), AnswerTimes()), round_seconds=[]),
        replay=None,
        reports=(PlayerReport(), PlayerReport()),
    )


def _open_entries(job: Job) -> list[Entry]:
    for player in job.players:
        if player.digest in job.entry_archives:
            files = read_archive(job.entry_archives[player.digest], player.name)
            build_cache_directory("entry", player.digest, partial(write_directory, files))
        elif not player.root.is_dir():
            raise EntryNotCachedError(f"{player.name} was deleted from the cache. Try again")
    return [Entry.open(player.root) for player in job.players]


def _play_game(job: Job, runtimes: list[EntryRuntime]) -> JobCompleted:
    replays: list[Replay] = []
    with ExitStack() as resources:
        router = resources.enter_context(closing(Router(None)))
        launches = [
            ClientLaunch(
                runtime.config.entry.name,
                partial(resources.enter_context(runtime).start, router),
                runtime.profile.is_command,
            )
            for runtime in runtimes
        ]
        server = MatchServer(
            job.match,
            router,
            Tokens(),
            job.clock,
            connect_timeout_seconds=_CONNECT_TIMEOUT_SECONDS,
            launches=launches,
            replay_sink=lambda replay, _: replays.append(replay),
        )
        match_result = server.run()
        final_files = [_read_final_files(runtime) for runtime in runtimes]
    (game,) = match_result.games
    first_fault, second_fault = map(_refine_fault, game.faults, runtimes, final_files, strict=True)
    result = decide_game(list(game.rounds), (first_fault, second_fault))
    first_report, second_report = map(
        _create_report, runtimes, final_files, result.faults, server.game_end_faults, strict=True
    )
    return JobCompleted(
        result=result,
        timing=match_result.timing[0],
        replay=encode_replay(replace(replays[0], faults=result.faults)),
        reports=(first_report, second_report),
    )


def _read_final_files(runtime: EntryRuntime) -> FileTree | Fault:
    """Return the entry's saved data, or a limit that it violated, possibly after the last frame."""
    try:
        return runtime.violation or runtime.read_saved_files()
    except KumiteError as error:
        return Fault("saved_data_limit", escape_control_characters(str(error)))


def _refine_fault(
    fault: Fault | None, runtime: EntryRuntime, files_or_fault: FileTree | Fault
) -> Fault | None:
    """Return `fault`, corrected by what is known only after the entry's process has exited."""
    if isinstance(files_or_fault, Fault):
        return replace(
            fault or files_or_fault, code=files_or_fault.code, message=files_or_fault.message
        )
    if fault and fault.code in _EXIT_FAULT_CODES and (output := runtime.log.strip()):
        last_line = escape_control_characters(output.splitlines()[-1])[:_MAX_QUOTED_OUTPUT_LENGTH]
        return replace(fault, message=f"{fault.message}: {last_line}")
    return fault


def _create_report(
    runtime: EntryRuntime,
    files_or_fault: FileTree | Fault,
    fault: Fault | None,
    game_end_fault: Fault | None,
) -> PlayerReport:
    """Return one player's report. Any fault discards the changes to the player's saved data."""
    initial_files = runtime.initial_saved_files
    files = (
        initial_files
        if fault or game_end_fault or isinstance(files_or_fault, Fault)
        else files_or_fault
    )
    return PlayerReport(
        peaks=runtime.process.monitor.peak_usage,
        log=runtime.log,
        game_end_fault=game_end_fault,
        saved_archive=None if files == initial_files else create_archive(files),
        saved_data_bytes=sum(len(file.contents) for file in files.values()),
    )
