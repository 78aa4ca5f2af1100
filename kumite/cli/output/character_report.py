"""Prints the output of ``kumite characters show``."""

from kumite.cli.output.plain_table import print_table
from kumite.cli.output.text import print_line
from kumite_engine.actions import COMMANDS, Action, AttackType
from kumite_engine.characters.model import Character, Move, is_projectile


def _get_attack_cells(move: Move) -> list[object]:
    if move.attack_type is AttackType.NONE:
        return []
    labels = move.attack_type.name.lower() + " P" * is_projectile(move) + " K" * move.knocks_down
    reach = move.attack_right - move.body_right
    return [move.startup, move.active, move.hit_damage, -move.start_energy, reach, labels]


def print_moves(character: Character) -> None:
    """Print the character's moves as a table that fits in 80 columns, and a legend."""
    print_line(character.name)
    print_table(
        ("action", "keys", "length", "startup", "active", "damage", "cost", "reach", "attack"),
        {"action", "keys", "attack"},
        (
            (action, COMMANDS.get(action, ""), move.length, *_get_attack_cells(move))
            for action, move in zip(Action, character.moves, strict=True)
        ),
    )
    print(
        "Keys are in numpad notation: 6 is forward, 4 is back, 2 is down and 8 is up.\n"
        "length, startup and active are in frames.\n"
        "damage is in HP, cost is in energy, and reach is in pixels past the body.\n"
        "P marks a projectile, and K marks an attack that knocks down."
    )
