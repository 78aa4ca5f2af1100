"""The text output of a match."""

from harness import TIGER
from kumite.cli.output.scoreboard import MatchPrinter, format_game_result
from kumite_engine.faults import Fault
from kumite_engine.results import RoundResult, decide_game
from kumite_protocol.constants import Clock
from kumite_protocol.match_result import AnswerTimes, MatchResult, Timing
from kumite_protocol.messages import FeedGame

WON_ROUND = RoundResult.from_final_hp(1000, (50, 0), 400, (0, 7))
DRAWN_ROUND = RoundResult.from_final_hp(1000, (50, 50), 400)


def test_game_result_counts_drawn_rounds():
    result = decide_game([WON_ROUND, DRAWN_ROUND, DRAWN_ROUND])
    assert format_game_result(result, ("a", "b")) == "a wins, 1 to 0 in rounds, with 2 drawn"


def test_summary_counts_double_forfeit_as_loss_not_draw(capsys):
    names, fault = ("[bold]a", "b"), Fault("crashed", "crashed")
    games = [decide_game([WON_ROUND]), decide_game([DRAWN_ROUND]), decide_game([], (fault, fault))]
    timing = Timing(answer_ms=(AnswerTimes(max=1.5), AnswerTimes(max=20)), round_seconds=[])
    printer = MatchPrinter(Clock.FAST)
    printer.handle_event(
        FeedGame(
            game=1, games=3, rounds=1, hp=400, names=names, characters=(TIGER, TIGER), sides=(0, 1)
        )
    )
    printer.print_summary(
        MatchResult(
            players=names,
            characters=("TIGER", "TIGER"),
            clock=Clock.FAST,
            seed=0,
            games=games,
            timing=[timing] * 3,
        )
    )
    assert [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()[-3:]] == [
        "player games won drawn lost late frames max response time",
        "[bold]a 1 1 1 0 of 2,000 1.5 ms",
        "b 0 1 2 7 of 2,000 20.0 ms",
    ]
