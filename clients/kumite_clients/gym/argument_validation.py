"""Validates the actions that a learner passes to ``step``, and converts them into indices."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kumite_clients.sdk.encoding import ACTION_COUNT, ACTIONS
from kumite_engine.actions import Action
from kumite_engine.argument_validation import INTEGER_TYPES
from kumite_engine.errors import KumiteError

_ACTION_INDICES = {action: index for index, action in enumerate(ACTIONS)}


def encode_action_index(action: Any) -> int:
    """Return the index of `action` in `ACTIONS`.

    Args:
        action: An index, an `Action`, or a 0-dimensional integer array or tensor.

    Raises:
        KumiteError: If `action` is of another type, or is out of range.
    """
    index: int
    if type(action) in INTEGER_TYPES:
        index = action
    elif isinstance(action, Action):
        index = _ACTION_INDICES.get(action, -1)
    elif getattr(action, "ndim", None) == 0 and type(action.item()) is int:
        index = action.item()
    else:
        index = -1
    if not 0 <= index < ACTION_COUNT:
        raise KumiteError(
            f"an action must be an integer from 0 to {ACTION_COUNT - 1}, or an Action in "
            f"kumite.encoding.ACTIONS, got {action!r:.80}",
            "invalid_argument",
        )
    return index


def encode_action_indices(actions: Any, env_count: int) -> NDArray[Any]:
    """Return the `env_count` items of `actions` as an array of indices into `ACTIONS`.

    An integer array is returned as it is, because the compiled step checks its range faster.
    """
    # NumPy would convert the enums and bools in a plain sequence to integers.
    array = np.asarray(actions, None if hasattr(actions, "dtype") else object)
    if array.shape != (env_count,):
        raise KumiteError(
            f"actions has shape {array.shape}, expected ({env_count},)", "invalid_argument"
        )
    return array if array.dtype.kind in "iu" else np.array(list(map(encode_action_index, array)))
