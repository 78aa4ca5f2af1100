"""Determinization and playouts.

A determinization simulates the frames that the delay hides, which gives a sample of the current
state. A playout continues from that sample, and trains both fighters' policies.
"""

from kumite_clients.ais.sensei.action_encoding import (
    ACTION_BY_INDEX,
    WAIT_INDEX,
    count_queue_frames,
    inject_command,
)
from kumite_clients.ais.sensei.opponent_model import (
    DECISION_FRAMES,
    NO_DECISION,
    sample_observed_decision,
)
from kumite_clients.ais.sensei.playout_policy import (
    estimate_state_value,
    sample_action_index,
    update_policy,
)
from kumite_clients.ais.sensei.search_state import (
    MAX_EXTRA_FRAMES,
    DecisionRecord,
    PendingActionRecord,
    SearchStateRecord,
)
from kumite_clients.ais.sensei.tile_coding import (
    extract_features,
    has_just_recovered,
    record_snapshots,
)
from kumite_engine.actions import ALL_KEYS
from kumite_engine.fighter import can_start_action, is_action_allowed
from kumite_engine.frame import is_round_over, play_frame, step
from kumite_engine.jit import inline, kernel, unlikely
from kumite_engine.playout import copy_state, get_key_queue, hp_lead
from kumite_engine.records import MatchupRecord
from kumite_engine.rng import RngRecord

#: A temperature at which all actions are about equally likely.
_UNIFORM_TEMPERATURE = 100.0
_WIN_REWARD_HP = 60


@inline
def set_pending_action(
    pending_action: PendingActionRecord,
    key_queue: int,
    pause_frames: int,
    action: int,
    hold_frames: int,
) -> None:
    """Set each field of `pending_action` to the argument of the same name."""
    pending_action.key_queue, pending_action.pause_frames = key_queue, pause_frames
    pending_action.action, pending_action.hold_frames = action, hold_frames


@kernel
def _choose_action(
    search: SearchStateRecord,
    matchup: MatchupRecord,
    side: int,
    decision: DecisionRecord,
    is_uniform: bool,
    rng: RngRecord,
) -> None:
    """Set the pending action of `side`, and describe the choice in `decision`.

    The opponent model chooses if it can, and otherwise the playout policy does. With `is_uniform`,
    every action is about equally likely.
    """
    state, config, features = search.playout_state, search.config, decision.features
    fighter, character = state.fighters[side], matchup.characters[side]
    extract_features(state, matchup, search.history, side, features)
    is_own_side = side == state.side
    observed_decision = (
        NO_DECISION
        if is_own_side or is_uniform
        else sample_observed_decision(search.opponent_model, features, config.prior_counts, rng)
    )
    action_index, pause_frames = divmod(observed_decision, DECISION_FRAMES)
    if observed_decision == NO_DECISION or not (
        action_index == WAIT_INDEX
        or is_action_allowed(
            fighter, character, ACTION_BY_INDEX[features.is_airborne, action_index]
        )
    ):
        temperature = (
            _UNIFORM_TEMPERATURE
            if is_uniform
            else (config.own_temperature if is_own_side else config.opponent_temperature)
        )
        action_index = sample_action_index(
            search.policies[side], features, fighter, character, temperature, rng
        )
        pause_frames = 0
    action = ACTION_BY_INDEX[features.is_airborne, action_index]
    hold_frames = pause_frames + 1
    if character.moves[action].control:
        hold_frames = config.hold_frames if observed_decision == NO_DECISION else DECISION_FRAMES
        if not fighter.control:
            hold_frames = max(1, min(hold_frames, fighter.remaining))
    elif is_own_side and fighter.control and not has_just_recovered(fighter, character):
        # The command could not have been entered early, so it takes its full length.
        pause_frames = count_queue_frames(get_key_queue(action, fighter)) - 1
        hold_frames = pause_frames + 1
    set_pending_action(search.pending_actions[side], 0, pause_frames, action, hold_frames)
    decision.side, decision.action_index = side, action_index


@inline
def _needs_action(search: SearchStateRecord, matchup: MatchupRecord, side: int) -> bool:
    """Return whether `side` must choose. This ends a held action if the fighter cannot act."""
    pending_action = search.pending_actions[side]
    if pending_action.key_queue:
        return False
    if not can_start_action(search.playout_state.fighters[side], matchup.characters[side]):
        pending_action.hold_frames = 0
        return False
    return pending_action.hold_frames == 0


@inline
def _pop_keys(search: SearchStateRecord, side: int) -> int:
    """Advance the pending action of `side` by one frame, and return that frame's keys."""
    pending_action, state = search.pending_actions[side], search.playout_state
    if unlikely(pending_action.key_queue):
        keys = pending_action.key_queue & ALL_KEYS
        pending_action.key_queue >>= 8
        return keys
    if not pending_action.hold_frames:
        return 0
    pending_action.hold_frames -= 1
    if pending_action.pause_frames:
        pending_action.pause_frames -= 1
        return 0
    return inject_command(state.fighters[side], pending_action.action, state.frame + 1)


@kernel
def _simulate_hidden_frames(
    search: SearchStateRecord, matchup: MatchupRecord, is_uniform: bool, rng: RngRecord
) -> bool:
    """Play the hidden frames, and return whether `sensei`'s control matched every observation."""
    state, side = search.playout_state, search.delayed_state.side & 1
    copy_state(search.delayed_state, state)
    set_pending_action(search.pending_actions[1 - side], 0, 0, 0, 0)
    is_consistent = True
    for index in range(search.hidden_frame_count):
        if _needs_action(search, matchup, 1 - side):
            _choose_action(search, matchup, 1 - side, search.decisions[0], is_uniform, rng)
        step(state, matchup, search.own_keys[index], _pop_keys(search, 1 - side))
        record_snapshots(search.history, state, state.frame)
        # A frame that was not observed has the value -1, which matches any control.
        is_consistent &= search.observed_controls[index] != 1 - state.fighters[side].control
    return is_consistent


@inline
def accept_sample(search: SearchStateRecord) -> None:
    """Make the playout state and the opponent's pending action the start of later playouts."""
    copy_state(search.playout_state, search.sampled_state)
    search.sampled_opponent_action = search.pending_actions[1 - (search.playout_state.side & 1)]


@kernel
def sample_current_state(
    search: SearchStateRecord, matchup: MatchupRecord, max_attempts: int, rng: RngRecord
) -> bool:
    """Replace ``search.sampled_state`` by rejection sampling, and return whether that succeeded.

    In the second half of `max_attempts`, the opponent acts uniformly at random, in case it has done
    something unexpected. If every attempt is rejected, the previous sample remains.
    """
    for attempt_index in range(max_attempts):
        if _simulate_hidden_frames(search, matchup, 2 * attempt_index >= max_attempts, rng):
            accept_sample(search)
            return True
    return False


@inline
def _score_state(search: SearchStateRecord) -> float:
    """Return `sensei`'s weighted lead in HP and energy. A frame's reward is the change in this."""
    state, config = search.playout_state, search.config
    fighter, opponent = state.fighters[state.side & 1], state.fighters[1 - (state.side & 1)]
    return (
        config.own_hp_weight * fighter.hp
        - opponent.hp
        + config.energy_weight * (fighter.energy - opponent.energy)
    )


@inline
def _train_policy(
    search: SearchStateRecord, side: int, decision_count: int, lambda_return: float
) -> float:
    """Apply TD(λ) to the decisions of `side`, last first, and return the playout's λ-return.

    `lambda_return` starts as the discounted return of the whole playout, from `sensei`'s side.
    """
    policy, config = search.policies[side], search.config
    sign = 1 if side == search.playout_state.side else -1
    for index in range(decision_count - 1, -1, -1):
        decision = search.decisions[index]
        if decision.side == side:
            expected_return = decision.accumulated_reward + (
                sign * decision.discount * estimate_state_value(policy, decision.features)
            )
            target_return = sign * (lambda_return - decision.accumulated_reward) / decision.discount
            update_policy(
                policy,
                decision.features,
                decision.action_index,
                target_return,
                config.learning_rate,
            )
            lambda_return = expected_return + config.trace_decay * (lambda_return - expected_return)
    return lambda_return


@kernel
def run_playout(search: SearchStateRecord, matchup: MatchupRecord, rng: RngRecord) -> float:
    """Play from the sampled state, train both policies, and return the discounted return in HP.

    The caller sets `sensei`'s pending action first. The playout ends at `sensei`'s first decision
    after the horizon, and the value function estimates the rest. It continues past the end of the
    round, because the policies' features include neither HP nor time.
    """
    state, config, own_side = search.playout_state, search.config, search.sampled_state.side & 1
    copy_state(search.sampled_state, state)
    search.pending_actions[1 - own_side] = search.sampled_opponent_action
    total_reward, discount, previous_score = 0.0, 1.0, _score_state(search)
    decision_count, has_round_ended, terminal_return = 0, False, 0.0
    for frame in range(config.horizon_frames + MAX_EXTRA_FRAMES):
        is_truncated = False
        for side in range(2):
            if unlikely(_needs_action(search, matchup, side)):
                decision = search.decisions[decision_count]
                _choose_action(search, matchup, side, decision, False, rng)
                decision.accumulated_reward, decision.discount = total_reward, discount
                if side == own_side and frame >= config.horizon_frames:
                    total_reward += discount * estimate_state_value(
                        search.policies[own_side], decision.features
                    )
                    is_truncated = True
                    break
                decision_count += 1
        if is_truncated:
            break
        play_frame(state, matchup, _pop_keys(search, 0), _pop_keys(search, 1))
        record_snapshots(search.history, state, state.frame)
        score = _score_state(search)
        total_reward += discount * (score - previous_score)
        previous_score = score
        discount *= config.discount
        if unlikely(is_round_over(state, config.has_hp_limit != 0)) and not has_round_ended:
            has_round_ended, outcome = True, (hp_lead(state) > 0) - (hp_lead(state) < 0)
            terminal_return = total_reward + discount * _WIN_REWARD_HP * outcome
    _train_policy(search, 1 - own_side, decision_count, total_reward)
    lambda_return = _train_policy(search, own_side, decision_count, total_reward)
    return terminal_return if has_round_ended else lambda_return
