"""A sandboxed entry that violates the protocol forfeits. It reaches only its own game's server."""

import resource

import pytest

from entrants import assert_first_player_forfeits, needs_sandbox, run_game_job, write_command_entry

HANDSHAKE = "socket = connect(); send_hello(socket)"
SEND_READY_TEMPLATE = "socket.send(msgpack.packb(dict(type='ready', seat={seat})))"
#: The script of each entry, and its acceptable fault codes.
PROTOCOL_VIOLATIONS = {
    "no hello": ("time.sleep(99)", {"prepare_timeout"}),
    "exit": ("sys.exit(1)", {"process_exited"}),
    "message flood": (
        f"{HANDSHAKE}\nwhile True: {SEND_READY_TEMPLATE.format(seat=1)}",
        {"traffic_limit", "unexpected_reply"},
    ),
    "flood before hello": (
        "socket = connect()\nwhile True: socket.send(bytes(60_000))",
        {"traffic_limit"},
    ),
    "unterminated multipart message": (
        """
        import socket
        connection = socket.create_connection(("127.0.0.1", int(PORT)))
        connection.sendall(b"\\xff" + bytes(8) + b"\\x7f\\x03\\x00NULL" + bytes(48))
        connection.recv(64, socket.MSG_WAITALL)  # The server's greeting.
        connection.recv(999)  # The server's READY command.
        ready_command = b"\\x05READY\\x0bSocket-Type\\0\\0\\0\\x06DEALER"
        connection.sendall(bytes([4, len(ready_command)]) + ready_command)
        while True: connection.sendall((b"\\x01\\xff" + bytes(255)) * 1000)
        """,
        {"traffic_limit"},
    ),
    "connection flood": (
        """
        import socket
        os.fork(), os.fork()
        connections = [socket.create_connection(("127.0.0.1", int(PORT))) for _ in range(1000)]
        time.sleep(9)
        """,
        {"connection_limit"},
    ),
    "oversized message": (
        "socket = connect(); socket.reconnect_ivl = -1; send_hello(socket)\n"
        "socket.send(bytes(70_000)); time.sleep(99)",
        {"disconnected"},
    ),
    "reply for the other seat": (
        f"{HANDSHAKE}; {SEND_READY_TEMPLATE.format(seat=2)}; time.sleep(9)",
        {"bad_message"},
    ),
    "hello for the other seat": (
        f"{HANDSHAKE}; send_hello(socket, '0' * 32); time.sleep(9)",
        {"bad_message"},
    ),
    "second connection for the feed": (
        f"{HANDSHAKE}; feed_socket = connect(); send_hello(feed_socket, ''); time.sleep(9)",
        {"connection_limit"},
    ),
}


@needs_sandbox
@pytest.mark.parametrize("case_name", PROTOCOL_VIOLATIONS)
def test_protocol_violation_forfeits_with_its_code(tmp_path, case_name):
    script, expected_codes = PROTOCOL_VIOLATIONS[case_name]
    hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    # Most desktop systems have this soft limit.
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(1024, hard_limit), hard_limit))
    outcome = run_game_job(write_command_entry(tmp_path / "entry", script))
    assert_first_player_forfeits(outcome, expected_codes)
