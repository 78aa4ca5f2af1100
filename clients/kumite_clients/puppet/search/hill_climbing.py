"""The puppet-master's default search: stochastic hill climbing over a plan for both fighters.

Because the search controls both fighters, a playout is deterministic and gives a plan's exact
cost. The search therefore keeps the best plan where PM-MCTS keeps a mean. It evaluates every frame
of the plan, and starts each decision from the remainder of the previous decision's plan.
"""

import math
from functools import partial
from typing import Annotated, Any, NamedTuple, cast

from kumite_clients.puppet.search.frame_targets import (
    FrameTargetRecord,
    compute_tracking_error,
    get_target_index,
)
from kumite_clients.puppet.search.joint_state import (
    JointState,
    JointStateRecord,
    advance_frame,
    copy_joint_state,
    needs_action,
)
from kumite_clients.search.budget import SearchBudget
from kumite_engine.actions import AIR_ACTIONS, GROUND_ACTIONS, Action, Outcome, Stance
from kumite_engine.constants import DELAY, FPS
from kumite_engine.fighter import centre
from kumite_engine.jit import inline, kernel, unlikely
from kumite_engine.playout import get_key_queue, list_actions
from kumite_engine.records import (
    HIT_LOG_LENGTH,
    Array,
    IntArray,
    MatchupRecord,
    StateRecord,
    allocate_records,
    create_int_array,
)
from kumite_engine.rng import RngRecord, roll
from kumite_engine.simulator import Simulator

#: The number of steps in each fighter's plan.
_PLAN_LENGTH = 24
#: A step is one mixed-radix integer. From its lowest digit, it encodes the action to take on the
#: ground, the action to take in the air, and the duration of a walk or a guard.
_GROUND_ACTION_COUNT, _AIR_ACTION_COUNT, _MAX_HOLD_FRAMES = len(GROUND_ACTIONS), len(AIR_ACTIONS), 7
_STEP_VALUE_COUNT = _GROUND_ACTION_COUNT * _AIR_ACTION_COUNT * _MAX_HOLD_FRAMES
_ACTION_COUNT = len(Action)
#: One frame's keys times this value is a key queue that holds them for `_MAX_HOLD_FRAMES`.
_HOLD_MULTIPLIER = int.from_bytes(bytes([1] * _MAX_HOLD_FRAMES))
#: Each action that a fighter starts multiplies its `recent_use_counts` by this factor.
_USE_COUNT_DECAY = 0.97

# Costs are in HP·s: a tracking error of 1 HP that lasts one second costs 1.
#: The tracking error at the horizon is counted as if it lasted this long.
_TERMINAL_ERROR_SECONDS = 0.3
#: The cost per HP of tracking error grows by this factor for each HP, up to this error.
_QUADRATIC_WEIGHT, _MAX_QUADRATIC_ERROR = 0.1, 30
#: Caps the reward for one hit. Otherwise the fighters would spend the energy that they have late
#: in a round on exchanging ever larger attacks.
_MAX_REWARDED_DAMAGE = 20
_EASY_HIT_COST = 4.0
#: With no distance target, each pixel beyond this distance has this cost per second.
_MAX_FREE_DISTANCE, _EXCESS_DISTANCE_WEIGHT = 110, 0.03
#: The cost per second of missing a target by one pixel, energy point, hit and HP.
_DISTANCE_WEIGHT, _ENERGY_WEIGHT, _COMBO_WEIGHT, _TOTAL_HP_WEIGHT = 0.2, 0.5, 14.0, 0.6
#: The reward for each pixel moved in the direction that the persona prefers.
_ADVANCE_WEIGHT = 0.008
#: The cost of each second by which the knock-out is early or late, and of the wrong winner.
_KNOCKOUT_TIME_WEIGHT, _WRONG_WINNER_COST = 60.0, 10_000.0


class CostConfig(NamedTuple):
    """The parameters of the cost function."""

    #: The number of frames that a playout simulates.
    horizon_frames: int
    #: The reward for each HP of damage.
    damage_reward: float
    #: The cost of an action, for each recent use of that action.
    repeat_penalty: float
    #: The side that must win and the frame of the knock-out, or -1 with no HP limit.
    winner_side: int = -1
    knockout_frame: int = -1


class PersonaBias(NamedTuple):
    """One fighter's preferences."""

    #: The reward for starting each action, indexed by `Action`.
    action_bias: list[float]
    #: 1 rewards advancing, -1 rewards retreating, and 0 rewards neither.
    advance_bias: float


class FighterPlanRecord:
    """One fighter's part of the joint plan."""

    #: As in `PersonaBias`.
    action_bias: Annotated[Array[float], _ACTION_COUNT]
    advance_bias: float
    #: For each action, an exponentially decayed count of its uses in this round.
    recent_use_counts: Annotated[Array[float], _ACTION_COUNT]
    best_steps: Annotated[Array[int], _PLAN_LENGTH]
    candidate_steps: Annotated[Array[int], _PLAN_LENGTH]
    #: The number of steps that start within the horizon, in the best plan and in the candidate.
    best_step_count: int
    candidate_step_count: int
    #: During a playout, the last frame on which the fighter had control, and its last action.
    last_control_frame: int
    last_action: int


class HillClimbingRecord:
    """The state of the search."""

    config: CostConfig
    plans: Annotated[Array[FighterPlanRecord], 2]
    #: Infinite until the first playout of a decision.
    best_cost: float
    scratch_state: JointStateRecord


@kernel
def _start_step(
    joint_state: JointStateRecord,
    matchup: MatchupRecord,
    side: int,
    step: int,
    action_buffer: IntArray,
) -> int:
    """Decode `step` for the fighter on `side`, queue its keys, and return its action."""
    fighter = joint_state.state.fighters[side]
    action_count = list_actions(joint_state.state, matchup, side, action_buffer)
    action_index = (
        step // _GROUND_ACTION_COUNT % _AIR_ACTION_COUNT
        if fighter.stance == Stance.AIR
        else step % _GROUND_ACTION_COUNT
    )
    action = action_buffer[action_index % action_count] if action_count else Action.STAND.value
    key_queue = get_key_queue(action, fighter)
    # An action that takes one frame of keys and keeps control, such as a walk, can be held.
    if key_queue < 256 and matchup.characters[side].moves[action].control:
        key_queue *= _HOLD_MULTIPLIER >> 8 * (step // (_GROUND_ACTION_COUNT * _AIR_ACTION_COUNT))
    joint_state.key_queues[side] = key_queue  # type: ignore[assignment]
    return action


@inline
def _compute_frame_cost(
    search: HillClimbingRecord, state: StateRecord, targets: Array[FrameTargetRecord]
) -> float:
    """Return the cost of one frame's deviations from its targets, minus the movement reward."""
    target, p1, p2 = targets[get_target_index(targets, state)], state.fighters[0], state.fighters[1]
    x_offset = centre(p2) - centre(p1)
    cost = compute_tracking_error(targets, state)
    cost *= 1 + _QUADRATIC_WEIGHT * min(cost, _MAX_QUADRATIC_ERROR)
    if unlikely(not math.isnan(target.distance)):
        cost += _DISTANCE_WEIGHT * abs(abs(x_offset) - target.distance)
    else:
        cost += _EXCESS_DISTANCE_WEIGHT * max(abs(x_offset) - _MAX_FREE_DISTANCE, 0)
    if unlikely(not math.isnan(target.energy_lead)):
        cost += _ENERGY_WEIGHT * abs(p1.energy - p2.energy - target.energy_lead)
    if unlikely(not math.isnan(target.combo)):
        attacker = p1 if target.combo > 0 else p2
        cost += _COMBO_WEIGHT * max(abs(target.combo) - attacker.hit_count, 0)
    if not math.isnan(target.total_hp):
        cost += _TOTAL_HP_WEIGHT * abs(p1.hp + p2.hp - target.total_hp)
    advance_pixels = search.plans[0].advance_bias * p1.vx - search.plans[1].advance_bias * p2.vx
    return cost / FPS - _ADVANCE_WEIGHT * (advance_pixels if x_offset > 0 else -advance_pixels)


@inline
def _consume_hit_log(
    search: HillClimbingRecord, state: StateRecord, matchup: MatchupRecord
) -> float:
    """Clear the hit log of `state`, and return the cost of its hits.

    Damage is rewarded. An easy hit, whose victim had time to react, is penalised.
    """
    cost = 0.0
    for hit_index in range(min(state.hit_log.hit_count, HIT_LOG_LENGTH)):
        hit = state.hit_log.hits[hit_index]
        move = matchup.characters[hit.side].moves[hit.action]
        frames_since_control = state.frame - search.plans[1 - hit.side].last_control_frame
        could_react = (
            move.projectile_speed_x != 0
            or move.startup - frames_since_control >= DELAY
            or frames_since_control <= 1
        )
        reward = search.config.damage_reward * min(hit.damage, _MAX_REWARDED_DAMAGE)
        cost += _EASY_HIT_COST * (could_react and hit.outcome == Outcome.HIT) - reward
    state.hit_log.hit_count = 0
    return cost


@inline
def _compute_knockout_cost(config: CostConfig, state: StateRecord) -> float:
    """Return the cost of a knock-out in `state`, if it is early or the wrong fighter has lost."""
    early_seconds = max(config.knockout_frame - state.frame, 0) / FPS
    has_wrong_winner = state.fighters[config.winner_side].hp <= 0
    return _KNOCKOUT_TIME_WEIGHT * early_seconds + _WRONG_WINNER_COST * has_wrong_winner


@inline
def _compute_worst_case_error(
    state: StateRecord, matchup: MatchupRecord, targets: Array[FrameTargetRecord]
) -> float:
    """Return the larger of the tracking errors if all of P1's, or all of P2's, projectiles hit.

    This makes a plan pay for a slow special attack that would hit after the horizon.
    """
    target_lead = targets[get_target_index(targets, state)].hp_lead
    max_error = min_error = state.fighters[0].hp - state.fighters[1].hp - target_lead
    for projectile_index in range(state.projectile_count):
        projectile = state.projectiles[projectile_index]
        owner_side = projectile.owner & 1
        damage = matchup.characters[owner_side].moves[projectile.attack.action].hit_damage
        max_error += 0 if owner_side else damage
        min_error -= damage if owner_side else 0
    return max(abs(max_error), abs(min_error))


@kernel
def _evaluate_candidate(
    search: HillClimbingRecord,
    root: JointStateRecord,
    matchup: MatchupRecord,
    targets: Array[FrameTargetRecord],
    action_buffer: IntArray,
) -> float:
    """Simulate both fighters' candidate steps from `root`, and return their cost."""
    joint_state, state, config = search.scratch_state, search.scratch_state.state, search.config
    copy_joint_state(root, joint_state)
    state.hit_log.hit_count = 0
    for side in range(2):
        plan = search.plans[side]
        plan.candidate_step_count, plan.last_control_frame, plan.last_action = 0, state.frame, -1
    cost = 0.0
    for _ in range(config.horizon_frames):
        for side in range(2):
            plan = search.plans[side]
            if unlikely(state.fighters[side].control):
                plan.last_control_frame = state.frame
                if joint_state.key_queues[side] == 0 and plan.candidate_step_count < _PLAN_LENGTH:
                    step = plan.candidate_steps[plan.candidate_step_count]
                    action = _start_step(joint_state, matchup, side, step, action_buffer)
                    use_count = plan.recent_use_counts[action] + (action == plan.last_action)
                    cost += config.repeat_penalty * use_count - plan.action_bias[action]
                    plan.candidate_step_count += 1
                    plan.last_action = action
        advance_frame(joint_state, matchup)
        cost += _compute_frame_cost(search, state, targets)
        if unlikely(state.hit_log.hit_count):
            cost += _consume_hit_log(search, state, matchup)
            if config.winner_side >= 0 and min(state.fighters[0].hp, state.fighters[1].hp) <= 0:
                return cost + _compute_knockout_cost(config, state)
        if unlikely(0 <= config.knockout_frame < state.frame):
            cost += _KNOCKOUT_TIME_WEIGHT / FPS
    return cost + _TERMINAL_ERROR_SECONDS * _compute_worst_case_error(state, matchup, targets)


@inline
def _mutate_candidate(plan: FighterPlanRecord, rng: RngRecord) -> None:
    """Mutate the candidate steps, at a random index that the best plan reaches within the horizon.

    Mutation 0 resamples every step from that index on, mutation 1 inserts a step, and mutations
    2 and 3 replace one step.
    """
    mutation_index, mutation_type = roll(rng, max(plan.best_step_count, 1)), roll(rng, 4)
    plan.candidate_steps[mutation_index] = roll(rng, _STEP_VALUE_COUNT)
    for step_index in range(mutation_index + 1, _PLAN_LENGTH if mutation_type < 2 else 0):
        plan.candidate_steps[step_index] = (
            plan.best_steps[step_index - 1] if mutation_type else roll(rng, _STEP_VALUE_COUNT)
        )


@kernel
def _run_iterations(
    searches: Array[HillClimbingRecord],
    roots: Array[JointStateRecord],
    matchups: Array[MatchupRecord],
    action_buffer: IntArray,
    rng_array: Array[RngRecord],
    targets: Array[FrameTargetRecord],
    iteration_count: int,
) -> None:
    search, rng = searches[0], rng_array[0]
    for _ in range(iteration_count):
        # 1. Mutate the plan of one fighter or both. The first iteration of a decision evaluates
        # the previous decision's plan unchanged.
        side_mask = 0 if search.best_cost == math.inf else 1 + roll(rng, 3)
        for side in range(2):
            plan = search.plans[side]
            for step_index in range(_PLAN_LENGTH):
                plan.candidate_steps[step_index] = plan.best_steps[step_index]
            if side_mask >> side & 1:
                _mutate_candidate(plan, rng)
        # 2. Evaluate the candidate.
        cost = _evaluate_candidate(search, roots[0], matchups[0], targets, action_buffer)
        # 3. Accept the candidate if it is no worse.
        if cost <= search.best_cost:
            search.best_cost = cost
            for side in range(2):
                plan = search.plans[side]
                plan.best_step_count = plan.candidate_step_count
                for step_index in range(_PLAN_LENGTH):
                    plan.best_steps[step_index] = plan.candidate_steps[step_index]


@kernel
def _commit_actions(
    searches: Array[HillClimbingRecord],
    roots: Array[JointStateRecord],
    matchups: Array[MatchupRecord],
    action_buffer: IntArray,
    rng_array: Array[RngRecord],
) -> None:
    """For each fighter that needs an action, start the first step of its plan and remove it."""
    searches[0].best_cost = math.inf
    for side in range(2):
        plan = searches[0].plans[side]
        if needs_action(roots[0], side):
            for action in range(_ACTION_COUNT):
                plan.recent_use_counts[action] *= _USE_COUNT_DECAY
            action = _start_step(roots[0], matchups[0], side, plan.best_steps[0], action_buffer)
            plan.recent_use_counts[action] += 1
            for step_index in range(_PLAN_LENGTH - 1):
                plan.best_steps[step_index] = plan.best_steps[step_index + 1]
            plan.best_steps[_PLAN_LENGTH - 1] = roll(rng_array[0], _STEP_VALUE_COUNT)


class HillClimbingSearch:
    """The search for one round, which chooses the actions of both fighters together.

    Args:
        simulator: Provides the characters and the random number generator.
        root: The state to search from, which also receives the keys of each chosen action.
        config: The parameters of the cost function.
        biases: P1's and P2's preferences.
    """

    def __init__(
        self,
        simulator: Simulator,
        root: JointState,
        config: CostConfig,
        biases: list[PersonaBias],
    ) -> None:
        fields = cast(Any, searches := allocate_records(HillClimbingRecord))
        fields["config"], fields["best_cost"] = config, math.inf
        fields["plans"]["action_bias"], fields["plans"]["advance_bias"] = zip(*biases, strict=True)
        self._root = root
        self._kernel_arguments = (
            searches,
            root.array,
            simulator.matchup_array,
            create_int_array(GROUND_ACTIONS),
            simulator.rng_array,
        )

    def choose_actions(
        self, targets: Array[FrameTargetRecord], budget: SearchBudget, remaining_seconds: float
    ) -> None:
        """If a fighter needs an action, improve the plan and queue the keys of its next steps.

        Args:
            targets: The targets of every frame of the round.
            budget: The budget of the search.
            remaining_seconds: The time until the frame's deadline.
        """
        if self._root.get_ready_sides():
            run_iterations = partial(_run_iterations, *self._kernel_arguments, targets)
            budget.run_search(run_iterations, remaining_seconds)
            _commit_actions(*self._kernel_arguments)
