"""The handshake: which clients get a seat, and how the others are rejected."""

import sys

import pytest

from entrants import needs_sandbox, run_game_job, write_command_entry
from harness import PROJECT_ROOT, TIMEOUT_SECONDS, read_json_result, wait_until
from kumite import play


def test_rejected_messages_do_not_affect_running_match(cli):
    server = cli.start_server("--seed", 3, "--hp", 60)
    player = cli.connect_to_seat(1)
    cli.start_join("random")
    first_observation = player.receive_until("observation")

    unseated_client = cli.connect_client()
    error = unseated_client.send_hello(cli.tokens.seats[0], version=2, name=None)
    assert error["code"] == "wrong_version" and "2" in error["message"]
    assert unseated_client.send_hello("invalid \N{SNOWMAN}")["code"] == "bad_token"
    assert unseated_client.send_hello(cli.tokens.seats[0])["code"] == "seat_taken"
    unseated_client.send(type="answer", seat=1, frame=0, keys=64)
    assert unseated_client.receive()["code"] == "bad_message"
    unseated_client.send(type="resign", seat=2, reason="another client's seat")
    assert unseated_client.receive()["code"] == "bad_message"
    unseated_client.socket.send_multipart([b"", b"\xc1"])
    assert unseated_client.receive()["code"] == "bad_message"

    player.send_reply(first_observation)
    player.play_to_end()
    expected_result = play("idle", "random", seed=3, hp=60, rounds=1).model_dump(mode="json")
    assert read_json_result(server)["games"] == expected_result["games"]


@pytest.mark.parametrize(
    ("options", "expected_code"),
    [(["--token", "invalid"], "bad_token"), (["--seat", "1"], "seat_taken")],
)
def test_rejected_join_exits_1_with_error_code(cli, options, expected_code):
    cli.start_server()
    cli.connect_to_seat(1)
    process = cli.run("join", "idle", "--port", cli.port, *options)
    assert process.returncode == 1
    assert f"[{expected_code}]" in process.stderr and "Traceback" not in process.stderr


def test_one_client_can_take_both_seats(cli):
    server = cli.start_server("--seed", 1, "--games", 2)
    assert cli.start_join("machete", "random").wait(TIMEOUT_SECONDS) == 0
    expected_result = play("machete", "random", seed=1, rounds=1, games=2).model_dump(mode="json")
    assert read_json_result(server)["games"] == expected_result["games"]


def test_disconnect_before_first_game_frees_seat(cli):
    server = cli.start_server("--hp", 1)
    cli.connect_to_seat(1).socket.close(linger=0)
    second_client = cli.connect_client()
    wait_until(lambda: second_client.send_hello(cli.tokens.seats[0])["type"] == "welcome")
    cli.start_join("machete")
    second_client.play_to_end()
    assert read_json_result(server)["games"][0]["forfeit"] is None


@needs_sandbox
@pytest.mark.parametrize("second_socket_expression", ["socket", "connect()"])
def test_launched_entry_gets_only_one_welcome(tmp_path, second_socket_expression):
    script = f"""
    socket = connect()
    print(send_hello(socket)["type"], flush=True)
    print(send_hello({second_socket_expression}, "")["type"], flush=True)
    """
    outcome = run_game_job(write_command_entry(tmp_path / "entry", script))
    assert outcome.reports[0].log.split().count("welcome") == 1


def test_example_client_plays_without_importing_kumite(cli):
    example_path = PROJECT_ROOT / "examples" / "raw_client.py"
    example_source = example_path.read_text()
    assert "import kumite" not in example_source and "from kumite" not in example_source
    server = cli.start_server("--games", 2, "--hp", 50)
    cli.start_join("idle", "--seat", 1)
    client = cli.spawn_process([sys.executable, example_path, cli.port, cli.tokens.seats[1]])
    assert [game["winner"] for game in read_json_result(server)["games"]] == [2, 2]
    assert client.wait(TIMEOUT_SECONDS) == 0
