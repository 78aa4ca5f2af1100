"""The built-in AI ``fuzzy-knn``."""

from collections import defaultdict

from kumite_clients.ais.attack_ranges import AttackRanges
from kumite_clients.ais.knn.ai import Knn
from kumite_engine.actions import Action, Stance
from kumite_engine.match import Briefing
from kumite_engine.state import State


def _compute_membership(distance: int, peak: int, half_width: int) -> float:
    """Return the value at `distance` of a triangular membership function."""
    return max(1 - abs(distance - peak) / half_width, 0)


class FuzzyKnn(Knn):
    """`Knn` with fuzzy votes, and with fuzzy rules while it has observed few attacks.

    This is the method of JerryMizunoAI: Chu and Thawonmas, "Applying Fuzzy Control in Fighting Game
    AI" (2015).
    """

    def game_start(self, game: Briefing) -> None:
        """Clear the attack history, and compute the reach of the attacks of ``game.character``."""
        super().game_start(game)
        self.attack_ranges = AttackRanges(game.character)

    def predict_attacks(self, state: State) -> dict[Action, float]:
        """Return the membership of each nearby attack in `state`, or nothing if data is scarce."""
        memberships: defaultdict[Action, float] = defaultdict(float)
        for action, distance in self.attack_history.find_nearest_attacks(
            state, self.neighbour_count
        ):
            memberships[action] += 1 / (1 + (distance / self.radius_pixels) ** 2)
        # The truth value of "there is enough data" is the probability of using the prediction.
        data_sufficiency = sum(memberships.values()) / (self.neighbour_count / 3)
        return memberships if self.rng.random() < data_sufficiency else {}

    def choose_fallback(self, state: State) -> Action | None:
        """Return an action for `state`, sampled by the membership of its distance in three sets."""
        attack_ranges, distance = self.attack_ranges, state.distance
        melee_attack = attack_ranges.find_first_usable(attack_ranges.melee_attacks, state)
        projectile_attack = attack_ranges.find_first_usable(attack_ranges.projectile_attacks, state)
        if state.me.stance is Stance.AIR:
            return melee_attack if state.me.vy >= 0 else None
        # Both lists are for a near, a medium and a far opponent.
        actions = [
            Action.STAND_B,
            melee_attack or Action.DASH,
            projectile_attack or Action.FOR_JUMP,
        ]
        memberships = [
            _compute_membership(distance, peak=0, half_width=160),
            _compute_membership(distance, peak=170, half_width=110),
            min(max(distance - 180, 0) / 120, 1),
        ]
        return self.rng.choices(actions, memberships)[0]
