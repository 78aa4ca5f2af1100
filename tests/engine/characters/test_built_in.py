"""The move tables of the built-in characters."""

import pytest

from harness import BEAR, CRANE, TIGER
from kumite_engine.actions import AIR_ACTIONS, GROUND_ACTIONS, Action, AttackType
from kumite_engine.characters.model import is_projectile

CHARACTERS = (TIGER, CRANE, BEAR)


def find_character_with_max_count(predicate):
    return max(CHARACTERS, key=lambda character: sum(map(predicate, character.moves)))


@pytest.mark.parametrize("character", CHARACTERS, ids=repr)
def test_every_attack_is_usable(character):
    for action in (*GROUND_ACTIONS, *AIR_ACTIONS):
        move = character.moves[action]
        if action >= Action.THROW_A:
            assert 0 < move.startup < move.length
            assert move.hit_damage > 0 and -move.start_energy <= 300
            assert is_projectile(move) == bool(move.projectile_speed_x or move.projectile_speed_y)


def test_crane_has_the_highest_projectile_count():
    assert find_character_with_max_count(is_projectile) is CRANE


def test_bear_has_the_highest_throw_count():
    assert find_character_with_max_count(lambda move: move.attack_type is AttackType.THROW) is BEAR
