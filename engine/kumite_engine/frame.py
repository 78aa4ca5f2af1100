"""One frame of the game. `play_frame` has the five steps that `docs/rules.md` describes."""

from kumite_engine.actions import ALL_KEYS, Action
from kumite_engine.characters.model import is_projectile
from kumite_engine.constants import COMBO_FRAMES, ROUND_FRAMES, STAGE_WIDTH
from kumite_engine.fighter import (
    apply_physics,
    can_start_action,
    centre,
    face_opponent,
    halve_toward_zero,
    is_action_allowed,
    overlaps_body,
    start_action,
    update_attack_box,
)
from kumite_engine.hits import is_attack_connecting, resolve_hit
from kumite_engine.inputs import decode_action, record_input
from kumite_engine.jit import inline, kernel, unlikely
from kumite_engine.records import (
    HIT_LOG_LENGTH,
    NO_ATTACK,
    CharacterRecord,
    FighterRecord,
    MatchupRecord,
    StateRecord,
)

_is_projectile = inline(is_projectile)


@inline
def _process_input(
    fighter: FighterRecord, character: CharacterRecord, keys: int, frame: int
) -> None:
    """Record the fighter's `keys`, and start the action that they request if it is allowed."""
    pressed_keys = record_input(fighter.inputs, keys, frame)
    if unlikely(can_start_action(fighter, character)):
        action = decode_action(fighter, pressed_keys, frame)
        if is_action_allowed(fighter, character, action):
            start_action(fighter, character, action)


@kernel
def _apply_hit(state: StateRecord, matchup: MatchupRecord, side: int, action: int) -> None:
    """Resolve the connected attack that `side` made with `action`, and append it to the hit log."""
    character, defender = matchup.characters[side], state.fighters[1 - side]
    hit = state.hit_log.hits[state.hit_log.hit_count % HIT_LOG_LENGTH]
    state.hit_log.hit_count += 1
    hit.frame, hit.side, hit.action, hit.damage = state.frame, side, action, defender.hp
    hit.outcome = resolve_hit(
        character.moves[action],
        state.fighters[side],
        character,
        defender,
        matchup.characters[1 - side],
        state.frame,
    )
    hit.damage -= defender.hp


@inline
def _update_projectiles(state: StateRecord, matchup: MatchupRecord) -> None:
    """Resolve and remove the projectiles that connect. Move and age the others."""
    # Ageing belongs to step 3, but nothing in between reads a projectile, so one pass does both.
    active_count = 0
    for index in range(state.projectile_count):
        projectile = state.projectiles[index]
        attack, owner = projectile.attack, projectile.owner & 1
        if unlikely(is_attack_connecting(attack, state.fighters[1 - owner])):
            _apply_hit(state, matchup, owner, attack.action)
            continue
        move = matchup.characters[owner].moves[attack.action]
        attack.box.left += projectile.vx
        attack.box.right += projectile.vx
        attack.box.top += move.projectile_speed_y
        attack.box.bottom += move.projectile_speed_y
        attack.age += 1
        if attack.age <= move.active:
            if active_count != index:
                state.projectiles[active_count] = projectile
            active_count += 1
    state.projectile_count = active_count


@inline
def _resolve_attack(state: StateRecord, matchup: MatchupRecord, side: int) -> bool:
    """Apply the active attack of `side` if it connects, and return whether it did."""
    attack = state.fighters[side].attack
    if attack.action != NO_ATTACK and unlikely(
        is_attack_connecting(attack, state.fighters[1 - side])
    ):
        _apply_hit(state, matchup, side, attack.action)
        return True
    return False


@inline
def _confirm_hit(fighter: FighterRecord) -> None:
    fighter.hit_confirm = 1
    fighter.attack.action = NO_ATTACK


@inline
def _resolve_attacks(state: StateRecord, matchup: MatchupRecord) -> None:
    # Both are resolved before either is confirmed, or P2's hit would clear P1's confirmation.
    has_p1_connected = _resolve_attack(state, matchup, 0)
    has_p2_connected = _resolve_attack(state, matchup, 1)
    if has_p1_connected:
        _confirm_hit(state.fighters[0])
    if has_p2_connected:
        _confirm_hit(state.fighters[1])


@inline
def _expire_combo(fighter: FighterRecord, frame: int) -> None:
    if frame - fighter.last_hit_frame > COMBO_FRAMES:
        fighter.hit_count = 0


@inline
def _age_attack(fighter: FighterRecord, character: CharacterRecord) -> None:
    attack = fighter.attack
    if attack.action != NO_ATTACK:
        attack.age += 1
        if attack.age > character.moves[attack.action].active:
            attack.action = NO_ATTACK
        else:
            update_attack_box(fighter, character)


@inline
def _launch_projectile(state: StateRecord, side: int, forward_speed: int) -> None:
    """Turn the active attack of `side` into a projectile."""
    fighter = state.fighters[side]
    # The character parser's limit rules out an overflow in a real game. This check is for states
    # that a user's code has modified.
    if state.projectile_count < len(state.projectiles):
        projectile = state.projectiles[state.projectile_count]
        projectile.attack = fighter.attack
        projectile.owner = side
        projectile.vx = forward_speed if fighter.facing_right else -forward_speed
        state.projectile_count += 1
    fighter.attack.action = NO_ATTACK


@inline
def _update_fighter(state: StateRecord, character: CharacterRecord, side: int) -> None:
    """Move the fighter of `side`, create its attack if the start-up has ended, and turn it."""
    fighter = state.fighters[side]
    apply_physics(fighter, character)
    # Quirk: an action with no attack type also creates one. Its box is a point, and can connect.
    if unlikely(fighter.remaining == fighter.attack_due):
        move = character.moves[fighter.action]
        fighter.attack.action = fighter.action
        fighter.attack.age = 0
        update_attack_box(fighter, character)
        if _is_projectile(move):
            _launch_projectile(state, side, move.projectile_speed_x)
    if unlikely(fighter.control):
        face_opponent(fighter, character, state.fighters[1 - side])


@inline
def _separate_bodies(p1: FighterRecord, p2: FighterRecord) -> None:
    """If the bodies overlap, let the faster fighter push the slower, and then move both apart."""
    if not unlikely(overlaps_body(p1.body, p1.x, p1.y, p2)):
        return
    if abs(p1.vx) > abs(p2.vx):
        p2.x += p1.vx - p2.vx
    elif abs(p1.vx) < abs(p2.vx):
        p1.x += p2.vx - p1.vx
    else:
        p1.x += p2.vx
        p2.x += p1.vx
    if overlaps_body(p1.body, p1.x, p1.y, p2):
        signed_distance = centre(p2) - centre(p1)
        x_offset = 2 if (signed_distance > 0 if signed_distance else p1.facing_right != 0) else -2
        p1.x -= x_offset
        p2.x += x_offset


@inline
def _clamp_to_stage(fighter: FighterRecord) -> None:
    """Keep the body between the walls. A knocked-down fighter rebounds at half speed."""
    left, right = fighter.x + fighter.body.left, fighter.x + fighter.body.right
    if unlikely((left < 0) | (right > STAGE_WIDTH)):
        fighter.x += STAGE_WIDTH - right if right > STAGE_WIDTH else -left
        if fighter.action == Action.DOWN:
            fighter.vx = -halve_toward_zero(fighter.vx)


@inline
def play_frame(state: StateRecord, matchup: MatchupRecord, p1_keys: int, p2_keys: int) -> None:
    """Advance `state` by one frame in which P1 holds `p1_keys` and P2 holds `p2_keys`."""
    p1, p2 = state.fighters[0], state.fighters[1]
    p1_character, p2_character = matchup.characters[0], matchup.characters[1]
    state.frame += 1
    # 1. Keys become actions.
    _process_input(p1, p1_character, p1_keys & ALL_KEYS, state.frame)
    _process_input(p2, p2_character, p2_keys & ALL_KEYS, state.frame)
    # 2. Attacks hit, and 3. attacks age. Most frames have none, so one test covers both fighters.
    if unlikely(state.projectile_count):
        _update_projectiles(state, matchup)
    if p1.attack.action & p2.attack.action != NO_ATTACK:
        _resolve_attacks(state, matchup)
        _age_attack(p1, p1_character)
        _age_attack(p2, p2_character)
    if p1.hit_count | p2.hit_count:
        _expire_combo(p1, state.frame)
        _expire_combo(p2, state.frame)
    # 4. Fighters move.
    _update_fighter(state, p1_character, 0)
    _update_fighter(state, p2_character, 1)
    # 5. Collisions are resolved.
    _separate_bodies(p1, p2)
    _clamp_to_stage(p1)
    _clamp_to_stage(p2)


@inline
def is_round_over(state: StateRecord, has_hp_limit: bool) -> bool:
    """Return whether `state` is at the time limit or, if `has_hp_limit`, has a knock-out."""
    is_knock_out = has_hp_limit and min(state.fighters[0].hp, state.fighters[1].hp) <= 0
    return is_knock_out or state.frame + 1 >= ROUND_FRAMES


@kernel
def step(state: StateRecord, matchup: MatchupRecord, mine: int, theirs: int) -> None:
    """Play one frame in place. `mine` is the keys of `state.side`, and `theirs` the opponent's."""
    p1_keys, p2_keys = (theirs, mine) if state.side else (mine, theirs)
    play_frame(state, matchup, p1_keys, p2_keys)
