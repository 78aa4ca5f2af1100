"""The built-in AI ``idle``."""

from kumite_clients.sdk.ai import AI
from kumite_clients.sdk.observation import Observation


class Idle(AI):
    """Never presses a key."""

    def act(self, observation: Observation) -> None:
        """Return None, which presses no keys."""
