"""Flat Monte Carlo search in plain Python: evaluates each action by random playouts."""

from kumite import AI, Action, Observation


class FlatSearch(AI):
    """Takes the action with the highest net damage, over `playouts` playouts for each action."""

    def __init__(self, playouts: int = 200) -> None:
        self.playout_count = playouts

    def act(self, observation: Observation) -> Action | None:
        """Return the best action from the predicted state, or None if the fighter cannot act."""
        if not observation.can_act:
            return None
        state = observation.predict()

        def evaluate_action(action: Action) -> int:
            damage = self.simulator.playouts(state, self.playout_count, [action])
            damage_dealt, damage_taken = damage.sum(axis=0)
            return damage_dealt - damage_taken

        return max(self.simulator.actions(state), key=evaluate_action)
