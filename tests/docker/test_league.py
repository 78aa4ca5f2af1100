"""``docker compose run league``."""

import pytest

from harness import PROJECT_ROOT, build_ai_source
from kumite_protocol.replay.loader import load_replay

SHORT_LEAGUE_OPTIONS = [
    "--character=TIGER",
    "--games=1",
    "--rounds=1",
    "--hp=10",
    "--clock=lockstep",
]
#: It forfeits unless it is in a sandbox, without root or a capability.
SANDBOX_PROBE_SOURCE = build_ai_source(
    """
    def game_start(self, game):
        assert not os.path.exists("/league") and len(socket.if_nameindex()) == 1
        assert os.getuid() != 0 and "CapPrm:\\t0000000000000000" in open("/proc/self/status").read()
    """,
    "import socket",
)


def run_league(clone, *options, **variables):
    """Return the forfeit, or None, of each game."""
    clone.run("run", "--rm", "league", *SHORT_LEAGUE_OPTIONS, *options, **variables)
    return [load_replay(path).forfeit for path in clone.get_replays()]


@pytest.mark.parametrize(
    ("uid", "kumite_user"), [(1000, ""), (1001, ""), (0, ""), (0, "0:0"), (1000, "0:0")]
)
def test_league_sandboxes_entries_and_gives_the_results_to_the_owner(clone, uid, kumite_user):
    clone.write_file("league/entries/probe.py", SANDBOX_PROBE_SOURCE)
    clone.set_owner(uid)
    assert run_league(clone, KUMITE_USER=kumite_user) == [None]
    assert "probe" in (clone.directory / "league" / "standings.csv").read_text()
    assert clone.get_owners("league") == clone.get_owners("replays") == {(uid, uid)}


def test_league_resumes_after_the_owner_changes(clone):
    clone.write_file("league/entries/probe.py", SANDBOX_PROBE_SOURCE)
    clone.set_owner(0)
    run_league(clone)
    clone.set_owner(1001)
    assert run_league(clone, "random") == [None] * 3


def test_trusted_entry_runs_its_own_executable(clone):
    client = (PROJECT_ROOT / "examples" / "raw_client.py").read_text()
    clone.write_file("league/entries/own/run", f"#!/usr/bin/env python3\n{client}").chmod(0o755)
    manifest = 'name = "Own"\ncommand = ["./run", "{port}", "{token}"]\n'
    clone.write_file("league/entries/own/kumite.toml", manifest)
    clone.set_owner(1000)
    assert run_league(clone, "--trusted") == [None]
