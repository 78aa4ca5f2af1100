"""Indexes the actions of each stance, and finds keys that start an action after a key history.

An action index is a position in the list of ground actions or of air actions. The arrays here are
indexed first by whether the fighter is airborne.
"""

import numpy as np

from kumite_engine.actions import AIR_ACTIONS, ALL_KEYS, GROUND_ACTIONS, Action, Keys
from kumite_engine.inputs import decode_action, record_input
from kumite_engine.jit import inline
from kumite_engine.playout import get_key_queue
from kumite_engine.records import FighterRecord

#: The action index that presses no keys, on the ground and in the air.
WAIT_INDEX = 0
_ACTION_LISTS = ((Action.STAND, *GROUND_ACTIONS), (Action.AIR, *AIR_ACTIONS))
MAX_ACTION_COUNT = len(_ACTION_LISTS[0])
ACTION_COUNTS = np.array(list(map(len, _ACTION_LISTS)))
ACTION_BY_INDEX = np.array(
    [[*actions, *[0] * (MAX_ACTION_COUNT - len(actions))] for actions in _ACTION_LISTS], np.uint8
)
INDEX_BY_ACTION = np.array(
    [
        [actions.index(action) if action in actions else WAIT_INDEX for action in Action]
        for actions in _ACTION_LISTS
    ],
    np.uint8,
)

#: A frame of a key queue with no keys.
_EMPTY_FRAME = 0x80
#: Frames to try before a command. They release its button, or interrupt a motion in the history.
_PREFIXES = np.array([0, Keys.DOWN | Keys.LEFT, Keys.DOWN | Keys.RIGHT], np.int64) | _EMPTY_FRAME


@inline
def inject_command(fighter: FighterRecord, action: int, frame: int) -> int:
    """Replace `fighter`'s key history with all but the last frame of the command for `action`.

    Returns:
        The keys that complete the command on `frame`.
    """
    inputs, key_queue = fighter.inputs, get_key_queue(action, fighter)
    inputs.keys = inputs.runs = 0
    while key_queue >> 8:
        record_input(inputs, key_queue & ALL_KEYS, frame)
        key_queue >>= 8
    return key_queue & ALL_KEYS


@inline
def count_queue_frames(key_queue: int) -> int:
    """Return the number of frames in `key_queue`."""
    frame_count = 0
    while key_queue >> 8 * frame_count:
        frame_count += 1
    return frame_count


@inline
def _decode_key_queue(fighter: FighterRecord, key_queue: int, frame: int) -> int:
    """Append `key_queue` to `fighter`'s history after `frame`, and return the requested action."""
    pressed_keys = 0
    while key_queue:
        frame += 1
        pressed_keys = record_input(fighter.inputs, key_queue & ALL_KEYS, frame)
        key_queue >>= 8
    return decode_action(fighter, pressed_keys, frame)


@inline
def find_key_queue(
    fighter: FighterRecord,
    scratch_fighter: FighterRecord,
    action: int,
    frame: int,
    wait_frames: int,
) -> int:
    """Return the shortest key queue that requests `action`, or 0 if there is none.

    Args:
        fighter: Supplies the stance, the facing and the key history. The history may already hold
            the start of the command, or a motion that would turn the command into another.
        scratch_fighter: A record that this function overwrites.
        action: The action to request.
        frame: The last frame of the key history. The queue starts on the next frame.
        wait_frames: The minimum number of frames in the queue before its last frame.
    """
    command = get_key_queue(action, fighter)
    command_length = count_queue_frames(command)
    for attempt_index in range(command_length + len(_PREFIXES)):
        if attempt_index < command_length:
            key_queue = command >> 8 * (command_length - 1 - attempt_index)
        else:
            key_queue = command << 8 | _PREFIXES[attempt_index - command_length]
        while count_queue_frames(key_queue) <= wait_frames:
            key_queue = key_queue << 8 | _EMPTY_FRAME
        scratch_fighter.inputs = fighter.inputs
        scratch_fighter.stance, scratch_fighter.facing_right = fighter.stance, fighter.facing_right
        if _decode_key_queue(scratch_fighter, key_queue, frame) == action:
            return key_queue
    return 0
