"""Factories of entries for tests, single games between them, and queries of a league's database."""

import json
import os
import sqlite3
import textwrap
from contextlib import closing, suppress

import psutil
import pytest

from harness import PROJECT_ROOT, TIGER, build_ai_source, is_running, precompile_kernels
from kumite_clients.loader.entry_resolver import create_entry
from kumite_engine.match import Match
from kumite_protocol.constants import Clock
from kumite_protocol.limits import MB
from kumite_server.sandbox.bubblewrap import get_sandbox_unavailable_reason

needs_sandbox = pytest.mark.skipif(
    get_sandbox_unavailable_reason() is not None, reason=str(get_sandbox_unavailable_reason())
)
#: With these options, a league uses sandboxes if and only if this machine supports them.
TRUST_OPTIONS = ["--trusted"] if get_sandbox_unavailable_reason() else []
SHORT_GAME_OPTIONS = [
    *("--character", "TIGER", "--rounds", 1, "--hp", 1),
    *("--clock", "lockstep", "--seed", 1),
]
#: The class body of an AI that walks up to its opponent and kicks.
KICKER_SOURCE = """
def act(self, observation):
    if observation.can_act:
        return Action.STAND_B if observation.distance < 100 else Action.FORWARD_WALK
"""
_COMMAND_PREAMBLE = """
import os, sys, time, msgpack, zmq
from raw_client import play
PORT, TOKEN = sys.argv[1:]
def connect():
    socket = zmq.Context.instance().socket(zmq.DEALER)
    socket.connect(f"tcp://127.0.0.1:{PORT}")
    return socket
def send_hello(socket, token=TOKEN):
    socket.send(msgpack.packb({"type": "hello", "version": 1, "token": token}))
    return msgpack.unpackb(socket.recv())
"""


def write_files(directory, files):
    """Write `files`, a mapping from relative path to text, in `directory`, and return that."""
    for relative_path, text in files.items():
        (directory / relative_path).parent.mkdir(parents=True, exist_ok=True)
        (directory / relative_path).write_text(textwrap.dedent(text))
    return directory


def write_entry(directory, body="", preamble="", *, name=None, files=(), manifest=""):
    """Write a Python entry in `directory`, and return that.

    `body` is the body of the AI's class, and `preamble` is the code before it. `files` holds more
    files, and `manifest` holds more lines for the manifest.
    """
    manifest = f'name = {json.dumps(name or directory.name)}\nai = "ai.py"\n{manifest}'
    return write_files(
        directory,
        {"kumite.toml": manifest, "ai.py": build_ai_source(body, preamble), **dict(files)},
    )


def write_command_entry(directory, script="play(connect(), TOKEN)"):
    """Write an entry whose command runs `script`. It starts much sooner than a Python entry."""
    files = {
        "kumite.toml": f'name = "{directory.name}"\ncommand = "python main.py {{port}} {{token}}"',
        "raw_client.py": (PROJECT_ROOT / "examples" / "raw_client.py").read_text(),
        "main.py": _COMMAND_PREAMBLE + textwrap.dedent(script),
    }
    return write_files(directory, files)


def run_game_job(first_ai, second_ai="machete", *, is_sandboxed=True, clock=Clock.FAST, hp=20):
    """Play one round between two AIs as a league would, and return the job's outcome."""
    from kumite._jobs import run_job
    from kumite_server.jobs.model import EntryRef, Job

    precompile_kernels()
    players = tuple(EntryRef.from_entry(create_entry(str(ai))) for ai in (first_ai, second_ai))
    match = Match((TIGER, TIGER), hp=hp, rounds=1, seed=1)
    return run_job(Job(match=match, players=players, clock=clock, is_sandboxed=is_sandboxed))


def assert_first_player_forfeits(outcome, expected_codes):
    """Assert that in the job's `outcome` only player 1 forfeits, with one of `expected_codes`."""
    from kumite_protocol.replay.kumite_format import decode_replay

    fault, opponent_fault = outcome.result.faults
    assert fault.code in expected_codes, fault
    assert opponent_fault is None and outcome.result.winner == 2, opponent_fault
    assert decode_replay(outcome.replay).faults == outcome.result.faults
    assert outcome.reports[0].saved_archive is None and len(outcome.reports[0].log) < MB / 10
    assert get_running_pids(list_descendants()) == []


def query_league(league_directory, sql):
    """Return the rows of the query `sql` on the database in `league_directory`."""
    with closing(sqlite3.connect(league_directory / "league.sqlite", timeout=60)) as database:
        return database.execute(sql).fetchall()


def count_games(league_directory):
    """Return the number of stored games, which is 0 while the database is being created."""
    with suppress(sqlite3.OperationalError):
        if (league_directory / "league.sqlite").exists():
            return query_league(league_directory, "SELECT count(*) FROM games")[0][0]
    return 0


def get_running_pids(processes):
    """Return the ids of those `processes` that are still running."""
    return [process.pid for process in processes if is_running(process.pid)]


def list_descendants(pid=None):
    """Return the descendants of process `pid`, by default of this process."""
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid or os.getpid()).children(recursive=True)
    return []
