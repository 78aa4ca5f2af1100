"""A fighter's pose agrees with its collision boxes."""

import pytest

from harness import REFERENCE_DIRECTORY, requires_reference
from kumite import RANDOM, Action, AttackType, Simulator, Stance, find_character
from kumite_clients.viewer.render.poses import compute_pose
from kumite_engine.characters.model import is_projectile

CHARACTER_NAMES = ["TIGER", "CRANE", "BEAR"]
CHARACTER_NAMES += [
    pytest.param(name, marks=requires_reference) for name in ("ZEN", "GARNET", "LUD")
]


@pytest.fixture(scope="module", params=CHARACTER_NAMES)
def samples(request):
    """A fighter, its move and its pose, in each of 3,000 states of a random game."""
    directory = REFERENCE_DIRECTORY if REFERENCE_DIRECTORY.is_dir() else None
    character = find_character(request.param, directory)
    simulator = Simulator(character, character, seed=0)
    states = [simulator.start()]
    for _ in range(3000):
        states.append(simulator.play(states[-1], [RANDOM], [RANDOM], frames=7))
    return [
        (state.me, character.moves[state.me.action], compute_pose(state.me, character, state.frame))
        for state in states[1:]
    ]


def test_upright_pose_fills_body_box(samples):
    for fighter, _, pose in samples:
        if fighter.stance is Stance.DOWN or fighter.action is Action.THROW_SUFFER:
            continue
        body = fighter.body
        head_y = body.bottom - pose.head.imag
        chest_x = fighter.centre + (1 if fighter.facing_right else -1) * pose.chest.real
        assert body.top <= head_y <= body.top + 0.25 * (body.bottom - body.top)
        assert body.left - 15 <= chest_x <= body.right + 15 or fighter.action >= Action.THROW_A


def test_limb_is_inside_active_attack_box(samples):
    checked_actions = set()
    for fighter, move, pose in samples:
        is_active = fighter.attack and fighter.attack.action is fighter.action
        if not is_active or move.attack_type is AttackType.NONE or is_projectile(move):
            continue
        # The active box is one frame behind a moving fighter, so this uses the move table's box.
        body_centre = (move.body_left + move.body_right) / 2
        assert any(
            move.attack_left - 12 <= body_centre + joint.real <= move.attack_right + 12
            and move.attack_top <= move.body_bottom - joint.imag <= move.attack_bottom + 12
            for joint in (pose.near_hand, pose.far_hand, pose.near_foot, pose.far_foot)
        ), fighter
        checked_actions.add(fighter.action)
    assert len(checked_actions) > 15
