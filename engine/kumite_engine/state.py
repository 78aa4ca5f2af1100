"""Immutable game states for plain Python, and their conversion to and from records."""

import struct
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from kumite_engine.actions import Action, Stance
from kumite_engine.constants import MAX_PROJECTILES, ROUND_FRAMES
from kumite_engine.pickling import RecordOwner
from kumite_engine.records import (
    NO_ATTACK,
    Array,
    FighterRecord,
    ProjectileRecord,
    StateRecord,
    allocate_records,
    get_dtype,
)


def _iter_field_names(dtype: np.dtype[Any], prefix: str = "") -> Iterator[str]:
    """Yield the dotted name of each scalar field of `dtype`, such as ``attack.box.left``."""
    for name in dtype.names or ():
        if dtype[name].names:
            yield from _iter_field_names(dtype[name], f"{prefix}{name}.")
        else:
            yield prefix + name


#: The int32 fields of a serialised state: the header, P1, P2, and then each projectile in flight.
LAYOUT = {
    "header": ("frame", "side", "projectile_count"),
    "fighter": tuple(_iter_field_names(get_dtype(FighterRecord))),
    "projectile": tuple(_iter_field_names(get_dtype(ProjectileRecord))),
}
_HEADER_STRUCT, _FIGHTER_STRUCT, _PROJECTILE_STRUCT = (
    struct.Struct(f"<{len(field_names)}i") for field_names in LAYOUT.values()
)
_PROJECTILES_OFFSET = _HEADER_STRUCT.size + 2 * _FIGHTER_STRUCT.size
_ACTIONS, _STANCES = tuple(Action), tuple(Stance)
_ACTION_COUNT, _STANCE_COUNT = len(Action), len(Stance)


def _build_format(section: str, *field_names: str) -> str:
    """Return a `struct` format that unpacks only `field_names` from a `section` of `LAYOUT`."""
    return "".join("i" if name in field_names else "4x" for name in LAYOUT[section])


# These unpack the fields that compiled code uses as indices.
_FIXED_INDICES = struct.Struct(
    "<3i" + 2 * _build_format("fighter", "stance", "action", "attack.action")
)
_PROJECTILE_INDICES = struct.Struct("<" + _build_format("projectile", "attack.action", "owner"))


def is_valid_state(state_bytes: bytes) -> bool:
    """Return whether `state_bytes` has the length of a serialised state, and every index in range.

    Compiled code does not check its indices. A client calls this function on every frame.
    """
    if len(state_bytes) < _PROJECTILES_OFFSET:
        return False
    (
        frame, side, projectile_count,
        p1_stance, p1_action, p1_attack_action,
        p2_stance, p2_action, p2_attack_action,
    ) = _FIXED_INDICES.unpack_from(state_bytes)  # fmt: skip
    return bool(
        -1 <= frame < ROUND_FRAMES
        and 0 <= side <= 1
        and 0 <= projectile_count <= 2 * MAX_PROJECTILES
        and len(state_bytes) == _PROJECTILES_OFFSET + projectile_count * _PROJECTILE_STRUCT.size
        and 0 <= p1_stance < _STANCE_COUNT > p2_stance >= 0
        and 0 <= p1_action < _ACTION_COUNT > p2_action >= 0
        and NO_ATTACK <= p1_attack_action < _ACTION_COUNT > p2_attack_action >= NO_ATTACK
        and (
            projectile_count == 0
            or all(
                0 <= action < _ACTION_COUNT and 0 <= owner <= 1
                for action, owner in _PROJECTILE_INDICES.iter_unpack(
                    state_bytes[_PROJECTILES_OFFSET:]
                )
            )
        )
    )


class Box(NamedTuple):
    """A rectangle on the stage, in pixels. y increases downward, so `top` is at most `bottom`."""

    left: int
    right: int
    top: int
    bottom: int


class Attack(NamedTuple):
    """An active attack or a projectile. Its first four fields are its box on the stage.

    Attributes:
        age: The number of frames since the attack appeared.
        action: The action that created the attack.
        owner: 1 for P1, or 2 for P2.
    """

    left: int
    right: int
    top: int
    bottom: int
    age: int
    action: Action
    owner: int


class Fighter(NamedTuple):
    """One fighter's state.

    Attributes:
        hp: The hit points, which can be negative.
        energy: The energy that is available for special moves.
        x: The left edge of the sprite, in pixels.
        y: The top edge of the sprite, in pixels.
        vx: The velocity to the right, in pixels per frame.
        vy: The downward velocity, in pixels per frame.
        stance: Whether the fighter is standing, crouching, in the air or knocked down.
        action: The current action.
        facing_right: Whether the fighter faces right.
        control: Whether the fighter is free to start an action.
        remaining: The number of frames until the current action ends.
        hit_confirm: Whether the current action's attack has connected, which allows a cancel.
        hit_count: The number of hits in the fighter's current combo.
        last_hit_frame: The frame on which the fighter's attack last connected.
        attack: The active attack, or None.
        body: The box in which the fighter can be hit.
    """

    hp: int
    energy: int
    x: int
    y: int
    vx: int
    vy: int
    stance: Stance
    action: Action
    facing_right: bool
    control: bool
    remaining: int
    hit_confirm: bool
    hit_count: int
    last_hit_frame: int
    attack: Attack | None
    body: Box

    @property
    def centre(self) -> int:
        """The x coordinate of the centre of `body`."""
        return int((self.body.left + self.body.right) / 2)


class State:
    """The immutable state of the game after one frame, from one side's point of view.

    Args:
        data: The serialised state, as `LAYOUT` describes it. Fighters are decoded on first use.
    """

    __slots__ = ("_p1", "_p2", "data")

    def __init__(self, data: bytes) -> None:
        self.data = data
        self._p1: Fighter | None = None
        self._p2: Fighter | None = None

    @classmethod
    def from_records(cls, frame: int, fighter_bytes: bytes, projectile_bytes: bytes) -> State:
        """Return P1's view of `frame`, from the bytes of its fighter and projectile records."""
        projectile_count = len(projectile_bytes) // _PROJECTILE_STRUCT.size
        return cls(
            _HEADER_STRUCT.pack(frame, 0, projectile_count) + fighter_bytes + projectile_bytes
        )

    @classmethod
    def from_views(cls, p1_view: State, p2_view: State) -> State:
        """Merge two views of one frame into P1's view with both fighters' input histories."""
        p2_offset = _HEADER_STRUCT.size + _FIGHTER_STRUCT.size
        p2_bytes = p2_view.data[p2_offset:_PROJECTILES_OFFSET]
        return cls(p1_view.data[:p2_offset] + p2_bytes + p1_view.data[_PROJECTILES_OFFSET:])

    @property
    def frame(self) -> int:
        """The last frame that was played, or -1 at the start of a round."""
        return int.from_bytes(self.data[:4], "little", signed=True)

    @property
    def side(self) -> int:
        """0 if `me` is P1, or 1 if `me` is P2."""
        return self.data[4]

    @property
    def p1(self) -> Fighter:
        """The fighter who started on the left."""
        if self._p1 is None:
            self._p1 = self._decode_fighter(0)
        return self._p1

    @property
    def p2(self) -> Fighter:
        """The fighter who started on the right."""
        if self._p2 is None:
            self._p2 = self._decode_fighter(1)
        return self._p2

    @property
    def me(self) -> Fighter:
        """The fighter of `side`."""
        return self.p2 if self.side else self.p1

    @property
    def opponent(self) -> Fighter:
        """The fighter of the other side."""
        return self.p1 if self.side else self.p2

    @property
    def distance(self) -> int:
        """The horizontal distance between the centres of the fighters' bodies, in pixels."""
        return abs(self.p1.centre - self.p2.centre)

    @property
    def projectiles(self) -> tuple[Attack, ...]:
        """The projectiles in flight, oldest first."""
        rows = _PROJECTILE_STRUCT.iter_unpack(self.data[_PROJECTILES_OFFSET:])
        return tuple(Attack._make((*row[:5], _ACTIONS[row[5]], row[6] + 1)) for row in rows)

    @property
    def projectile_speeds(self) -> tuple[int, ...]:
        """The velocity of each of `projectiles` to the right, in pixels per frame."""
        return tuple(
            row[-1] for row in _PROJECTILE_STRUCT.iter_unpack(self.data[_PROJECTILES_OFFSET:])
        )

    def record(self) -> StateRecord:
        """Return a mutable copy of this state, for compiled code."""
        return StateBuffer(self).array[0]

    def _decode_fighter(self, side: int) -> Fighter:
        offset = _HEADER_STRUCT.size + side * _FIGHTER_STRUCT.size
        row = _FIGHTER_STRUCT.unpack_from(self.data, offset)
        hp, energy, x, y, vx, vy, stance, action, facing_right, control, remaining = row[:11]
        hit_confirm, hit_count, last_hit_frame, left, right, top, bottom = row[11:18]
        attack = None
        if row[23] != NO_ATTACK:
            attack = Attack._make((*row[18:23], _ACTIONS[row[23]], side + 1))
        body = Box(x + left, x + right, y + top, y + bottom)
        return Fighter(
            hp, energy, x, y, vx, vy, _STANCES[stance], _ACTIONS[action], facing_right != 0,
            control != 0, remaining, hit_confirm != 0, hit_count, last_hit_frame, attack, body,
        )  # fmt: skip

    def __eq__(self, other: object) -> bool:
        return isinstance(other, State) and self.data == other.data

    def __hash__(self) -> int:
        return hash(self.data)

    def __repr__(self) -> str:
        fighters = "; ".join(
            f"{name} {fighter.action} at {fighter.centre}, {fighter.hp} HP, {fighter.energy} energy"
            for name, fighter in (("P1", self.p1), ("P2", self.p2))
        )
        return f"<State {self.frame}: {fighters}; {len(self.projectiles)} projectiles>"


class StateBuffer(RecordOwner):
    """A state record that compiled code changes in place, and that Python loads and reads.

    Args:
        state: The initial contents. None leaves the record zeroed.

    Attributes:
        array: The array of one record to pass to compiled code.
    """

    def __init__(self, state: State | None = None) -> None:
        self.array: Array[StateRecord] = allocate_records(StateRecord)
        if state is not None:
            self.load_state(state)

    @cached_property
    def _byte_view(self) -> memoryview:
        return self.array.data.cast("B")

    @cached_property
    def _int_view(self) -> memoryview:
        return self._byte_view.cast("i")

    def load_state(self, state: State) -> None:
        """Overwrite the record with `state`."""
        self._byte_view[: len(state.data)] = state.data

    def read_state(self) -> State:
        """Return an immutable copy of the record."""
        size_bytes = _PROJECTILES_OFFSET + self._int_view[2] * _PROJECTILE_STRUCT.size
        return State(self._byte_view[:size_bytes].tobytes())
