"""A first AI. Try ``kumite play examples/poker.py machete``."""

from kumite import AI, Action, Observation


class Poker(AI):
    def act(self, observation: Observation) -> Action | None:
        if not observation.can_act:
            return None
        return Action.STAND_B if observation.distance < 100 else Action.FORWARD_WALK
