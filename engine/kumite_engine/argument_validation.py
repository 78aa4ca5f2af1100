"""Validation of the integers that users pass to the Python API.

`Action`, `Keys` and `bool` are all subclasses of `int`, so these functions compare exact types.
"""

from collections.abc import Iterable
from typing import Any, NoReturn

import numpy as np

from kumite_engine.actions import ALL_KEYS, Action, Keys
from kumite_engine.errors import KumiteError
from kumite_engine.playout import RANDOM
from kumite_engine.records import IntArray, create_int_array

INTEGER_TYPES = frozenset({int, *(np.dtype(code).type for code in np.typecodes["AllInteger"])})
MAX_INT32 = 2**31 - 1
_KEY_TYPES, _ACTION_TYPES = INTEGER_TYPES | {Keys}, INTEGER_TYPES | {Action}
_MAX_ACTION = len(Action) - 1
_EMPTY_ARRAY = create_int_array(())
_SINGLE_FRAME_ARRAYS = [create_int_array((keys,)) for keys in range(ALL_KEYS + 1)]


def require_integer(
    parameter_name: str, argument: Any, minimum: int, maximum: int = MAX_INT32
) -> None:
    """Raise `KumiteError` unless `argument` is an integer from `minimum` to `maximum` inclusive.

    `parameter_name` is for the error message, as it is in the other functions of this module.
    """
    if type(argument) not in INTEGER_TYPES or not minimum <= argument <= maximum:
        _raise_error(f"{parameter_name} must be an integer from {minimum} to {maximum:,}", argument)


def encode_frame_keys(parameter_name: str, keys: int) -> IntArray:
    """Validate `keys`, which are held on one frame, and return them as an array with one item."""
    if type(keys) in _KEY_TYPES and 0 <= keys <= ALL_KEYS:
        return _SINGLE_FRAME_ARRAYS[keys]
    return encode_keys(parameter_name, (keys,))


def encode_keys(parameter_name: str, key_sequence: Iterable[int]) -> IntArray:
    """Validate `key_sequence`, whose items are `Keys` or integers, and return it as an array."""
    if type(key_sequence) is not bytes or not key_sequence.isascii():  # ASCII is 0 to 127.
        key_sequence = _read_sequence(parameter_name, key_sequence)
        for keys in key_sequence:
            if type(keys) not in _KEY_TYPES or not 0 <= keys <= ALL_KEYS:
                _raise_error(
                    f"{parameter_name} takes Keys or 0 to {ALL_KEYS} (play takes actions)", keys
                )
    return create_int_array(key_sequence) if key_sequence else _EMPTY_ARRAY


def encode_actions(
    parameter_name: str, actions: Iterable[int], suffix: tuple[int, ...] = ()
) -> IntArray:
    """Validate `actions`, and return them as an array that ends with `suffix`."""
    actions = _read_sequence(parameter_name, actions)
    for action in actions:
        if type(action) not in _ACTION_TYPES or not RANDOM <= action <= _MAX_ACTION:
            _raise_error(
                f"{parameter_name} takes Actions, RANDOM or 0 to {_MAX_ACTION} (press takes keys)",
                action,
            )
    actions += suffix
    return create_int_array(actions) if actions else _EMPTY_ARRAY


def _read_sequence(parameter_name: str, argument: Iterable[int]) -> tuple[int, ...]:
    if isinstance(argument, int):  # Iterating over a `Keys` value would yield each key.
        _raise_error(f"{parameter_name} must be a sequence", argument)
    return tuple(argument)


def _raise_error(requirement: str, argument: object) -> NoReturn:
    raise KumiteError(f"{requirement}, got {argument!r:.80}", "invalid_argument")
