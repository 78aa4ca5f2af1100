"""The NumPy records that compiled code works on.

Each record class declares its fields, for readers and for mypy, and is never instantiated:
`get_dtype` converts it to a structured dtype. An `int` field is a little-endian int32.

Some field names are a public interface: those in `state.LAYOUT`, which the ``welcome`` message
sends, and those that `docs/simulator.md` shows to users' ``@njit`` code.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import (
    Annotated,
    Any,
    Protocol,
    cast,
    get_args,
    get_origin,
    get_type_hints,
    overload,
)

import numpy as np

from kumite_engine.actions import GROUND_ACTIONS, Action
from kumite_engine.characters.model import Move
from kumite_engine.constants import MAX_ENERGY, MAX_PROJECTILES


class Array[T](Protocol):
    """A contiguous, one-dimensional NumPy array of items of type `T`."""

    @property
    def data(self) -> memoryview:
        """The array's buffer."""

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[T]: ...
    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> Array[T]: ...
    def __setitem__(self, index: int, item: T) -> None: ...


#: An int64 array of keys, actions or results.
IntArray = Array[int]

#: A uint32 field. Indexing by an unsigned value skips Numba's check for a negative index.
Index = Annotated[int, "unsigned"]
#: An int64 field.
Int64 = Annotated[int, "int64"]
_SCALAR_DTYPES = {Index: "<u4", Int64: "<i8", float: "<f8"}

#: The value of `AttackRecord.action` while a fighter has no active attack.
NO_ATTACK = -1


class BoxRecord:
    """An axis-aligned rectangle, which includes its edges."""

    left: int
    right: int
    top: int
    bottom: int


class AttackRecord:
    """An attack on the stage. Its damage and other properties are in the move of its `action`."""

    box: BoxRecord
    #: The number of frames since the attack appeared.
    age: int
    action: int


class ProjectileRecord:
    """An attack that moves independently of its fighter."""

    attack: AttackRecord
    #: 0 for P1, or 1 for P2.
    owner: int
    vx: int


class InputRecord:
    """A fighter's input history. All zeros means that no key has been pressed."""

    #: The keys that were held on the last frame.
    keys: int
    #: The four latest runs of one direction, as `inputs.record_input` packs them.
    runs: int
    #: The last frame of each of those runs, from the latest to the oldest.
    end1: int
    end2: int
    end3: int
    end4: int


class FighterRecord:
    """One fighter's state. `state.Fighter` describes the fields that have no comment here."""

    hp: int
    energy: int
    x: int
    y: int
    vx: int
    vy: int
    stance: int
    action: Index
    facing_right: int
    control: int
    remaining: int
    hit_confirm: int
    hit_count: int
    last_hit_frame: int
    #: The current move's body, mirrored for the facing, and relative to `x` and `y`.
    body: BoxRecord
    attack: AttackRecord
    inputs: InputRecord
    # Every frame reads these two properties of the current move, so they are cached, like `body`.
    #: The value of `remaining` at which the move's attack appears.
    attack_due: int
    ends_on_landing: int


class HitRecord:
    """An attack that connected."""

    frame: int
    #: The attacker's side.
    side: int
    action: int
    #: The value of an `Outcome`.
    outcome: int
    damage: int


#: Greater than the number of attacks that can connect on one frame.
HIT_LOG_LENGTH = 4 * MAX_PROJECTILES


class HitLogRecord:
    """A ring buffer that the rules only write to. A reader sets `hit_count` to 0 before a frame."""

    hit_count: int
    hits: Annotated[Array[HitRecord], HIT_LOG_LENGTH]


class StateRecord:
    """Everything that changes during a round."""

    #: The last frame that was played, or -1 at the start of a round.
    frame: int
    #: The point of view, 0 for P1 or 1 for P2. A `mine` parameter applies to this side.
    side: int
    projectile_count: int
    fighters: Annotated[Array[FighterRecord], 2]
    #: Everything after the first `projectile_count` projectiles is neither copied nor sent.
    projectiles: Annotated[Array[ProjectileRecord], 2 * MAX_PROJECTILES]
    hit_log: HitLogRecord


class ActionListRecord:
    """The ground or air actions, cheapest first, so that the affordable ones are a prefix."""

    actions: Annotated[Array[int], len(GROUND_ACTIONS)]
    #: The length of the affordable prefix, indexed by energy.
    affordable_counts: Annotated[Array[int], MAX_ENERGY + 1]


class CharacterRecord:
    """A `Character` on one side, as compiled code reads it."""

    width: int
    pivot: int
    start_x: int
    #: The ground actions, and then the air actions.
    action_lists: Annotated[Array[ActionListRecord], 2]
    moves: Annotated[Array[Move], len(Action)]


class MatchupRecord:
    """P1's and P2's characters, which are constant during a game."""

    characters: Annotated[Array[CharacterRecord], 2]


@cache
def get_dtype(annotation: Any) -> np.dtype[Any]:
    """Return the dtype of a record class, or of the annotation of one of its fields."""
    if annotation in _SCALAR_DTYPES:
        return np.dtype(_SCALAR_DTYPES[annotation])
    if get_origin(annotation) is Annotated:
        array_type, length = get_args(annotation)
        item_dtype: np.dtype[Any] = get_dtype(get_args(array_type)[0])
        return np.dtype((item_dtype, (length,)))
    if issubclass(annotation, np.generic):
        return cast(np.dtype[Any], np.dtype(annotation))
    if issubclass(annotation, int):
        return np.dtype("<i4")
    field_types = get_type_hints(annotation, include_extras=True)
    fields = [(name, get_dtype(field_type)) for name, field_type in field_types.items()]
    return intern_dtype(np.dtype(fields, align=True))


@cache
def intern_dtype(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """Return the canonical dtype object that equals `dtype`.

    Otherwise Numba would compare an unpickled dtype with its own, field by field, on every call.
    """
    return dtype


def allocate_records[T](record_class: type[T], length: int = 1) -> Array[T]:
    """Return an array of `length` zeroed records of `record_class`.

    Where possible, pass compiled code an array of one record rather than the record. Numba unboxes
    an array in 0.2 µs, and a record in 4 µs.
    """
    return cast(Array[T], np.zeros(length, get_dtype(cast(Any, record_class))))


def create_int_array(integers: Iterable[int]) -> IntArray:
    """Return `integers` as an int64 array."""
    return cast(IntArray, np.fromiter(integers, np.int64))
