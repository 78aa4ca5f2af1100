"""The order of a game's hooks, and the results that they receive."""

from unittest.mock import Mock, call

import pytest

from kumite_engine.faults import Fault
from kumite_engine.results import RoundResult
from kumite_protocol.game_driver import GameDriver

FIRST_PLAYER_WIN = RoundResult.from_final_hp(100, (50, 0), 400)


class FaultInjectingDriver(GameDriver):
    faults = (None, None)

    def _has_fault(self):
        return any(self.faults)

    def _collect_faults(self):
        return self.faults


@pytest.fixture
def hook_recorder():
    return Mock()


@pytest.fixture
def driver(hook_recorder):
    return FaultInjectingDriver({1: hook_recorder.first, 2: hook_recorder.second})


def test_hooks_are_called_in_order_with_each_player_as_player_1(driver, hook_recorder):
    assert driver.start_game(lambda player: f"briefing {player}", round_count=2) is None
    assert driver.end_round(FIRST_PLAYER_WIN) is None
    result = driver.end_round(FIRST_PLAYER_WIN)

    round_end_calls = [
        call.first.round_end(FIRST_PLAYER_WIN),
        call.second.round_end(FIRST_PLAYER_WIN.as_player(2)),
    ]
    assert result.winner == 1
    assert hook_recorder.mock_calls == [
        *(call.first.game_start("briefing 1"), call.second.game_start("briefing 2")),
        *(call.first.round_start(1), call.second.round_start(1), *round_end_calls),
        *(call.first.round_start(2), call.second.round_start(2), *round_end_calls),
        *(call.first.game_end(result), call.second.game_end(result.as_player(2))),
    ]


def test_fault_ends_game_without_round_end(driver, hook_recorder):
    driver.start_game(str, round_count=3)
    driver.faults = (Fault("crashed", "crashed"), None)
    result = driver.end_round(None)

    assert (result.winner, result.rounds) == (2, ())
    hook_names = [name for name, _, _ in hook_recorder.second.mock_calls]
    assert hook_names == ["game_start", "round_start", "game_end"]


def test_start_game_discards_rounds_of_unfinished_game(driver):
    driver.start_game(str, round_count=2)
    driver.end_round(FIRST_PLAYER_WIN)
    driver.start_game(str, round_count=1)
    assert len(driver.end_round(FIRST_PLAYER_WIN).rounds) == 1
