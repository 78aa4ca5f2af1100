"""Compiled simulation of key sequences, action sequences and random play.

A *key queue* is a sequence of keys that is packed into one integer, with one byte for each frame
and the first frame in the lowest byte. Shifting it right by 8 bits consumes a frame, and an empty
queue is 0.
"""

import numpy as np

from kumite_engine.actions import KEY_SEQUENCES, Action, Keys, Stance
from kumite_engine.constants import MAX_ENERGY
from kumite_engine.fighter import can_start_action, is_action_allowed
from kumite_engine.frame import play_frame, step
from kumite_engine.jit import inline, kernel, unlikely
from kumite_engine.records import (
    ActionListRecord,
    CharacterRecord,
    FighterRecord,
    IntArray,
    MatchupRecord,
    StateRecord,
)
from kumite_engine.rng import RngRecord, roll

#: In a sequence of actions, this value means "from here on, take a random action when possible".
RANDOM = -1

_ACTION_COUNT = len(Action)


def pack_key_queue(sequence: tuple[Keys, ...]) -> int:
    """Return `sequence` as a key queue. Each byte's top bit is set, so that no frame is 0."""
    return int.from_bytes(bytes(0x80 | int(keys) for keys in sequence), "little")


#: The key queue that requests each action, indexed by [action, is facing right].
KEY_QUEUES = np.array(
    [list(map(pack_key_queue, sequences)) for sequences in KEY_SEQUENCES], np.int64
)


@kernel
def copy_state(source: StateRecord, target: StateRecord) -> None:
    """Copy `source` to `target`, without the unused projectile slots and the hit log.

    This is much faster than assigning the whole record.
    """
    target.frame = source.frame
    target.side = source.side
    target.projectile_count = source.projectile_count
    target.fighters[0] = source.fighters[0]
    target.fighters[1] = source.fighters[1]
    for index in range(source.projectile_count):
        target.projectiles[index] = source.projectiles[index]


@kernel
def hp_lead(state: StateRecord) -> int:
    """Return the HP of `state.side` minus the opponent's HP.

    Unlike `hp.compute_hp_lead`, this never clamps, because a simulation continues past a knock-out.
    """
    p1_lead = state.fighters[0].hp - state.fighters[1].hp
    return -p1_lead if state.side else p1_lead


@inline
def count_affordable_actions(action_list: ActionListRecord, energy: int) -> int:
    """Return the number of actions at the start of `action_list` that cost at most `energy`."""
    return action_list.affordable_counts[max(0, min(energy, MAX_ENERGY))]


@kernel
def list_actions(state: StateRecord, matchup: MatchupRecord, side: int, out: IntArray) -> int:
    """Write to `out` the actions that `side` can afford in its stance, and return their number.

    Raises:
        ValueError: `out` is too short. A length of 25 is always enough.
    """
    fighter = state.fighters[side & 1]
    action_list = matchup.characters[side & 1].action_lists[int(fighter.stance == Stance.AIR)]
    action_count = count_affordable_actions(action_list, fighter.energy)
    if len(out) < action_count:
        raise ValueError("out is too short; it must have a length of at least 25")
    for index in range(action_count):
        out[index] = action_list.actions[index]
    return action_count


@inline
def sample_random_action(fighter: FighterRecord, character: CharacterRecord, rng: RngRecord) -> int:
    """Return a uniformly random action among those that the fighter can afford in its stance."""
    action_list = character.action_lists[int(fighter.stance == Stance.AIR)]
    return action_list.actions[roll(rng, count_affordable_actions(action_list, fighter.energy))]


@inline
def get_key_queue(action: int, fighter: FighterRecord) -> int:
    """Return the key queue that requests `action` with the fighter's current facing."""
    return KEY_QUEUES[action, fighter.facing_right & 1]  # type: ignore[no-any-return]


@inline
def start_next_action(
    fighter: FighterRecord,
    character: CharacterRecord,
    actions: IntArray,
    action_index: int,
    rng: RngRecord,
) -> tuple[int, int]:
    """Try to start ``actions[action_index]``, for a fighter that `can_start_action`.

    Returns:
        The action's key queue, or 0 if the action is not allowed, and the index to try next.
    """
    action = actions[action_index]
    next_index = action_index + 1
    if action == RANDOM:
        action = sample_random_action(fighter, character, rng)
        next_index = action_index
    elif not 0 <= action < _ACTION_COUNT:
        raise ValueError("each action must be an integer from 0 to 55, or RANDOM")
    if is_action_allowed(fighter, character, action):
        return get_key_queue(action, fighter), next_index
    # A fighter with control can only lack the energy, and then the action is skipped.
    return 0, next_index if fighter.control else action_index


@kernel
def play(
    state: StateRecord,
    matchup: MatchupRecord,
    mine: IntArray,
    theirs: IntArray,
    frames: int,
    dice: RngRecord,
) -> None:
    """Play two sequences of actions in place. Each action's keys are sent once it can start.

    Args:
        state: The state to advance.
        matchup: The characters.
        mine: The actions of `state.side`, which may include `RANDOM`.
        theirs: The opponent's actions.
        frames: The number of frames to play.
        dice: The random number generator for `RANDOM`.
    """
    p1, p2 = state.fighters[0], state.fighters[1]
    p1_actions, p2_actions = (theirs, mine) if state.side else (mine, theirs)
    p1_queue = p2_queue = p1_index = p2_index = 0
    for _ in range(frames):
        if (
            unlikely(can_start_action(p1, matchup.characters[0]))
            and not p1_queue
            and p1_index < len(p1_actions)
        ):
            p1_queue, p1_index = start_next_action(
                p1, matchup.characters[0], p1_actions, p1_index, dice
            )
        if (
            unlikely(can_start_action(p2, matchup.characters[1]))
            and not p2_queue
            and p2_index < len(p2_actions)
        ):
            p2_queue, p2_index = start_next_action(
                p2, matchup.characters[1], p2_actions, p2_index, dice
            )
        play_frame(state, matchup, p1_queue, p2_queue)
        p1_queue >>= 8
        p2_queue >>= 8


@kernel
def press(
    state: StateRecord, matchup: MatchupRecord, mine: IntArray, theirs: IntArray, frames: int
) -> None:
    """Play `frames` frames in place, from two sequences of keys with one item for each frame.

    `mine` is for `state.side`, and `theirs` is for the opponent. A fighter holds no keys after its
    sequence ends.
    """
    for frame in range(frames):
        own_keys = mine[frame] if frame < len(mine) else 0
        opponent_keys = theirs[frame] if frame < len(theirs) else 0
        step(state, matchup, own_keys, opponent_keys)
