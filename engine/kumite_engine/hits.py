"""The effects of an attack that connects: a block, a throw or a hit."""

from kumite_engine.actions import Action, AttackType, Outcome, Stance
from kumite_engine.characters.model import Move
from kumite_engine.fighter import apply_reaction, centre, halve_toward_zero, overlaps_body
from kumite_engine.jit import inline
from kumite_engine.records import AttackRecord, CharacterRecord, FighterRecord

_NOT_BLOCKED = -1


@inline
def is_attack_connecting(attack: AttackRecord, defender: FighterRecord) -> bool:
    """Return whether `attack` overlaps the body of `defender`, who must not be knocked down."""
    return (defender.stance != Stance.DOWN) & overlaps_body(attack.box, 0, 0, defender)


@inline
def _get_block_reaction(action: int, attack_type: int) -> int:
    """Return the recovery action if the defender's `action` blocks, or else `_NOT_BLOCKED`."""
    if Action.STAND_GUARD_RECOV.value <= action <= Action.AIR_GUARD_RECOV.value:
        return action
    is_high = attack_type == AttackType.HIGH
    if action == Action.CROUCH_GUARD and is_high | (attack_type == AttackType.LOW):
        return Action.CROUCH_GUARD_RECOV.value
    # Quirk: a block in the air leads to the standing recovery.
    is_upright_guard = (action == Action.STAND_GUARD) | (action == Action.AIR_GUARD)
    if is_upright_guard and is_high | (attack_type == AttackType.MIDDLE):
        return Action.STAND_GUARD_RECOV.value
    return _NOT_BLOCKED


@inline
def _get_hit_reaction(stance: int) -> int:
    """Return the recovery action of a fighter who is hit in `stance`."""
    if stance == Stance.AIR:
        return Action.AIR_RECOV.value
    return Action.CROUCH_RECOV.value if stance == Stance.CROUCH else Action.STAND_RECOV.value


@inline
def resolve_hit(
    move: Move,
    attacker: FighterRecord,
    attacker_character: CharacterRecord,
    defender: FighterRecord,
    defender_character: CharacterRecord,
    frame: int,
) -> int:
    """Apply to both fighters the attack of `move` that connects on `frame`.

    Returns:
        The value of the attack's `Outcome`.
    """
    direction = 1 if centre(attacker) <= centre(defender) else -1
    attacker.hit_count += 1
    attacker.last_hit_frame = frame
    combo_damage = 20 // attacker.hit_count if attacker.hit_count >= 4 else 0

    block_reaction = _get_block_reaction(defender.action, move.attack_type)
    if block_reaction != _NOT_BLOCKED:
        apply_reaction(defender, defender_character, block_reaction)
        defender.hp -= move.guard_damage + combo_damage
        defender.energy += move.give_energy
        defender.vx = halve_toward_zero(direction * move.impact_x)
        defender.remaining = move.guard_stun
        attacker.energy += move.guard_energy
        return Outcome.BLOCKED.value

    if move.attack_type == AttackType.THROW:
        if defender.stance == Stance.AIR:
            return Outcome.THROW_MISSED.value
        apply_reaction(defender, defender_character, Action.THROW_SUFFER.value)
        if attacker.action != Action.THROW_SUFFER:
            apply_reaction(attacker, attacker_character, Action.THROW_HIT.value)
    else:
        defender.vx = direction * move.impact_x
        defender.vy = move.impact_y
        if move.knocks_down:
            apply_reaction(defender, defender_character, Action.CHANGE_DOWN.value)
            defender.remaining = defender_character.moves[defender.action].length
        else:
            apply_reaction(defender, defender_character, _get_hit_reaction(defender.stance))
    defender.hp -= move.hit_damage + combo_damage
    defender.energy += move.give_energy
    attacker.energy += move.hit_energy
    return Outcome.HIT.value
