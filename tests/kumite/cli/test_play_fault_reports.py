"""How the result and the summary of ``kumite play`` report a forfeit."""

import json
import re

from pydantic import TypeAdapter

from entrants import SHORT_GAME_OPTIONS
from kumite_engine.results import GameResult

CRASH_ON_FRAME_300_SOURCE = "def act(self, observation): assert observation.frame != 300"


def test_double_forfeit_shows_each_player_only_its_own_fault(cli):
    ai_name = cli.write_ai("def act(self, observation): 1 / 0")
    (game,) = cli.play_match(ai_name, ai_name, *SHORT_GAME_OPTIONS)["games"]
    result = TypeAdapter(GameResult).validate_json(json.dumps(game))
    for player in (1, 2):
        player_result = result.as_player(player)
        assert (player_result.winner, player_result.forfeit.player) == (None, 1)
        assert [fault.code for fault in player_result.faults] == ["crashed", "withheld"]


def test_summary_counts_frames_of_unfinished_round(cli):
    process = cli.run("play", cli.write_ai(CRASH_ON_FRAME_300_SOURCE), "idle", "--clock=lockstep")
    assert re.findall(r"(\d+) of (\d+) +[\d.]+ ms", process.stdout) == [("0", "300")] * 2
    assert re.search(r"forfeit.*\b300\b", process.stdout)


def test_fault_has_round_and_frame(cli):
    ai_name = cli.write_ai(CRASH_ON_FRAME_300_SOURCE)
    (game,) = cli.play_match("idle", ai_name, "--clock=lockstep")["games"]
    assert [game["faults"][1][key] for key in ("code", "round", "frame")] == ["crashed", 1, 300]
