"""The game's enumerations, and the key sequence that requests each action."""

from enum import IntEnum, IntFlag


class _NamedIntEnum(IntEnum):
    """An `IntEnum` whose members print as their names, not as their numbers."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}.{self.name}"

    def __str__(self) -> str:
        return self.name


class Stance(_NamedIntEnum):
    """A fighter's posture. `DOWN` means knocked down, and such a fighter cannot be hit."""

    STAND = 0
    CROUCH = 1
    AIR = 2
    DOWN = 3


class AttackType(_NamedIntEnum):
    """The class of an attack, which determines the guards that block it."""

    NONE = 0
    HIGH = 1
    MIDDLE = 2
    LOW = 3
    THROW = 4


class Outcome(_NamedIntEnum):
    """The result of an attack that connected."""

    HIT = 0
    BLOCKED = 1
    #: A throw has no effect on a fighter in the air.
    THROW_MISSED = 2


class Keys(IntFlag):
    """The keys that are held on one frame. `LEFT` and `RIGHT` do not depend on the facing."""

    NONE = 0
    A = 1
    B = 2
    C = 4
    DOWN = 8
    LEFT = 16
    RIGHT = 32
    UP = 64

    def __str__(self) -> str:
        return str(self.name)


BUTTONS = int(Keys.A | Keys.B | Keys.C)
ALL_KEYS = 127


class Action(_NamedIntEnum):
    """Something that a fighter does. Its value is the index of its row in a move table."""

    NEUTRAL = 0
    STAND = 1
    FORWARD_WALK = 2
    DASH = 3
    BACK_STEP = 4
    CROUCH = 5
    JUMP = 6
    FOR_JUMP = 7
    BACK_JUMP = 8
    AIR = 9
    STAND_GUARD = 10
    CROUCH_GUARD = 11
    AIR_GUARD = 12
    STAND_GUARD_RECOV = 13
    CROUCH_GUARD_RECOV = 14
    AIR_GUARD_RECOV = 15
    STAND_RECOV = 16
    CROUCH_RECOV = 17
    AIR_RECOV = 18
    CHANGE_DOWN = 19
    DOWN = 20
    RISE = 21
    LANDING = 22
    THROW_A = 23
    THROW_B = 24
    THROW_HIT = 25
    THROW_SUFFER = 26
    STAND_A = 27
    STAND_B = 28
    CROUCH_A = 29
    CROUCH_B = 30
    AIR_A = 31
    AIR_B = 32
    AIR_DA = 33
    AIR_DB = 34
    STAND_FA = 35
    STAND_FB = 36
    CROUCH_FA = 37
    CROUCH_FB = 38
    AIR_FA = 39
    AIR_FB = 40
    AIR_UA = 41
    AIR_UB = 42
    STAND_D_DF_FA = 43
    STAND_D_DF_FB = 44
    STAND_F_D_DFA = 45
    STAND_F_D_DFB = 46
    STAND_D_DB_BA = 47
    STAND_D_DB_BB = 48
    AIR_D_DF_FA = 49
    AIR_D_DF_FB = 50
    AIR_F_D_DFA = 51
    AIR_F_D_DFB = 52
    AIR_D_DB_BA = 53
    AIR_D_DB_BB = 54
    STAND_D_DF_FC = 55


# Commands are in numpad notation, with one word for each frame. 6 is forward, 4 is back, 2 is down,
# 8 is up and 5 is neutral. A letter is a button.
_GROUND_COMMANDS = {
    Action.FORWARD_WALK: "6",
    Action.DASH: "6 5 6",
    Action.BACK_STEP: "4 5 4",
    Action.JUMP: "8",
    Action.FOR_JUMP: "9",
    Action.BACK_JUMP: "7",
    Action.STAND_GUARD: "4",
    Action.CROUCH_GUARD: "1",
    Action.THROW_A: "4A",
    Action.THROW_B: "4B",
    Action.STAND_A: "5A",
    Action.STAND_B: "5B",
    Action.CROUCH_A: "2A",
    Action.CROUCH_B: "2B",
    Action.STAND_FA: "6A",
    Action.STAND_FB: "6B",
    Action.CROUCH_FA: "3A",
    Action.CROUCH_FB: "3B",
    Action.STAND_D_DF_FA: "2 3 6A",
    Action.STAND_D_DF_FB: "2 3 6B",
    Action.STAND_F_D_DFA: "6 2 3A",
    Action.STAND_F_D_DFB: "6 2 3B",
    Action.STAND_D_DB_BA: "2 1 4A",
    Action.STAND_D_DB_BB: "2 1 4B",
    Action.STAND_D_DF_FC: "2 3 6C",
}
_AIR_COMMANDS = {
    Action.AIR_GUARD: "4",
    Action.AIR_A: "5A",
    Action.AIR_B: "5B",
    Action.AIR_DA: "2A",
    Action.AIR_DB: "2B",
    Action.AIR_FA: "6A",
    Action.AIR_FB: "6B",
    Action.AIR_UA: "8A",
    Action.AIR_UB: "8B",
    Action.AIR_D_DF_FA: "2 3 6A",
    Action.AIR_D_DF_FB: "2 3 6B",
    Action.AIR_F_D_DFA: "6 2 3A",
    Action.AIR_F_D_DFB: "6 2 3B",
    Action.AIR_D_DB_BA: "2 1 4A",
    Action.AIR_D_DB_BB: "2 1 4B",
}
COMMANDS = {**_GROUND_COMMANDS, **_AIR_COMMANDS, Action.CROUCH: "2"}

#: The candidates for a search: every action that keys can request, except standing and crouching.
GROUND_ACTIONS = tuple(_GROUND_COMMANDS)
AIR_ACTIONS = tuple(_AIR_COMMANDS)


def parse_command(command: str, is_facing_right: bool) -> tuple[Keys, ...]:
    """Return the keys for each frame of `command`, in numpad notation such as ``"2 3 6A"``."""
    back, forward = (Keys.LEFT, Keys.RIGHT) if is_facing_right else (Keys.RIGHT, Keys.LEFT)
    sequence = []
    for word in command.split():
        row, column = divmod(int(word[0]) - 1, 3)
        keys = (Keys.DOWN, Keys.NONE, Keys.UP)[row] | (back, Keys.NONE, forward)[column]
        for button in word[1:]:
            keys |= Keys[button]
        sequence.append(keys)
    return tuple(sequence)


#: Indexed by [action][is facing right]. An action with no command is one frame with no keys.
KEY_SEQUENCES = tuple(
    (parse_command(command, False), parse_command(command, True))
    for command in (COMMANDS.get(action, "5") for action in Action)
)
