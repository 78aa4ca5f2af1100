"""Leagues for tests: copies of the stored league, and runs of a patched command."""

import json
import sqlite3
import subprocess
import sys
import textwrap
from contextlib import closing

from entrants import SHORT_GAME_OPTIONS, TRUST_OPTIONS
from harness import PROJECT_ROOT, TIMEOUT_SECONDS

STORED_DIRECTORY = PROJECT_ROOT / "tests" / "stored"
ONE_GAME_OPTIONS = [*SHORT_GAME_OPTIONS, "--games=1", *TRUST_OPTIONS]
#: Drawing the plots and loading the kernels take most of a short league's time.
_SKIP_SLOW_STEPS_SOURCE = """
import sys, types, kumite_clients.runner.precompile as precompile
plots = types.SimpleNamespace(ROW_HEIGHT_PIXELS=1, draw_plots=lambda standings: [])
sys.modules["kumite_server.standings.render.plots"] = plots
precompile.precompile_kernels = lambda *specs: None
"""
#: The compliance check takes seconds, and has its own tests.
_SKIP_CHECK_SOURCE = """
import types, kumite._jobs, kumite.cli.output.check_report
kumite._jobs.run_compliance_check = lambda *_, **__: types.SimpleNamespace(passed=True)
kumite.cli.output.check_report.print_check_report = lambda report: None
"""


def copy_stored_league(cli):
    """Return ``cup``, a copy of the league that d44ccb1 left with 9 of its 10 games played."""
    return (STORED_DIRECTORY / "league").copy(cli.directory / "cup")


def execute_sql(league_directory, statement, *parameters):
    with closing(sqlite3.connect(league_directory / "league.sqlite")) as connection, connection:
        connection.execute(statement, parameters)


def read_standings(cli):
    """Return the JSON that ``kumite standings cup`` prints."""
    result = cli.run("standings", "cup", "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def get_points(standings):
    """Return each entry's overall points in the JSON `standings`, by name."""
    return {row["name"]: row["points"] for row in standings["overall"]}


def read_tree(directory):
    """Return the contents of every file under `directory`, except for the lock files."""
    paths = (path for path in directory.rglob("*") if path.name not in (".running", ".entering"))
    return {path: path.read_bytes() for path in paths if path.is_file()}


def write_student_ai(cli, directory_name, version=1):
    """Write ``my_ai.py`` in `directory_name`, with contents that depend on both arguments."""
    (cli.directory / directory_name).mkdir(exist_ok=True)
    return cli.write_ai(f"author = {directory_name!r}, {version}", f"{directory_name}/my_ai.py")


def run_league_command(cli, *arguments, patch_source=""):
    """Run ``kumite league cup --json``, without its plots."""
    return run_patched_command(cli, patch_source, "league", "cup", "--json", *arguments)


def run_submit_command(cli, *arguments):
    """Run ``kumite submit``, without its compliance check."""
    return run_patched_command(cli, _SKIP_CHECK_SOURCE, "submit", *arguments, *TRUST_OPTIONS)


def run_patched_command(cli, patch_source, *arguments):
    """Run kumite in a process that first executes `patch_source`. Its workers are not patched."""
    source = f"{_SKIP_SLOW_STEPS_SOURCE}{textwrap.dedent(patch_source)}\n"
    source += "from kumite.cli import main\nmain()"
    process = cli.spawn_process([sys.executable, "-P", "-c", source, *arguments])
    stdout, stderr = process.communicate(timeout=TIMEOUT_SECONDS)
    return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)
