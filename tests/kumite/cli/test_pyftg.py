"""The command ``kumite pyftg``, against a mock FightingICE server."""

import socket
from concurrent.futures import ThreadPoolExecutor

from harness import (
    BEAR,
    FREE_PROJECTILE_CHARACTER,
    TIMEOUT_SECONDS,
    find_free_port,
    get_refusal_code,
    write_character,
)
from kumite import play
from kumite_engine.match import Match
from pyftg_server import serve_match

PROJECTILE_AI_BODY = """
def act(self, observation):
    if observation.state and observation.can_act:
        return Action.STAND_D_DF_FA if observation.predict().distance < 300 else Action.DASH
"""


def play_on_mock_server(cli, ai_file, hp, round_count):
    """Return the finished command, its ``RunGameRequest`` and the server's round digests."""
    directory = write_character(FREE_PROJECTILE_CHARACTER, cli.directory)
    match = Match((BEAR, FREE_PROJECTILE_CHARACTER), hp, round_count)
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as executor:
        listener.settimeout(TIMEOUT_SECONDS)
        future = executor.submit(serve_match, listener, match)
        options = ["--port", listener.getsockname()[1], "--seat=2", "--character=BEAR,CRANE"]
        process = cli.run(
            "pyftg", ai_file, "--against=MctsAi23i", "--characters", directory, *options
        )
        assert process.returncode == 0, process.stderr
        return process, *future.result(TIMEOUT_SECONDS)


def test_game_on_server_equals_local_game(cli):
    ai_file = cli.write_ai(PROJECTILE_AI_BODY)
    process, request, digests = play_on_mock_server(cli, ai_file, hp=40, round_count=2)
    assert process.stdout == "my_ai.py wins, 2 to 0 in rounds\n"
    assert (request.player_1, request.player_2) == ("MctsAi23i", "my_ai")
    assert request.character_2 == "CRANE"
    settings = {"character": "BEAR,CRANE", "characters": cli.directory / "characters"}
    (local_game,) = play("idle", cli.directory / ai_file, hp=40, rounds=2, **settings).games
    assert digests == [round_result.digest for round_result in local_game.rounds]


def test_server_without_hp_limit_selects_timed_mode(cli):
    ai_file = cli.write_ai(PROJECTILE_AI_BODY + "def game_start(self, game): print('hp', game.hp)")
    process, *_ = play_on_mock_server(cli, ai_file, hp=None, round_count=1)
    assert process.stdout == "hp None\nmy_ai.py wins, 1 to 0 in rounds\n"


def test_closed_port_fails_with_connection_failed(cli):
    process = cli.run("pyftg", "machete", "--port", find_free_port())
    assert get_refusal_code(process) == "connection_failed"


def test_unresponsive_server_times_out(cli):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        process = cli.run("pyftg", "machete", "--port", listener.getsockname()[1], "--wait=0.3")
    assert get_refusal_code(process) == "connection_failed" and "0.3 s" in process.stderr
