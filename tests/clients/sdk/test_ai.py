"""The hooks and the data directory of an `AI`."""

import pytest

from callback_ai import CallbackAI
from harness import TIGER
from kumite import play


def test_hooks_are_called_in_order_with_the_ai_as_player_1():
    events = []

    class HookRecorder(CallbackAI):
        def game_start(self, game):
            events.append(("game", game.number, game.side, game.character))

        def round_start(self, number):
            events.append(("round", number))

        def round_end(self, result):
            events.append(result.hp)

        def game_end(self, result):
            events.append(("winner", result.winner))

    result = play("machete", HookRecorder, hp=5, rounds=1, games=2, character="BEAR,TIGER")
    game_events = [("round", 1), (0, 5), ("winner", 2)]
    assert events == [("game", 1, 1, TIGER), *game_events, ("game", 2, 0, TIGER), *game_events]
    assert [(game.winner, game.rounds[0].hp) for game in result.games] == [(1, (5, 0))] * 2


def test_exception_in_act_propagates_to_the_caller_of_play():
    with pytest.raises(ZeroDivisionError):
        play(CallbackAI(lambda observation: 1 / 0), "idle")


def test_data_directory_is_the_same_in_process_and_over_sockets(cli):
    ai_name = cli.write_ai("""
        def game_end(self, result):
            with (self.folder / "games").open("a") as file:
                file.write("x")
    """)
    cli.play_match(ai_name, "machete", "--hp=1")
    play(cli.directory / ai_name, "machete", hp=1)
    assert (cli.directory / "my_ai.data" / "games").read_text() == "xx"
