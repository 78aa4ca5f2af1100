"""``kumite play`` and ``join`` with entries, and the limits that ``play`` enforces."""

import pytest

from entrants import TRUST_OPTIONS, write_command_entry, write_entry
from harness import TIMEOUT_SECONDS, read_json_result
from kumite_protocol.entry.model import Entry

SHORT_GAME_OPTIONS = ["--rounds=1", "--hp=1"]
#: Adds ``loading`` to the client's hello, and sends ``ready`` a little after the welcome.
DEFERRED_LOADING_SCRIPT = """
class DeferredLoadingSocket:
    def __init__(self, socket): self.socket = socket
    def send(self, data):
        message = msgpack.unpackb(data)
        self.socket.send(msgpack.packb(message | {"loading": True}))
    def recv(self):
        message = msgpack.unpackb(data := self.socket.recv())
        if message["type"] == "welcome":
            time.sleep(0.3)
            self.socket.send(msgpack.packb({"type": "ready", "seat": message["seat"]}))
        return data
play(DeferredLoadingSocket(connect()), TOKEN)
"""


def test_command_entry_plays_an_archive_with_options(cli):
    write_command_entry(cli.directory / "raw")
    class_body = (
        "def __init__(self, value: int = 0): (self.folder / 'value').write_text(str(value))"
    )
    write_entry(cli.directory / "bob", class_body)
    cli.run("pack", "bob")
    options = [*SHORT_GAME_OPTIONS, "--clock=fast", *TRUST_OPTIONS]
    match_result = cli.play_match("raw", "bob.zip:value=7", *options)
    assert match_result["players"] == ["raw", "bob:value=7"]
    assert match_result["games"][0]["winner"] == 1
    assert [path.read_text() for path in cli.directory.glob("bob.played/*/saved/value")] == ["7"]


@pytest.mark.parametrize(
    ("class_body", "preamble", "expected_code"),
    [
        ("def act(self, observation): self.buffer = b'x' * (600 << 20)", "", "memory_limit"),
        ("", "time.sleep(99)", "prepare_timeout"),
    ],
    ids=["memory", "slow import"],
)
def test_limit_violation_forfeits_the_game(cli, class_body, preamble, expected_code):
    ai_name = cli.write_ai(class_body, preamble=preamble)
    (game,) = cli.play_match(ai_name, "idle", "--clock=lockstep")["games"]
    assert (game["winner"], game["forfeit"]["code"]) == (2, expected_code)


def test_recording_in_the_entry_directory_does_not_change_its_digest(cli):
    cli.directory = write_entry(cli.directory / "alice")
    original_digest = Entry.open(cli.directory).digest
    cli.play_match(".", "machete", "--record=games", *SHORT_GAME_OPTIONS, "--clock=lockstep")
    assert len(list(cli.directory.glob("games/*.kumite"))) == 1
    assert Entry.open(cli.directory).digest == original_digest


def test_command_entry_may_defer_loading_under_join(cli):
    write_command_entry(cli.directory / "raw", DEFERRED_LOADING_SCRIPT)
    server = cli.start_server("--hp=1")
    opponent, client = cli.connect_to_seat(2), cli.start_join("raw")
    opponent.play_to_end()
    (game,) = read_json_result(server)["games"]
    assert (game["winner"], game["forfeit"], client.wait(TIMEOUT_SECONDS)) == (1, None, 0)
