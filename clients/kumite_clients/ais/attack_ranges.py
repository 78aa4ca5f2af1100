"""The reach of a character's attacks, so that rule-based AIs can play any character."""

from kumite_engine.actions import AIR_ACTIONS, GROUND_ACTIONS, Action, Stance
from kumite_engine.characters.model import Character, Move, is_projectile
from kumite_engine.state import State


def _compute_reach(move: Move) -> int:
    """Return the distance in pixels from the fighter's centre to the furthest point of `move`."""
    slide_frames = min(move.startup + move.active, abs(move.speed_x))
    slide_distance = (
        slide_frames * move.speed_x - slide_frames * (slide_frames - 1) // 2
        if move.speed_x > 0
        else 0
    )
    flight_distance = move.projectile_speed_x * move.active if is_projectile(move) else 0
    body_centre = (move.body_left + move.body_right) // 2
    return move.attack_right - body_centre + slide_distance + flight_distance


class AttackRanges:
    """The attacks of `character`, and how far each one reaches.

    Attributes:
        moves: The character's move for each action.
        reach_by_action: The reach of each action, in pixels from the fighter's centre.
        projectile_attacks: The attacks whose projectiles do not rise, strongest first.
        melee_attacks: The attacks without a projectile, strongest first.
    """

    def __init__(self, character: Character) -> None:
        self.moves = moves = character.moves
        self.reach_by_action = list(map(_compute_reach, moves))
        attacks = sorted(
            (action for action in (*GROUND_ACTIONS, *AIR_ACTIONS) if moves[action].hit_damage > 0),
            key=lambda action: -moves[action].hit_damage,
        )
        self.projectile_attacks = [
            action
            for action in attacks
            if is_projectile(moves[action]) and moves[action].projectile_speed_y >= 0
        ]
        self.melee_attacks = [action for action in attacks if not is_projectile(moves[action])]

    def is_usable(self, action: Action, state: State) -> bool:
        """Return whether ``state.me`` has the stance, the energy and the reach for `action`."""
        move, fighter, opponent_body = self.moves[action], state.me, state.opponent.body
        body_distance = state.distance - (opponent_body.right - opponent_body.left) // 2
        return (
            (action in AIR_ACTIONS) == (fighter.stance is Stance.AIR)
            and fighter.energy >= -move.start_energy
            and (move.hit_damage <= 0 or body_distance <= self.reach_by_action[action])
        )

    def find_first_usable(self, actions: list[Action], state: State) -> Action | None:
        """Return the first of `actions` that is usable in `state`, or None."""
        return next((action for action in actions if self.is_usable(action, state)), None)


def is_projectile_near(state: State) -> bool:
    """Return whether a projectile of the opponent is less than 220 px in front of ``state.me``."""
    fighter = state.me
    direction = 1 if fighter.facing_right else -1
    return any(
        projectile.owner != state.side + 1
        and 0 <= direction * ((projectile.left + projectile.right) // 2 - fighter.centre) < 220
        for projectile in state.projectiles
    )
