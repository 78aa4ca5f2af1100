"""The data model of a character: a sprite size and a table of 56 moves."""

from dataclasses import dataclass

from kumite_engine.actions import AttackType, Stance


@dataclass(frozen=True)
class Move:
    """One row of a move table. The fields are in the order of the columns of ``Motion.csv``.

    Boxes are in pixels from the top-left corner of a sprite that faces right. Durations are in
    frames, and speeds are in pixels per frame. `docs/formats.md` gives each field's range.

    Attributes:
        length: The duration of the action.
        speed_x: The forward speed that the action sets as it starts, unless it is 0.
        speed_y: The downward speed that the action adds as it starts.
        stance: The fighter's stance during the action.
        startup: The time from the start of the action until its attack appears.
        active: The duration of the attack.
        hit_damage: The damage of a hit.
        guard_damage: The damage of a blocked attack.
        start_energy: The energy that is added as the action starts. A cost is negative.
        hit_energy: The energy that the attacker gains from a hit.
        guard_energy: The energy that the attacker gains from a blocked attack.
        give_energy: The energy that the defender gains in either case.
        impact_x: The horizontal speed that a hit gives the defender, away from the attacker.
        impact_y: The downward speed that a hit gives the defender.
        guard_stun: The duration of the defender's recovery from a block.
        attack_type: Determines which guards block the attack.
        knocks_down: Whether a hit knocks the defender down.
        cancel_frame: The time from the start of the action until it can be cancelled.
        cancel_level: The highest `level` that the action can be cancelled into.
        control: Whether the fighter is free to start another action during this one.
        ends_on_landing: Whether reaching the floor ends the action.
    """

    length: int
    speed_x: int
    speed_y: int
    body_left: int
    body_right: int
    body_top: int
    body_bottom: int
    stance: Stance
    attack_left: int
    attack_right: int
    attack_top: int
    attack_bottom: int
    projectile_speed_x: int
    projectile_speed_y: int
    startup: int
    active: int
    hit_damage: int
    guard_damage: int
    start_energy: int
    hit_energy: int
    guard_energy: int
    give_energy: int
    impact_x: int
    impact_y: int
    guard_stun: int
    attack_type: AttackType
    knocks_down: bool
    cancel_frame: int
    cancel_level: int
    level: int
    control: bool
    ends_on_landing: bool


def is_projectile(move: Move) -> bool:
    """Return whether the attack of `move` is a projectile."""
    # Quirk: the speeds are summed, so an attack with speeds (3, -3) stays with its fighter.
    return move.projectile_speed_x + move.projectile_speed_y != 0


@dataclass(frozen=True, repr=False)
class Character:
    """A character's name, sprite and moves.

    Attributes:
        name: The name of the character's directory.
        width: The sprite's width, in pixels.
        height: The sprite's height, in pixels.
        pivot: The x coordinate in the sprite about which the fighter turns.
        start_offsets: The offsets that are added to the starting x, as P1 and as P2.
        moves: The move of each `Action`, indexed by that action.
    """

    name: str
    width: int
    height: int
    pivot: int
    start_offsets: tuple[int, int]
    moves: tuple[Move, ...]

    def __repr__(self) -> str:
        return f"<Character {self.name}>"
