"""Converts a `State` into FightingICE 4's Java class ``FrameData``."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import jpype

from kumite_clients.bridges.java.jvm import get_java_class
from kumite_engine.characters.model import Character, Move
from kumite_engine.constants import INPUT_FRAMES
from kumite_engine.state import Attack, Fighter, State


@cache
def _get_java_attack(move: Move) -> Any:
    """Return the shared ``fighting.Attack`` that has the parameters of `move`."""
    hit_area = get_java_class("struct.HitArea")(
        move.attack_left, move.attack_right, move.attack_top, move.attack_bottom
    )
    return get_java_class("fighting.Attack")(
        *(hit_area, move.projectile_speed_x, move.projectile_speed_y, move.startup, move.active),
        *(move.hit_damage, move.guard_damage, move.start_energy, move.hit_energy),
        *(move.guard_energy, move.give_energy, move.impact_x, move.impact_y, move.guard_stun),
        *(int(move.attack_type), move.knocks_down),
    )


class JavaFrameConverter:
    """Converts the states of one game.

    Args:
        characters: The characters of P1 and P2.
        java_fighters: Their ``fighting.Character`` objects, which supply the constant fields.
    """

    def __init__(
        self, characters: tuple[Character, Character], java_fighters: Sequence[Any]
    ) -> None:
        self._characters = characters
        self._character_data_class = get_java_class("struct.CharacterData")
        self._character_array_class = jpype.JArray(self._character_data_class)
        self._java_actions = list(get_java_class("enumerate.Action").values())
        self._java_stances = list(get_java_class("enumerate.State").values())
        self._templates = list(map(self._character_data_class, java_fighters))
        # The real key history is hidden, but FightingICE's simulator throws if there is none.
        empty_history = [get_java_class("struct.Key")() for _ in range(INPUT_FRAMES)]
        for template in self._templates:
            template.setProcessedCommand(get_java_class("java.util.LinkedList")(empty_history))

    def convert_state(self, state: State | None, round_number: int) -> Any:
        """Return the ``FrameData`` of `state` in round `round_number`, or an empty one for None."""
        if state is None:
            return get_java_class("struct.FrameData")()
        projectiles = get_java_class("java.util.LinkedList")()
        for attack, speed_x in zip(state.projectiles, state.projectile_speeds, strict=True):
            move = self._characters[attack.owner - 1].moves[attack.action]
            projectiles.add(self._convert_attack(attack, speed_x == move.projectile_speed_x))
        fighters = self._character_array_class(
            [self._convert_fighter(state.p1, 0), self._convert_fighter(state.p2, 1)]
        )
        return get_java_class("struct.FrameData")(fighters, state.frame, round_number, projectiles)

    def _convert_fighter(self, fighter: Fighter, side: int) -> Any:
        character_data = self._character_data_class(self._templates[side])
        character_data.setHp(fighter.hp)
        character_data.setEnergy(fighter.energy)
        character_data.setX(fighter.x)
        character_data.setY(fighter.y)
        character_data.setLeft(fighter.body.left)
        character_data.setRight(fighter.body.right)
        character_data.setTop(fighter.body.top)
        character_data.setBottom(fighter.body.bottom)
        character_data.setSpeedX(fighter.vx)
        character_data.setSpeedY(fighter.vy)
        character_data.setState(self._java_stances[fighter.stance])
        character_data.setAction(self._java_actions[fighter.action])
        character_data.setFront(fighter.facing_right)
        character_data.setControl(fighter.control)
        character_data.setRemainingFrame(fighter.remaining)
        character_data.setHitConfirm(fighter.hit_confirm)
        character_data.setHitCount(fighter.hit_count)
        character_data.setLastHitFrame(fighter.last_hit_frame)
        if fighter.attack is not None:
            character_data.setAttack(self._convert_attack(fighter.attack, fighter.facing_right))
        return character_data

    def _convert_attack(self, attack: Attack, is_facing_right: bool) -> Any:
        """Return the ``AttackData`` of `attack`.

        Java's hit area has no setter, so the attack is initialised at the position that results in
        the correct area.
        """
        move = self._characters[attack.owner - 1].moves[attack.action]
        x = attack.left - move.attack_left if is_facing_right else attack.left + move.attack_right
        java_attack = _get_java_attack(move)
        java_attack.initialize(
            attack.owner == 1, x, attack.top - move.attack_top, 0, is_facing_right
        )
        attack_data = get_java_class("struct.AttackData")(java_attack)
        attack_data.setCurrentFrame(attack.age)
        return attack_data
