"""One run of a league: validating the request, storing the plan, and playing the missing games."""

import logging
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from kumite._jobs import run_job, use_fightingice_directory
from kumite._league.entry_reader import EntryReader, read_submission
from kumite._league.signatures import get_signature
from kumite._sandboxing.policy import require_sandbox
from kumite_clients.runner.precompile import precompile_kernels
from kumite_engine.errors import KumiteError
from kumite_server.jobs.dispatcher import create_job_executor
from kumite_server.jobs.model import HostFault
from kumite_server.league.database import LeagueDatabase, open_database
from kumite_server.league.directory import LeagueDirectory
from kumite_server.league.entry_selection import select_participants
from kumite_server.league.plan import LeaguePlan
from kumite_server.league.results import Exclusion, GameRecord, Stage, StageFormat, UnplayedGame
from kumite_server.league.scheduler import LeagueScheduler
from kumite_server.league.settings import LeagueSettings
from kumite_server.league.submissions import SubmissionBatch
from kumite_server.standings.model import Standings
from kumite_server.standings.publisher import ExportPaths, publish_standings
from kumite_system.executor import GameExecutor

logger = logging.getLogger(__name__)


class LeagueProgress(NamedTuple):
    """The state of a running league, which `run_league` passes to `on_progress`."""

    #: The number of games that earlier runs stored, or that this run has attempted.
    completed_count: int
    #: `completed_count` plus the games that remain. It decreases if the run excludes an entry.
    total_count: int
    #: The game that has just ended, or None before the first game of this run.
    last_game: GameRecord | UnplayedGame | None


def run_league(
    league: str | Path,
    *ais: str | Path,
    format: str | Sequence[str] | None = None,
    character: str | Sequence[str] | None = None,
    characters: str | Path | None = None,
    games: int | None = None,
    rounds: int | None = None,
    hp: int | None = None,
    clock: str | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    replace: bool = False,
    trusted: bool = False,
    record: str | Path | None = None,
    logs: str | Path | None = None,
    fightingice: str | Path | None = None,
    on_progress: Callable[[LeagueProgress], object] | None = None,
) -> Standings:
    """Play a league's missing games, as ``kumite league`` does, and return its standings.

    The standings are also written in the league's directory. A setting that is None comes from the
    settings file, or else from the league's previous run, or else is the default.

    Args:
        league: The league's directory or settings file.
        ais: The AIs to add to the league, as on the command line. They are not checked first.
        format: The formats of the stages: ``standard``, ``thesis`` or ``speedrunning``.
        character: The names of the stages' characters.
        characters: A directory of additional characters.
        games: The number of games for each pair in each stage.
        rounds: The number of rounds in a game.
        hp: The starting HP.
        clock: ``realtime``, ``fast`` or ``lockstep``.
        seed: The seed from which each game's seed is derived.
        jobs: The number of games to play at once, or None to use every core.
        scheduler: The address of a Dask scheduler, or None to play on this machine.
        replace: Whether each of `ais` replaces an entry of its name from any source.
        trusted: Whether the entries run with the user's permissions instead of in sandboxes.
        record: A directory in which to write each game's replay.
        logs: A directory in which to write what the entries printed.
        fightingice: The directory of FightingICE 4, for Java entries.
        on_progress: Called before the first game and after each game, unless no game is missing.

    Returns:
        The standings. Their `absent` and `unplayed` list any entries and games that were left out.

    Raises:
        KumiteError: If the request is invalid, in which case the league is unchanged.
    """
    options = {
        "format": format,
        "character": character,
        "characters": None if characters is None else Path(characters).absolute(),
        "games": games,
        "rounds": rounds,
        "hp": hp,
        "clock": clock,
        "seed": seed,
        "trusted": trusted or None,
    }
    directory, export_paths = LeagueDirectory(Path(league)), ExportPaths(record, logs)
    with use_fightingice_directory(fightingice), ExitStack() as stack:
        submissions = [read_submission(ai_name) for ai_name in ais]
        if not (submissions or directory.is_initialized):
            raise KumiteError(
                f"there is no league in {league}. Name its AIs, or submit entries to it",
                "not_found",
            )
        export_paths.require_writable()
        # Locking creates files, so a league that has never run is locked only after validation.
        if has_database := directory.database_path.exists():
            stack.enter_context(directory.acquire_run_lock())
        with open_database(directory.database_path, is_read_only=True) as database:
            settings = directory.load_settings(
                {key: value for key, value in options.items() if value is not None},
                database.metadata.settings,
            )
            if scheduler is None and not settings.trusted:
                require_sandbox()
            reader = EntryReader(directory, database.metadata)
            batch = SubmissionBatch(
                directory, database.metadata, submissions, should_replace=replace
            )
            plan, exclusions = _create_plan(settings, database, reader, batch)
        with create_job_executor(plan.clock, jobs, scheduler) as executor:
            get_signature(None)  # This fails on an unwritable cache before the league is changed.
            if not has_database:
                stack.enter_context(directory.acquire_run_lock())
                if directory.database_path.exists():
                    raise KumiteError(
                        f"another command has started the league in {directory.path}", "in_use"
                    )
            if submissions:
                for message in batch.write_archives(
                    lambda: reader.read_candidates(settings.entries)[0]
                ):
                    logger.info("%s", message)
            database = stack.enter_context(open_database(directory.database_path))
            game_scheduler = LeagueScheduler(
                database, plan.fixtures, plan.save_metadata(database, get_signature)
            )
            database.update_metadata({"absent": exclusions})
            if game_scheduler.remaining_game_count:
                if scheduler is None:
                    precompile_kernels()  # Otherwise every worker would compile them.
                _play_games(
                    plan, database, game_scheduler, executor, on_progress or (lambda _: None)
                )
        # An entry may have been added or replaced while the games ran.
        candidates, _ = reader.read_candidates()
        return publish_standings(directory, database, candidates, export_paths, should_save=True)


def _create_plan(
    settings: LeagueSettings, database: LeagueDatabase, reader: EntryReader, batch: SubmissionBatch
) -> tuple[LeaguePlan, dict[str, Exclusion]]:
    """Return the plan and the excluded entries, as they will be after `batch` is written."""
    candidates, exclusions = reader.read_candidates(settings.entries, should_unpack=True)
    for submission, candidate, existing_entry in batch.validate_submissions(candidates):
        submission.entry.unpack_to_cache()
        if existing_entry is not None:
            candidates.remove(existing_entry)
        candidates.append(candidate)
    # Tied entries are listed in this order, so it must be the one that `read_candidates` returns.
    candidates.sort(key=lambda entry: (entry.is_listed, "" if entry.is_listed else entry.location))
    has_speedrun = StageFormat.SPEEDRUNNING in settings.format
    opponent = reader.read_opponent(settings.opponent) if has_speedrun else None
    participants, name_conflicts = select_participants(
        candidates, database.metadata, opponent.name if opponent else None
    )
    exclusions |= name_conflicts
    for name, exclusion in exclusions.items():
        logger.warning("%s is excluded: %s", name, exclusion.reason)
    plan = LeaguePlan(settings, participants, opponent, database)
    if not plan.fixtures:
        raise KumiteError(
            f"a league needs at least two entries, and this one has {len(participants)}",
            "too_few_entries",
        )
    return plan, exclusions


def _play_games(
    plan: LeaguePlan,
    database: LeagueDatabase,
    scheduler: LeagueScheduler,
    executor: GameExecutor,
    on_progress: Callable[[LeagueProgress], object],
) -> None:
    """Play the remaining games, and store the reason for each entry or game that was left out."""
    total_count, unplayed_games = len(plan.fixtures), []
    stored_count = total_count - scheduler.remaining_game_count
    logger.info(
        "%s, %s, on the %s clock",
        f"{scheduler.remaining_game_count:,} games remaining of {total_count:,}",
        "without a sandbox" if plan.settings.trusted else "in sandboxes",
        plan.clock,
    )
    on_progress(LeagueProgress(stored_count, total_count, None))
    outcomes = scheduler.play_games(executor, run_job, plan.create_job)
    for completed_count, (fixture, outcome) in enumerate(outcomes, stored_count + 1):
        stage, names = Stage(fixture.format, fixture.character), plan.get_player_names(fixture)
        game = (
            UnplayedGame(stage, names, "host_fault", outcome.reason)
            if isinstance(outcome, HostFault)
            else GameRecord(stage, names, outcome.result)
        )
        if isinstance(game, UnplayedGame):
            unplayed_games.append(game)
        total_count = completed_count + scheduler.remaining_game_count
        on_progress(LeagueProgress(completed_count, total_count, game))
    database.update_metadata(
        {
            "absent": database.metadata.absent | scheduler.excluded_entries,
            "unplayed": unplayed_games,
        }
    )
