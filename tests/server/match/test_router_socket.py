"""Each launched entry has its own socket, whose messages can be read at the deadline."""

import pytest

from entrants import SHORT_GAME_OPTIONS, needs_sandbox, run_game_job, write_command_entry
from kumite_protocol.constants import Clock

FIXED_IDENTITY_SCRIPT = """
socket = zmq.Context.instance().socket(zmq.DEALER)
socket.identity = b"bot"
socket.connect(f"tcp://127.0.0.1:{PORT}")
play(socket, TOKEN)
"""
SLOW_ANSWER_SCRIPT = """
import raw_client
raw_client.choose_keys = lambda *_: time.sleep(0.005) or 0
play(connect(), TOKEN)
"""


@pytest.mark.parametrize("is_sandboxed", [pytest.param(True, marks=needs_sandbox), False])
def test_entries_in_job_can_share_socket_identity(tmp_path, is_sandboxed):
    entries = [write_command_entry(tmp_path / name, FIXED_IDENTITY_SCRIPT) for name in "ab"]
    outcome = run_game_job(*entries, is_sandboxed=is_sandboxed, clock=Clock.LOCKSTEP, hp=1)
    assert outcome.result.forfeit is None


def test_entries_in_play_can_share_socket_identity(cli):
    for name in "ab":
        write_command_entry(cli.directory / name, FIXED_IDENTITY_SCRIPT)
    assert cli.play_match("a", "b", *SHORT_GAME_OPTIONS)["games"][0]["forfeit"] is None


@needs_sandbox
def test_deferred_answers_keep_their_arrival_times(tmp_path):
    slow_entry = write_command_entry(tmp_path / "slow", SLOW_ANSWER_SCRIPT)
    fast_entry = write_command_entry(tmp_path / "fast")
    outcome = run_game_job(slow_entry, fast_entry, clock=Clock.REALTIME, hp=1)
    slow_answer_ms, fast_answer_ms = outcome.timing.answer_ms
    assert slow_answer_ms.median - fast_answer_ms.median > 1
