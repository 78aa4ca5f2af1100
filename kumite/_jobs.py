"""Connects the server's jobs to the clients' package, for leagues, comparisons and checks."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from kumite._entry_preparation import CLIENT_SDK
from kumite_clients.loader.entry_resolver import create_entry
from kumite_clients.runner.precompile import precompile_kernels
from kumite_protocol.entry.model import Entry
from kumite_protocol.entry.runtime_profile import get_runtime_profile
from kumite_protocol.environment import FIGHTINGICE_VARIABLE
from kumite_server.jobs.compliance_check import CheckReport, check_compliance
from kumite_server.jobs.model import EntryRef, Job, JobOutcome

#: The built-in AI that an entry plays against in a compliance check.
CHECK_OPPONENT = "machete"


def run_job(job: Job) -> JobOutcome:
    """Play `job` in this process, and return its outcome. This is the `JobFunction` of kumite."""
    from kumite_server.jobs.runner import play_job  # Importing it compiles the engine.

    return play_job(job, CLIENT_SDK, precompile_kernels)


def run_compliance_check(entry: Entry, *, is_sandboxed: bool) -> CheckReport:
    """Play `entry` against `CHECK_OPPONENT` under a league's limits, and return the report.

    If `is_sandboxed`, both players run in sandboxes.
    """
    get_runtime_profile(entry.manifest.spec).require_installation()
    player, opponent = map(EntryRef.from_entry, (entry, create_entry(CHECK_OPPONENT)))
    return check_compliance(run_job, player, opponent, is_sandboxed=is_sandboxed)


@contextmanager
def use_fightingice_directory(directory: Path | str | None) -> Iterator[None]:
    """In the block, this process and its children find FightingICE in `directory`, unless None."""
    with ExitStack() as cleanup:
        if directory is not None:
            if FIGHTINGICE_VARIABLE in os.environ:
                cleanup.callback(
                    os.environ.update, {FIGHTINGICE_VARIABLE: os.environ[FIGHTINGICE_VARIABLE]}
                )
            cleanup.callback(os.environ.pop, FIGHTINGICE_VARIABLE)
            os.environ[FIGHTINGICE_VARIABLE] = str(Path(directory).absolute())
        yield
