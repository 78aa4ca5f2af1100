"""The faults that a seat records for invalid replies and lost connections."""

import msgpack
import pytest

from entrants import needs_sandbox, run_game_job, write_command_entry
from harness import TIMEOUT_SECONDS, read_json_result


def encode_answer(**fields):
    return msgpack.packb({"type": "answer", "seat": 1, "frame": 0, "keys": 0, **fields})


#: The ZeroMQ frames of each reply, and the expected fault code.
INVALID_REPLIES = {
    "not msgpack": ([b"\xc1"], "bad_message"),
    "two frames": ([encode_answer(), b""], "bad_message"),
    "not a map": ([msgpack.packb([1])], "bad_message"),
    "keys out of range": ([encode_answer(keys=128)], "bad_message"),
    "future frame": ([encode_answer(frame=9)], "unexpected_reply"),
    "wrong seat": ([encode_answer(seat=2)], "bad_message"),
    "wrong type": ([encode_answer(type="ready")], "unexpected_reply"),
    "oversized": ([bytes(70_000)], "disconnected"),
    "server-only fault code": (
        [encode_answer(type="resign", reason="x", code="answer_timeout")],
        "bad_message",
    ),
}


@pytest.mark.parametrize("case_name", INVALID_REPLIES)
def test_invalid_reply_forfeits(cli, case_name):
    zmq_frames, expected_code = INVALID_REPLIES[case_name]
    server = cli.start_server()
    player, opponent = cli.connect_to_seat(1), cli.start_join("idle")
    player.receive_until("observation")
    player.socket.send_multipart(zmq_frames)

    (game,) = read_json_result(server)["games"]
    assert (game["winner"], game["forfeit"]["player"]) == (2, 1)
    assert game["forfeit"]["code"] == expected_code
    if case_name != "oversized":
        error = player.receive()
        assert (error["fault_code"], error["message"]) == (expected_code, game["forfeit"]["reason"])
    assert opponent.wait(TIMEOUT_SECONDS) == 0


def test_disconnect_forfeits_even_without_timeouts(cli):
    server = cli.start_server("--debug")
    player = cli.connect_to_seat(1)
    cli.start_join("idle")
    player.receive_until("observation")
    player.socket.close(linger=0)
    assert read_json_result(server)["games"][0]["forfeit"]["code"] == "disconnected"


@needs_sandbox
def test_fault_of_exited_command_includes_its_last_output_line(tmp_path):
    outcome = run_game_job(write_command_entry(tmp_path / "exiting", "sys.exit('fatal error')"))
    assert outcome.result.faults[0].message.endswith(": fatal error")
