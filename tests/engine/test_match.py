"""Match settings and briefings."""

import pytest
from pydantic import TypeAdapter, ValidationError

from harness import BEAR, TIGER, expect_refusal
from kumite_engine.match import MAX_HP, MAX_ROUNDS, Hp, Match, RoundCount
from kumite_engine.match_factory import create_match

MATCH = Match((TIGER, BEAR), games=3, seed=5)
BRIEFINGS = [MATCH.create_briefing(game, player) for game in (1, 2, 3) for player in (1, 2)]


def test_players_swap_sides_and_retain_their_characters():
    assert [briefing.side for briefing in BRIEFINGS] == [0, 1, 1, 0, 0, 1]
    assert [briefing.character for briefing in BRIEFINGS] == [TIGER, BEAR] * 3


def test_each_briefing_has_a_distinct_seed():
    assert len({MATCH.seed, *(briefing.seed for briefing in BRIEFINGS)}) == 7


@pytest.mark.parametrize(
    "setting", [{"hp": 0}, {"hp": 2**31}, {"hp": True}, {"rounds": 0}, {"games": 1.5}]
)
def test_invalid_setting_is_refused(setting):
    with expect_refusal("invalid_argument", *setting):
        Match((TIGER, TIGER), **setting)


@pytest.mark.parametrize(("setting_type", "maximum"), [(Hp, MAX_HP), (RoundCount, MAX_ROUNDS)])
def test_pydantic_field_has_the_range_of_the_setting(setting_type, maximum):
    adapter = TypeAdapter(setting_type)
    assert list(map(adapter.validate_python, (1, maximum))) == [1, maximum]
    for invalid_value in (0, maximum + 1):
        with pytest.raises(ValidationError):
            adapter.validate_python(invalid_value)


@pytest.mark.parametrize(
    ("options", "expected"), [({}, 400), ({"hp": 7}, 7), ({"is_timed": True}, None)]
)
def test_options_determine_the_starting_hp(options, expected):
    assert create_match(**options).hp == expected


def test_timed_mode_with_hp_is_refused():
    with expect_refusal("invalid_argument", "hp=7"):
        create_match(hp=7, is_timed=True)
