"""Submitting an entry, running a league and loading its standings from a plain script."""

import sys

from entrants import KICKER_SOURCE, TRUST_OPTIONS
from harness import TIMEOUT_SECONDS
from leagues import read_standings

#: This has no ``__main__`` guard, so a worker that imported it would run the league again.
SCRIPT_SOURCE = f"""
import gc
from kumite._league.runner import run_league
from kumite._league.standings import load_standings
from kumite._league.submit import submit_entry

is_trusted = {bool(TRUST_OPTIONS)}
report, message = submit_entry("my_ai.py", "cup", name="kicker", trusted=is_trusted)
assert report.passed and "kicker" in message
updates = []
standings = run_league(
    "cup", "machete", character=["TIGER"], games=1, rounds=1, hp=1, trusted=is_trusted,
    clock="lockstep", on_progress=updates.append,
)
assert [(update.completed_count, update.total_count) for update in updates] == [(0, 1), (1, 1)]
assert updates[0].last_game is None and "kicker" in updates[1].last_game.players
assert load_standings("cup", record="replays") == standings and gc.isenabled()
"""


def test_league_functions_work_from_a_script_and_print_nothing(cli):
    cli.write_ai(KICKER_SOURCE)
    (cli.directory / "script.py").write_text(SCRIPT_SOURCE)
    process = cli.spawn_process([sys.executable, "script.py"])
    stdout, stderr = process.communicate(timeout=TIMEOUT_SECONDS)
    assert (process.returncode, stdout) == (0, ""), stderr
    assert "games remaining" not in stderr
    assert read_standings(cli)["played"] == len(list(cli.directory.glob("replays/*"))) == 1
