"""Checking one entry and comparing two. `kumite.competition` exports both functions."""

from collections.abc import Callable, Sequence
from pathlib import Path

from kumite._client_launcher import validate_tables
from kumite._jobs import run_compliance_check, run_job, use_fightingice_directory
from kumite._sandboxing.policy import choose_sandbox
from kumite._sandboxing.seed import conceal_seed
from kumite_clients.loader.entry_resolver import create_entry, parse_ai
from kumite_clients.runner.precompile import precompile_kernels
from kumite_engine.constants import DEFAULT_ROUNDS
from kumite_engine.errors import KumiteError
from kumite_engine.match_factory import create_match
from kumite_protocol.constants import Clock
from kumite_protocol.entry.exclusion_report import log_exclusions
from kumite_server.comparison.runner import Comparison, run_comparison
from kumite_server.comparison.sequential_test import SequentialTest
from kumite_server.jobs.compliance_check import CheckReport
from kumite_server.jobs.dispatcher import create_job_executor
from kumite_server.jobs.model import EntryRef, Job


def check_entry(
    entry: str | Path, *, trusted: bool = False, fightingice: str | Path | None = None
) -> CheckReport:
    """Play `entry` under a league's limits, as ``kumite check`` does, and return the report.

    An entry that fails the check raises no exception: the report's `passed` is False.

    Args:
        entry: An entry's directory or archive, or any AI's name as on the command line.
        trusted: Whether the entry runs with the user's permissions instead of in a sandbox.
        fightingice: The directory of FightingICE 4, for a Java entry.
    """
    spec = parse_ai(str(entry))
    is_sandboxed = choose_sandbox([spec], is_trusted=trusted)
    with use_fightingice_directory(fightingice):
        log_exclusions(packed_entry := create_entry(spec))
        return run_compliance_check(packed_entry, is_sandboxed=is_sandboxed)


def compare_ais(
    first_ai: str | Path,
    second_ai: str | Path,
    *,
    margin: float = 0.05,
    max_games: int = 2000,
    character: str | Sequence[str] | None = None,
    characters: str | Path | None = None,
    hp: int | None = None,
    timed: bool = False,
    rounds: int = DEFAULT_ROUNDS,
    seed: int | None = None,
    clock: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    trusted: bool = False,
    fightingice: str | Path | None = None,
    on_progress: Callable[[Comparison], object] = lambda comparison: None,
) -> Comparison:
    """Play two AIs until a sequential test has a verdict, as ``kumite compare`` does.

    Args:
        first_ai: An AI's name or path, as on the command line.
        second_ai: The other AI.
        margin: The AIs are even if `first_ai`'s share of the rounds is within this of 0.5.
        max_games: The number of games after which the comparison stops with no verdict.
        character: One character's name for both players, or one for each.
        characters: A directory of additional characters.
        hp: The starting HP, or None for the default.
        timed: Whether rounds have no HP limit.
        rounds: The number of rounds in a game.
        seed: The seed from which each game's seed derives, or None for a random one.
        clock: ``realtime``, ``fast`` or ``lockstep``. None selects realtime if either AI is an
            untrusted entry, and otherwise fast.
        jobs: The number of games to play at once, or None to use every core.
        scheduler: The address of a Dask scheduler, or None to play on this machine.
        trusted: Whether the AIs run with the user's permissions instead of in sandboxes.
        fightingice: The directory of FightingICE 4, for a Java entry.
        on_progress: Called with a copy of the result so far after each pair of games.

    Returns:
        The verdict, the numbers of games and of rounds won, and the confidence interval.
    """
    if max_games < 2:
        raise KumiteError(f"max_games must be at least 2, got {max_games}", "invalid_argument")
    if clock not in (None, *Clock):
        raise KumiteError(
            f"clock must be one of {', '.join(Clock)}, got {clock!r}", "invalid_argument"
        )
    match = create_match(character, characters, hp, timed, rounds, 1, seed)
    sequential_test, specs = (
        SequentialTest(margin),
        (parse_ai(str(first_ai)), parse_ai(str(second_ai))),
    )
    validate_tables(specs, match)
    with use_fightingice_directory(fightingice):
        entries = [create_entry(spec) for spec in specs]
        for entry in entries:
            log_exclusions(entry)
        has_untrusted_entry = not trusted and any(spec.is_untrusted for spec in specs)
        job = Job(
            match=conceal_seed(match) if has_untrusted_entry else match,
            players=(EntryRef.from_entry(entries[0]), EntryRef.from_entry(entries[1])),
            clock=Clock(clock or (Clock.REALTIME if has_untrusted_entry else Clock.FAST)),
            # A cluster's workers check for a sandbox themselves.
            is_sandboxed=not trusted if scheduler else choose_sandbox(specs, is_trusted=trusted),
        )
        if scheduler is None:
            precompile_kernels()  # Otherwise every worker would compile them.
        with create_job_executor(job.clock, jobs, scheduler) as executor:
            comparison = run_comparison(
                executor,
                run_job,
                job,
                sequential_test,
                max_games,
                lambda progress: on_progress(_copy_with_seed(progress, match.seed)),
            )
    return _copy_with_seed(comparison, match.seed)


def _copy_with_seed(comparison: Comparison, seed: int) -> Comparison:
    """Return a snapshot of `comparison` with the user's `seed`, instead of the concealed seed."""
    return comparison.model_copy(update={"seed": seed}, deep=True)
