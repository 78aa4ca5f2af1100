"""Predicts the opponent's attack by k-nearest neighbours, and simulates each counter."""

from collections import Counter
from typing import Annotated

from pydantic import Field, validate_call

from kumite_clients.ais.knn.attack_history import AttackHistory
from kumite_clients.sdk.ai import AI
from kumite_clients.sdk.observation import Observation
from kumite_engine.actions import Action
from kumite_engine.match import Briefing
from kumite_engine.state import State

_MAX_SIMULATED_PREDICTIONS = 3


class Knn(AI):
    """The method of MizunoAI.

    See Yamamoto, Mizuno, Chu and Thawonmas, "Deduction of Fighting-Game Countermeasures Using the
    k-Nearest Neighbor Algorithm and a Game Simulator" (2014).

    Args:
        k: The number of nearest past attacks that vote.
        radius: The distance in pixels beyond which a past attack has no vote.
    """

    @validate_call
    def __init__(
        self,
        k: Annotated[int, Field(ge=1, le=500)] = 9,
        radius: Annotated[float, Field(gt=0, allow_inf_nan=False)] = 40.0,
    ) -> None:
        self.neighbour_count, self.radius_pixels = k, radius

    def game_start(self, game: Briefing) -> None:
        """Clear the attack history."""
        self.attack_history = AttackHistory()

    def act(self, observation: Observation) -> Action | None:
        """Record the opponent's attack, and return the best counter if the fighter can act."""
        self.attack_history.observe_state(observation.state)
        if not observation.can_act:
            return None
        state = observation.predict()
        predictions = self.predict_attacks(state)
        return (
            self.choose_counter(state, predictions) if predictions else self.choose_fallback(state)
        )

    def predict_attacks(self, state: State) -> dict[Action, float]:
        """Return a weight for each likely attack in `state`, or nothing if no neighbour is near."""
        neighbours = self.attack_history.find_nearest_attacks(state, self.neighbour_count)
        votes = Counter(action for action, distance in neighbours if distance <= self.radius_pixels)
        return {action: 1.0 for action in votes if votes[action] == max(votes.values())}

    def choose_fallback(self, state: State) -> Action | None:
        """Return the best action in `state` against an opponent that does nothing."""
        return self.choose_counter(state, {Action.STAND: 1.0})

    def choose_counter(self, state: State, predictions: dict[Action, float]) -> Action | None:
        """Return the action in `state` that gains most HP against the weighted `predictions`."""
        ranked_attacks = sorted(predictions, key=predictions.__getitem__, reverse=True)

        def score_action(action: Action) -> tuple[float, bool, float]:
            hp_gain = sum(
                predictions[attack] * self.simulator.gain(state, [action], [attack])
                for attack in ranked_attacks[:_MAX_SIMULATED_PREDICTIONS]
            )
            # A forward jump wins a tie, and other ties are broken at random.
            return hp_gain, action is Action.FOR_JUMP, self.rng.random()

        return max(self.simulator.actions(state), key=score_action, default=None)
