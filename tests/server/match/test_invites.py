"""Remote seats: invites, CURVE encryption, and commands that join through a proxy."""

import shutil
import socket
import stat
import threading
from contextlib import suppress

import pytest
import zmq

from harness import PROJECT_ROOT, TIMEOUT_SECONDS, read_json_result
from kumite import play
from kumite_protocol.tokens import read_invite

#: The server treats any address but 127.0.0.1 as remote.
REMOTE_HOST = "127.0.0.2"
WRONG_PUBLIC_KEY = "cd" * 32


@pytest.fixture
def start_remote_server(cli):
    """A function that returns a new server and the invites of seat 1, seat 2 and the feed."""
    with socket.socket() as test_socket:
        try:
            test_socket.bind((REMOTE_HOST, 0))
        except OSError:
            pytest.skip(f"{REMOTE_HOST} is not one of this machine's addresses")

    def start_server(*options):
        server = cli.start_server("--host", REMOTE_HOST, "--hp", 60, "--seed", 2**50, *options)
        return server, *[server.stderr.readline().split()[-1] for _ in range(4)][1:]

    return start_server


def join_with_invite(cli, ai_name, invite, *options):
    return cli.start("join", ai_name, "--invite", invite, *options)


def wait_for_error(process):
    """Return the exit status of `process`, and the error code that it printed last."""
    stderr = process.communicate(timeout=TIMEOUT_SECONDS)[1]
    assert "Traceback" not in stderr
    return process.returncode, stderr.rpartition("[")[2].rstrip("]\n")


def write_bot_entry(cli, command):
    """Write an entry named Bot that runs `command`, and return its relative path."""
    (entry_directory := cli.directory / "bot").mkdir()
    shutil.copy(PROJECT_ROOT / "examples" / "raw_client.py", entry_directory)
    (entry_directory / "kumite.toml").write_text(f'name = "Bot"\ncommand = "{command}"\n')
    return entry_directory.name


class RecordingProxy:
    """Forwards one TCP connection to `server_port`, and records the bytes in each direction."""

    def __init__(self, server_port):
        self.client_bytes, self.server_bytes = bytearray(), bytearray()
        self._listener = socket.create_server((REMOTE_HOST, 0))
        self._listener.settimeout(TIMEOUT_SECONDS)
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._forward_connection, args=[server_port], daemon=True).start()

    def _forward_connection(self, server_port):
        with self._listener, self._listener.accept()[0] as client, socket.socket() as server:
            server.connect((REMOTE_HOST, server_port))
            downstream_thread = threading.Thread(
                target=self._copy_stream, args=(server, client, self.server_bytes), daemon=True
            )
            downstream_thread.start()
            self._copy_stream(client, server, self.client_bytes)
            downstream_thread.join()

    def _copy_stream(self, source, destination, recorded_bytes):
        with suppress(OSError):
            while chunk := source.recv(1 << 16):
                recorded_bytes.extend(chunk)
                destination.sendall(chunk)
            destination.shutdown(socket.SHUT_WR)


def test_remote_match_equals_local_match_and_is_encrypted(cli, start_remote_server):
    server, first_invite, second_invite, _ = start_remote_server()
    proxy = RecordingProxy(cli.port)
    proxied_invite = first_invite.replace(f":{cli.port}/", f":{proxy.port}/")
    player = join_with_invite(cli, "machete", proxied_invite)
    join_with_invite(cli, "random", second_invite)
    local_result = play("machete", "random", seed=2**50, hp=60, rounds=1).model_dump(mode="json")
    assert read_json_result(server)["games"] == local_result["games"]
    assert "machete has seat 1" in player.communicate(timeout=TIMEOUT_SECONDS)[0]

    token = cli.tokens.seats[0]
    plaintexts = (token.encode(), bytes.fromhex(token), b"machete", b"answer", b"observation")
    for recorded_bytes in (proxy.client_bytes, proxy.server_bytes):
        assert b"CURVE" in recorded_bytes and len(recorded_bytes) > 5000
        assert [plaintext for plaintext in plaintexts if plaintext in recorded_bytes] == []


def test_client_with_wrong_or_missing_key_gets_no_reply_and_no_seat(cli, start_remote_server):
    server, first_invite, *_ = start_remote_server()
    with zmq.Context() as context, context.socket(zmq.DEALER) as unencrypted_socket:
        unencrypted_socket.linger = 0
        disconnect_events = unencrypted_socket.get_monitor_socket(zmq.EVENT_DISCONNECTED)
        unencrypted_socket.connect(f"tcp://{REMOTE_HOST}:{cli.port}")
        with disconnect_events:
            assert disconnect_events.poll(1000 * TIMEOUT_SECONDS)
        assert not unencrypted_socket.poll(0)

    wrong_key_invite = first_invite[: -len(WRONG_PUBLIC_KEY)] + WRONG_PUBLIC_KEY
    wrong_key_client = join_with_invite(cli, "idle", wrong_key_invite, "--wait", 0.5)
    assert wait_for_error(wrong_key_client) == (1, "server_unreachable")
    join_with_invite(cli, "machete", first_invite)
    cli.start_join("idle", "--seat", 2)  # The server's own user needs no invite.
    assert read_json_result(server)["players"] == ["machete", "idle"]


def test_each_server_generates_new_key_and_tokens(start_remote_server):
    parsed_invites = []
    for _ in range(2):
        server, *invites = start_remote_server()
        parsed_invites += map(read_invite, invites)
        server.terminate()
        server.wait(TIMEOUT_SECONDS)
    assert len({token for _, token in parsed_invites}) == 6
    assert len({address.key for address, _ in parsed_invites}) == 2


def test_seat_and_feed_invites_are_not_interchangeable(cli, start_remote_server):
    _, seat_invite, _, feed_invite = start_remote_server()
    player = join_with_invite(cli, "idle", feed_invite)
    spectator = cli.start("watch", "--invite", seat_invite)
    assert wait_for_error(player) == (1, "wrong_seat")
    assert wait_for_error(spectator) == (1, "wrong_seat")


def test_clients_wait_until_stale_invite_files_are_replaced(cli, start_remote_server):
    invite_paths = [
        cli.directory / "invites" / name / "invite" for name in ("seat1", "seat2", "feed")
    ]
    first_server, *_ = start_remote_server("--invites", "invites")
    assert {stat.S_IMODE(path.stat().st_mode) for path in invite_paths} == {0o600}
    first_server.kill()
    first_server.wait()

    clients = [
        join_with_invite(cli, "machete", "invites/seat1/invite"),
        join_with_invite(cli, "idle", invite_paths[1]),
    ]
    for client in clients:
        assert "Looking for" in client.stderr.readline()
    second_server, *_ = start_remote_server("--invites", "invites")
    assert read_json_result(second_server)["games"][0]["winner"] == 1
    assert not any(path.exists() for path in invite_paths)


def test_command_entry_plays_through_proxy(cli, start_remote_server):
    server, first_invite, second_invite, _ = start_remote_server("--games", 2)
    entry_path = write_bot_entry(cli, "python raw_client.py {port} {token}")
    client = join_with_invite(cli, entry_path, first_invite)
    join_with_invite(cli, "idle", second_invite)
    result = read_json_result(server)
    assert result["players"] == ["Bot", "idle"]
    assert [(game["winner"], game["forfeit"]) for game in result["games"]] == [(1, None)] * 2
    assert client.communicate(timeout=TIMEOUT_SECONDS)[0].count("Bot wins") == 2
    assert client.returncode == 0


def test_proxy_reports_exit_of_its_command(cli, start_remote_server):
    _, first_invite, *_ = start_remote_server()
    client = join_with_invite(cli, write_bot_entry(cli, "python -c exit(3)"), first_invite)
    assert wait_for_error(client) == (1, "process_exited")


def test_invite_file_with_several_invites_exits_2(cli):
    invite = f"kumite://{REMOTE_HOST}:{cli.port}/{'ab' * 16}/{WRONG_PUBLIC_KEY}"
    (cli.directory / "invites").write_text(f"{invite}\n" * 3)
    client = join_with_invite(cli, "idle", "invites", "--wait", 0)
    assert wait_for_error(client) == (2, "ambiguous_input")


def test_missing_invite_file_exits_1(cli):
    client = join_with_invite(cli, "idle", "missing_file", "--wait", 0)
    assert wait_for_error(client) == (1, "server_unreachable")
