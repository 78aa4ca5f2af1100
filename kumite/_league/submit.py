"""Checking one entry and adding it to a league."""

from pathlib import Path
from typing import NamedTuple

from kumite._jobs import run_compliance_check, use_fightingice_directory
from kumite._league.entry_reader import EntryReader, read_submission
from kumite._sandboxing.policy import require_sandbox
from kumite_server.jobs.compliance_check import CheckReport
from kumite_server.league.database import open_database
from kumite_server.league.directory import LeagueDirectory
from kumite_server.league.submissions import SubmissionBatch


class SubmissionResult(NamedTuple):
    """The result of `submit_entry`."""

    report: CheckReport
    #: A sentence that says where the entry was stored. None if the check failed.
    message: str | None


def submit_entry(
    entry: str | Path,
    league: str | Path,
    *,
    name: str | None = None,
    replace: bool = False,
    trusted: bool = False,
    fightingice: str | Path | None = None,
) -> SubmissionResult:
    """Check `entry`, and add it to `league` if it passes, as ``kumite submit`` does.

    Args:
        entry: An entry's directory or archive, or any AI's name as on the command line.
        league: The league's directory or settings file. A missing directory is created.
        name: The name under which to add the entry, or None for the entry's own name.
        replace: Whether the entry replaces one of its name from any source.
        trusted: Whether the check runs with the user's permissions instead of in a sandbox.
        fightingice: The directory of FightingICE 4, for a Java entry.

    Returns:
        The check's report, and a message if the entry was added.

    Raises:
        KumiteError: If the entry is unreadable, or conflicts with an entry in the league.
    """
    with use_fightingice_directory(fightingice):
        submission, directory = read_submission(entry, name), LeagueDirectory(Path(league))
        settings = directory.load_settings()
        if is_sandboxed := not (trusted or settings.trusted):
            require_sandbox()
        with open_database(directory.database_path, is_read_only=True) as database:
            reader = EntryReader(directory, database.metadata)
        batch = SubmissionBatch(directory, database.metadata, [submission], should_replace=replace)
        # A conflict is refused before the compliance check, which is slow.
        batch.validate_submissions(reader.read_candidates(settings.entries)[0])
        report = run_compliance_check(submission.entry, is_sandboxed=is_sandboxed)
        if not report.passed:
            return SubmissionResult(report, None)
        (message,) = batch.write_archives(lambda: reader.read_candidates(settings.entries)[0])
        return SubmissionResult(report, message)
