"""Converts an action to the keys that request it, for matches and environments alike.

A key queue is an integer with one byte of keys for each frame, and the first frame in its lowest
byte. The top bit of each byte is set, so that a frame with no keys differs from the queue's end.
"""

from kumite_engine.actions import ALL_KEYS, BUTTONS
from kumite_engine.jit import kernel
from kumite_engine.playout import KEY_QUEUES

#: For each action, whether its keys depend on the direction that the fighter faces.
IS_FACING_DEPENDENT = KEY_QUEUES[:, 0] != KEY_QUEUES[:, 1]


@kernel
def encode_action(action: int, facing_right: int, held_keys: int) -> int:
    """Return the key queue that requests `action`.

    Args:
        action: The value of an `Action`.
        facing_right: 1 if the fighter faces right, otherwise 0.
        held_keys: The keys of the previous frame. A button registers only when it goes down, so if
            the first frame needs one of these buttons, the queue starts by releasing it.
    """
    key_queue: int = KEY_QUEUES[action, facing_right & 1]
    if key_queue & held_keys & BUTTONS:
        return key_queue << 8 | key_queue & 0xFF & ~BUTTONS
    return key_queue


def unpack_key_queue(key_queue: int) -> bytes:
    """Return the keys of each frame of `key_queue`."""
    return bytes(keys & ALL_KEYS for keys in key_queue.to_bytes(8, "little") if keys)
