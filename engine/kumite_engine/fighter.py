"""The rules for one fighter: its boxes, starting an action, and movement."""

from kumite_engine.actions import Action, Stance
from kumite_engine.constants import FLOOR, MAX_ENERGY
from kumite_engine.jit import inline, kernel, unlikely
from kumite_engine.records import NO_ATTACK, BoxRecord, CharacterRecord, FighterRecord


@inline
def halve_toward_zero(dividend: int) -> int:
    """Return half of `dividend`. The game truncates toward zero, whereas ``//`` rounds down."""
    return (dividend + (dividend < 0)) >> 1


@kernel
def centre(fighter: FighterRecord) -> int:
    """Return the x coordinate of the centre of the fighter's body."""
    return halve_toward_zero(2 * fighter.x + fighter.body.left + fighter.body.right)


@inline
def overlaps_body(box: BoxRecord, x: int, y: int, fighter: FighterRecord) -> bool:
    """Return whether `box`, whose origin is (`x`, `y`), overlaps or touches the fighter's body."""
    body = fighter.body
    x -= fighter.x
    y -= fighter.y
    return (
        (x + box.left <= body.right)
        & (x + box.right >= body.left)
        & (y + box.top <= body.bottom)
        & (y + box.bottom >= body.top)
    )


@inline
def _orient_edges(fighter: FighterRecord, width: int, left: int, right: int) -> tuple[int, int]:
    """Return the edges `left` and `right`, mirrored within `width` if the fighter faces left."""
    return (left, right) if fighter.facing_right else (width - right, width - left)


@inline
def update_hitbox(fighter: FighterRecord, character: CharacterRecord) -> None:
    """Refresh the body and the other fields that cache the move, after a new action or a turn."""
    move, body = character.moves[fighter.action], fighter.body
    body.left, body.right = _orient_edges(fighter, character.width, move.body_left, move.body_right)
    body.top = move.body_top
    body.bottom = move.body_bottom
    fighter.attack_due = move.length - move.startup
    fighter.ends_on_landing = move.ends_on_landing


@inline
def update_attack_box(fighter: FighterRecord, character: CharacterRecord) -> None:
    """Position the box of the fighter's active attack on the stage, relative to the fighter."""
    move, box = character.moves[fighter.attack.action], fighter.attack.box
    left, right = _orient_edges(fighter, character.width, move.attack_left, move.attack_right)
    box.left = fighter.x + left
    box.right = fighter.x + right
    box.top = fighter.y + move.attack_top
    box.bottom = fighter.y + move.attack_bottom


@inline
def can_start_action(fighter: FighterRecord, character: CharacterRecord) -> bool:
    """Return whether the fighter has control or can cancel. On most frames neither is true."""
    if not unlikely(fighter.control | fighter.hit_confirm):
        return False
    if fighter.control:
        return True
    move = character.moves[fighter.action]
    return move.cancel_frame <= move.length - fighter.remaining


@inline
def is_action_allowed(fighter: FighterRecord, character: CharacterRecord, action: int) -> bool:
    """Return whether the fighter can afford `action` and, for a cancel, its level is allowed.

    The caller must have checked `can_start_action`.
    """
    requested_move = character.moves[action]
    if fighter.energy < -requested_move.start_energy:
        return False
    return (
        fighter.control != 0 or character.moves[fighter.action].cancel_level >= requested_move.level
    )


@inline
def apply_reaction(fighter: FighterRecord, character: CharacterRecord, action: int) -> None:
    """Start `action` without removing the fighter's active attack."""
    move = character.moves[action]
    # Quirk: starting the same action again does not reset `remaining`, which becomes negative.
    if fighter.action != action:
        fighter.action = action
        fighter.remaining = move.length
        fighter.hit_confirm = 0
        fighter.energy += move.start_energy
        update_hitbox(fighter, character)
    fighter.stance = move.stance
    fighter.control = move.control
    if move.speed_x:
        fighter.vx = move.speed_x if fighter.facing_right else -move.speed_x
    fighter.vy += move.speed_y


@inline
def start_action(fighter: FighterRecord, character: CharacterRecord, action: int) -> None:
    """Start `action`. If it differs from the current action, remove the active attack."""
    if fighter.action != action:
        fighter.attack.action = NO_ATTACK
    apply_reaction(fighter, character, action)


@inline
def _get_follow_up_action(fighter: FighterRecord) -> int:
    """Return the action that starts automatically when the current one ends."""
    if fighter.action == Action.CHANGE_DOWN:
        return Action.DOWN.value
    if fighter.action == Action.DOWN:
        return Action.RISE.value
    if fighter.stance == Stance.AIR or fighter.y + fighter.body.bottom < FLOOR:
        return Action.AIR.value
    return Action.CROUCH.value if fighter.stance == Stance.CROUCH else Action.STAND.value


@inline
def apply_physics(fighter: FighterRecord, character: CharacterRecord) -> None:
    """Apply velocity, friction, gravity and the floor, and end an action with no frames left."""
    fighter.x += fighter.vx
    fighter.y += fighter.vy
    fighter.energy = min(fighter.energy, MAX_ENERGY)
    if fighter.y + fighter.body.bottom >= FLOOR:
        fighter.vx -= (fighter.vx > 0) - (fighter.vx < 0)
        if unlikely(fighter.ends_on_landing):
            start_action(fighter, character, Action.LANDING.value)
        fighter.vy = 0
        fighter.y = FLOOR - fighter.body.bottom
    else:
        fighter.vy = 1 if fighter.y + fighter.body.top <= 0 else fighter.vy + 1
    fighter.remaining -= 1
    if unlikely(fighter.remaining <= 0):
        start_action(fighter, character, _get_follow_up_action(fighter))


@inline
def face_opponent(
    fighter: FighterRecord, character: CharacterRecord, opponent: FighterRecord
) -> None:
    """Turn the fighter about its character's pivot, if it faces away from `opponent`."""
    should_face_right = centre(fighter) < centre(opponent)
    if unlikely(should_face_right != fighter.facing_right):
        x_offset = 2 * character.pivot - character.width
        fighter.x += -x_offset if should_face_right else x_offset
        fighter.facing_right = should_face_right
        update_hitbox(fighter, character)
