"""Selects the root action by a variant of successive halving.

The method is from Karnin, Koren and Somekh, "Almost Optimal Exploration in Multi-Armed Bandits"
(2013). Here each pass gives one playout to every active candidate, and their number halves each
time that the number of passes doubles. The playouts of a pass share one sampled state and one RNG
seed (common random numbers).
"""

import math
from typing import Annotated

import numpy as np

from kumite_clients.ais.sensei.action_encoding import (
    ACTION_BY_INDEX,
    ACTION_COUNTS,
    MAX_ACTION_COUNT,
    WAIT_INDEX,
    find_key_queue,
)
from kumite_clients.ais.sensei.playout import (
    accept_sample,
    run_playout,
    sample_current_state,
    set_pending_action,
)
from kumite_clients.ais.sensei.search_state import SearchStateRecord
from kumite_engine.actions import Stance
from kumite_engine.constants import ROUND_FRAMES
from kumite_engine.fighter import can_start_action, is_action_allowed
from kumite_engine.frame import step
from kumite_engine.jit import inline, kernel
from kumite_engine.playout import copy_state, hp_lead
from kumite_engine.records import Array, FighterRecord, Int64, MatchupRecord
from kumite_engine.rng import RngRecord, roll

#: A command of three frames must start this many frames before the fighter can act.
_MAX_WAIT_FRAMES = 2


class CandidateRecord:
    """A root action, the keys that start it, and the results of its playouts."""

    action: int
    key_queue: Int64
    total_utility: float
    playout_count: int


class HalvingRecord:
    """The state of one decision."""

    #: After n passes, ``initial_width // n`` candidates remain active, but never fewer than 2.
    initial_width: int
    candidate_count: int
    #: The active candidates come first in `candidates`.
    active_count: int
    #: The index of the candidate that gets the next playout.
    next_index: int
    pass_count: int
    #: `playout_rng` starts from this seed for each playout of the current pass.
    pass_seed: np.uint64
    playout_rng: RngRecord
    #: The two fighter arguments of `find_key_queue`.
    input_fighter: FighterRecord
    scratch_fighter: FighterRecord
    #: The extra last element is temporary storage for sorting.
    candidates: Annotated[Array[CandidateRecord], MAX_ACTION_COUNT + 1]


@inline
def _advance_until_ready(search: SearchStateRecord, matchup: MatchupRecord) -> int:
    """Play the sampled state forward in the playout state, until `sensei` can start an action.

    Returns:
        The number of frames that this took, or -1 if it is more than `_MAX_WAIT_FRAMES`.
    """
    state, side = search.playout_state, search.sampled_state.side & 1
    copy_state(search.sampled_state, state)
    for wait_frames in range(_MAX_WAIT_FRAMES + 1):
        if can_start_action(state.fighters[side], matchup.characters[side]):
            return wait_frames
        step(state, matchup, 0, 0)
    return -1


@inline
def _add_candidates(
    halving_state: HalvingRecord,
    search: SearchStateRecord,
    matchup: MatchupRecord,
    wait_frames: int,
) -> None:
    """Add each action that `sensei` can start in the playout state, `wait_frames` from now."""
    side, input_fighter = search.sampled_state.side & 1, halving_state.input_fighter
    fighter, character = search.playout_state.fighters[side], matchup.characters[side]
    input_fighter.inputs = search.sampled_state.fighters[side].inputs
    input_fighter.stance, input_fighter.facing_right = fighter.stance, fighter.facing_right
    is_airborne = int(fighter.stance == Stance.AIR)
    for action_index in range(ACTION_COUNTS[is_airborne]):
        action = ACTION_BY_INDEX[is_airborne, action_index]
        if action_index == WAIT_INDEX or is_action_allowed(fighter, character, action):
            candidate = halving_state.candidates[halving_state.candidate_count]
            candidate.action, candidate.total_utility, candidate.playout_count = action, 0.0, 0
            candidate.key_queue = find_key_queue(
                input_fighter,
                halving_state.scratch_fighter,
                action,
                search.sampled_state.frame,
                wait_frames,
            )
            halving_state.candidate_count += candidate.key_queue != 0


@kernel
def initialize_candidates(
    halving_array: Array[HalvingRecord],
    search_array: Array[SearchStateRecord],
    matchup_array: Array[MatchupRecord],
    rng_array: Array[RngRecord],
    has_control: bool,
) -> bool:
    """Start a decision, and return whether it has more than one candidate.

    `has_control` is `sensei`'s observed control on the current frame.
    """
    halving_state, search, matchup = halving_array[0], search_array[0], matchup_array[0]
    halving_state.candidate_count = halving_state.next_index = halving_state.pass_count = 0
    # Samples differ in whether an attack has hit, and therefore in whether it can be cancelled.
    for _ in range(1 if has_control else 4):
        if not sample_current_state(search, matchup, 100, rng_array[0]):
            if not has_control:
                break
            # Use the last rejected sample, corrected to match the observed control.
            accept_sample(search)
            search.sampled_state.fighters[search.delayed_state.side & 1].control = True
        wait_frames = _advance_until_ready(search, matchup)
        if wait_frames >= 0:
            _add_candidates(halving_state, search, matchup, wait_frames)
            break
    halving_state.active_count = halving_state.candidate_count
    return halving_state.candidate_count > 1


@inline
def _compute_utility(search: SearchStateRecord, playout_return: float) -> float:
    """Return the utility of `playout_return`, scaled so that a small return is unchanged.

    The utility is the asinh of the HP lead, so it is risk-averse when `sensei` is ahead and
    risk-seeking when it is behind. Both effects grow as the end of the round approaches.
    """
    remaining_fraction = max(0, ROUND_FRAMES - search.sampled_state.frame) / ROUND_FRAMES
    scale = search.config.risk_scale * (0.1 + 0.9 * math.sqrt(remaining_fraction))
    observed_hp_lead = hp_lead(search.delayed_state)
    utility_change = math.asinh((observed_hp_lead + playout_return) / scale) - math.asinh(
        observed_hp_lead / scale
    )
    return utility_change * math.hypot(scale, observed_hp_lead)


@inline
def _finish_pass(halving_state: HalvingRecord) -> None:
    """Insertion-sort the active candidates by utility, and eliminate the worst."""
    candidates = halving_state.candidates
    for index in range(1, halving_state.active_count):
        candidates[MAX_ACTION_COUNT] = candidates[index]
        while (
            index
            and candidates[index - 1].total_utility < candidates[MAX_ACTION_COUNT].total_utility
        ):
            candidates[index] = candidates[index - 1]
            index -= 1
        candidates[index] = candidates[MAX_ACTION_COUNT]
    halving_state.next_index = 0
    halving_state.pass_count += 1
    halving_state.active_count = min(
        halving_state.active_count, max(2, halving_state.initial_width // halving_state.pass_count)
    )


@kernel
def run_playouts(
    halving_array: Array[HalvingRecord],
    search_array: Array[SearchStateRecord],
    matchup_array: Array[MatchupRecord],
    rng_array: Array[RngRecord],
    playout_count: int,
) -> None:
    """Continue the decision for `playout_count` playouts."""
    halving_state, search, matchup = halving_array[0], search_array[0], matchup_array[0]
    side = search.delayed_state.side & 1
    for _ in range(playout_count):
        if halving_state.next_index == 0:
            sample_current_state(search, matchup, 16, rng_array[0])
            halving_state.pass_seed = np.uint64(roll(rng_array[0], 1 << 31))
        candidate = halving_state.candidates[halving_state.next_index]
        is_held = matchup.characters[side].moves[candidate.action].control
        set_pending_action(
            search.pending_actions[side],
            candidate.key_queue,
            0,
            candidate.action,
            search.config.hold_frames - 1 if is_held else 0,
        )
        halving_state.playout_rng.word = halving_state.pass_seed
        candidate.total_utility += _compute_utility(
            search, run_playout(search, matchup, halving_state.playout_rng)
        )
        candidate.playout_count += 1
        halving_state.next_index += 1
        if halving_state.next_index == halving_state.active_count:
            _finish_pass(halving_state)
