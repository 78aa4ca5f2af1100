"""Compiled `reset` and `step` for a batch of rounds between learners and compiled opponents.

The players of a round are numbered 0 and 1, and player 0 is always a learner. A player's side is
``learner_side ^ player``.
"""

from enum import IntEnum
from typing import Annotated

import numpy as np

from kumite_clients.ais.machete.kernels import choose_machete_keys
from kumite_clients.sdk.action_keys import IS_FACING_DEPENDENT, encode_action
from kumite_clients.sdk.encoding import (
    ACTION_COUNT,
    ACTIONS,
    FEATURE_COUNT,
    FloatArray,
    write_action_mask,
    write_features,
)
from kumite_engine.actions import ALL_KEYS
from kumite_engine.delay import GameRecord, advance_game, copy_masked_state, get_frame_keys
from kumite_engine.fighter import can_start_action
from kumite_engine.frame import is_round_over, step
from kumite_engine.hp import clamp_hp
from kumite_engine.jit import inline, kernel, unlikely
from kumite_engine.playout import copy_state, sample_random_action
from kumite_engine.records import Array, Int64, IntArray, MatchupRecord, StateRecord
from kumite_engine.rng import RngRecord, roll

_ACTION_BY_INDEX = np.array(ACTIONS, np.int64)
#: The change in the HP lead that gives a reward of 1.
_HP_PER_REWARD = 100
_clamp_hp = inline(clamp_hp)


class PlayerType(IntEnum):
    """What chooses a player's keys."""

    LEARNER = 0
    #: An AI in Python, which writes the player's key queue on every frame.
    PYTHON = 1
    IDLE = 2
    RANDOM = 3
    MACHETE = 4


class RoundRecord:
    """One round of the batch."""

    #: The pending keys of each player.
    key_queues: Annotated[Array[Int64], 2]
    #: The side of player 0.
    learner_side: int
    is_over: int
    #: Machete's cached look-ahead is valid until a fighter that can act presses a key.
    is_lookahead_valid: int
    lookahead_state: StateRecord
    game: GameRecord


class BatchConfigRecord:
    """The settings, the RNG and the scratch state that all rounds share."""

    #: The `PlayerType` of player 1.
    opponent_type: int
    #: The number of frames in a step, or 0 for a step that lasts until a learner can act.
    frames_per_step: int
    has_hp_limit: int
    #: The side of player 0, or -1 for a random side in each round.
    learner_side: int
    #: Whether learners observe the current state instead of the delayed one.
    is_delay_disabled: int
    rng: RngRecord
    #: These two arrays are indexed by the side of player 0.
    matchups: Annotated[Array[MatchupRecord], 2]
    initial_states: Annotated[Array[StateRecord], 2]
    scratch_state: StateRecord


@inline
def _can_act(episode: RoundRecord, player: int) -> bool:
    """Return whether `player` has control and no pending keys."""
    fighter = episode.game.current_state.fighters[episode.learner_side ^ player]
    return fighter.control != 0 and episode.key_queues[player] == 0


@kernel
def _predict_state(episode: RoundRecord, config: BatchConfigRecord, side: int) -> None:
    """Write to the scratch state what `Observation.predict` would return for `side`."""
    game, matchup = episode.game, config.matchups[episode.learner_side]
    copy_masked_state(game, side, config.scratch_state)
    for frame in range(game.delayed_state.frame + 1, game.current_state.frame + 1):
        step(config.scratch_state, matchup, int(get_frame_keys(game, side, frame)), 0)


@inline
def _load_learner_state(episode: RoundRecord, config: BatchConfigRecord, side: int) -> None:
    """Write to the scratch state the current state, as far as the learner on `side` knows it."""
    if unlikely(config.is_delay_disabled):
        copy_state(episode.game.current_state, config.scratch_state)
        config.scratch_state.side = side
    else:
        _predict_state(episode, config, side)


@inline
def _queue_action(
    episode: RoundRecord, config: BatchConfigRecord, player: int, action: int
) -> None:
    """Queue the keys of `action` for `player`, with its facing in the scratch state."""
    side = episode.learner_side ^ player
    episode.key_queues[player] = encode_action(
        int(action),
        int(config.scratch_state.fighters[side].facing_right),
        int(episode.game.current_state.fighters[side].inputs.keys),
    )


@inline
def _queue_opponent_keys(episode: RoundRecord, config: BatchConfigRecord) -> None:
    """Let player 1 choose its keys, if it is a compiled opponent."""
    side, matchup = episode.learner_side ^ 1, config.matchups[episode.learner_side]
    if config.opponent_type == PlayerType.MACHETE and episode.game.delayed_state.frame >= 0:
        if not episode.is_lookahead_valid:
            copy_masked_state(episode.game, side, episode.lookahead_state)
            episode.is_lookahead_valid = 1
        episode.key_queues[1] = choose_machete_keys(
            episode.lookahead_state, matchup, int(episode.game.delayed_state.frame)
        )
    elif config.opponent_type == PlayerType.RANDOM and _can_act(episode, 1):
        _predict_state(episode, config, side)
        fighter, character = config.scratch_state.fighters[side], matchup.characters[side]
        _queue_action(episode, config, 1, sample_random_action(fighter, character, config.rng))


@inline
def _compute_hp_lead(episode: RoundRecord, config: BatchConfigRecord) -> int:
    """Return the HP lead of player 0."""
    fighters, side = episode.game.current_state.fighters, episode.learner_side
    is_limited = config.has_hp_limit != 0
    return _clamp_hp(fighters[side].hp, is_limited) - _clamp_hp(fighters[1 - side].hp, is_limited)


@kernel
def _play_frames(episode: RoundRecord, config: BatchConfigRecord, max_frames: int) -> None:
    """Play `max_frames` frames, or with 0, play until a learner can act."""
    game, matchup, frame_count = episode.game, config.matchups[episode.learner_side], 0
    while not episode.is_over and (frame_count < max_frames or max_frames == 0):
        if episode.key_queues[1] == 0:
            _queue_opponent_keys(episode, config)
        for side in range(2):
            can_start = can_start_action(
                game.delayed_state.fighters[side], matchup.characters[side]
            )
            if can_start and get_frame_keys(game, side, game.delayed_state.frame + 1):
                episode.is_lookahead_valid = 0
        p1_keys = episode.key_queues[episode.learner_side] & ALL_KEYS
        p2_keys = episode.key_queues[1 - episode.learner_side] & ALL_KEYS
        advance_game(game, matchup, int(p1_keys), int(p2_keys))
        episode.key_queues[0] >>= 8
        episode.key_queues[1] >>= 8
        episode.is_over = is_round_over(game.current_state, config.has_hp_limit != 0)
        frame_count += 1
        if max_frames == 0 and (
            _can_act(episode, 0)
            or (config.opponent_type == PlayerType.LEARNER and _can_act(episode, 1))
        ):
            break


@inline
def _restart_round(episode: RoundRecord, config: BatchConfigRecord) -> None:
    episode.learner_side = roll(config.rng, 2) if config.learner_side < 0 else config.learner_side
    episode.key_queues[0] = episode.key_queues[1] = episode.is_over = episode.is_lookahead_valid = 0
    copy_state(config.initial_states[episode.learner_side], episode.game.current_state)
    copy_state(config.initial_states[episode.learner_side], episode.game.delayed_state)


@inline
def _count_learners(config: BatchConfigRecord) -> int:
    return 2 if config.opponent_type == PlayerType.LEARNER else 1


@inline
def _write_observations(
    episode: RoundRecord, config: BatchConfigRecord, round_index: int, features: FloatArray
) -> None:
    """Write the features of each learner of `episode` to its row of the batch's `features`."""
    game, learner_count = episode.game, _count_learners(config)
    for player in range(learner_count):
        write_features(
            game.current_state if config.is_delay_disabled else game.delayed_state,
            config.matchups[episode.learner_side],
            episode.learner_side ^ player,
            game.current_state.frame + 1,
            _can_act(episode, player),
            features[(round_index * learner_count + player) * FEATURE_COUNT :],
        )


@kernel
def reset_rounds(
    rounds: Array[RoundRecord], config_array: Array[BatchConfigRecord], features: FloatArray
) -> None:
    """Restart all `rounds`, and write the first observation of each learner to `features`."""
    for round_index in range(len(rounds)):
        _restart_round(rounds[round_index], config_array[0])
        _write_observations(rounds[round_index], config_array[0], round_index, features)


@kernel
def step_rounds(
    rounds: Array[RoundRecord],
    config_array: Array[BatchConfigRecord],
    action_indices: IntArray,
    features: FloatArray,
    rewards: Array[float],
    terminated: Array[np.int8],
) -> int:
    """Advance every round by one step. A round that was over restarts instead.

    Args:
        rounds: The rounds of the batch.
        config_array: An array of one record, with the shared settings.
        action_indices: An index into `ACTIONS` for each learner of each round. An index is ignored
            unless its learner can act.
        features: Receives the observation of each learner of each round.
        rewards: Receives the reward of player 0 in each round.
        terminated: Receives whether each round is over.

    Returns:
        1 if player 0 of the first round can now act, otherwise 0. If an action index is out of
        range, the result is -1 and nothing has changed.
    """
    config, learner_count = config_array[0], _count_learners(config_array[0])
    for action_index in action_indices:
        if unlikely(not 0 <= action_index < ACTION_COUNT):
            return -1
    for round_index in range(len(rounds)):
        episode, rewards[round_index] = rounds[round_index], 0.0
        if unlikely(episode.is_over):
            _restart_round(episode, config)
        else:
            for player in range(learner_count):
                action_index = action_indices[round_index * learner_count + player]
                if action_index and _can_act(episode, player):
                    if IS_FACING_DEPENDENT[_ACTION_BY_INDEX[action_index]]:
                        _load_learner_state(episode, config, episode.learner_side ^ player)
                    _queue_action(episode, config, player, _ACTION_BY_INDEX[action_index])
            initial_lead = _compute_hp_lead(episode, config)
            _play_frames(episode, config, int(config.frames_per_step))
            rewards[round_index] = (
                _compute_hp_lead(episode, config) - initial_lead
            ) / _HP_PER_REWARD
        terminated[round_index] = episode.is_over  # type: ignore[assignment]
        _write_observations(episode, config, round_index, features)
    return _can_act(rounds[0], 0)


@kernel
def write_action_masks(
    rounds: Array[RoundRecord],
    config_array: Array[BatchConfigRecord],
    action_buffer: IntArray,
    masks: Array[np.int8],
) -> None:
    """Write the action mask of each learner of `rounds` to `masks`. `action_buffer` is scratch."""
    config, learner_count = config_array[0], _count_learners(config_array[0])
    for index in range(len(rounds) * learner_count):
        episode, player = rounds[index // learner_count], index % learner_count
        can_act = _can_act(episode, player)
        if can_act:
            _load_learner_state(episode, config, episode.learner_side ^ player)
        matchup, mask = config.matchups[episode.learner_side], masks[index * ACTION_COUNT :]
        write_action_mask(config.scratch_state, matchup, can_act, action_buffer, mask)


@kernel
def copy_opponent_view(rounds: Array[RoundRecord], state_array: Array[StateRecord]) -> int:
    """Copy player 1's delayed state of the first round to `state_array`, and return its control."""
    game, side = rounds[0].game, rounds[0].learner_side ^ 1
    copy_masked_state(game, side, state_array[0])
    return game.current_state.fighters[side].control
