"""The start and the end of ``kumite serve``, as its clients see them."""

import signal

import pytest

from harness import TIMEOUT_SECONDS, get_refusal_code, read_json_result


def test_clients_can_start_before_server(cli):
    clients = [cli.start_join("machete", "--seat", 2), cli.start_join("idle", "--seat", 1)]
    for client in clients:
        assert "Looking for a server" in client.stderr.readline()
    result = read_json_result(cli.start_server("--hp", 50))
    assert (result["players"], result["games"][0]["winner"]) == (["idle", "machete"], 2)
    assert "machete wins" in clients[0].communicate(timeout=TIMEOUT_SECONDS)[0]
    assert [client.wait(TIMEOUT_SECONDS) for client in clients] == [0, 0]


def test_port_in_use_exits_2_and_preserves_first_servers_tokens(cli):
    first_server = cli.start_server("--hp", 1)
    second_server = cli.run("serve", "--port", cli.port)
    assert second_server.returncode == 2
    assert get_refusal_code(second_server) == "connection_failed"
    assert str(cli.port) in second_server.stderr
    cli.start_join("machete", "idle")
    assert read_json_result(first_server)["games"][0]["winner"] == 1


def test_quiet_server_still_prints_tokens(cli):
    server = cli.start_server("--quiet")
    output = "".join(server.stderr.readline() for _ in range(4))
    assert all(token in output for token in (*cli.tokens.seats, cli.tokens.feed))


@pytest.mark.parametrize(
    ("signal_number", "expected_code"),
    [(signal.SIGKILL, "server_lost"), (signal.SIGINT, "server_stopped")],
)
def test_client_exits_1_when_server_is_terminated(cli, signal_number, expected_code):
    server = cli.start_server(clock="realtime")
    player, client = cli.connect_to_seat(2), cli.start_join("idle")
    player.receive_until("observation")
    server.send_signal(signal_number)
    stderr = client.communicate(timeout=TIMEOUT_SECONDS)[1]
    assert client.returncode == 1
    assert f"[{expected_code}]" in stderr and "Traceback" not in stderr
