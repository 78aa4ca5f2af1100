"""Computes a fighter's skeleton pose from its action and its character's collision boxes."""

import math
from typing import NamedTuple

from kumite_engine.actions import Action, AttackType, Stance
from kumite_engine.characters.model import Character, Move, is_projectile
from kumite_engine.state import Fighter


class Pose(NamedTuple):
    """The positions of a skeleton's joints, as complex numbers.

    The real part points forward from the body's centre, and the imaginary part points up from the
    body's bottom. A near limb is the one closer to the camera.
    """

    head: complex
    chest: complex
    hip: complex
    near_hand: complex
    far_hand: complex
    near_foot: complex
    far_foot: complex


# The real parts are percentages of the standing height, and the imaginary parts are percentages of
# the height of the current body box.
_STAND_POSE = Pose(4 + 89j, 1 + 72j, -2 + 45j, 26 + 74j, 16 + 62j, 16, -18)
_DASH_POSE = Pose(17 + 87j, 10 + 71j, -4 + 45j, 30 + 60j, -16 + 58j, 22, -28 + 10j)
_BACK_STEP_POSE = Pose(-8 + 89j, -6 + 72j, -2 + 46j, 16 + 74j, 10 + 62j, 24 + 8j, -16 + 4j)
_CROUCH_POSE = Pose(9 + 84j, 4 + 60j, -9 + 28j, 28 + 60j, 19 + 48j, 16, -16)
_JUMP_POSE = Pose(3 + 89j, 1 + 72j, -3 + 46j, 20 + 90j, -18 + 72j, 10 + 22j, -14 + 12j)
_GUARD_POSE = Pose(-6 + 88j, -5 + 71j, -5 + 44j, 13 + 95j, 14 + 80j, 14, -22)
_CROUCH_GUARD_POSE = Pose(-1 + 84j, -2 + 60j, -10 + 28j, 17 + 92j, 18 + 70j, 15, -17)
_HIT_STUN_POSE = Pose(-21 + 87j, -11 + 72j, 1 + 45j, 14 + 86j, -28 + 52j, 16 + 3j, -12)
_THROW_POSE = Pose(-9 + 86j, -4 + 71j, 2 + 44j, -6 + 112j, -22 + 104j, 20, -20)
# These three use the standing height for both parts, because a body box may stay upright in a fall.
_FALLING_POSE = Pose(-38 + 40j, -21 + 38j, 4 + 30j, -14 + 66j, -34 + 16j, 40 + 58j, 44 + 32j)
_LYING_POSE = Pose(-42 + 10j, -25 + 8j, 2 + 8j, -6 + 16j, -54 + 3j, 44 + 4j, 38 + 4j)
_KNEELING_POSE = Pose(6 + 60j, 1 + 43j, -9 + 20j, 20 + 24j, 12 + 6j, 16, -26)

_POSES_BY_ACTION = {
    Action.DASH: _DASH_POSE,
    Action.BACK_STEP: _BACK_STEP_POSE,
    Action.LANDING: Pose(7 + 80j, 3 + 63j, -6 + 36j, 26 + 56j, -20 + 50j, 17, -17),
    Action.THROW_HIT: _THROW_POSE,
    Action.STAND_GUARD: _GUARD_POSE,
    Action.STAND_GUARD_RECOV: _GUARD_POSE,
    Action.AIR_GUARD: _GUARD_POSE._replace(near_foot=10 + 20j, far_foot=-12 + 12j),
    Action.AIR_GUARD_RECOV: _GUARD_POSE._replace(near_foot=10 + 20j, far_foot=-12 + 12j),
    Action.CROUCH_GUARD: _CROUCH_GUARD_POSE,
    Action.CROUCH_GUARD_RECOV: _CROUCH_GUARD_POSE,
    Action.STAND_RECOV: _HIT_STUN_POSE,
    Action.AIR_RECOV: _HIT_STUN_POSE._replace(near_foot=26 + 16j, far_foot=6 + 4j),
    Action.CROUCH_RECOV: _CROUCH_POSE._replace(head=-18 + 84j, chest=-12 + 60j, near_hand=12 + 80j),
}
_POSES_BY_STANCE = {Stance.CROUCH: _CROUCH_POSE, Stance.AIR: _JUMP_POSE}
#: The number of frames that a limb takes to return after an attack.
_RETRACTION_FRAMES = 8


def get_standing_height(character: Character) -> int:
    """Return the height of the standing body box of `character`, in stage units, or at least 20."""
    move = character.moves[Action.STAND]
    return max(move.body_bottom - move.body_top, 20)


def _scale_pose(pose: Pose, x_scale: float, y_scale: float) -> Pose:
    """Convert `pose` from percentages of `x_scale` and `y_scale` into stage units."""
    return Pose._make(
        complex(joint.real * x_scale / 100, joint.imag * y_scale / 100) for joint in pose
    )


def _interpolate_poses(start_pose: Pose, end_pose: Pose, fraction: float) -> Pose:
    return Pose._make(
        start_joint + (end_joint - start_joint) * fraction
        for start_joint, end_joint in zip(start_pose, end_pose, strict=True)
    )


def _compute_knockdown_pose(action: Action, progress: float) -> Pose | None:
    """Return the pose at `progress`, from 0 to 1, or None unless `action` is a fall or rise."""
    if action is Action.THROW_SUFFER:
        return _FALLING_POSE if progress < 0.8 else _KNEELING_POSE
    if action is Action.CHANGE_DOWN:
        return _interpolate_poses(_HIT_STUN_POSE, _FALLING_POSE, min(0.4 + progress, 1))
    if action is Action.DOWN:
        return _interpolate_poses(_FALLING_POSE, _LYING_POSE, min(5 * progress, 1))
    if action is Action.RISE:
        return (
            _interpolate_poses(_LYING_POSE, _KNEELING_POSE, progress / 0.6)
            if progress < 0.6
            else _interpolate_poses(_KNEELING_POSE, _STAND_POSE, (progress - 0.6) / 0.4)
        )
    return None


def _compute_limb_extension(move: Move, elapsed_frames: int) -> float:
    """Return how far the attacking limb is extended, from 0 to 1. It is 1 in the active frames."""
    if elapsed_frames < move.startup:
        return 0.7 * (max(elapsed_frames, 0) / max(move.startup, 1)) ** 2
    hold_frames = _RETRACTION_FRAMES if is_projectile(move) else move.active
    return min(max(1 - (elapsed_frames - move.startup - hold_frames) / _RETRACTION_FRAMES, 0), 1)


def _compute_attack_pose(pose: Pose, action: Action, move: Move, height: int) -> Pose:
    """Return `pose` with a hand, a foot or both hands at the far end of the attack's box."""
    body_centre = (move.body_left + move.body_right) / 2
    target_x = max(move.attack_right - body_centre - 0.05 * height, 0.15 * height)
    target_y = move.body_bottom - (move.attack_top + move.attack_bottom) / 2
    is_uppercut = "F_D_DF" in action.name or move.body_bottom - move.attack_top > 1.2 * height
    if is_uppercut and not is_projectile(move):
        target_y = move.body_bottom - move.attack_top - 0.05 * height
    target = complex(target_x, max(target_y, 0.03 * height))
    if is_projectile(move):
        target = complex(0.4 * height, min(max(target.imag, 0.2 * height), 1.1 * height))

    if is_projectile(move) or move.attack_type is AttackType.THROW:
        pose = pose._replace(near_hand=target, far_hand=target - 0.1j * height)
    elif not is_uppercut and (action.name.endswith("B") or target.imag < 0.25 * height):
        offset = 0.12 * height  # A kick: the upper body leans back and the hip moves forward.
        return pose._replace(
            head=pose.head - offset,
            chest=pose.chest - offset / 3,
            hip=pose.hip + offset,
            near_foot=target,
            far_foot=pose.far_foot + offset,
        )
    else:
        pose = pose._replace(near_hand=target)
    offset = min(0.15 * target_x, 0.14 * height)  # The upper body leans towards the hands.
    return pose._replace(
        head=pose.head + offset, chest=pose.chest + offset, hip=pose.hip + offset / 3
    )


def compute_pose(fighter: Fighter, character: Character, frame: int) -> Pose:
    """Return the pose, in stage units, of `fighter`, who plays `character`.

    `frame` sets the phase of the walk and idle animations.
    """
    action, height = fighter.action, get_standing_height(character)
    move = character.moves[action]
    elapsed_frames = move.length - fighter.remaining
    progress = min(max(elapsed_frames / move.length, 0), 1)
    if knockdown_pose := _compute_knockdown_pose(action, progress):
        return _scale_pose(knockdown_pose, height, height)
    pose = _POSES_BY_ACTION.get(action) or _POSES_BY_STANCE.get(fighter.stance, _STAND_POSE)
    if action is Action.FORWARD_WALK:
        foot_x, foot_y = 19 * math.cos(frame / 3.5), 9 * math.sin(frame / 3.5)
        pose = pose._replace(
            near_foot=complex(foot_x, max(-foot_y, 0)), far_foot=complex(-foot_x, max(foot_y, 0))
        )
    elif action is Action.STAND:
        offset = 2.5j * math.sin(frame / 9)
        pose = pose._replace(near_hand=pose.near_hand + offset, far_hand=pose.far_hand - offset)
    pose = _scale_pose(pose, height, fighter.body.bottom - fighter.body.top)
    if move.attack_type is AttackType.NONE:
        return pose
    return _interpolate_poses(
        pose,
        _compute_attack_pose(pose, action, move, height),
        _compute_limb_extension(move, elapsed_frames),
    )
