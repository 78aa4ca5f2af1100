"""Converts between a `State` and pyftg's ``FrameData``, in both directions."""

from typing import Any, cast

from pyftg.models.attack_data import AttackData
from pyftg.models.character_data import CharacterData
from pyftg.models.enums.action import Action as PyftgAction
from pyftg.models.enums.state import State as PyftgStance
from pyftg.models.frame_data import FrameData
from pyftg.models.hit_area import HitArea

from kumite_engine.actions import Action, Stance
from kumite_engine.characters.model import Character, Move, is_projectile
from kumite_engine.errors import KumiteError
from kumite_engine.records import NO_ATTACK
from kumite_engine.state import Attack, Fighter, State, StateBuffer

#: The characters of P1 and P2.
type CharacterPair = tuple[Character, Character]

#: For each field of `Move`, its name in pyftg's ``AttackData``.
_MOVE_FIELD_NAMES = {
    "projectile_speed_x": "setting_speed_x",
    "projectile_speed_y": "setting_speed_y",
    "startup": "start_up",
    "guard_stun": "give_guard_recov",
    "knocks_down": "down_prop",
    **{name: name for name in ("active", "hit_damage", "guard_damage", "give_energy")},
    **{name: name for name in ("impact_x", "impact_y", "attack_type")},
    **{f"{event}_energy": f"{event}_add_energy" for event in ("start", "hit", "guard")},
}
#: For each field of `Fighter`, its name in pyftg's ``CharacterData``.
_FIGHTER_FIELD_NAMES = {
    "vx": "speed_x",
    "vy": "speed_y",
    "facing_right": "front",
    "remaining": "remaining_frame",
    **{name: name for name in ("hp", "energy", "control")},
    **{name: name for name in ("hit_confirm", "hit_count", "last_hit_frame")},
}
#: The fixed length of ``CharacterData.projectile_attack``.
_PROJECTILE_SLOT_COUNT = 3


def _create_hit_area(move: Move) -> Any:
    return HitArea(move.attack_left, move.attack_right, move.attack_top, move.attack_bottom)


def _convert_attack(attack: Attack, characters: CharacterPair, speed_x: int) -> Any:
    move = characters[attack.owner - 1].moves[attack.action]
    return AttackData(
        setting_hit_area=_create_hit_area(move),
        current_hit_area=HitArea(attack.left, attack.right, attack.top, attack.bottom),
        current_frame=attack.age,
        player_number=attack.owner == 1,
        speed_x=speed_x,
        speed_y=move.projectile_speed_y,
        is_projectile=is_projectile(move),
        is_live=is_projectile(move),
        empty_flag=False,
        **{pyftg_name: getattr(move, name) for name, pyftg_name in _MOVE_FIELD_NAMES.items()},
    )


def _convert_fighter(
    fighter: Fighter, side: int, characters: CharacterPair, projectiles: list[Any]
) -> Any:
    """Return the ``CharacterData`` of `fighter`. `projectiles` are those of both sides."""
    character, attack_data = characters[side], AttackData()
    if fighter.attack is not None:
        speed_x = character.moves[fighter.attack.action].projectile_speed_x
        attack_data = _convert_attack(
            fighter.attack, characters, speed_x if fighter.facing_right else -speed_x
        )
    own_projectiles = [
        projectile for projectile in projectiles if projectile.player_number == (side == 0)
    ]
    padding = [AttackData() for _ in range(_PROJECTILE_SLOT_COUNT - len(own_projectiles))]
    return CharacterData(
        player_number=side == 0,
        x=fighter.centre,
        y=int((fighter.body.top + fighter.body.bottom) / 2),
        state=PyftgStance[fighter.stance.name],
        action=PyftgAction[fighter.action.name],
        attack_data=attack_data,
        graphic_size_x=character.width,
        graphic_size_y=character.height,
        graphic_adjust_x=character.pivot,
        projectile_attack=own_projectiles[:_PROJECTILE_SLOT_COUNT] + padding,
        **fighter.body._asdict(),
        **{pyftg_name: getattr(fighter, name) for name, pyftg_name in _FIGHTER_FIELD_NAMES.items()},
    )


def convert_state(state: State | None, characters: CharacterPair, round_number: int) -> Any:
    """Return the ``FrameData`` of `state` in round `round_number`, or an empty one for None."""
    if state is None:
        return FrameData()
    projectiles = [
        _convert_attack(attack, characters, speed_x)
        for attack, speed_x in zip(state.projectiles, state.projectile_speeds, strict=True)
    ]
    character_data = [
        _convert_fighter(fighter, side, characters, projectiles)
        for side, fighter in enumerate((state.p1, state.p2))
    ]
    facings = [state.p1.facing_right, state.p2.facing_right]
    return FrameData(character_data, state.frame, round_number, projectiles, False, facings)


class StateReader:
    """Converts the ``FrameData`` of a game between `characters` into states."""

    def __init__(self, characters: CharacterPair) -> None:
        self._characters, self._buffer = characters, StateBuffer()
        self._record = cast(Any, self._buffer.array)[0]

    def read_state(self, frame_data: Any, side: int, history_state: State) -> State:
        """Return `frame_data` as the state that `side` observes.

        ``FrameData`` has no key history, so the history is copied from `history_state`.

        Raises:
            KumiteError: If an attack matches no move of its character.
        """
        record = self._record
        self._buffer.load_state(history_state)
        record["frame"], record["side"] = frame_data.current_frame_number, side
        for index, character_data in enumerate(frame_data.character_data):
            _read_fighter(character_data, self._characters[index], record["fighters"][index])
        projectiles = frame_data.projectile_data[: len(record["projectiles"])]
        record["projectile_count"] = len(projectiles)
        for attack_data, projectile in zip(projectiles, record["projectiles"], strict=False):
            projectile["owner"] = owner = int(not attack_data.player_number)
            projectile["vx"] = attack_data.speed_x
            projectile["attack"] = _read_attack(
                attack_data, self._characters[owner], Action.NEUTRAL
            )
        return self._buffer.read_state()


def _read_fighter(character_data: Any, character: Character, record: Any) -> None:
    """Fill the fighter `record` from pyftg's `character_data`."""
    action, attack_data = Action[character_data.action.name], character_data.attack_data
    move = character.moves[action]
    for name, pyftg_name in _FIGHTER_FIELD_NAMES.items():
        record[name] = getattr(character_data, pyftg_name)
    # pyftg gives the body in stage coordinates, and the record has it relative to the sprite.
    body_left = move.body_left if character_data.front else character.width - move.body_right
    x, y = character_data.left - body_left, character_data.top - move.body_top
    record["x"], record["y"] = x, y
    record["body"] = (body_left, character_data.right - x, move.body_top, character_data.bottom - y)
    record["stance"], record["action"] = Stance[character_data.state.name], action
    record["attack_due"] = move.length - move.startup
    record["ends_on_landing"] = move.ends_on_landing
    record["attack"] = (
        ((0, 0, 0, 0), 0, NO_ATTACK)
        if attack_data.empty_flag or attack_data.current_frame < 0
        else _read_attack(attack_data, character, action)
    )


def _read_attack(
    attack_data: Any, character: Character, preferred_action: Action
) -> tuple[Any, int, int]:
    """Return the box, the age and the action for an attack record.

    pyftg does not report which action created an attack, so this function searches the moves of
    `character` for one with equal parameters, starting with `preferred_action`.
    """
    box = attack_data.current_hit_area
    for action in (preferred_action, *reversed(Action)):
        move = character.moves[action]
        if _create_hit_area(move) == attack_data.setting_hit_area and all(
            getattr(move, name) == getattr(attack_data, pyftg_name)
            for name, pyftg_name in _MOVE_FIELD_NAMES.items()
        ):
            return (box.left, box.right, box.top, box.bottom), attack_data.current_frame, action
    raise KumiteError(
        f"the server's {character.name} has a move that is not in the local move table; "
        "pass --characters with the server's directory",
        "invalid_character",
    )
