"""The built-in AI ``random``."""

from kumite_clients.sdk.ai import AI
from kumite_clients.sdk.observation import Observation
from kumite_engine.actions import Action


class Random(AI):
    """Takes uniformly random actions."""

    def act(self, observation: Observation) -> Action | None:
        """Return a random affordable action of the fighter's stance, or None if it cannot act."""
        if not observation.can_act:
            return None
        return self.rng.choice(self.simulator.actions(observation.predict()))
