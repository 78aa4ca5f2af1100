"""Fighting styles, as biases in the hill-climbing search's cost function."""

from enum import StrEnum

from kumite_clients.ais.attack_ranges import AttackRanges
from kumite_clients.puppet.search.hill_climbing import PersonaBias
from kumite_engine.actions import Action
from kumite_engine.characters.model import Character

#: Converts an action's aggression, from -1 to 1, to the units of the search's cost.
_BIAS_WEIGHT = 1.4
_FORWARD_ACTIONS = (Action.DASH, Action.FOR_JUMP)
_BACKWARD_ACTIONS = (Action.BACK_STEP, Action.BACK_JUMP)


class Persona(StrEnum):
    """The values of ``--persona``."""

    NONE = "none"
    #: Advances, and avoids using projectiles.
    RUSHDOWN = "rushdown"
    #: Retreats, and prefers projectiles and its four longest melee attacks.
    ZONING = "zoning"

    def create_bias(self, character: Character) -> PersonaBias:
        """Return this persona's preferences among the moves of `character`."""
        advance_bias = {Persona.NONE: 0, Persona.RUSHDOWN: 1, Persona.ZONING: -1}[self]
        ranges = AttackRanges(character)
        attacks_by_reach = sorted(ranges.melee_attacks, key=ranges.reach_by_action.__getitem__)
        long_attacks = attacks_by_reach[-4:] if self is Persona.ZONING else []
        aggression = (
            dict.fromkeys(_FORWARD_ACTIONS, 0.3)
            | dict.fromkeys((*_BACKWARD_ACTIONS, *long_attacks), -0.3)
            | dict.fromkeys(ranges.projectile_attacks, -1.0)
        )
        return PersonaBias(
            [_BIAS_WEIGHT * advance_bias * aggression.get(action, 0) for action in Action],
            advance_bias,
        )
