"""The simulator's methods, and the rules as they appear through it."""

import copy
import pickle
import random

import cloudpickle
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba import njit

from harness import BEAR, CRANE, TIGER, override_moves
from kumite import GROUND_ACTIONS, RANDOM, Action, Keys, Simulator, Stance, compiled
from kumite_engine.constants import MAX_PROJECTILES


@pytest.fixture
def simulator():
    return Simulator(TIGER, TIGER, seed=1)


@pytest.fixture
def melee_state(simulator):
    """A state in which the fighters are within reach of STAND_A, with empty input histories."""
    state = simulator.start()
    while state.distance > 70:
        state = simulator.step(state, Keys.RIGHT)
    return simulator.press(state, frames=40)


def test_hit_deals_damage_and_gives_energy(simulator, melee_state):
    move = TIGER.moves[Action.STAND_B]
    state = simulator.press(melee_state, [Keys.B], frames=12)
    assert (state.opponent.hp, state.opponent.action) == (400 - move.hit_damage, Action.STAND_RECOV)
    assert (state.me.energy, state.me.hit_confirm, state.me.hit_count) == (move.hit_energy, True, 1)


def test_block_prevents_damage(simulator, melee_state):
    state = simulator.press(melee_state, [Keys.B], [Keys.RIGHT] * 12)
    assert (state.opponent.hp, state.opponent.action) == (400, Action.STAND_GUARD_RECOV)


def test_guard_does_not_block_a_throw(simulator, melee_state):
    state = simulator.press(melee_state, [Keys.LEFT | Keys.A], [Keys.RIGHT] * 10)
    assert (state.me.action, state.opponent.action) == (Action.THROW_HIT, Action.THROW_SUFFER)


def test_sequence_cancels_into_its_next_action_only_after_a_hit(simulator, melee_state):
    actions = [Action.STAND_A, Action.STAND_FA]
    frame_count = TIGER.moves[Action.STAND_A].length - 2
    assert simulator.play(melee_state, actions, frames=frame_count).me.action is Action.STAND_FA
    distant_state = simulator.step(simulator.start())
    assert simulator.play(distant_state, actions, frames=frame_count).me.action is Action.STAND_A


def test_unaffordable_action_is_skipped(simulator, melee_state):
    state = simulator.play(melee_state, [Action.STAND_D_DF_FC, Action.JUMP], frames=3)
    assert state.me.action is Action.JUMP


def test_inputs_are_assigned_by_the_states_side(simulator):
    state = simulator.play(simulator.start(side=1), [Action.JUMP], [Action.STAND_B], frames=4)
    assert (state.p2.action, state.p1.action) == (Action.JUMP, Action.STAND_B)
    assert (state.me, state.opponent) == (state.p2, state.p1)
    assert simulator.press(simulator.start(side=1), [0, Keys.UP]).p2.action is Action.JUMP


def test_actions_are_filtered_by_energy_and_stance(simulator):
    free_actions = {action for action in GROUND_ACTIONS if TIGER.moves[action].start_energy == 0}
    assert set(simulator.actions(simulator.start())) == free_actions
    jump_state = simulator.play(simulator.start(), [Action.JUMP], frames=8)
    assert {TIGER.moves[action].stance for action in simulator.actions(jump_state)} == {Stance.AIR}
    assert set(simulator.actions(jump_state, opponent=True)) == free_actions


def test_playouts_match_repeated_play_calls_with_the_same_seed(melee_state):
    damage = Simulator(TIGER, TIGER, seed=7).playouts(melee_state, 50, [Action.STAND_A])
    simulator = Simulator(TIGER, TIGER, seed=7)
    states = [simulator.play(melee_state, [Action.STAND_A, RANDOM], [RANDOM]) for _ in range(50)]
    assert damage.tolist() == [[400 - state.opponent.hp, 400 - state.me.hp] for state in states]
    assert {state.frame for state in states} == {melee_state.frame + 60}
    assert len(set(states)) > 25


def test_compiled_functions_match_the_methods(simulator, melee_state):
    @njit
    def play_two_attacks(state, matchup, rng):
        compiled.step(state, matchup, 2, 0)
        compiled.press(state, matchup, np.zeros(1, np.int64), np.zeros(1, np.int64), 30)
        actions = np.array([Action.CROUCH_FB.value])
        compiled.play(state, matchup, actions, actions[:0], 40, rng)
        return compiled.hp_lead(state), state.frame, compiled.centre(state.fighters[1])

    state = simulator.press(melee_state, [Keys.B], frames=31)
    state = simulator.play(state, [Action.CROUCH_FB], [], 40)
    assert state.opponent.hp < 400
    expected = (state.me.hp - state.opponent.hp, state.frame, state.p2.centre)
    assert play_two_attacks(melee_state.record(), simulator.matchup, simulator.dice) == expected


@given(st.integers(0, 2**32), st.permutations([TIGER, CRANE, BEAR]))
def test_random_play_preserves_position_energy_and_hp_invariants(seed, characters):
    simulator = Simulator(*characters[:2], seed)
    state, rng = simulator.start(), random.Random(seed)
    for _ in range(60):
        next_state = simulator.play(state, [RANDOM], [RANDOM], rng.randrange(1, 60))
        for fighter, previous_hp in ((next_state.p1, state.p1.hp), (next_state.p2, state.p2.hp)):
            assert 0 <= fighter.body.left < fighter.body.right <= 960
            assert 0 <= fighter.energy <= 300
            assert fighter.hp <= previous_hp
        state = next_state


def test_state_holds_the_maximum_projectile_count():
    # STAND and CROUCH follow each other, and each launches a projectile on every frame.
    fields = {"length": 1, "startup": 0, "active": MAX_PROJECTILES - 1, "projectile_speed_y": -1}
    fields |= {"attack_top": -900, "attack_bottom": -900, "control": False}
    character = override_moves(
        TIGER, STAND=fields | {"stance": Stance.CROUCH}, CROUCH=fields | {"stance": Stance.STAND}
    )
    simulator = Simulator(character, character)
    projectiles = simulator.press(simulator.start(), frames=500).projectiles
    p2_ages = [projectile.age for projectile in projectiles if projectile.owner == 2]
    assert p2_ages == list(range(127, -1, -1))
    assert len(projectiles) == 2 * MAX_PROJECTILES


def test_state_repr_describes_both_fighters(simulator):
    assert repr(simulator.step(simulator.start())) == (
        "<State 0: P1 STAND at 280, 400 HP, 0 energy; P2 STAND at 680, 400 HP, 0 energy; "
        "0 projectiles>"
    )


@pytest.mark.parametrize(
    "create_copy",
    [
        lambda original: cloudpickle.loads(cloudpickle.dumps(original)),
        lambda original: pickle.loads(pickle.dumps(original)),
        copy.deepcopy,
    ],
    ids=["cloudpickle", "pickle", "deepcopy"],
)
def test_copied_simulator_has_an_independent_rng(create_copy):
    def play_randomly(simulator, state):
        random_integer = compiled.roll(simulator.dice, 1000)
        return random_integer, simulator.play(state, [RANDOM], [RANDOM], frames=200)

    simulator = Simulator(TIGER, BEAR, seed=0)
    state = play_randomly(simulator, simulator.start())[1]
    assert play_randomly(create_copy(simulator), create_copy(state)) == play_randomly(
        simulator, state
    )
