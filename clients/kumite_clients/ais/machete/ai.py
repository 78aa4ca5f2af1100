"""Plays Machete's compiled rules as an `AI`."""

from kumite_clients.ais.machete.kernels import RULE_KEYS, select_rule
from kumite_clients.sdk.ai import AI
from kumite_clients.sdk.observation import Observation
from kumite_engine.actions import Keys
from kumite_engine.match import Briefing
from kumite_engine.state import StateBuffer


class Machete(AI):
    """The rules of Machete, FightingICE's champion of 2015."""

    def game_start(self, game: Briefing) -> None:
        """Allocate the state that the look-ahead advances."""
        self._state_buffer = StateBuffer()

    def act(self, observation: Observation) -> tuple[Keys, ...] | None:
        """Return the keys of the matching rule, or None while earlier keys are pending."""
        if observation.state is None or observation.busy:
            return None
        self._state_buffer.load_state(observation.state)
        rule, facing_right = select_rule(self._state_buffer.array, self.simulator.matchup_array)
        return RULE_KEYS[rule][facing_right]
